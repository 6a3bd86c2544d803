"""The exponential function.

With n the nearest whole number to x/ln 2 and r = x - n·ln 2, exp(x) = 2ⁿ·(1 + r + r²·P(r)).
"""

import math
from fractions import Fraction

from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Float,
    Polynomial,
    Whole,
    at_least,
    at_most,
    bits,
    from_bits,
    mad,
    nearest,
    rarely,
    split,
)

_CURVE = Polynomial(
    "exp_curve",
    lambda m, r: (m.expm1(r) - r) / r**2,
    on=(-0.3467, 0.3467),
    size=lambda m, r: m.exp(r) / r**2,
    float32=4,
    float64=9,
)


def reduce_by_ln2(x: Float) -> tuple[Whole, Float]:
    """n and r, with x = n·ln 2 + r and |r| ≤ ½·ln 2. The first subtraction is exact while 2ⁿ is near range."""
    n = nearest(x, 1 / LN2)
    hi, lo = split(LN2, x.type, spare_bits=x.type.bits - x.type.fraction_bits)
    return n, mad(n.value, -lo, mad(n.value, -hi, x))


def exp_near_zero(r: Float) -> Float:
    """exp(r) for |r| ≤ ½·ln 2."""
    return mad(mad(_CURVE(r), r, 1), r, 1)


def scale_within_range(x: Float, n: Whole) -> Float:
    """x·2ⁿ, where both x and the result are normal numbers."""
    return from_bits(bits(x) + (n.low_bits << x.type.fraction_bits))


def scale(x: Float, n: Float) -> Float:
    """x·2ⁿ for any whole n, infinite too, and x within a few binades of 1. It rounds once."""
    limit = 3 * x.type.max_exponent // 2
    n = at_most(at_least(n, -limit), limit)
    half, one = nearest(n, Fraction(1, 2)), x.like(1)
    return x * scale_within_range(one, half) * scale_within_range(one, nearest(n - half.value))


@kernel(
    Facts(lambda m, x: m.exp(x), SPECIAL, usual=[(-20, 20)], within=(0, math.inf), slopes=[lambda m, x: m.exp(x)]),
    derivative=lambda x: exp(x),
)
def exp(x: Float) -> Float:
    """e to the power x."""
    n, r = reduce_by_ln2(x)
    normal_up_to = -x.type.min_exponent * LN2 - 1
    far_n, far_r = reduce_by_ln2(at_most(at_least(x, -1.25 * normal_up_to), 1.25 * normal_up_to))
    extreme = scale(exp_near_zero(far_r), far_n.value)
    return rarely(~(abs(x) < normal_up_to), extreme, scale_within_range(exp_near_zero(r), n))
