"""Prints programs as functions of any `Language`, with the tables and inner functions that they need.

A function returns its result, or a struct `<name>_results` of several, with members r0, r1 and so on.
"""

from __future__ import annotations

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Hashable, Sequence

from lanewise.compiler.scheduling import Step, schedule
from lanewise.lang.ir import Op, Program, split_rarely
from lanewise.targets.identifiers import identifier, parameter_names, unique
from lanewise.targets.language import Language, Variable
from lanewise.targets.tables import Tables

_LONGEST_NESTED = 60  # a longer expression gets a variable
_PLACEHOLDER = re.compile(r"(\(|, |^)?\{(\d)\}(?=(\)|,|$)?)")


def _is_atom(expression: str) -> bool:
    """Whether it needs no brackets as an operand: a name, a number, a call or a cast."""
    depth = 0
    for letter in expression:
        depth += (letter in "([") - (letter in ")]")
        if letter == " " and not depth:
            return False
    return expression[0] != "-"


def _fill(template: str, args: Sequence[str]) -> str:
    def argument(match: re.Match[str]) -> str:
        before, text, after = match[1], args[int(match[2])], match[3]
        stands_alone = before is not None and after is not None
        return (before or "") + (text if stands_alone or _is_atom(text) else f"({text})")

    return _PLACEHOLDER.sub(argument, template)


def block(head: str, lines: Sequence[str]) -> str:
    return "\n    ".join([f"{head} {{", *lines]) + "\n}"


def names_of_parameters(program: Program) -> list[str]:
    own = program.origin.names if program.origin else ()
    return parameter_names([*own, *["x"] * len(program.parameters)][: len(program.parameters)])


class Source:
    """A text in one language. Whatever is not asked for by name starts with `private`."""

    def __init__(self, language: Language, tables: Tables | None = None, private: str = "lw_") -> None:
        self.language = language
        self.tables = tables or Tables()
        self.private = private
        self.parts: list[str] = []
        self._names: dict[Hashable, str] = {}

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self.language.preamble, *self.parts])) + "\n"

    def add(self, text: str) -> None:
        """Appends any text."""
        self.parts.append(text)

    def _add_code(self, code: str) -> None:
        for name in dict.fromkeys(re.findall(r"\$(\w+)", code)):
            if name in self.language.helpers and name not in self._names:
                self._names[name] = self.private + name
                self._add_code(self.language.helpers[name])
        self.add(code.replace("$", self.private))

    def define(self, key: Hashable, name: str, text: Callable[[str], str]) -> str:
        """The private name of something that is printed once. `text` is handed that name."""
        if key not in self._names:
            self._names[key] = unique(self.private + name, self._names.values())
            self._add_code(text(self._names[key]))
        return self._names[key]

    def function(self, name: str, program: Program) -> Program:
        """Appends a function. Returns the program as lowered, which has the function's own types."""
        lowered = self.language.lower(program)
        self._add_code(self._function(name, lowered))
        return lowered

    def inner(self, program: Program) -> str:
        """The name of a private function for the program."""
        name = f"{identifier(program.name)}_{program.working.name.lower()}"
        return self.define(program, name, lambda name: self._function(name, self.language.lower(program)))

    def struct(self, name: str, types: Sequence[str]) -> None:
        """Appends the struct for several results, unless it is there."""
        text = self.language.struct(name, [Variable(type_, f"r{place}") for place, type_ in enumerate(types)])
        if text not in self.parts:
            self.add(text)

    def result_type(self, name: str, program: Program) -> str:
        return f"{name}_results" if len(program.results) > 1 else self.language.type(program.result_types[0])

    def _function(self, name: str, program: Program) -> str:
        language, result = self.language, self.result_type(name, program)
        names = names_of_parameters(program)
        parameters = [
            language.declare(Variable(language.type(t), x)) for t, x in zip(program.parameters, names, strict=True)
        ]
        body = _Body(self, program, names)
        body.run(schedule(program))
        values = [body.values[place] for place in program.results]
        if len(values) > 1:
            self.struct(result, [language.type(type_) for type_ in program.result_types])
            values = [body.bind(result, language.pack(result, values))]
        head = language.head(Variable(result, name), [*parameters, *self.tables.parameters])
        return block(head, [*language.opening, *body.lines, f"return {values[0]};"])


