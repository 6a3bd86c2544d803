"""Keeping a number between limits.

The derivatives are those of PyTorch's `clamp`. Unlike `minimum` and `maximum`, it gives x all of the gradient in a tie.
"""

from lanewise.catalog.exact.extrema import maximum, minimum, true_maximum, true_minimum
from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Bool, Facts, Float, Value, select


def _one_if(condition: Bool, *arguments: Float) -> Float:
    return unless_nan(select(condition, 1, 0), *arguments)


@kernel(integers=True)
def unclipped(x: Value) -> Value:
    return x


@kernel(
    derivative=[lambda x, high: _one_if(x <= high, x, high), lambda x, high: _one_if(high < x, x, high)],
    integers=True,
    without={"max": unclipped},
)
def clip_above(x: Value, max: Value) -> Value:
    return minimum(x, max)


@kernel(derivative=[lambda x, low: _one_if(low <= x, x, low), lambda x, low: _one_if(x < low, x, low)], integers=True)
def clip_below(x: Value, min: Value) -> Value:
    return maximum(x, min)


@kernel(
    Facts(
        lambda m, x, low, high: true_minimum(m, true_maximum(m, x, low), high),
        EXACT,
        usual=[(-4, 4), (-3, 0), (0, 3)],
        slopes=[
            true_slope(lambda x, low, high: int(low <= x <= high)),
            true_slope(lambda x, low, high: int(x < low < high)),
            true_slope(lambda x, low, high: int(high < x or high < low)),
        ],
    ),
    derivative=[
        lambda x, low, high: _one_if((low <= x) & (x <= high), x, low, high),
        lambda x, low, high: _one_if((x < low) & (low < high), x, low, high),
        lambda x, low, high: _one_if((high < x) | (high < low), x, low, high),
    ],
    integers=True,
    without={"min": clip_above, "max": clip_below},
)
def clip(x: Value, min: Value, max: Value) -> Value:
    """x, raised to min and then lowered to max. A limit may be None. NaN if any operand is NaN; -0 is below +0."""
    return minimum(maximum(x, min), max)
