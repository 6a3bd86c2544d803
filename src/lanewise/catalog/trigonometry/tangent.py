"""The tangent.

With |x| = n·π/2 + r, it is r/D for an even n and -D/r for an odd one, where D = r·cot r = 1 - r²/3 + r⁴·P(r²).
That series converges far faster than the tangent's own. The quotient is corrected by its remainder.
"""

from fractions import Fraction

from lanewise.catalog.trigonometry.quadrants import REACH, hard_angles, reduce_by_quadrants
from lanewise.dispatch import kernel
from lanewise.lang import (
    SPECIAL,
    Facts,
    Fitter,
    Float,
    Pair,
    Real,
    Rows,
    flip_sign,
    fma,
    mad,
    padded_square,
    polynomial,
    rough_reciprocal,
    select_pair,
    table,
)


@table
def cot_curve(fit: Fitter) -> Rows:
    """The coefficients of D after the first, in r²."""

    def d(square: Real) -> Real:
        return fit.m.sqrt(square) * fit.m.cot(fit.m.sqrt(square))

    powers = range(1, fit.by_type(float32=5, float64=10))
    return [fit.polynomial(lambda square: d(square) - 1, (0, REACH * REACH), powers, size=d)]


def _r_cot_r(rest: Pair) -> Pair:
    r, lo = rest
    third, *curve = cot_curve.constants(r)
    square = padded_square(r)
    # D = 1 + r·slope, where lo counts twice: once for each r.
    slope = mad(r, third, mad(polynomial(square, curve), r * square, lo * Fraction(-2, 3)))
    hi = mad(r, slope, 1)
    return Pair(hi, mad(r, slope, 1 - hi))


@kernel(
    Facts(
        lambda m, x: m.tan(x),
        SPECIAL,
        usual=[(-10, 10)],
        symmetry="odd",
        hard=hard_angles,
        slopes=[lambda m, x: m.sec(x) ** 2],
    ),
    derivative=lambda x: mad(tan(x), tan(x), 1),
    near_zero=lambda x: x,
)
def tan(x: Float) -> Float:
    """The tangent of x radians, accurate for the largest x too."""
    quadrant, rest = reduce_by_quadrants(abs(x))
    r, d, is_odd = rest.normalised(), _r_cot_r(rest), quadrant & 1
    top, bottom = select_pair(is_odd, -d, r), select_pair(is_odd, r, d)
    ratio = top.hi / bottom.hi
    left_over = fma(-ratio, bottom.hi, top.hi) + mad(-ratio, bottom.lo, top.lo)
    return flip_sign(mad(left_over, rough_reciprocal(bottom.hi), ratio), x)
