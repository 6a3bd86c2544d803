"""Keeps the constant -0 out of selects. LLVM 15 takes x < 0 ? -0.0 : x for a maximum, and then gives -0 for +0."""

from __future__ import annotations

from lanewise.compiler.rewriting import replay, rewrite
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import bits, from_bits, select
from lanewise.lang.values import Bool, Float, Value, emit


def _is_negative_zero(x: Value) -> bool:
    return x.type.is_float and x.op == Op("constant", x.type, (), x.type.sign_mask)


def _instead(number: int, values: list[Value]) -> list[Value]:
    return [x.like(number) if _is_negative_zero(x) else x for x in values]


def _select(condition: Bool, options: list[Float]) -> Float:
    """Chooses the size and the sign apart."""
    size, sign = (select(condition, *_instead(number, options)) for number in (0, -1))
    return from_bits(bits(size) | bits(sign) & size.type.sign_mask)


def _rule(op: Op, args: list[Value]) -> Value | list[Value] | None:
    if not any(map(_is_negative_zero, args)):
        return None
    match op.kind:
        case "call":
            return replay(op.attribute, args, _rule)
        case "lt" | "le" | "eq" | "ne":
            return emit(op.kind, op.type, _instead(0, args))
        case "lesser" | "greater":
            a, b = _instead(0, args)
            return _select(a < b if op.kind == "lesser" else a > b, args)
        case "select":
            return _select(args[0], args[1:])
        case "rarely" if len(args) == 3 and _is_negative_zero(args[1]):
            return [_select(args[0], args[1:])]
    return None


def spell_out_negative_zeros(program: Program) -> Program:
    return rewrite(program, _rule)
