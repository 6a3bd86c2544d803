"""The derivatives of piecewise linear functions, which are constants except where an argument is NaN."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

from lanewise.lang import Float, Operand, Real, is_nan, select


def unless_nan(slope: Operand, *arguments: Float) -> Float:
    return select(functools.reduce(operator.or_, map(is_nan, arguments)), math.nan, slope)


def true_slope(of: Callable[..., Real]) -> Callable[..., Real]:
    """An entry of `Facts.slopes`, from a function of arguments that are not NaN."""

    def slope(m: Any, *arguments: Real) -> Real:
        return m.nan() if any(map(m.is_nan, arguments)) else of(*arguments)

    return slope
