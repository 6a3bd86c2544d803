"""The tails that sigmoid, silu, mish and their slopes share: far below 0, each is a simple factor times exp(x)."""

from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.lang import Float, Operand, by_type, clamp, mad, rarely, select, times_smallest_normal

FAR = 42  # exp(-42) is lost beside 1 in float64, and exp(42)² is still a float32


def with_tails(x: Float, usual: Float, *, above: Operand, times_x: int, plus: int) -> Float:
    """`usual`, but `above` for large x, and (times_x·x + plus)·exp(x) for large -x."""
    # The upper limit keeps the other lanes' subnormal numbers out of the products.
    x_in_range = clamp(x, by_type(x, float32=-120, float64=-800), -FAR)
    power, excess = exp_parts(x_in_range, octaves=-x.type.min_exponent).scaled
    leading = (-plus - x_in_range if times_x else plus) * power
    size = times_smallest_normal(mad(leading, excess, leading))
    return rarely(abs(x) > FAR, select(x > 0, above, -size if times_x else size), usual)
