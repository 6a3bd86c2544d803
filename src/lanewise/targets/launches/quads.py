"""What the two kinds of shader share. An invocation computes a quad: four neighbouring elements of each result.

Every element is handled as a uint32 word, whose low bits are those that memory holds.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lanewise.compiler.rewriting import replay
from lanewise.lang.definition import trace
from lanewise.lang.ir import Program
from lanewise.lang.primitives import bitcast
from lanewise.lang.types import Type
from lanewise.lang.values import Value, convert
from lanewise.targets.language import Variable
from lanewise.targets.launches import Form
from lanewise.targets.printing import Source

TYPES = frozenset(type_ for type_ in Type if type_.bits <= 32)
MOST_ELEMENTS = 1 << 31
LANES = "xyzw"


class Shader(NamedTuple):
    text: str
    tables: bytes


def _on_words(program: Program) -> Program:
    """But a float32 operand stays one, which the lowering has to see."""

    def decode(word: Value, type_: Type) -> Value:
        if type_ is Type.F32:
            return word
        pattern = convert(word, type_.unsigned)
        return pattern.as_condition() if type_ is Type.BOOL else bitcast(pattern, type_)

    def encode(x: Value) -> Value:
        return convert(x if x.type is Type.BOOL else bitcast(x, x.type.unsigned), Type.U32)

    def on_words(*words: Value) -> list[Value]:
        return list(map(encode, replay(program, list(map(decode, words, program.parameters)))))

    parameters = [type_ if type_ is Type.F32 else Type.U32 for type_ in program.parameters]
    return trace(on_words, program.name, program.working, parameters)


def count_numbers(form: Form) -> int:
    """How many vectors of four the uniform `numbers` has.

    It holds the last element's index, a zero, each axis's length, and then each operand's value or strides.
    """
    return -(-(2 + form.rank + form.accesses.count("value") + form.accesses.count("strided") * form.rank) // 4)


def number(place: int) -> str:
    return f"numbers[{place // 4}].{LANES[place % 4]}"


def print_quad(source: Source, program: Program, form: Form, word_at: Callable[[int, str], str]) -> list[str]:
    """Statements that compute the vectors `result0` and so on for the uint32 `quad`.

    They expect each dense operand's words in a vector `operand<place>`. `word_at(place, index)` reads a strided one.
    """
    language = source.language
    lowered = source.function("element", _on_words(program))
    word, words = language.type(Type.U32), language.chunk(Type.U32)[0]
    lines: list[str] = []

    def bind(type_: str, name: str, expression: str) -> str:
        lines.append(language.bind(Variable(type_, name), expression))
        return name

    def coordinates(lane: int) -> list[str]:
        rest = bind(word, f"index{lane}", f"min(quad * 4u + {lane}u, {number(0)})")
        inner = []
        for axis in range(form.rank - 1, 0, -1):
            outer = bind(word, f"outer{lane}_{axis}", f"{rest} / {number(2 + axis)}")
            inner.append(bind(word, f"along{lane}_{axis}", f"{rest} - {outer} * {number(2 + axis)}"))
            rest = outer
        return [rest, *reversed(inner)]

    zero = language.bitcast(Type.U32, Type.I32).format(number(1))
    for lane, letter in enumerate(LANES):
        along = coordinates(lane) if "strided" in form.accesses else []
        arguments, taken = [], 2 + form.rank
        for place, access in enumerate(form.accesses[: len(program.parameters)]):
            if access == "dense":
                arguments.append(f"operand{place}.{letter}")
            elif access == "value":
                arguments.append(number(taken))
                taken += 1
            else:
                index = " + ".join(f"{x} * {number(taken + axis)}" for axis, x in enumerate(along))
                arguments.append(word_at(place, bind(word, f"at{lane}_{place}", index)))
                taken += form.rank
            if program.parameters[place] is Type.F32:
                arguments[-1] = language.bitcast(Type.U32, Type.F32).format(arguments[-1])
        bind(source.result_type("element", lowered), f"lane{lane}", f"element({', '.join([*arguments, zero])})")
    for place in range(len(program.results)):
        member = f".r{place}" if len(program.results) > 1 else ""
        bind(words, f"result{place}", language.pack(words, [f"lane{lane}{member}" for lane in range(4)]))
    return lines
