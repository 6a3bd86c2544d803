"""mish(x) = x·tanh(softplus(x)) = x·N/(N + 2), where N = e² + 2e and e = exp(x).

The rounding of e takes most of the error allowed, so the rest is done in pairs.
"""

from typing import Any

from lanewise.catalog.activations.logistic import sigmoid, true_sigmoid
from lanewise.catalog.activations.soft_plus import true_softplus
from lanewise.catalog.activations.tails import FAR, with_tails
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.slopes import near_root
from lanewise.catalog.true_values import within_reach, x_times
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Float,
    Pair,
    Real,
    clamp,
    exact_sum,
    flip_sign,
    fma,
    mad,
    ordered_sum,
    quotient,
    rarely,
)


def _top_and_bottom(e: Float) -> tuple[Pair, Pair]:
    """N and N + 2. The lo parts are inexact for large e, where the two cancel."""
    twice = e + e
    top = fma(e, e, twice)
    top_lo = fma(e, e, twice - top)
    bottom = ordered_sum(2, top)
    return Pair(top, top_lo), Pair(bottom.hi, bottom.lo + top_lo)


def _true_slope(m: Any, x: Real) -> Real:
    x = within_reach(m, x)
    soft = true_softplus(m, x)
    return m.tanh(soft) + x * true_sigmoid(m, x) * m.sech(soft) ** 2


def _curvature(x: Float) -> Float:
    x = clamp(x, -1e4, 1e4)
    rising, falling = sigmoid(x), sigmoid(-x)
    share = 1 / mad(falling, falling, 1)
    tanh, sech = rising * (1 + falling) * share, 2 * falling * share
    return sech * sech * rising * mad(x, falling - 2 * tanh * rising, 2)


@kernel(derivative=_curvature)
def _slope(x: Float) -> Float:
    """N/(N + 2) + 4x·e(e + 1)/(N + 2)²."""
    e = exp_parts(x).value
    top, bottom = _top_and_bottom(e)
    bent = quotient(exact_sum(e, 1) * e, bottom) * (4 * x)
    return with_tails(x, quotient(top + bent, bottom).rounded(), above=1, times_x=1, plus=1)


@kernel(
    Facts(
        x_times(lambda m, x: m.tanh(true_softplus(m, x))),
        ACTIVATION,
        usual=[(-10, 10)],
        slopes=[_true_slope],
        slope_scale=near_root(-1.1924312),
    ),
    derivative=_slope,
    near_zero=lambda x: quotient(*_top_and_bottom(x.like(1))).times_rounded(x),
)
def mish(x: Float) -> Float:
    """The smooth activation x·tanh(softplus(x))."""
    moderate = rarely(abs(x) > FAR, 0, x)  # the tails would make subnormal numbers here
    size = quotient(*_top_and_bottom(exp_parts(moderate).value)).times_rounded(abs(x))
    return with_tails(x, flip_sign(size, x), above=x, times_x=1, plus=0)
