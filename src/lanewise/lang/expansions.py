"""Piecewise polynomials whose values come as hi + lo.

A row holds a point and the coefficients about it. The point is chosen so that the value and the slope there are all
but floats, or else it is a root, so that the error stays small beside the value. The last two steps of Horner's rule
keep their rounding errors, and what is lost is the rounding of the quadratic term.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from lanewise.lang.pairs import Pair
from lanewise.lang.pieces import Even, Fit, Octaves, Piece, Piecewise
from lanewise.lang.primitives import fma, mad, polynomial
from lanewise.lang.tables import Exact, Fitter, Real
from lanewise.lang.values import Float


def _accurate_point(fit: Fitter, f: Callable[[Real], Real], near: Real, weight: Real) -> Real:
    """The float about `near` where rounding takes least from f and from `weight` times its slope."""

    def spacing(x: Real) -> Real:
        return fit.m.exp2(fit.m.get_exp(x) - 1 - fit.type.fraction_bits)

    h, step, reach = fit.real(2**-40), spacing(near), fit.by_type(float32=2**15, float64=2**17)
    steps = np.arange(-reach, reach, dtype=float)
    samples = {k: f(near + k * h / 2) for k in range(-4, 5)}
    taylor = [
        sum((-1) ** k * math.comb(n, k) * samples[n - 2 * k] for k in range(n + 1)) / (math.factorial(n) * h**n)
        for n in range(5)
    ]

    def rounding_errors(terms: Sequence[Real]) -> np.ndarray:
        unit = spacing(terms[0])
        in_units = [float(term * step**power / unit) for power, term in enumerate(terms)]
        values = np.polyval([*in_units[:0:-1], float(fit.m.frac(terms[0] / unit))], steps)
        return abs(values - np.rint(values)) * float(unit)

    slope = [power * term for power, term in enumerate(taylor)][1:]
    return near + step * int(steps[np.argmin(rounding_errors(taylor) + float(weight) * rounding_errors(slope))])


def paired_polynomial(t: Float, coefficients: Sequence[Float]) -> Pair:
    """Each of the two steps must stay within a factor of two of its coefficient, unless that is 0."""
    value, slope, *rest = coefficients
    curve = polynomial(t, rest)
    chord = mad(t, curve, slope)
    chord_lo = mad(t, curve, slope - chord)
    hi = mad(t, chord, value)
    return Pair(hi, mad(t, chord_lo, fma(t, chord, value - hi)))


class Expansions:
    """`of(m, x)`, with the least error relative to `size(m, x)`, or else to itself. The caller keeps x in range.

    `roots` gives floats. If the function is not quite 0 at the first, the table falls short by that much everywhere.
    """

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
        def row(fit: Fitter, piece: Piece, degree: int) -> list[Real]:
            def f(x: Real) -> Real:
                return of(fit.m, x) - shortfall

            low, high = fit.real(piece.low), fit.real(piece.high)
            centre, zeros = (low + high) / 2, list(map(fit.real, roots(fit)))
            shortfall = of(fit.m, zeros[0]) if zeros else 0
            near = [zero for zero in zeros if abs(zero - centre) < 0.75 * (high - low)]
            # The higher powers make up for all but 1/degree of an error in the slope.
            point = near[0] if near else _accurate_point(fit, f, centre, (high - low) / (2 * degree))
            value, on, powers = fit.round(f(point)), (low - point, high - point), range(1, degree + 1)
            weight = (lambda t: size(fit.m, point + t)) if size else (lambda t: f(point + t))
            return [point, value, *fit.polynomial(lambda t: f(point + t) - value, on, powers, size=weight)]

        self._pieces = Piecewise(name, row, of, float32=float32, float64=float64)

    def __call__(self, x: Float, plus: Float | None = None) -> Pair:
        """The function at x, or at x + plus, which is not rounded. `plus` is 0 or 1."""
        point, *coefficients = self._pieces.row(x if plus is None else x + plus)
        return paired_polynomial(x - (point if plus is None else point - plus), coefficients)
