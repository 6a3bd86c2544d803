"""The hyperbolic tangent.

With a = |x| = c + t, where c is a point of a's piece and T = tanh(c), the addition formula gives

    tanh(a) = T + (1 - T²)·t/(t·coth(t) + T·t).

One short polynomial in t² serves all pieces for t·coth(t). Each c is chosen so that both T and 1 - T² are all
but floats, and the quotient is taken as t less a small term, so that its rounding errors hardly show.
"""

from fractions import Fraction

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.exponentials import full_value
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Fit,
    Fitter,
    Float,
    Octaves,
    Real,
    Rows,
    at_most,
    by_type,
    flip_sign,
    mad,
    polynomial_by_pairs,
    table,
)

# The pieces cover 1 + stretch·a from 1 to 16, so they widen as tanh flattens.
_FITS = {"float32": Fit(Octaves(8, 2, start=1), degree=3), "float64": Fit(Octaves(16, 4, start=1), degree=8)}
_STRETCHES = {"float32": Fraction(13, 8), "float64": Fraction(25, 32)}
_SATURATIONS = {"float32": 9.125, "float64": 19.125}  # tanh rounds to 1 from a little before
_CANDIDATES = 1024


def _points(fit: Fitter) -> list[tuple[Real, Real, Real]]:
    """For each piece: where it starts, c, and where it ends."""
    m, stretch = fit.m, fit.by_type(**_STRETCHES)

    def rounding_error(exact: Real) -> Real:
        return abs(m.mpfr(exact, fit.type.fraction_bits + 1) - exact)

    def point(low: Real, high: Real) -> Real:
        def error(c: Real) -> Real:
            return rounding_error(value := m.tanh(c)) + rounding_error(1 - value**2) * (high - low) / 2

        candidates = (low + (high - low) * (7 + 2 * step / _CANDIDATES) / 16 for step in range(_CANDIDATES))
        return min((m.mpfr(c, fit.type.fraction_bits + 1) for c in candidates), key=error) if low else low

    pieces = fit.by_type(**_FITS).layout.pieces(fit.type)
    ends = [(fit.real((low - 1) / stretch), fit.real((high - 1) / stretch)) for low, _, high in pieces]
    return [(low, point(low, high), high) for low, high in ends]


@table
def tanh_points(fit: Fitter) -> Rows:
    return [[c, fit.m.tanh(c)] for _, c, _ in _points(fit)]


@table
def tanh_curve(fit: Fitter) -> Rows:
    """(t·coth(t) - 1)/t² in powers of t², with the least error in tanh wherever that t occurs."""
    m, pieces = fit.m, _points(fit)

    def tolerance(square: Real) -> Real:
        t = m.sqrt(square)
        places = [(c + side * t, c) for low, c, high in pieces for side in (-1, 1) if low <= c + side * t <= high]
        return min(m.tanh(a) / (t * (m.cosh(c) * (m.tanh(a) - m.tanh(c))) ** 2) for a, c in places)

    reach = max(max(c - low, high - c) for low, c, high in pieces)
    degree = fit.by_type(**_FITS).degree
    return [fit.polynomial(lambda s: (m.sqrt(s) * m.coth(m.sqrt(s)) - 1) / s, (0, reach**2), degree, size=tolerance)]


@kernel(derivative=lambda x: -2 * tanh(x) * _sech_squared(x))
def _sech_squared(x: Float) -> Float:
    """4e/(1 + e)², with e = exp(-2|x|). 4e is formed at once, since e may be subnormal."""
    exponent = -2 * abs(x)
    top = full_value(exp_parts(exponent, octaves=2), exponent, LN2)
    return top / mad(mad(top, 1 / 16, 1 / 2), top, 1)


@kernel(
    Facts(
        lambda m, x: m.tanh(x),
        SPECIAL,
        usual=[(-5, 5)],
        within=(-1, 1),
        symmetry="odd",
        slopes=[lambda m, x: m.sech(x) ** 2],
    ),
    derivative=_sech_squared,
    near_zero=lambda x: x,
)
def tanh(x: Float) -> Float:
    """The hyperbolic tangent, sinh(x)/cosh(x)."""
    a = at_most(abs(x), by_type(x, **_SATURATIONS))
    point, value = tanh_points.row(by_type(x, **_FITS).layout.index(mad(a, by_type(x, **_STRETCHES), 1)))
    t = a - point
    square = t * t
    bend = mad(polynomial_by_pairs(square, tanh_curve.constants(t)), t, value)  # the denominator is 1 + t·bend
    slope = mad(-value, value, 1)  # a third column would cost a second load
    return flip_sign(mad(slope, mad(-square, bend / mad(bend, t, 1), t), value), x)
