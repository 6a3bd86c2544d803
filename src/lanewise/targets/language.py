"""What the printer asks of a language. The answers here are those that the C family shares.

In any text that a language gives, `$` stands for the prefix of private names.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar, NamedTuple

from lanewise.compiler.halves import spell_out_halves
from lanewise.compiler.zeros import spell_out_negative_zeros
from lanewise.lang.ir import Op, Program, Table
from lanewise.lang.types import Type

CHUNK_BYTES = 16  # what a GPU loads at once


class Variable(NamedTuple):
    type: str
    name: str


def is_plain(type_: Type, pattern: int) -> bool:
    """Whether a float is normal or +0, so that every compiler takes its decimal form at its word."""
    return pattern == 0 or 1 << type_.fraction_bits <= pattern % type_.sign_mask < type_.infinity_bits


def decimal(type_: Type, pattern: int) -> str:
    """A plain float in few digits. Compilers that read it as a double first get the same value."""
    number = float(type_.decode(pattern))
    if type_ is Type.F32:
        for digits in (7, 8, 9):
            text = repr(near := float(f"{number:.{digits}g}"))
            if abs(near) <= type_.largest and type_.encode(near) == type_.encode(Fraction(text)) == pattern:
                return text
    return repr(number)


class Language(ABC):
    name: ClassVar[str]
    types: ClassVar[Mapping[Type, str]]
    lanes = 1
    preamble = ""
    helpers: ClassVar[Mapping[str, str]] = {}
    """Functions that templates call as `$name`. Only those in use are printed."""
    opening: ClassVar[Sequence[str]] = ()
    """The first lines of every function."""
    qualifiers = ""
    overloadable = ""
    table_qualifiers = "const "

    on_floats: ClassVar[Mapping[str, str]] = {
        "add": "{0} + {1}",
        "sub": "{0} - {1}",
        "mul": "{0} * {1}",
        "div": "{0} / {1}",
        "neg": "-{0}",
        "abs": "abs({0})",
        "sqrt": "sqrt({0})",
        "floor": "floor({0})",
        "ceil": "ceil({0})",
        "trunc": "trunc({0})",
        "lesser": "{0} < {1} ? {0} : {1}",
        "greater": "{0} > {1} ? {0} : {1}",
        "lt": "{0} < {1}",
        "le": "{0} <= {1}",
        "eq": "{0} == {1}",
        "ne": "{0} != {1}",
    }
    on_integers: ClassVar[Mapping[str, str]] = {
        **on_floats,
        "and": "{0} & {1}",
        "or": "{0} | {1}",
        "xor": "{0} ^ {1}",
        "not": "~{0}",
        "shl": "{0} << {distance}",
        "shr": "{0} >> {distance}",
    }
    on_truths: ClassVar[Mapping[str, str]] = {
        "and": "{0} && {1}",
        "or": "{0} || {1}",
        "xor": "{0} != {1}",
        "not": "!{0}",
    }

    @abstractmethod
    def lower(self, program: Program) -> Program:
        """The program without what this language lacks. It may keep its calls."""

    def type(self, type_: Type) -> str:
        if type_ not in self.types:
            raise TypeError(f"{self.name} has no {type_}")
        return self.types[type_]

    def literal(self, type_: Type, pattern: int) -> str:
        if type_ is Type.BOOL:
            return "true" if pattern else "false"
        if not type_.is_float:
            return self.integer(type_, pattern)
        if is_plain(type_, pattern):
            return decimal(type_, pattern) + "f" * (type_ is Type.F32)
        return self.bitcast(type_.unsigned, type_).format(self.integer(type_.unsigned, pattern))

    def integer(self, type_: Type, pattern: int) -> str:
        number = type_.decode(pattern)
        if abs(number) < 1 << 16:
            return f"{number}{'' if type_.is_signed else 'u'}"
        if type_.is_signed and pattern < type_.sign_mask:
            return f"{pattern:#x}"
        return self.convert(type_.unsigned, type_).format(f"{pattern:#x}u") if type_.is_signed else f"{pattern:#x}u"

    def template(self, op: Op, source: Type) -> str:
        """An expression, with {0} and so on for its arguments. `source` is the type of the first."""
        match op.kind:
            case "select":
                return self.select(op.type)
            case "bitcast":
                return self.bitcast(source, op.type)
            case "convert":
                return self.convert(source, op.type)
        templates = self.on_floats if source.is_float else self.on_integers if source.is_integer else self.on_truths
        return templates[op.kind].replace("{distance}", str(op.attribute))

    def select(self, type_: Type) -> str:
        return "{0} ? {1} : {2}"

    def convert(self, source: Type, target: Type) -> str:
        return f"{self.type(target)}({{0}})"

    @abstractmethod
    def bitcast(self, source: Type, target: Type) -> str: ...

    def any(self, condition: str) -> str:
        """Whether any lane meets the condition."""
        return condition

    def declare(self, variable: Variable) -> str:
        return f"{variable.type} {variable.name}"

    def bind(self, variable: Variable, expression: str, *, changes: bool = False) -> str:
        return f"{self.declare(variable)} = {expression};"

    def head(self, function: Variable, parameters: Sequence[str]) -> str:
        """`function.type` is the type of its result, and the parameters are declarations."""
        return f"{self.qualifiers}{self.declare(function)}({', '.join(parameters)})"

    def struct(self, name: str, members: Sequence[Variable]) -> str:
        return f"struct {name} {{ {' '.join(f'{self.declare(member)};' for member in members)} }};"

    def pack(self, struct: str, values: Sequence[str]) -> str:
        """What a variable of that struct is initialised with."""
        return f"{struct}({', '.join(values)})"

    def vector(self, type_: Type, lanes: int) -> str:
        """The type of that many values, which may be one."""
        return f"{self.types[type_]}{lanes if lanes > 1 else ''}"

    def component(self, vector: str, lane: int) -> str:
        return f"{vector}.{'xyzw'[lane]}"

    def pack_vector(self, type_: Type, components: Sequence[str]) -> str:
        return self.pack(self.vector(type_, len(components)), components)

    def chunk(self, type_: Type) -> tuple[str, int]:
        """The type that a table's rows are stored and read in, and how many entries it holds."""
        count = CHUNK_BYTES // type_.size
        return self.vector(type_, count), count

    def array(self, table: Variable, length: int, rows: str) -> str:
        return f"{self.table_qualifiers}{self.declare(table)}[{length}] = {{\n{rows}\n}};"

    def row(self, table: Table, index: str) -> str:
        """An int32 expression: the index modulo the number of rows."""
        narrowed = index if table.type.bits == 32 else self.convert(Type.I64, Type.I32).format(index)
        return f"{narrowed} & {len(table.rows) - 1}"

    def read(self, table: str, position: str) -> str:
        return f"{table}[{position}]"


