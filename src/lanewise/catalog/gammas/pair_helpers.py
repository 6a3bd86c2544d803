"""Operations on hi + lo that the beta function needs, since a + b must not be rounded."""

from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.lang import Bool, Pair, exact_sum, flip_sign, select


def choose(condition: Bool, a: Pair, b: Pair) -> Pair:
    return Pair(select(condition, a.hi, b.hi), select(condition, a.lo, b.lo))


def size_of(x: Pair) -> Pair:
    return Pair(abs(x.hi), flip_sign(x.lo, x.hi))


def from_nearest_whole(x: Pair) -> Pair:
    """x less the nearest whole number, normalised. Each part of x may have a fraction."""
    hi, lo = exact_sum(reduce_by_whole(x.hi)[0], reduce_by_whole(x.lo)[0])
    return Pair(reduce_by_whole(hi)[0], lo).normalised()
