"""The logarithm of the normal distribution function, and its slope φ(x)/Φ(x), the inverse Mills ratio.

Above 0 both are Gaussian tails. Below 0 they go as powers of a = -x. With v = 1/a², far out they are
-a²/2 - log(a) + P(v) and a + Q(v)/a.
"""

import math
from typing import Any

from lanewise.catalog.elementary.logarithms import rounded_log
from lanewise.catalog.normal.bells import true_density, within_bell
from lanewise.catalog.normal.distribution import true_ndtr
from lanewise.catalog.normal.scaled_complement import FAR, inverse_square, true_erfcx
from lanewise.catalog.normal.tails import Tail
from lanewise.catalog.normal.tangents import WIDENING, WIDENING_END, Tangents
from lanewise.dispatch import kernel
from lanewise.lang import SPECIAL, Facts, Fit, Float, Polynomial, Real, at_least, mad, rarely, select


def _true_scaled_tail(m: Any, a: Real) -> Real:
    """exp(a²/2)·Φ(-a)."""
    return true_erfcx(m, a / m.sqrt(2)) / 2


def _true_log_ndtr(m: Any, x: Real) -> Real:
    return m.log(_true_scaled_tail(m, -x)) - x * x / 2 if x < 0 else m.log1p(-true_ndtr(m, -x))


def _true_slope(m: Any, x: Real) -> Real:
    return true_density(m, m.mpfr(0)) / _true_scaled_tail(m, -x) if x < 0 else true_density(m, x) / true_ndtr(m, x)


_ABOVE = Tail("log_ndtr_above", lambda m, x: -_true_log_ndtr(m, x), float32=5, float64=11)
_BELOW = Tangents(
    "log_ndtr_below",
    lambda m, a: _true_log_ndtr(m, -a),
    float32=Fit(WIDENING, 5),
    float64=Fit(WIDENING, 12),
    short_terms=3,
)
_FAR_BELOW = Polynomial(
    "log_ndtr_far_below",
    lambda m, v: m.log(_true_scaled_tail(m, m.rec_sqrt(v)) * m.rec_sqrt(v)),
    FAR,
    size=lambda m, v: 1 / (2 * v),
    float32=2,
    float64=6,
)
_SLOPE_ABOVE = Tail("log_ndtr_slope_above", _true_slope, float32=5, float64=11)
_SLOPE_BELOW = Tangents(
    "log_ndtr_slope_below", lambda m, a: _true_slope(m, -a), float32=Fit(WIDENING, 5), float64=Fit(WIDENING, 12)
)
_SLOPE_FAR_BELOW = Polynomial(
    "log_ndtr_slope_far_below",
    lambda m, v: _true_slope(m, -m.rec_sqrt(v)) * m.rec_sqrt(v) - 1 / v,
    FAR,
    float32=3,
    float64=8,
)


def _curvature(x: Float) -> Float:
    """-s·(x + s) for the slope s. Far below 0, that sum cancels to Q(v)/a."""
    slope, v = log_ndtr_slope(x), 1 / (x * x)
    excess = _SLOPE_FAR_BELOW(v)
    return -select(x < -WIDENING_END, excess * mad(excess, v, 1), slope * (within_bell(x) + slope))


@kernel(derivative=_curvature)
def log_ndtr_slope(x: Float) -> Float:
    """φ(x)/Φ(x)."""
    above = _SLOPE_ABOVE(at_least(x, 0), times=lambda a: a.like(1), plus=0)
    near = select(x < 0, _SLOPE_BELOW(-x).rounded(), above)
    return rarely(x < -WIDENING_END, -x - _SLOPE_FAR_BELOW(1 / (x * x)) / x, near)


@kernel(
    Facts(_true_log_ndtr, SPECIAL, usual=[(-12, 6)], within=(-math.inf, 0), slopes=[_true_slope]),
    derivative=log_ndtr_slope,
    near_zero="flat",
)
def log_ndtr(x: Float) -> Float:
    """log(Φ(x)), accurate where Φ(x) underflows and where it rounds to 1."""
    above = _ABOVE(at_least(x, 0), times=lambda a: a.like(-1), plus=-0.0)
    near = select(x < 0, _BELOW(-x).rounded(), above)
    a = at_least(-x, WIDENING_END)
    return rarely(x < -WIDENING_END, mad(a * -0.5, a, _FAR_BELOW(inverse_square(a)) - rounded_log(a)), near)
