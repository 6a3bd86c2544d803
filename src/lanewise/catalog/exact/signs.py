"""Dropping, reading and copying a sign."""

import builtins
import math

from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Facts, Float, Value, at_least, at_most, flip_sign, select, unit_sign

_USUAL = (-4, 4)


@kernel(
    Facts(
        lambda m, x: builtins.abs(x),
        EXACT,
        usual=[_USUAL],
        within=(0, math.inf),
        symmetry="even",
        slopes=[true_slope(lambda x: (x > 0) - (x < 0))],
    ),
    derivative=lambda x: select(x == 0, 0, sign(x)),
    integers=True,
)
def abs(x: Value) -> Value:
    """The size of x. A signed type's lowest integer has none in the type, and stays as it is."""
    return builtins.abs(x)


@kernel(
    Facts(
        lambda m, x: 1 if x > 0 else -1 if x < 0 else x,
        EXACT,
        usual=[_USUAL],
        within=(-1, 1),
        symmetry="odd",
        slopes=[true_slope(lambda x: 0)],
    ),
    derivative=lambda x: unless_nan(0, x),
    integers=True,
)
def sign(x: Value) -> Value:
    """1 above zero, and -1 below. A zero or a NaN stays as it is."""
    if x.type.is_float:
        return select(builtins.abs(x) > 0, unit_sign(x), x)
    return at_most(at_least(x, -1) if x.type.is_signed else x, 1)


@kernel(
    Facts(
        lambda m, a, b: m.copy_sign(a, b),
        EXACT,
        usual=[_USUAL, _USUAL],
        slopes=[
            lambda m, a, b: m.nan() if m.is_nan(a) else 0 if a == 0 else 1 if m.is_signed(a) == m.is_signed(b) else -1,
            lambda m, a, b: m.nan() if m.is_nan(a) else 0,
        ],
    ),
    derivative=[lambda a, b: select(a == 0, 0, sign(a) * copysign(1, b)), lambda a, b: unless_nan(0, a)],
)
def copysign(x1: Float, x2: Float) -> Float:
    """The size of x1 with the sign bit of x2, which zeros and NaNs have too."""
    return flip_sign(builtins.abs(x1), x2)
