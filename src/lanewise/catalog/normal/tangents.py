"""A polynomial for each piece, whose first two terms are summed exactly.

On a piece, f(c + t) = f₀ + f₁·t + t·P(t). The point c is one where f is all but the float f₀, and the tangent
f₀ + f₁·t is formed as hi + lo. The rounding errors of the rest are then small even on a wide piece.
"""

from collections.abc import Callable
from functools import cache

from lanewise.lang import (
    Exact,
    Fit,
    Fitter,
    Float,
    Octaves,
    OctavesFromZero,
    Pair,
    Piece,
    Piecewise,
    Real,
    fma,
    mad,
    polynomial_by_pairs,
)

_CANDIDATES = 32
_SAMPLE_PRECISION = 128


def sampled(fit: Fitter, of: Exact) -> Callable[[Real], Real]:
    """`of`, with no more bits than a fit needs of it. MPFR's erfc is slow at the fitter's own precision."""

    @cache
    def f(x: Real) -> Real:
        with fit.m.context(precision=_SAMPLE_PRECISION):
            return of(fit.m, x)

    return f


def roundest(
    fit: Fitter, f: Callable[[Real], Real], near: Real, within: Real, rounding: Callable[[Real], Real]
) -> Real:
    """A rounded point at which f is within about 1/64 ULP of a float."""
    points = [rounding(near + within * (2 * step / _CANDIDATES - 1)) for step in range(_CANDIDATES)]
    return min(points, key=lambda point: abs(fit.round(value := f(point)) / value - 1))


WIDENING = OctavesFromZero(16, per_octave=4, start=1)
"""Pieces from 0 to `WIDENING_END`, for a function that goes as a power of its argument."""
WIDENING_END = 14.9


def _row(fit: Fitter, f: Callable[[Real], Real], piece: Piece, degree: int, short_terms: int) -> list[Real]:
    """c, f₀, f₁ and P's coefficients. A centre at an end of its piece is taken as it is."""
    low, centre, high = map(fit.real, piece)
    grid = 2 << fit.type.fraction_bits

    def short(number: Real) -> Real:
        """One that fits the upper word of a float64."""
        return fit.round(fit.m.mpfr(number, fit.by_type(float32=24, float64=21)))

    def short_point(number: Real) -> Real:
        """Its distance from 1 is exact too."""
        return short(fit.m.rint(number * grid) / grid)

    def pair(number: Real) -> Real:
        return fit.round(number) + short(number - fit.round(number))

    point = centre if centre in (low, high) else roundest(fit, f, centre, (high - low) / 19, short_point)
    start = fit.round(f(point))
    curve = fit.polynomial(
        lambda t: f(point + t) - start,
        on=(low - point, high - point),
        powers=range(1, degree + 1),
        size=lambda t: f(point + t),
        paired=1,
        rounding=[pair, *[fit.round] * (degree - 1 - short_terms), *[short] * short_terms],
    )
    return [point, start, *curve]


class Tangents:
    """`of` as hi + lo, where lo may be a few per cent of hi. The caller keeps x within the pieces.

    The `short_terms` highest coefficients get 21 bits, which saves a GPU half of their reading in float64.
    """

    def __init__(
        self, name: str, of: Exact, *, float32: Fit[Octaves], float64: Fit[Octaves], short_terms: int = 0
    ) -> None:
        def row(fit: Fitter, piece: Piece, degree: int) -> list[Real]:
            return _row(fit, sampled(fit, of), piece, degree, short_terms)

        self._pieces = Piecewise(name, row, of, float32=float32, float64=float64)

    def __call__(self, x: Float, distance: Callable[[Float], Float] | None = None) -> Pair:
        """`distance(c)` is x - c, for a caller that knows x better than a float holds it."""
        point, start, slope, *curve = self._pieces.row(x)
        t = distance(point) if distance else x - point
        hi = mad(slope, t, start)
        return Pair(hi, mad(polynomial_by_pairs(t, curve), t, fma(slope, t, start - hi)))
