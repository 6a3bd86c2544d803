"""The logistic function σ(x) = 1/(1 + exp(-x)), and x·σ(x).

Rounding exp(-x), the sum and the quotient would cost up to 2.7 ULP, so the sum is formed from the parts of
the exponential, and rounded once.
"""

from typing import Any

from lanewise.catalog.activations.gating import gated
from lanewise.catalog.activations.tails import with_tails
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    Facts,
    Float,
    Real,
    at_least,
    at_most,
    exact_product,
    exact_sum,
    mad,
    quotient,
    select,
)

_SILU_SLOPE_ROOT = -1.2784645427610738


def _one_plus_exp(x: Float) -> Float:
    power, excess = exp_parts(x).scaled
    total = power + 1
    rounded_off = (at_least(power, 1) - total) + at_most(power, 1)
    return total + mad(power, excess, rounded_off)


def exact_sigmoid(m: Any, x: Real) -> Real:
    return 1 / (1 + m.exp(-x))


def _sigmoid_slope(x: Float) -> Float:
    lesser = sigmoid(-abs(x))
    return mad(-lesser, lesser, lesser)


@kernel(
    Facts(
        exact_sigmoid,
        ACTIVATION,
        usual=[(-10, 10)],
        within=(0, 1),
        slopes=[lambda m, x: exact_sigmoid(m, x) * exact_sigmoid(m, -x)],
    ),
    derivative=_sigmoid_slope,
)
def sigmoid(x: Float) -> Float:
    """The logistic function, 1/(1 + exp(-x))."""
    return with_tails(x, 1 / _one_plus_exp(-x), above=1, times_x=0, plus=1)


def within_reach(m: Any, x: Real) -> Real:
    """An infinity as a number whose exponential is 0 or infinite, so that a formula gives its limit."""
    return m.copy_sign(m.mpfr(1e30), x) if m.is_infinite(x) else x


def _exact_silu(m: Any, x: Real) -> Real:
    return x if x > 1e4 else within_reach(m, x) * exact_sigmoid(m, x)


def _exact_silu_slope(m: Any, x: Real) -> Real:
    return exact_sigmoid(m, x) * (1 + within_reach(m, x) * exact_sigmoid(m, -x))


def _silu_curvature(x: Float) -> Float:
    x = at_most(at_least(x, -1e4), 1e4)
    return _sigmoid_slope(x) * mad(x, sigmoid(-x) - sigmoid(x), 2)


@kernel(derivative=_silu_curvature)
def _silu_slope(x: Float) -> Float:
    e = exp_parts(x).value
    one_plus = exact_sum(e, 1)
    usual = quotient(exact_product(e, (x + 1) + e), one_plus * one_plus).rounded()
    return with_tails(x, usual, above=1, times_x=1, plus=1)


@kernel(
    Facts(
        _exact_silu,
        ACTIVATION,
        usual=[(-10, 10)],
        slopes=[_exact_silu_slope],
        slope_scale=lambda x: select(abs(x - _SILU_SLOPE_ROOT) <= 0.25, 1, 0),
    ),
    derivative=lambda x: _silu_slope(x),
)
def silu(x: Float) -> Float:
    """The sigmoid linear unit, or swish: x·sigmoid(x)."""
    return with_tails(x, x / _one_plus_exp(-x), above=x, times_x=1, plus=0)


@kernel(gated(silu))
def swiglu(gate: Float, value: Float) -> Float:
    """silu(gate)·value."""
    return silu(gate) * value
