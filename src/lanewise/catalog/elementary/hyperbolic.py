"""The hyperbolic sine and cosine.

With a = |x| and h = exp(a)/2 as hi + lo, they are h ∓ 1/(4h). Near 0, where that cancels, sinh is a polynomial.
"""

import math

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import far_value
from lanewise.dispatch import kernel
from lanewise.lang import LN2, SPECIAL, Facts, Float, Polynomial, flip_sign, mad, plain_octaves, rarely, select

_SMALL = 0.890625  # from here on sinh exceeds 1, and its ULP is wide enough for the errors of the difference
_SINH_CURVE = Polynomial(
    "sinh_curve",
    lambda m, s: (m.sinh(m.sqrt(s)) / m.sqrt(s) - 1) / s,
    on=(0, _SMALL**2),
    size=lambda m, s: 1 / s,
    float32=3,
    float64=5,
)


def _or_far(a: Float, usual: Float) -> Float:
    return rarely(a > plain_octaves(a.type) * LN2, far_value(exp_parts(a, octaves=-1), a, LN2), usual)


@kernel(
    Facts(lambda m, x: m.sinh(x), SPECIAL, usual=[(-10, 10)], symmetry="odd", slopes=[lambda m, x: m.cosh(x)]),
    derivative=lambda x: cosh(x),
    near_zero=lambda x: x,
)
def sinh(x: Float) -> Float:
    """The hyperbolic sine, (exp(x) - exp(-x))/2."""
    a = abs(x)
    half = exp_parts(a, octaves=-1)
    large = half.scaled_power + mad(*half.scaled, -0.25 / half.value)
    square = a * a
    small = mad(square, a * _SINH_CURVE(square), a)
    return flip_sign(_or_far(a, select(a < _SMALL, small, large)), x)


@kernel(
    Facts(
        lambda m, x: m.cosh(x),
        SPECIAL,
        usual=[(-10, 10)],
        within=(1, math.inf),
        symmetry="even",
        slopes=[lambda m, x: m.sinh(x)],
    ),
    derivative=lambda x: sinh(x),
    near_zero="flat",
)
def cosh(x: Float) -> Float:
    """The hyperbolic cosine, (exp(x) + exp(-x))/2."""
    a = abs(x)
    hi, lo = exp_parts(a, octaves=-1).value_pair
    other = 0.25 / hi
    # lo counts 1 - 4·other² times: in full for large a, and not at all at 0.
    return _or_far(a, hi + mad(lo, mad(other, -2, 1), other))
