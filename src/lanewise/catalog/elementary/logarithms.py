"""Logarithms."""

import math
from collections.abc import Callable

from lanewise.catalog.elementary.logarithm_parts import is_positive_normal, log_pair
from lanewise.catalog.elementary.scaling import lift_subnormal
from lanewise.dispatch import kernel
from lanewise.lang import SPECIAL, Facts, Float, rarely, select


def _for_any_argument(logarithm: Callable[..., Float], x: Float) -> Float:
    """Extends a logarithm of positive normal numbers, which takes further octaves as a second argument."""
    beyond = select(x == 0, -math.inf, select(x < 0, math.nan, x))
    unusual = select((x > 0) & (x < 1), logarithm(*lift_subnormal(x)), beyond)
    return rarely(~is_positive_normal(x), unusual, logarithm(x))


@kernel(
    Facts(lambda m, x: m.log(x), SPECIAL, usual=[(0, 100)], slopes=[lambda m, x: 1 / x]), derivative=lambda x: 1 / x
)
def log(x: Float) -> Float:
    """The natural logarithm."""
    return _for_any_argument(lambda *parts: log_pair(*parts).rounded(), x)
