"""Piecewise polynomials whose values come as hi + lo.

A row holds a point and the coefficients about it: the value as hi and lo, then the slope, which the choice of the
point makes all but a float. The last two steps of Horner's rule keep their rounding errors, so what is lost is the
rounding of the quadratic term. Next to a root the point is the float nearest to the root, and the error stays small
beside the value.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from lanewise.lang import (
    Even,
    Fit,
    Fitter,
    Float,
    Int,
    Octaves,
    Pair,
    Piece,
    Real,
    Rows,
    Type,
    by_type,
    fma,
    mad,
    polynomial,
)
from lanewise.lang.tables import Exact, Fitted


@dataclass(frozen=True)
class OctavesFromZero(Octaves):
    """The octaves of x + start, for x from 0 up."""

    def pieces(self, type_: Type) -> list[Piece]:
        return [Piece(*(edge - int(self.start) for edge in piece)) for piece in super().pieces(type_)]

    def index(self, x: Float) -> Int:
        return super().index(x + self.start)


def fit_about_root(
    fit: Fitter, f: Callable[[Real], Real], on: tuple[Real, Real], degree: int, size: Callable[[Real], Real]
) -> list[Real]:
    """The coefficients for an f that is all but 0 at 0. Its value there goes in the lo part."""
    value = f(fit.real(0))
    return [0, value, *fit.polynomial(lambda t: f(t) - value, on, range(1, degree + 1), size=size)]


def _point_with_round_slope(fit: Fitter, f: Callable[[Real], Real], near: Real) -> Real:
    step = fit.real(2**-40)
    below, here, above = (f(near + side * step) for side in (-1, 0, 1))
    slope, bend = (above - below) / (2 * step), (above - 2 * here + below) / step**2
    return fit.accurate_point(lambda x: slope + bend * (x - near), near, near * 2 ** (7 - fit.type.fraction_bits))


def paired_polynomial(t: Float, coefficients: Sequence[Float]) -> Pair:
    """Each of the two steps must stay within a factor of two of its coefficient, unless that is 0."""
    value, value_lo, slope, *rest = coefficients
    curve = polynomial(t, rest)
    chord = mad(t, curve, slope)
    chord_lo = mad(t, curve, slope - chord)
    hi = mad(t, chord, value)
    return Pair(hi, fma(t, chord, value - hi) + mad(t, chord_lo, value_lo))


class Expansions:
    """`of(m, x)`, with the least error relative to `size(m, x)`, or else to itself. The caller keeps x in range."""

    def __init__(
        self,
        name: str,
        of: Exact,
        *,
        float32: Fit[Even | Octaves],
        float64: Fit[Even | Octaves],
        roots: Callable[[Fitter], Sequence[Real]] = lambda fit: (),
        size: Exact | None = None,
    ) -> None:
        self._fits = {"float32": float32, "float64": float64}

        def row(fit: Fitter, piece: Piece, degree: int, points: Sequence[Real]) -> list[Real]:
            low, centre, high = map(fit.real, piece)
            near = [fit.round(root) for root in points if abs(root - centre) < 0.75 * (high - low)]
            point = near[0] if near else _point_with_round_slope(fit, partial(of, fit.m), centre)
            f, weight = (partial(lambda g, t: g(fit.m, point + t), g) for g in (of, size or of))
            on = (low - point, high - point)
            if near:
                return [point, *fit_about_root(fit, f, on, degree, weight)]
            return [point, *fit.polynomial(f, on, degree, size=size and weight, paired=1)]

        def recipe(fit: Fitter) -> Rows:
            (layout, degree), points = fit.by_type(**self._fits), roots(fit)
            return [row(fit, piece, degree, points) for piece in layout.pieces(fit.type)]

        self.table = Fitted(name, recipe, of)

    def __call__(self, x: Float, plus: Float | None = None) -> Pair:
        """The function at x, or at x + plus, which is not rounded. `plus` is 0 or 1."""
        layout = by_type(x, **self._fits).layout
        point, *coefficients = self.table.row(layout.index(x if plus is None else x + plus))
        return paired_polynomial(x - (point if plus is None else point - plus), coefficients)
