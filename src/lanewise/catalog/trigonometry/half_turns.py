"""sin(πx) and cos(πx).

Taking a whole number from x is exact, and leaves |r| ≤ ½. There, sin(πr)/r = π - 4r² + E(r²). The first two
terms are summed as hi + lo. E stays under a fourteenth of the total, so its rounding errors hardly show.
"""

from typing import Any

from lanewise.catalog.exact import rounding
from lanewise.dispatch import kernel
from lanewise.lang import (
    PI,
    SPECIAL,
    Facts,
    Float,
    Int,
    Pair,
    Polynomial,
    Real,
    bits,
    clamp,
    flip_sign,
    from_bits,
    mad,
    ordered_sum,
    select,
    split,
)


def _sine_over_r(m: Any, square: Real) -> Real:
    return m.sin(m.const_pi() * m.sqrt(square)) / m.sqrt(square)


_CURVE = Polynomial(
    "sinpi_curve",
    lambda m, square: (_sine_over_r(m, square) - m.const_pi()) / square + 4,
    on=(0, 0.25),
    size=lambda m, square: _sine_over_r(m, square) / square,
    float32=3,
    float64=7,
)


def reduce_by_whole(x: Float) -> tuple[Float, Int]:
    """r and the parity of n, with x = n + r exactly and |r| ≤ ½. An infinite x gives NaN.

    The parity is a sign bit, for `flip_sign`, and means nothing from 2^fraction_bits up, where r is 0.
    """
    n = rounding.round(x)
    return x - n, bits(abs(n) + 2**x.type.fraction_bits) << x.type.bits - 1


def distance_from_even(x: Float) -> Float:
    """From the nearest even number. It is exact."""
    return abs(mad(rounding.round(0.5 * x), -2, x))


def _sinpi_plus(r: Float, correction: Float | None = None) -> Float:
    """sin(πr) + correction, for |r| ≤ ½."""
    pi_hi, pi_lo = split(PI, r.type)
    scaled, square = -4 * r, r * r
    large = mad(scaled, r, pi_hi)
    lost = mad(scaled, r, pi_hi - large)
    small = mad(_CURVE(square), square, lost + pi_lo)
    total = mad(r, large, r * small if correction is None else mad(r, small, correction))
    return clamp(total, -1, 1)  # where products are rounded, it can pass 1


def _true_sinpi(m: Any, x: Real) -> Real:
    if not m.is_finite(x):
        return m.nan()
    n = m.rint(x)
    if x == n:
        return 0 * x
    return m.sin(m.const_pi() * (n - x if m.fmod(n, 2) else x - n))


def _true_cospi(m: Any, x: Real) -> Real:
    return m.sin(m.const_pi() * (0.5 - abs(m.remainder(x, 2))))


@kernel(
    Facts(
        _true_sinpi,
        SPECIAL,
        usual=[(-10, 10)],
        within=(-1, 1),
        symmetry="odd",
        slopes=[lambda m, x: m.const_pi() * _true_cospi(m, x)],
    ),
    derivative=lambda x: PI * cospi(x),
    near_zero=lambda x: Pair.of(PI, x).times_rounded(x),
)
def sinpi(x: Float) -> Float:
    """sin(πx). It is exact at multiples of ½, and its zeros have the sign of x."""
    r, parity = reduce_by_whole(x)
    zero = from_bits(bits(x) & x.type.sign_mask)
    return select(r == 0, zero, flip_sign(_sinpi_plus(r), parity))


@kernel(
    Facts(
        _true_cospi,
        SPECIAL,
        usual=[(-10, 10)],
        within=(-1, 1),
        symmetry="even",
        slopes=[lambda m, x: -m.const_pi() * _true_sinpi(m, x)],
    ),
    derivative=lambda x: -PI * sinpi(x),
    near_zero="flat",
)
def cospi(x: Float) -> Float:
    """cos(πx). It is exact at multiples of ½, and its zeros are +0."""
    distance = distance_from_even(x)
    r, lost = ordered_sum(0.5, -distance)
    # r is rounded only while the distance is under ¼, and there the slope of sin(πr) is about 9 times that.
    return _sinpi_plus(r, 9 * distance * lost)