class _Body:
    """The statements of one function. A short expression that is used once is written where it is used."""

    def __init__(self, source: Source, program: Program, parameters: Sequence[str]) -> None:
        self.source = source
        self.language = source.language
        self.define = source.define
        self.ops = program.ops
        self.uses = Counter([*program.results, *(arg for op in program.ops for arg in op.args)])
        self.values: ChainMap[Hashable, str] = ChainMap(dict(enumerate(parameters)))
        self.lines: list[str] = []
        self._variables = 0

    def _line(self, text: str) -> None:
        self.lines.append("    " * (len(self.values.maps) - 1) + text)

    def bind(self, type_: str, expression: str, *, changes: bool = False) -> str:
        self._variables += 1
        variable = Variable(type_, f"v{self._variables}")
        self._line(self.language.bind(variable, expression, changes=changes))
        return variable.name

    def once(self, key: Hashable, type_: str, expression: str) -> str:
        if key not in self.values:
            self.values[key] = self.bind(type_, expression)
        return self.values[key]

    def _variable(self, place: int) -> str:
        """An operation's value as a variable, which may be repeated."""
        if not self.values[place].isidentifier():
            self.values[place] = self.bind(self.language.type(self.ops[place].type), self.values[place])
        return self.values[place]

    def _simple(self, place: int) -> str:
        return self.values[place] if self.ops[place].kind == "constant" else self._variable(place)

    def run(self, steps: Sequence[Step]) -> None:
        for step in steps:
            op = self.ops[step.place]
            if op.kind == "rarely":
                self._rarely(step)
            elif op.kind == "call":
                self._call(step.place, op)
            else:
                self.values[step.place] = text = self._expression(op)
                is_free = op.kind in ("constant", "item") or (op.kind == "lookup" and re.fullmatch(r"[\w.]+", text))
                if not is_free and (self.uses[step.place] > 1 or len(text) > _LONGEST_NESTED):
                    self._variable(step.place)

    def _expression(self, op: Op) -> str:
        match op.kind:
            case "constant":
                return self.language.literal(op.type, op.attribute)
            case "item":
                return self.values[op.args[0], op.attribute]
            case "lookup":
                table, column = op.attribute
                return self.source.tables.read(self, table, column, self._variable(op.args[0]))
        template = self.language.template(op, self.ops[op.args[0]].type)
        args = []
        for position, place in enumerate(op.args):
            could_be_skipped = position > 0 and ("?" in template or "&&" in template or "||" in template)
            is_repeated = template.count(f"{{{position}}}") > 1
            args.append(self._simple(place) if could_be_skipped or is_repeated else self.values[place])
        return _fill(template, args)

    def _call(self, place: int, op: Op) -> None:
        name, count = self.source.inner(op.attribute), len(op.attribute.results)
        tables = [parameter.rpartition("*")[2].split()[-1] for parameter in self.source.tables.parameters]
        call = f"{name}({', '.join([*(self.values[arg] for arg in op.args), *tables])})"
        result = self.bind(self.source.result_type(name, op.attribute), call)
        for position in range(count):
            self.values[place, position] = f"{result}.r{position}" if count > 1 else result

    def _rarely(self, step: Step) -> None:
        language = self.language
        condition, rare, usual = split_rarely(self.ops[step.place])
        types = [self.ops[place].type for place in usual]
        results = [self.bind(language.type(self.ops[place].type), self.values[place], changes=True) for place in usual]
        mask = self._variable(condition) if language.lanes > 1 else self.values[condition]
        self._line(f"if ({language.any(mask)}) {{")
        self.values = self.values.new_child()
        self.run(step.rare)
        for result, type_, place in zip(results, types, rare, strict=True):
            value = self.values[place]
            if language.lanes > 1:
                value = _fill(language.select(type_), [mask, value, result])
            self._line(f"{result} = {value};")
        self.values = self.values.parents
        self._line("}")
        for position, result in enumerate(results):
            self.values[step.place, position] = result
