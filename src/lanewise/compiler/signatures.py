"""The type rules of a call, and the program that carries them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lanewise.compiler.rewriting import flatten
from lanewise.lang.definition import Definition, trace
from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.lang.values import Value, convert


class Signature(NamedTuple):
    operands: tuple[Type, ...]  # as they lie in memory
    result: Type  # of every result that is not a truth
    unrounded: tuple[int, ...] = ()  # the results that stay in the working type, for a sum to follow


def resolve(
    definition: Definition, operands: Sequence[Type | None], promoted: Type, default: Type = Type.F64
) -> Signature:
    """`promoted` is the operands' common type by their own library's rules, and `default` its usual float.

    None stands for a Python number, which enters in the working type.
    """
    result = promoted if promoted.is_float or definition.integers else default
    scalar = result.working if result.is_float else result
    types = (
        operand or (Type.F64 if place in definition.conditions else scalar) for place, operand in enumerate(operands)
    )
    return Signature(tuple(types), result)


def specialise(definition: Definition, signature: Signature) -> Program:
    return flatten(typed_call(definition, signature))


def typed_call(definition: Definition, signature: Signature) -> Program:
    """A program from the operands as they are stored to the results as they will be."""
    working = signature.result.working
    parameters = definition.program(working).parameters

    def enter(operand: Value, type_: Type) -> Value:
        return convert(convert(operand, operand.type.working) if operand.type.is_float else operand, type_)

    def converted(*operands: Value) -> list[Value]:
        results = definition.call([enter(*both) for both in zip(operands, parameters, strict=True)])
        return [
            x if x.type is Type.BOOL or place in signature.unrounded else convert(x, signature.result)
            for place, x in enumerate(results)
        ]

    return trace(converted, definition.name, working, signature.operands, definition)
