"""Functions that fall like a Gaussian, through a fit of their logarithm.

On each piece, log₂ f(c + t) = n + b·t + p + t²·P(t). The point c is chosen so that n, a whole number of the
exponential's steps, leaves p small, and so that the slope b is all but a float. One exact product then takes
the whole steps out of n + b·t, and what is left is small enough for plain arithmetic. So the logarithm may
be a thousand, and f still comes out to its last bit.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from lanewise.catalog.elementary.exponential_parts import Exponential, steps_per_octave
from lanewise.catalog.elementary.polynomials import polynomial_by_pairs
from lanewise.catalog.normal.tangents import roundest, sampled
from lanewise.lang import (
    Even,
    Fit,
    Fitter,
    Float,
    Operand,
    Piece,
    Polynomial,
    Real,
    Rows,
    Type,
    Whole,
    at_most,
    bits,
    by_type,
    fma,
    mad,
    rarely,
)
from lanewise.lang.tables import Exact, Fitted
from lanewise.lang.types import Number

_LIFT = 80
UNLIFT = Fraction(1, 2**_LIFT)
"""Far tails are raised until the last operation, so that no other meets subnormal numbers. This lowers them."""


def step_shifter(type_: Type) -> int:
    """Adding this rounds a number to the exponential's steps, and leaves their count in the sum's last bits."""
    return (3 << type_.fraction_bits - 1) // steps_per_octave(type_)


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
        def recipe(fit: Fitter) -> Rows:
            layout, degree = fit.by_type(**fits)
            logarithm = sampled(fit, lambda m, a: m.log2(of(m, a)) + lift)
            return [_row(fit, logarithm, piece, degree) for piece in layout.pieces(fit.type)]

        self._table, self._growth, self._fits = Fitted(name, recipe, of), growth, fits

    def layout(self, a: Float) -> Even:
        return by_type(a, **self._fits).layout

    def __call__(self, a: Float) -> Float:
        point, whole, offset, slope, *curve = self._table.row(self.layout(a).index(a))
        t = a - point
        steps = mad(slope, t, whole)
        rest = mad(polynomial_by_pairs(t, curve), t * t, fma(slope, t, whole - steps) + offset)
        growth = polynomial_by_pairs(rest, self._growth.table.constants(rest))
        return Exponential(Whole(steps, bits(steps)), rest, growth).value


def _growth(m: Real, r: Real) -> Real:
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
        """times(a)·f(a) + plus, rounded once after f. `times` sees no a beyond the tables."""
        bounded = at_most(a, self._far.layout(a).end)
        far = mad(times(bounded) * UNLIFT, self._far(bounded), plus)
        return rarely(a > self._near.layout(a).end, far, mad(times(a), self._near(a), plus))
