"""The tails that sigmoid, silu, mish and their slopes share: far below 0, each is a simple factor times exp(x)."""

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.lang import Float, Operand, at_least, by_type, mad, rarely, scale, select

_FAR = 42  # exp(-42) is lost beside 1 in float64, and exp(42)² is still a float32


def with_tails(x: Float, usual: Float, *, above: Operand, times_x: int, plus: int) -> Float:
    """`usual`, but `above` for large x, and (times_x·x + plus)·exp(x) for large -x."""
    x_in_range = at_least(x, by_type(x, float32=-120, float64=-800))
    e = exp_parts(x_in_range)
    leading = (x_in_range + plus if times_x else plus) * e.power
    below = scale(mad(leading, e.excess, leading), e.exponent)
    return rarely(abs(x) > _FAR, select(x > 0, above, below), usual)
