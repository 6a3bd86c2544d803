"""The inverse sine and cosine.

asin u = u + u³·P(u²) for 0 ≤ u ≤ ½. A larger a is brought there by acos a = 2·asin √((1 - a)/2). So either
function is n·π/2 + k·asin u, where k is ±1 or ±2.
"""

import math
from typing import Any

from lanewise.catalog.trigonometry.odd_curves import odd_curve
from lanewise.dispatch import kernel
from lanewise.lang import (
    PI,
    SPECIAL,
    Facts,
    Float,
    Pair,
    Real,
    at_most,
    flip_sign,
    fma,
    mad,
    padded_square,
    rough_reciprocal,
    select,
    split,
    square_root,
)

_USUAL = [(-1, 1)]
_CURVE = odd_curve("asin_curve", lambda m, u: m.asin(u), 0.5, float32=4, float64=11)


def _reduced_arcsine(a: Float) -> Pair:
    """asin u, as u and the rest. u is a up to ½, and √((1 - a)/2) above."""
    square_above = mad(a, -0.5, 0.5)
    root = square_root(square_above)
    lost = fma(-root, root, square_above) * rough_reciprocal(root, times=0.5)
    u, square = at_most(root, a), at_most(square_above, padded_square(a))
    return Pair(u, mad(_CURVE(square), u * square, select(a > 0.5, lost, 0)))


def _combine(quadrants: Float, factor: Float, angle: Pair) -> Float:
    """quadrants·π/2 + factor·angle."""
    right_hi, right_lo = split(PI / 2, factor.type)
    start = quadrants * right_hi
    hi = mad(factor, angle.hi, start)
    lost = mad(factor, angle.hi, start - hi)
    return hi + mad(factor, angle.lo, mad(quadrants, right_lo, lost))


def _slope(x: Float) -> Float:
    return 1 / square_root(fma(-x, x, 1))


def _true_slope(m: Any, x: Real) -> Real:
    return 1 / m.sqrt((1 - x) * (1 + x))


@kernel(
    Facts(
        lambda m, x: m.asin(x),
        SPECIAL,
        _USUAL,
        within=(-math.pi / 2, math.pi / 2),
        symmetry="odd",
        slopes=[_true_slope],
    ),
    derivative=_slope,
    near_zero=lambda x: x,
)
def asin(x: Float) -> Float:
    """The angle from -π/2 to π/2 whose sine is x. It is NaN beyond ±1."""
    above = abs(x) > 0.5
    return flip_sign(_combine(select(above, 1, 0), select(above, -2, 1), _reduced_arcsine(abs(x))), x)


@kernel(
    Facts(lambda m, x: m.acos(x), SPECIAL, _USUAL, within=(0, math.pi), slopes=[lambda m, x: -_true_slope(m, x)]),
    derivative=lambda x: -_slope(x),
    near_zero="flat",
)
def acos(x: Float) -> Float:
    """The angle from 0 to π whose cosine is x. It is NaN beyond ±1."""
    above = abs(x) > 0.5
    quadrants = select(above, select(x < 0, 2, 0), 1)
    return _combine(quadrants, flip_sign(select(above, 2, -1), x), _reduced_arcsine(abs(x)))
