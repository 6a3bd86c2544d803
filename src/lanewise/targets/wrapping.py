"""Public functions, which call a private one for each component of their arguments."""

from __future__ import annotations

from lanewise.lang.ir import Program
from lanewise.targets.language import Variable
from lanewise.targets.printing import Source, block, names_of_parameters


def wrap(source: Source, name: str, program: Program, lanes: int = 1, struct: str | None = None) -> None:
    """Appends a function of vectors, or of scalars if `lanes` is 1. Several results come as a `struct`."""
    language, inner, names = source.language, source.inner(program), names_of_parameters(program)
    parameters = [Variable(language.vector(t, lanes), x) for t, x in zip(program.parameters, names, strict=True)]
    calls = [
        f"{inner}({', '.join(language.component(x, lane) if lanes > 1 else x for x in names)})" for lane in range(lanes)
    ]

    def gathered(place: int, components: list[str]) -> str:
        return language.pack_vector(program.result_types[place], components) if lanes > 1 else components[0]

    types = [language.vector(type_, lanes) for type_ in program.result_types]
    if len(types) == 1:
        result, lines = types[0], [f"return {gathered(0, calls)};"]
    else:
        result = struct or f"{name}_results"
        source.struct(result, types)
        each = source.result_type(inner, program)
        lines = [language.bind(Variable(each, f"v{lane}"), call) for lane, call in enumerate(calls)]
        members = [gathered(place, [f"v{lane}.r{place}" for lane in range(lanes)]) for place in range(len(types))]
        lines += (language.bind(Variable(result, "results"), language.pack(result, members)), "return results;")
    head = language.overloadable + language.head(Variable(result, name), list(map(language.declare, parameters)))
    source.add(f"{head} {{ {lines[0]} }}" if len(lines) == 1 else block(head, lines))
