"""The standard normal distribution function Φ. Φ(-a) is a Gaussian tail, and Φ(a) = 1 - Φ(-a)."""

from typing import Any

from lanewise.catalog.normal.bells import density, true_density
from lanewise.catalog.normal.tails import Tail
from lanewise.dispatch import kernel
from lanewise.lang import SPECIAL, Facts, Float, Real, at_least, unit_sign


def true_ndtr(m: Any, x: Real) -> Real:
    return m.erfc(-x / m.sqrt(2)) / 2


LOWER_TAIL = Tail("ndtr", lambda m, a: true_ndtr(m, -a), float32=5, float64=11)
"""Φ(-a)."""


@kernel(
    Facts(true_ndtr, SPECIAL, usual=[(-6, 6)], within=(0, 1), slopes=[true_density]),
    derivative=density,
    near_zero="flat",
)
def ndtr(x: Float) -> Float:
    """Φ(x), the probability that a standard normal variable is below x."""
    sign = unit_sign(x)
    return LOWER_TAIL(abs(x), times=lambda _: -sign, plus=at_least(sign, 0))
