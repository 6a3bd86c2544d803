"""The scaled complement of the error function, erfcx(x) = exp(x²)·erfc(x).

From 0 up it is smooth, and falls as (1 + v·P(v))/(x·√π) with v = 1/x². Below 0 it is 2·exp(x²) - erfcx(-x).
Its slope, 2x·erfcx(x) - 2/√π, cancels above 0, and so has fits of its own there.
"""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.normal.tangents import WIDENING, WIDENING_END, Tangents
from lanewise.dispatch import kernel
from lanewise.lang import (
    ROOT_PI,
    SPECIAL,
    Facts,
    Fit,
    Float,
    Pair,
    Polynomial,
    Real,
    at_most,
    by_type,
    clamp,
    exact_product,
    mad,
    ordered_sum,
    quotient,
    rarely,
    select,
    steady_product,
    trifle,
)

FAR = (0, 1 / WIDENING_END**2)
"""The range of v beyond the pieces."""

_SERIES_FROM, _SERIES_TERMS = 100, 12
_SHRINK = Fraction(1, 2**64)  # keeps the reciprocal of the largest x normal


def _true_excess(m: Any, x: Real) -> Real:
    """x·√π·erfcx(x) - 1. Far out, where that cancels and exp(x²) overflows, it is an asymptotic series."""
    if not x > _SERIES_FROM:
        return x * m.sqrt(m.const_pi()) * true_erfcx(m, x) - 1
    total = m.mpfr(0)
    for term in range(_SERIES_TERMS, 0, -1):
        total = (1 + total) * (0.5 - term) / (x * x)
    return total


def true_erfcx(m: Any, x: Real) -> Real:
    if x > _SERIES_FROM:
        return (1 + _true_excess(m, x)) / (x * m.sqrt(m.const_pi()))
    return m.exp(x * x) * m.erfc(x)


def _true_slope(m: Any, x: Real) -> Real:
    return 2 * _true_excess(m, x) / m.sqrt(m.const_pi())


_NEAR = Tangents("erfcx_near", true_erfcx, float32=Fit(WIDENING, 6), float64=Fit(WIDENING, 14), short_terms=3)
_FAR = Polynomial(
    "erfcx_far", lambda m, v: _true_excess(m, m.rec_sqrt(v)) / v, FAR, size=lambda m, v: 1 / v, float32=2, float64=5
)
_SLOPE_NEAR = Tangents("erfcx_slope_near", _true_slope, float32=Fit(WIDENING, 6), float64=Fit(WIDENING, 14))
_SLOPE_FAR = Polynomial("erfcx_slope_far", lambda m, v: _true_slope(m, m.rec_sqrt(v)) / v, FAR, float32=3, float64=7)


def _curvature(x: Float) -> Float:
    return 2 * mad(at_most(x, x.type.largest), erfcx_slope(x), erfcx(x))


@kernel(derivative=_curvature)
def erfcx_slope(x: Float) -> Float:
    """2x·erfcx(x) - 2/√π."""
    positive = rarely(x > WIDENING_END, _SLOPE_FAR(1 / (x * x)) / x / x, _SLOPE_NEAR(x).rounded())
    return rarely(x < 0, mad(x + x, _reflected(x, _near(x)), -2 / ROOT_PI), positive)


def _near(x: Float) -> Pair:
    return _NEAR(at_most(abs(x), WIDENING_END))


def inverse_square(x: Float) -> Float:
    """1/x², but not so small that its square is subnormal."""
    return 1 / at_most(x * x, 1 / trifle(x))


def _far(x: Float) -> Float:
    a = clamp(x, WIDENING_END, x.type.largest)
    v = inverse_square(a)
    hi, lo = quotient(Pair.of(1 / ROOT_PI, x), a * _SHRINK)
    return steady_product(hi + mad(hi, v * _FAR(v), lo), select(x < math.inf, x.like(_SHRINK), 0))


def _reflected(x: Float, mirror_image: Pair) -> Float:
    """2·exp(x²) - erfcx(-x). It is formed halved, so that only the last step overflows."""
    a = at_most(abs(x), by_type(x, float32=9.41, float64=26.635))
    growth = exp_parts(exact_product(a, a))
    hi, lo = ordered_sum(growth.scaled_power, mirror_image.hi * -0.5)
    return 2 * (hi + mad(growth.scaled_power, growth.excess, mad(mirror_image.lo, -0.5, lo)))


@kernel(
    Facts(true_erfcx, SPECIAL, usual=[(-4, 12)], within=(0, math.inf), slopes=[_true_slope]),
    derivative=erfcx_slope,
    near_zero="flat",
)
def erfcx(x: Float) -> Float:
    """exp(x²)·erfc(x), which stays in range where erfc(x) underflows."""
    near = _near(x)
    return rarely(x < 0, _reflected(x, near), rarely(x > WIDENING_END, _far(x), near.rounded()))
