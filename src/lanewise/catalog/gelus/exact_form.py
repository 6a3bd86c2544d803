"""GELU itself, x·Φ(x).

With a = |x|, it is max(x, 0) - a·Φ(-a), in which nothing cancels. Its slope at -a is Φ(-a) - a·φ(a), and at a
is 1 less that. Divided by 1 - a/a₀, where a₀ is its one root, that slope is a Gaussian tail like Φ(-a).
"""

import functools
from typing import Any

from lanewise.catalog.gelus.sigmoid_forms import gelu_tanh, slope_limit
from lanewise.catalog.normal.bells import density, true_density, within_bell
from lanewise.catalog.normal.distribution import LOWER_TAIL, true_ndtr
from lanewise.catalog.normal.tails import Tail
from lanewise.catalog.slopes import near_root
from lanewise.catalog.true_values import newton_root, within_reach, x_times
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Fitter,
    Float,
    Real,
    Rows,
    at_least,
    flip_sign,
    linear_if_flushed,
    mad,
    table,
)


def _true_slope(m: Any, x: Real) -> Real:
    x = within_reach(m, x)
    return true_ndtr(m, x) + x * true_density(m, x)


@functools.cache
def _true_root(m: Any) -> Real:
    """The size of the x at which the slope is 0."""
    with m.context(precision=192):
        return -newton_root(m.mpfr(-0.75), lambda x: _true_slope(m, x), lambda x: (2 - x * x) * true_density(m, x))


@table
def gelu_root_reciprocal(fit: Fitter) -> Rows:
    reciprocal = 1 / _true_root(fit.m)
    return [[fit.round(reciprocal), reciprocal - fit.round(reciprocal)]]


_SLOPE_TAIL = Tail("gelu_slope", lambda m, a: _true_slope(m, -a) / (1 - a / _true_root(m)), float32=5, float64=11)


def _curvature(x: Float) -> Float:
    return mad(-within_bell(x), within_bell(x), 2) * density(x)


@kernel(derivative=_curvature)
def gelu_slope(x: Float) -> Float:
    """Φ(x) + x·φ(x)."""
    hi, lo = gelu_root_reciprocal.constants(x)
    return _SLOPE_TAIL(abs(x), times=lambda a: flip_sign(mad(a, lo, mad(a, hi, -1)), x), plus=slope_limit(x))


@kernel(
    Facts(x_times(true_ndtr), ACTIVATION, usual=[(-6, 6)], slopes=[_true_slope], slope_scale=near_root(-0.7517915)),
    derivative=gelu_slope,
    variants={"approximate": {"none": None, "tanh": gelu_tanh}},
    near_zero=lambda x: 0.5 * x,
)
def gelu(x: Float) -> Float:
    """The Gaussian error linear unit, x·Φ(x). With `approximate="tanh"` it is `gelu_tanh`."""
    return linear_if_flushed(x, 0.5, LOWER_TAIL(abs(x), times=lambda a: -a, plus=at_least(x, -0.0)))
