"""Whether a number is NaN, infinite or finite. The results are booleans, and integers are taken as they are."""

import math

from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Bool, Facts, Type, Value, is_nan

_USUAL = [(-4, 4)]


@kernel(Facts(lambda m, x: int(m.is_nan(x)), EXACT, _USUAL, within=(0, 1), symmetry="even"), integers=True)
def isnan(x: Value) -> Bool:
    """Whether x is NaN."""
    return is_nan(x) if x.type.is_float else x.like(False, Type.BOOL)


@kernel(Facts(lambda m, x: int(m.is_infinite(x)), EXACT, _USUAL, within=(0, 1), symmetry="even"), integers=True)
def isinf(x: Value) -> Bool:
    """Whether x is infinite, of either sign."""
    return abs(x) == math.inf if x.type.is_float else x.like(False, Type.BOOL)


@kernel(Facts(lambda m, x: int(m.is_finite(x)), EXACT, _USUAL, within=(0, 1), symmetry="even"), integers=True)
def isfinite(x: Value) -> Bool:
    """Whether x is neither infinite nor NaN."""
    return abs(x) < math.inf if x.type.is_float else x.like(True, Type.BOOL)
