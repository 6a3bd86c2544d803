"""Square roots and cube roots.

rsqrt and cbrt need no division and no square root. A float's bits are nearly linear in its logarithm, so scaling
them gives a guess y at x^(-1/k) within 4%. A polynomial in x·yᵏ - 1 mends that to half the type's
precision, and one more step, from an exact residual, gives the rest. The cube root is x·y².
"""

import math
from collections.abc import Callable
from fractions import Fraction

from lanewise.dispatch import kernel
from lanewise.lang import (
    ROUNDED,
    SPECIAL,
    Facts,
    Float,
    Polynomial,
    Type,
    bits,
    flip_sign,
    fma,
    from_bits,
    is_outside,
    mad,
    over_smallest_normal,
    rarely,
    select,
    shift_right_unsigned,
    square_root,
)

_RSQRT_STEP = Polynomial("rsqrt_step", lambda m, e: m.rec_sqrt(1 + e), on=(-0.0676, 0.0692), float32=1, float64=3)
_CBRT_STEP = Polynomial("cbrt_step", lambda m, e: m.cbrt(1 + e / 3) ** -2 / 3, on=(-0.3, 0.321), float32=3, float64=6)


def _guess_bits(type_: Type, k: int) -> int:
    """Less a k-th of the bits of x, these are near the bits of x^(-1/k). The offset evens out the error."""
    offset = {2: Fraction(676, 10000), 3: Fraction(662, 10000)}[k]
    return round((Fraction(k + 1, k) * type_.max_exponent - offset) * 2**type_.fraction_bits)


def _moderate_octaves(type_: Type) -> int:
    """Within this many octaves of 1, no step underflows or overflows. It is a multiple of both 2 and 3."""
    return (type_.max_exponent - type_.fraction_bits - 8) // 6 * 6


def _for_any_size(root: Callable[[Float], Float], power: Fraction, x: Float, size: Float, otherwise: Float) -> Float:
    """x^power from a `root` for moderate sizes; but `otherwise` unless `size` is positive and finite."""
    octaves = _moderate_octaves(x.type)
    factor, back = Fraction(2) ** octaves, Fraction(2) ** int(octaves * power)
    is_small, is_extreme = size < 1, is_outside(size, 1 / factor, factor)
    is_subnormal = size < x.type.smallest_normal
    normal = select(is_subnormal, flip_sign(over_smallest_normal(size), x), x)
    growth = select(is_subnormal, x.like(factor * Fraction(x.type.smallest_normal)), factor)
    moderate = select(size > 0, normal * select(is_small, growth, 1 / factor), 1)
    y = root(rarely(is_extreme, moderate, x))
    restored = y * select(is_small, x.like(1 / back), back)
    return rarely(is_extreme, select((size > 0) & (size <= x.type.largest), restored, otherwise), y)


def _sqrt_near_zero(x: Float) -> Float:
    half = x.type.fraction_bits // 2 + 1
    return select(x > 0, square_root(abs(x) * 4**half) * 2.0**-half, math.nan)


@kernel(
    Facts(lambda m, x: m.sqrt(x), ROUNDED, usual=[(0, 100)], slopes=[lambda m, x: 0.5 / m.sqrt(x)]),
    derivative=lambda x: 0.5 / square_root(x),
    near_zero=_sqrt_near_zero,
)
def sqrt(x: Float) -> Float:
    """The square root, correctly rounded. It is NaN below 0."""
    return square_root(x)


def _moderate_rsqrt(x: Float) -> Float:
    guess = from_bits(_guess_bits(x.type, 2) - shift_right_unsigned(bits(x), 1))
    better = guess * _RSQRT_STEP(mad(x * guess, guess, -1))
    short = from_bits(bits(better) & -(1 << x.type.fraction_bits // 2 + 1))  # so that its square is exact
    e = fma(x, short * short, -1)
    return mad(short * e, mad(e, 3 / 8, -1 / 2), short)


@kernel(
    Facts(lambda m, x: 1 / m.sqrt(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: -0.5 / m.sqrt(x) / x]),
    derivative=lambda x: -0.5 * rsqrt(x) / x,
)
def rsqrt(x: Float) -> Float:
    """The reciprocal square root, 1/√x. It is ±inf at ±0, and NaN below."""
    otherwise = select(x == 0, flip_sign(x.like(math.inf), x), select(x > 0, 0, math.nan))
    return _for_any_size(_moderate_rsqrt, Fraction(-1, 2), x, x, otherwise)


def _moderate_cbrt(x: Float) -> Float:
    a, half = abs(x), x.type.bits // 2
    third = shift_right_unsigned(bits(a), half) * ((1 << half) // 3)
    guess = from_bits(_guess_bits(x.type, 3) - third)
    square = guess * guess
    thrice = (x + x + x) * square  # three times a first root; the additions leave the multipliers free
    e = mad(abs(thrice), guess, -3)
    step = _CBRT_STEP.by_pairs(e)
    root = thrice * step
    return mad(fma(root * root, -root, x), square * step, root)


@kernel(
    Facts(
        lambda m, x: m.cbrt(x),
        SPECIAL,
        usual=[(-100, 100)],
        symmetry="odd",
        slopes=[lambda m, x: 1 / (3 * m.cbrt(x) ** 2)],
    ),
    derivative=lambda x: select(x == 0, math.inf, select(abs(x) > x.type.largest, 0, cbrt(x) / 3 / x)),
)
def cbrt(x: Float) -> Float:
    """The real cube root. Exact for cubes."""
    return _for_any_size(_moderate_cbrt, Fraction(1, 3), x, abs(x), otherwise=x)
