"""Functions that fall like a Gaussian, through a fit of their logarithm.

On each piece, log₂ f(c + t) = n + b·t + p + t²·P(t). The point c is chosen so that n, a whole number of the
exponential's steps, leaves p small, and so that the slope b is all but a float. One exact product then takes
the whole steps out of n + b·t, and what is left is small enough for plain arithmetic. So the logarithm may
be a thousand, and f still comes out to its last bit.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any

from lanewise.catalog.elementary.exponential_parts import Exponential, step_shifter, steps_per_octave
from lanewise.catalog.normal.tangents import roundest, sampled
from lanewise.lang import (
    Even,
    Exact,
    Fit,
    Fitter,
    Float,
    Number,
    Operand,
    Piece,
    Piecewise,
    Polynomial,
    Real,
    Whole,
    bits,
    clamp,
    flip_sign,
    fma,
    mad,
    polynomial_by_pairs,
    rarely,
    times_smallest_normal,
)

_LIFT = 80  # octaves, which keep the far tails clear of the subnormal numbers


def _row(fit: Fitter, logarithm: Callable[[Real], Real], piece: Piece, degree: int) -> list[Real]:
    """c, n plus the shifter, p, b, and P's coefficients."""
    low, high = fit.real(piece.low), fit.real(piece.high)
    centre = (low + high) / 2 if low else low  # far from 0, the distance of a small a would be inexact
    steps, nudge = steps_per_octave(fit.type), fit.real(2) ** -40

    def slope(a: Real) -> Real:
        return (logarithm(a + nudge) - logarithm(a - nudge)) / (2 * nudge)

    # The curve falls away from its tangent, so p starts it half that fall too high.
    fall = logarithm((low + high) / 2) - (logarithm(low) + logarithm(high)) / 2
    whole = fit.m.rint((logarithm(centre) - fall / 2) * steps) / steps
    near = centre + (whole + fall / 2 - logarithm(centre)) / slope(centre)
    point = roundest(fit, slope, near, (high - low) / 4096, fit.round)
    curve = fit.polynomial(
        lambda t: logarithm(point + t) - whole, (low - point, high - point), degree, size=lambda _: 1 / fit.m.log(2)
    )
    return [point, whole + step_shifter(fit.type), *curve]


class _Zone:
    """2^lift·f(a) on a run of pieces. `growth` is (2ʳ - 1)/r, as far as the steps leave r."""

    def __init__(self, name: str, of: Exact, lift: int, growth: Polynomial, **fits: Fit[Even]) -> None:
        def row(fit: Fitter, piece: Piece, degree: int) -> list[Real]:
            return _row(fit, sampled(fit, lambda m, a: m.log2(of(m, a)) + lift), piece, degree)

        self._pieces, self._growth = Piecewise(name, row, of, **fits), growth

    def end(self, like: Float) -> Fraction:
        return self._pieces.layout(like).end

    def __call__(self, a: Float) -> Float:
        point, whole, offset, slope, *curve = self._pieces.row(a)
        t = a - point
        steps = mad(slope, t, whole)
        rest = mad(polynomial_by_pairs(t, curve), t * t, fma(slope, t, whole - steps) + offset)
        growth = self._growth.by_pairs(rest)
        return Exponential(Whole(steps, bits(steps)), rest, growth).value


def _growth(m: Any, r: Real) -> Real:
    return m.expm1(r * m.log(2)) / r


_growth_curve = partial(Polynomial, of=_growth, size=lambda m, r: 1 / r)
# r is up to half a step, plus half the fall of a piece.
_NEAR_GROWTH = _growth_curve("near_tail_growth", on=(-0.1, 0.1), float32=3, float64=7)
_FAR_GROWTH = _growth_curve("far_tail_growth", on=(-0.125, 0.125), float32=4, float64=7)


class Tail:
    """A positive function `of` a ≥ 0, that falls about as fast as exp(-(a/deviation)²/2).

    One short table reaches to 9.2 deviations. Another, rarely read, goes on to where every result is 0.
    `float32` and `float64` are the degrees of the first.
    """

    def __init__(self, name: str, of: Exact, *, deviation: Number = 1, float32: int, float64: int) -> None:
        def layout(count: int, width: float, first: int, low: float, high: float) -> Even:
            return Even(count, Fraction(width * deviation), first, low * deviation, high * deviation)

        near = layout(16, 0.594, first=0, low=0, high=9.2)
        far32 = layout(8, 0.75, first=12, low=9.19, high=14.62)
        far64 = layout(32, 0.9375, first=10, low=9.19, high=38.8)
        self._near = _Zone(f"{name}_near", of, 0, _NEAR_GROWTH, float32=Fit(near, float32), float64=Fit(near, float64))
        self._far = _Zone(f"{name}_far", of, _LIFT, _FAR_GROWTH, float32=Fit(far32, 4), float64=Fit(far64, 9))

    def __call__(self, a: Float, times: Callable[[Float], Float], plus: Operand) -> Float:
        """times(a)·f(a) + plus, rounded once after f if it is normal. `times` sees no a beyond the tables."""
        bounded = clamp(a, self._near.end(a), self._far.end(a))
        lifted = times(bounded) * 2 ** (-a.type.min_exponent - _LIFT) * self._far(bounded)
        far = flip_sign(times_smallest_normal(abs(lifted)), lifted) + plus
        return rarely(a > self._near.end(a), far, mad(times(a), self._near(a), plus))
