"""The inverse tangent, of a number and of a point.

A table holds directions, each a slope c and its angle A. Turning the point (x, y) back by the nearest of them
gives atan(y/x) = A + atan t, with t = (y - c·x)/(x + c·y). Except in the first row, where c is 0 and turning is
exact, t is so small beside A that its rounding errors hardly show.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from lanewise.catalog.exact.extrema import maximum
from lanewise.catalog.exact.signs import copysign
from lanewise.catalog.trigonometry.odd_curves import odd_curve
from lanewise.dispatch import kernel
from lanewise.lang import (
    PI,
    SPECIAL,
    Facts,
    Fitter,
    Float,
    Octaves,
    Piece,
    Real,
    Rows,
    Type,
    at_most,
    bits,
    by_type,
    clamp,
    flip_sign,
    fma,
    mad,
    padded_square,
    rarely,
    rough_reciprocal,
    select,
    split,
    table,
)

_LAYOUT = Octaves(16, per_octave=4, start=Fraction(3, 16))
# The pieces of these two slopes reach on to 0 and to ∞.
_FLATTEST, _STEEPEST = Fraction(3, 16), Fraction(5, 2)
_REACH = 7 / 32  # of t
_CANDIDATES = 64
_CURVE = odd_curve("atan_curve", lambda m, t: m.atan(t), _REACH, float32=2, float64=7)


@table
def atan_directions(fit: Fitter) -> Rows:
    """Each angle is a multiple of π's spacing, to add to it exactly, and has a tangent that is all but a float."""
    m, grid = fit.m, 2 ** (fit.type.fraction_bits - 1)

    def row(piece: Piece) -> list[Real]:
        if piece.low == _FLATTEST:
            return [0, 0]
        high = m.inf() if piece.low == _STEEPEST else fit.real(piece.high)
        middle = m.rint((m.atan(fit.real(piece.low)) + m.atan(high)) / 2 * grid)
        # Steps of 1 would move the tangent too evenly to try many places between two floats.
        angles = [(middle + step * step) / grid for step in range(_CANDIDATES)]
        angle = min(angles, key=lambda angle: abs(fit.round(m.tan(angle)) - m.tan(angle)))
        return [fit.round(m.tan(angle)), angle]

    return [row(piece) for piece in _LAYOUT.pieces(fit.type)]


def _direction(slope: Float) -> list[Float]:
    return atan_directions.row(_LAYOUT.index(clamp(slope, _FLATTEST, _STEEPEST)))


def _cubic_term_plus(t: Float, addend: Float) -> Float:
    """atan t - t + addend."""
    square = padded_square(t)
    return mad(_CURVE(square), t * square, addend)


def _slope(x: Float) -> Float:
    """1/(1 + x²), scaled so that the square is finite for as long as the result is not 0."""
    shrink = by_type(x, float32=2.0**-16, float64=2.0**-32)
    scaled = at_most(abs(x) * shrink, 2 ** (x.type.max_exponent // 2))
    return shrink * shrink / mad(scaled, scaled, shrink * shrink)


@kernel(
    Facts(
        lambda m, x: m.atan(x),
        SPECIAL,
        usual=[(-10, 10)],
        within=(-math.pi / 2, math.pi / 2),
        symmetry="odd",
        slopes=[lambda m, x: 1 / (1 + x * x)],
    ),
    derivative=_slope,
    near_zero=lambda x: x,
)
def atan(x: Float) -> Float:
    """The angle from -π/2 to π/2 whose tangent is x."""
    a = at_most(abs(x), 2**x.type.bits)  # from there on, the result rounds to π/2
    c, angle = _direction(a)
    t = (a - c) / mad(a, c, 1)
    return flip_sign(angle + _cubic_term_plus(t, t), x)


def _moderated(y: Float, x: Float) -> list[Float]:
    """A point far from overflow and underflow, and an angle to add to its own, for y and x that are not negative.

    That angle is 0, unless it is the whole answer: a slope so slight that it is its own arctangent.
    """
    lift = 2 ** (2 * x.type.fraction_bits + 4)
    limit = 2 ** (3 * x.type.max_exponent // 8)
    size = x + y
    scale = select(size < limit, lift, 1 / 64)
    is_infinite = (x == math.inf) | (y == math.inf)
    new_y, new_x = (select(is_infinite, select(z < math.inf, 0, at_most(z, 1)), z * scale) for z in (y, x))
    is_slight = new_y * lift < new_x
    moderate = [select(is_slight, 0, new_y), select(size == 0, 1, new_x), select(is_slight, new_y / new_x, 0)]
    return rarely((y < 1 / limit) | (size > limit), moderate, [y, x, 0])


def _over_squared_length(a: Float, b: Float) -> Float:
    """a/(a² + b²), with no overflow or underflow on the way. It is 0 at the origin, as in PyTorch."""
    limit, growth, shrinkage = by_type(a, float32=(2**50, 2**88, 2.0**-66), float64=(2**400, 2**600, 2.0**-600))
    size = maximum(abs(a), abs(b))
    up, down = select(size < 1 / limit, growth, 1), select(size > limit, shrinkage, 1)
    scaled_a, scaled_b = a * (up * down), b * (up * down)
    ratio = scaled_a * up / mad(scaled_a, scaled_a, scaled_b * scaled_b) * down
    return select((size == 0) | (size == math.inf), copysign(0, a), ratio)


def _true_over_squared_length(m: Any, a: Real, b: Real) -> Real:
    square = a * a + b * b
    return m.copy_sign(m.zero(), a) if square == 0 or m.is_infinite(square) else a / square


def _hard_points(generator: "np.random.Generator", count: int, type_: Type) -> list[Any]:
    """Points at every distance: half in any direction, and half so near an axis that the ratio may underflow."""
    lowest = type_.min_exponent - type_.fraction_bits
    long = 2 ** generator.uniform(lowest, type_.max_exponent + 1, count)
    ratio = np.where(generator.random(count) < 0.5, generator.random(count), 2 ** generator.uniform(lowest, 0, count))
    return list(generator.permuted([long, long * ratio], axis=0) * generator.choice([-1, 1], (2, count)))


@kernel(
    Facts(
        lambda m, y, x: m.atan2(y, x),
        SPECIAL,
        usual=[(-10, 10), (-10, 10)],
        within=(-math.pi, math.pi),
        hard=_hard_points,
        slopes=[
            lambda m, y, x: _true_over_squared_length(m, x, y),
            lambda m, y, x: -_true_over_squared_length(m, y, x),
        ],
    ),
    derivative=[lambda y, x: _over_squared_length(x, y), lambda y, x: -_over_squared_length(y, x)],
)
def atan2(x1: Float, x2: Float) -> Float:
    """The angle from -π to π of the point with y = x1 and x = x2. The signs of zeros count."""
    y, x, slight = _moderated(abs(x1), abs(x2))
    c, angle = _direction(y / x)
    top, bottom = mad(-c, x, y), mad(c, y, x)
    t = top / bottom
    remainder = fma(-t, bottom, top)
    # On the left, this is angle - π, of the right size but the wrong sign.
    is_left, (pi_hi, pi_lo) = bits(x2) < 0, split(PI, x.type)
    small = _cubic_term_plus(t, mad(remainder, rough_reciprocal(bottom), select(is_left, -pi_lo, 0)))
    return copysign(select(is_left, angle - pi_hi, angle + slight) + (t + small), x1)
