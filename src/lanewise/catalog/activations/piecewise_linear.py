"""The activations that are made of straight lines, and hardswish, which is x times one of them."""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.activations.gating import gated
from lanewise.dispatch import kernel
from lanewise.lang import (
    ACTIVATION,
    EXACT,
    Bool,
    Facts,
    Float,
    Operand,
    Real,
    at_least,
    at_most,
    flip_sign,
    fma,
    is_nan,
    select,
    split,
)

_SIXTH = Fraction(1, 6)
_USUAL = [(-8, 8)]


def _step(x: Float, condition: Bool, inside: Operand, outside: Operand = 0) -> Float:
    return select(condition, inside, select(is_nan(x), x, outside))


def _exact_step(m: Any, x: Real, condition: bool, inside: Real, outside: Real = 0) -> Real:
    return x if m.is_nan(x) else m.mpfr(inside if condition else outside)


def _exact_clamp(m: Any, x: Real, top: float) -> Real:
    return _exact_step(m, x, x > 0, min(x, top))


@kernel(
    Facts(lambda m, x: _exact_clamp(m, x, math.inf), EXACT, _USUAL, slopes=[lambda m, x: _exact_step(m, x, x > 0, 1)]),
    derivative=lambda x: _step(x, x > 0, 1),
)
def relu(x: Float) -> Float:
    """The rectifier, maximum(x, 0)."""
    return select(x <= 0, 0, x)


@kernel(gated(relu))
def reglu(gate: Float, value: Float) -> Float:
    """relu(gate)·value."""
    return relu(gate) * value


@kernel(
    Facts(lambda m, x: _exact_clamp(m, x, 6), EXACT, _USUAL, slopes=[lambda m, x: _exact_step(m, x, 0 < x < 6, 1)]),
    derivative=lambda x: _step(x, (x > 0) & (x < 6), 1),
)
def relu6(x: Float) -> Float:
    """minimum(relu(x), 6)."""
    return at_most(relu(x), 6)


@kernel(
    Facts(
        lambda m, x, slope: x * slope if x < 0 else x,
        ACTIVATION,
        _USUAL,
        slopes=[
            lambda m, x, slope: _exact_step(m, x, x > 0, 1, slope),
            lambda m, x, slope: _exact_step(m, x, x < 0, x),
        ],
    ),
    derivative=[lambda x, slope: _step(x, x > 0, 1, slope), lambda x, slope: select(x >= 0, 0, x)],
)
def leaky_relu(x: Float, negative_slope: Float = 0.01) -> Float:  # type: ignore[assignment]
    """x from 0 up, and negative_slope·x below."""
    return select(x < 0, select(negative_slope == 0, -1, x) * negative_slope, x)  # -inf·0 would be NaN


@kernel(
    Facts(
        lambda m, x: _exact_clamp(m, x + 3, 6) / 6,
        ACTIVATION,
        _USUAL,
        within=(0, 1),
        slopes=[lambda m, x: _exact_step(m, x, -3 < x < 3, m.mpq(1, 6))],
    ),
    derivative=lambda x: _step(x, abs(x) < 3, _SIXTH),
)
def hardsigmoid(x: Float) -> Float:
    """relu6(x + 3)/6."""
    return at_most(at_least(x + 3, 0), 6) * _SIXTH


@kernel(
    Facts(
        lambda m, x: max(x, -3) * _exact_clamp(m, x + 3, 6) / 6,
        ACTIVATION,
        _USUAL,
        slopes=[lambda m, x: _exact_step(m, x, -3 < x < 3, (x + 1.5) / 3, x > 0)],
    ),
    derivative=lambda x: select(x <= -3, 0, select(x >= 3, 1, (x + 1.5) * Fraction(1, 3))),
)
def hardswish(x: Float) -> Float:
    """x·hardsigmoid(x)."""
    hi, lo = split(_SIXTH, x.type)
    size = fma(abs(x), fma(x, hi, 0.5), abs(x) * x * lo)
    return select(x >= 3, x, flip_sign(select(x <= -3, 0, size), x))
