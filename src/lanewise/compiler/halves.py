"""Conversions between float32 and the 16-bit floats, for targets that have no instruction for them."""

from __future__ import annotations

from collections.abc import Container

from lanewise.compiler.rewriting import rewrite
from lanewise.lang.ir import Op, Program
from lanewise.lang.primitives import at_most, bitcast, bits, from_bits, is_nan, select
from lanewise.lang.types import Type
from lanewise.lang.values import Float, Int, Value, convert

_DROPPED = Type.F32.fraction_bits - Type.F16.fraction_bits
_REBIAS = Type.F32.max_exponent - Type.F16.max_exponent << Type.F32.fraction_bits
_SUBNORMAL_SHIFTER = 0.5  # floats next to it are spaced like float16's subnormals


def widen(pattern: Int, half: Type) -> Float:
    """The float32 whose 16-bit form is in the low half of an int32 that is zero above."""
    if half is Type.BF16:
        return from_bits(pattern << 16)
    size = pattern & half.sign_mask - 1
    normal = (size << _DROPPED) + _REBIAS
    subnormal = from_bits(size + Type.F32.encode(_SUBNORMAL_SHIFTER)) - _SUBNORMAL_SHIFTER
    finite = select(size < 1 << half.fraction_bits, bits(subnormal), normal)
    return from_bits(select(size < half.infinity_bits, finite, normal + _REBIAS) | (pattern ^ size) << 16)


def _round_off(pattern: Int, dropped: int) -> Int:
    return pattern + ((1 << dropped - 1) - 1) + (pattern >> dropped & 1) >> dropped


def narrow(x: Float, half: Type) -> Int:
    """The nearest 16-bit float, in the low half of an int32."""
    if half is Type.BF16:
        return select(is_nan(x), half.encode(float("nan")), _round_off(bits(x), 16))
    size = bits(abs(x))
    normal = at_most(_round_off(size - _REBIAS, _DROPPED), half.infinity_bits)
    subnormal = bits(abs(x) + _SUBNORMAL_SHIFTER) - Type.F32.encode(_SUBNORMAL_SHIFTER)
    rounded = select(size < Type.F32.encode(half.smallest_normal), subnormal, normal)
    return select(is_nan(x), half.encode(float("nan")), rounded) | bits(x) >> 16 & half.sign_mask


def spell_out_halves(program: Program, lacking: Container[Type] = (Type.F16, Type.BF16)) -> Program:
    """Leaves values of the `lacking` types only as parameters and results, cast to and from uint16."""

    def rule(op: Op, args: list[Value]) -> Value | None:
        if op.kind == "convert" and args[0].type in lacking:
            return widen(convert(bitcast(args[0], Type.U16), Type.I32), args[0].type)
        if op.kind == "convert" and op.type in lacking:
            return bitcast(convert(narrow(args[0], op.type), Type.U16), op.type)
        return None

    return rewrite(program, rule)
