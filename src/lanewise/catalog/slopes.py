"""What the derivatives of several families share."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from lanewise.lang import Float, Operand, Real, is_nan, select


def unless_nan(result: Operand, *arguments: Float) -> Float:
    """For a result, such as a constant slope, that would not pass on a NaN in these arguments by itself."""
    return select(functools.reduce(operator.or_, map(is_nan, arguments)), math.nan, result)


def true_slope(of: Callable[..., Real]) -> Callable[..., Real]:
    """An entry of `Facts.slopes`, from a function of arguments that are not NaN."""

    def slope(m: Any, *arguments: Real) -> Real:
        return m.nan() if any(map(m.is_nan, arguments)) else of(*arguments)

    return slope


def near_root(root: float) -> Callable[[Float], Float]:
    """For `Facts.slope_scale`: errors are measured beside 1 within ¼ of the slope's root."""
    return lambda x: select(abs(x - root) < 0.25, 1, 0)
