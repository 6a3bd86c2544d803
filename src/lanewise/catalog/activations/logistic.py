"""The logistic function σ(x) = 1/(1 + exp(-x)), and x·σ(x).

Rounding exp(-x), the sum and the quotient would cost up to 2.7 ULP, so the sum is formed from the parts of
the exponential, and rounded once.

The slope of σ is s - s², with s = σ(-|x|). That of x·σ(x) is e·(1 + x + e)/(1 + e)², with e = exp(x).
"""

from typing import Any

from lanewise.catalog.activations.tails import with_tails
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.gating import gated
from lanewise.catalog.slopes import near_root
from lanewise.catalog.true_values import within_reach, x_times
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Float,
    Real,
    at_least,
    at_most,
    clamp,
    exact_product,
    exact_sum,
    mad,
    quotient,
)


def _one_plus_exp(x: Float) -> Float:
    power, excess = exp_parts(x).scaled
    total = power + 1
    rounded_off = (at_least(power, 1) - total) + at_most(power, 1)
    return total + mad(power, excess, rounded_off)


def true_sigmoid(m: Any, x: Real) -> Real:
    return 1 / (1 + m.exp(-x))


def _sigmoid_slope(x: Float) -> Float:
    lesser = sigmoid(-abs(x))
    return mad(-lesser, lesser, lesser)


@kernel(
    Facts(
        true_sigmoid,
        ACTIVATION,
        usual=[(-10, 10)],
        within=(0, 1),
        slopes=[lambda m, x: true_sigmoid(m, x) * true_sigmoid(m, -x)],
    ),
    derivative=_sigmoid_slope,
    near_zero="flat",
)
def sigmoid(x: Float) -> Float:
    """The logistic function, 1/(1 + exp(-x))."""
    return with_tails(x, 1 / _one_plus_exp(-x), above=1, times_x=0, plus=1)


def _true_silu_slope(m: Any, x: Real) -> Real:
    x = within_reach(m, x)
    return true_sigmoid(m, x) * (1 + x * true_sigmoid(m, -x))


def _silu_curvature(x: Float) -> Float:
    x = clamp(x, -1e4, 1e4)
    return _sigmoid_slope(x) * mad(x, sigmoid(-x) - sigmoid(x), 2)


@kernel(derivative=_silu_curvature)
def _silu_slope(x: Float) -> Float:
    e = exp_parts(x).value
    one_plus = exact_sum(e, 1)
    usual = quotient(exact_product(e, (x + 1) + e), one_plus * one_plus).rounded()
    return with_tails(x, usual, above=1, times_x=1, plus=1)


@kernel(
    Facts(
        x_times(true_sigmoid),
        ACTIVATION,
        usual=[(-10, 10)],
        slopes=[_true_silu_slope],
        slope_scale=near_root(-1.2784645),
    ),
    derivative=_silu_slope,
    near_zero=lambda x: 0.5 * x,
)
def silu(x: Float) -> Float:
    """The sigmoid linear unit, or swish: x·sigmoid(x)."""
    return with_tails(x, x / _one_plus_exp(-x), above=x, times_x=1, plus=0)


@kernel(gated(silu), near_zero="products")
def swiglu(gate: Float, value: Float) -> Float:
    """The gated unit silu(gate)·value."""
    return silu(gate) * value
