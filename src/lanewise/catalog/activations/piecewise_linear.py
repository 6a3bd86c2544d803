"""The activations that are made of straight lines, and hardswish, which is x times one of them."""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.gating import gated
from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    EXACT,
    Bool,
    Facts,
    Float,
    Operand,
    Parameter,
    Real,
    at_most,
    clamp,
    flip_sign,
    fma,
    select,
    split,
)

_SIXTH = Fraction(1, 6)
_USUAL = [(-8, 8)]


def _step(x: Float, condition: Bool, inside: Operand, outside: Operand = 0) -> Float:
    return select(condition, inside, unless_nan(outside, x))


def _true_clamp(m: Any, x: Real, top: float) -> Real:
    return m.mpfr(0 if x <= 0 else min(x, top))


@kernel(
    Facts(lambda m, x: _true_clamp(m, x, math.inf), EXACT, _USUAL, slopes=[true_slope(lambda x: int(x > 0))]),
    derivative=lambda x: _step(x, x > 0, 1),
)
def relu(x: Float) -> Float:
    """The rectifier, maximum(x, 0)."""
    return select(x <= 0, 0, x)


@kernel(gated(relu), near_zero="products")
def reglu(gate: Float, value: Float) -> Float:
    """The gated unit relu(gate)·value."""
    return relu(gate) * value


@kernel(
    Facts(lambda m, x: _true_clamp(m, x, 6), EXACT, _USUAL, slopes=[true_slope(lambda x: int(0 < x < 6))]),
    derivative=lambda x: _step(x, (x > 0) & (x < 6), 1),
)
def relu6(x: Float) -> Float:
    """The capped rectifier, minimum(relu(x), 6)."""
    return at_most(relu(x), 6)


@kernel(
    Facts(
        lambda m, x, slope: x * slope if x < 0 else x,
        ACTIVATION,
        _USUAL,
        slopes=[
            lambda m, x, slope: x if m.is_nan(x) else 1 if x > 0 else slope,
            lambda m, x, slope: 0 if x >= 0 else x,
        ],
    ),
    derivative=[lambda x, slope: _step(x, x > 0, 1, slope), lambda x, slope: select(x >= 0, 0, x)],
    near_zero="products",
)
def leaky_relu(x: Float, negative_slope: Parameter = 0.01) -> Float:
    """The leaky rectifier: x from 0 up, and negative_slope·x below."""
    return select(x < 0, select(negative_slope == 0, -1, x) * negative_slope, x)  # -inf·0 would be NaN


@kernel(
    Facts(
        lambda m, x: _true_clamp(m, x + 3, 6) / 6,
        ACTIVATION,
        _USUAL,
        within=(0, 1),
        slopes=[lambda m, x: x if m.is_nan(x) else m.mpfr(int(-3 < x < 3)) / 6],
    ),
    derivative=lambda x: _step(x, abs(x) < 3, _SIXTH),
)
def hardsigmoid(x: Float) -> Float:
    """A sigmoid of straight lines, relu6(x + 3)/6."""
    return clamp(x + 3, 0, 6) * _SIXTH


@kernel(
    Facts(
        lambda m, x: max(x, -3) * _true_clamp(m, x + 3, 6) / 6,
        ACTIVATION,
        _USUAL,
        slopes=[true_slope(lambda x: (x + 1.5) / 3 if -3 < x < 3 else int(x > 0))],
    ),
    derivative=lambda x: select(x <= -3, 0, select(x >= 3, 1, (x + 1.5) * Fraction(1, 3))),
    near_zero=lambda x: 0.5 * x,
)
def hardswish(x: Float) -> Float:
    """A cheap stand-in for silu, x·hardsigmoid(x)."""
    hi, lo = split(_SIXTH, x.type)
    size = fma(abs(x), fma(x, hi, 0.5), abs(x) * x * lo)
    return select(x >= 3, x, flip_sign(select(x <= -3, 0, size), x))
