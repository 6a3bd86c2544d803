"""What log B(a, b) and its slope share: a + b must be neither rounded nor flushed to zero."""

from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.lang import Bool, Float, Pair, exact_sum

LIFT = 30  # octaves


def are_tiny(a: Float, b: Float) -> Bool:
    """Whether B(a, b) is (a + b)/(ab), even after both are raised by `LIFT`."""
    limit = 2.0 ** (a.type.min_exponent // 2)
    return (abs(a) < limit) & (abs(b) < limit)


def from_nearest_whole(x: Pair) -> Pair:
    """x less the nearest whole number, normalised. Each part of x may have a fraction."""
    hi, lo = exact_sum(reduce_by_whole(x.hi)[0], reduce_by_whole(x.lo)[0])
    return Pair(reduce_by_whole(hi)[0], lo).normalised()
