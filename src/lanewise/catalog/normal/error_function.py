"""The error function and its complement.

erf is odd, and rounds to 1 within the table's last piece. With a = |x|, the table holds erf(a) - min(a, KNEE).
That is small beside erf, so its rounding errors hardly show, and no hi + lo arithmetic is needed.

erfc(a) is a Gaussian tail, and erfc(-a) = 2 - erfc(a).
"""

from fractions import Fraction

from lanewise.catalog.normal.bells import erf_slope, true_erf_slope
from lanewise.catalog.normal.tails import Tail
from lanewise.dispatch import kernel
from lanewise.lang import (
    ROOT_PI,
    SPECIAL,
    Even,
    Facts,
    Fit,
    Fitter,
    Float,
    Piece,
    Real,
    Rows,
    at_most,
    by_type,
    flip_sign,
    linear_if_flushed,
    polynomial,
    polynomial_by_pairs,
    table,
    unit_sign,
)

_FITS = {
    "float32": Fit(Even(8, Fraction(17, 32), low=0, high=3.9375), degree=7),
    "float64": Fit(Even(16, Fraction(25, 64), low=0, high=6), degree=13),
}
_KNEES = {"float32": Fraction(51, 64), "float64": Fraction(125, 128)}  # each an edge between two pieces


@table
def erf_pieces(fit: Fitter) -> Rows:
    (layout, degree), knee = fit.by_type(**_FITS), fit.real(fit.by_type(**_KNEES))

    def row(piece: Piece) -> list[Real]:
        low, centre, high = map(fit.real, piece)
        coefficients = fit.polynomial(
            lambda t: fit.m.erf(centre + t) - min(centre + t, knee),
            on=(low - centre, high - centre),
            powers=range(centre == 0, degree + 1),
            size=lambda t: fit.m.erf(centre + t),
        )
        return [0] * (centre == 0) + coefficients

    return [row(piece) for piece in layout.pieces(fit.type)]


@kernel(
    Facts(lambda m, x: m.erf(x), SPECIAL, usual=[(-4, 4)], within=(-1, 1), symmetry="odd", slopes=[true_erf_slope]),
    derivative=erf_slope,
    near_zero=lambda x: x + erf_pieces.constants(x)[1] * x,
)
def erf(x: Float) -> Float:
    """The error function: the integral of 2/√π·exp(-t²) from 0 to x."""
    layout = by_type(x, **_FITS).layout
    a = at_most(abs(x), layout.end)
    index, t = layout.locate(a)
    evaluate = by_type(x, float32=polynomial, float64=polynomial_by_pairs)
    size = at_most(a, by_type(x, **_KNEES)) + evaluate(t, erf_pieces.row(index))
    return linear_if_flushed(x, 2 / ROOT_PI, flip_sign(size, x))


_COMPLEMENT = Tail("erfc", lambda m, a: m.erfc(a), deviation=0.7071, float32=5, float64=11)


@kernel(
    Facts(lambda m, x: m.erfc(x), SPECIAL, usual=[(-4, 6)], within=(0, 2), slopes=[lambda m, x: -true_erf_slope(m, x)]),
    derivative=lambda x: -erf_slope(x),
    near_zero="flat",
)
def erfc(x: Float) -> Float:
    """1 - erf(x), accurate where erf(x) is near 1."""
    sign = unit_sign(x)
    return _COMPLEMENT(abs(x), times=lambda _: sign, plus=1 - sign)