class CFamily(Language):
    """Where signed overflow is undefined, and narrow integers are promoted."""

    def lower(self, program: Program) -> Program:
        return spell_out_negative_zeros(spell_out_halves(program))

    def convert(self, source: Type, target: Type) -> str:
        return f"({self.type(target)}){{0}}"

    def template(self, op: Op, source: Type) -> str:
        if not op.type.is_integer or op.kind not in ("add", "sub", "mul", "neg", "abs", "shl", "not"):
            return super().template(op, source)
        wraps = Type.U64 if op.type.bits == 64 else Type.U32
        if op.type is wraps or (op.kind == "not" and op.type.is_signed):
            return super().template(op, source)
        unsigned = [self.convert(op.type, wraps).format(f"{{{place}}}") for place in range(len(op.args))]
        if op.kind == "abs":
            return f"{{0}} < 0 ? {self.template(op._replace(kind='neg'), source)} : {{0}}"
        return self.convert(wraps, op.type).format(f"({super().template(op, source).format(*unsigned)})")

    def integer(self, type_: Type, pattern: int) -> str:
        text = super().integer(type_, pattern)
        return f"({self.types[type_]}){text}" if type_.bits != 32 and not text.startswith("(") else text

    def struct(self, name: str, members: Sequence[Variable]) -> str:
        return f"typedef {super().struct(name, members)[:-1]} {name};"

    def pack(self, struct: str, values: Sequence[str]) -> str:
        return f"{{{', '.join(values)}}}"
