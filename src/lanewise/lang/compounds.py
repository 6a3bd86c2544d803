"""The operators that are several operations each: `**`, `%`, `//` and `round`. They give NumPy's results."""

from __future__ import annotations

import math
import operator

from lanewise.built_ins import BUILT_INS
from lanewise.lang.mistakes import needs_floats
from lanewise.lang.pairs import exact_product
from lanewise.lang.primitives import fma, mad, rarely, select
from lanewise.lang.values import Float, Operand, Value, as_number, unify

_MULTIPLIED = range(3, 9)  # the exponents that cost less as products than through `pow`


def _whole_power(x: Float, exponent: int) -> Float:
    """In hi + lo, so that the result is rounded about once."""
    lower = exact_product(x, x)
    for _ in range(exponent - 3):
        lower *= x
    plain, correction = lower.hi * x, lower.lo * x
    return select((abs(correction) < math.inf) & (plain != 0), mad(lower.hi, x, correction), plain)


def power(base: Operand, exponent: Operand) -> Value:
    if isinstance(exponent, Value):
        is_two = not isinstance(base, Value) and as_number(base) == 2
        return BUILT_INS["exp2"](exponent) if is_two else BUILT_INS["pow"](base, exponent)
    (x,) = unify([base])
    match as_number(exponent):
        case 1:
            return x
        case 2:
            return x * x
        case -1:
            return 1 / x
        case 0.5:
            return BUILT_INS["sqrt"](x)
        case whole if whole in _MULTIPLIED:
            return _whole_power(x, int(whole))
    return BUILT_INS["pow"](x, exponent)


def _left_over(size: Float, divisor: Float) -> Float:
    """Exact while the quotient is a whole number of the type, which may at first be off by one."""
    rest = fma(-BUILT_INS["floor"](size / divisor), divisor, size)
    rest = select(rest < 0, rest + divisor, select(rest < divisor, rest, rest - divisor))
    return select(size < divisor, size, rest)


def _remainder_of_sizes(x: Float, y: Float) -> Float:
    """|x| modulo |y|, exactly. Long division takes a huge quotient off in digits that fit the type."""
    if not x.type.is_float:
        raise needs_floats("a remainder")
    type_, size = x.type, select(x < 0, -x, x)  # unlike abs, this keeps a slope at 0
    digit = type_.fraction_bits - 3
    multiples = [abs(y)]
    for _ in range((2 * type_.max_exponent + type_.fraction_bits) // digit):
        multiples.append(multiples[-1] * 2**digit)
    reduced = size
    for multiple in reversed(multiples[1:]):
        reduced = _left_over(reduced, multiple)
    return _left_over(rarely(size >= multiples[1], reduced, size), multiples[0])


def _is_negative_quotient(x: Float, y: Float) -> Value:
    return (x < 0) ^ (y < 0)


def fmod(dividend: Operand, divisor: Operand) -> Float:
    """With the sign of the dividend."""
    x, y = unify([dividend, divisor])
    rest = _remainder_of_sizes(x, y)
    return select(x < 0, -rest, rest)


def remainder(dividend: Operand, divisor: Operand) -> Float:
    """With the sign of the divisor."""
    x, y = unify([dividend, divisor])
    rest = _remainder_of_sizes(x, y)
    size = select(_is_negative_quotient(x, y), select(rest == 0, -rest, abs(y) - rest), rest) + 0
    return select(y < 0, -size, size)


def floor_divide(dividend: Operand, divisor: Operand) -> Float:
    x, y = unify([dividend, divisor])
    rest = fmod(x, y)
    nearly = (x - rest) / y - (_is_negative_quotient(x, y) & (rest != 0))
    below = BUILT_INS["floor"](nearly)
    whole = select(nearly == 0, BUILT_INS["floor"](x / y * 0), below + (nearly - below > 0.5))
    return select(y == 0, x / y, whole)


def around(a: Value, decimals: int = 0) -> Value:
    scale, round_ = 10 ** abs(operator.index(decimals)), BUILT_INS["round"]
    if not decimals:
        return round_(a)
    return round_(a * scale) / scale if decimals > 0 else round_(a / scale) * scale
