"""Holds the narrow types in 32 bits, for languages that have no others."""

from __future__ import annotations

from lanewise.compiler.halves import spell_out_halves
from lanewise.compiler.rewriting import replay
from lanewise.lang.definition import trace
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import bitcast
from lanewise.lang.types import Type
from lanewise.lang.values import Value, constant, convert, emit

_MAY_OVERFLOW = ("add", "sub", "mul", "neg", "abs", "not", "shl", "bitcast", "convert")


def word(type_: Type) -> Type:
    """What holds a value: an integer as its number, and a 16-bit float as its bits."""
    if type_ is Type.BOOL or type_.bits >= 32:
        return type_
    return Type.I32 if type_.is_signed else Type.U32


def _wrap(x: Value, type_: Type) -> Value:
    spare = 32 - type_.bits
    return x << spare >> spare if type_.is_signed else x & (1 << type_.bits) - 1


def in_words(program: Program) -> Program:
    program = spell_out_halves(program)

    def widened(*arguments: Value) -> list[Value]:
        def rule(op: Op, args: list[Value]) -> Value | None:
            held = word(op.type)
            if op.kind == "convert" and held.is_integer and args[0].type.is_integer and held.bits == args[0].type.bits:
                value = bitcast(args[0], held)
            elif held is op.type:
                return None
            elif op.kind == "constant":
                return constant(arguments[0].builder, op.type.decode(op.attribute), held)
            else:
                value = convert(args[0], held) if op.kind == "convert" else emit(op.kind, held, args, op.attribute)
            return _wrap(value, op.type) if held is not op.type and op.kind in _MAY_OVERFLOW else value

        return replay(program, arguments, rule)

    return trace(widened, program.name, program.working, [word(x) for x in program.parameters], program.origin)
