"""logaddexp, as max + log(1 + e) with e = exp(min - max).

The larger argument may be 0, or cancel with the logarithm, so every step is taken in hi + lo.
"""

import math
from fractions import Fraction
from typing import Any

from lanewise.catalog.elementary.exponential_parts import Exponential, exp_parts
from lanewise.catalog.elementary.exponentials import exp_of_pair
from lanewise.catalog.elementary.logarithm_parts import log_of_reduced, reduce_for_log
from lanewise.catalog.slopes import unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Float,
    Pair,
    Real,
    Type,
    at_least,
    at_most,
    exact_sum,
    mad,
    ordered_sum,
    rarely,
    scale,
    select,
)


def _in_order(x1: Float, x2: Float) -> tuple[Float, Pair]:
    """The larger, and the smaller less the larger. A NaN goes to the difference at least."""
    larger = at_least(x2, x1)
    return larger, exact_sum(at_most(x1, x2), -larger)


def _log_of_one_plus(e: Pair) -> Pair:
    """For e from 0 to 1. Near 0, r is e.hi again, so that no bit of e is lost however small it is."""
    reduced = reduce_for_log(ordered_sum(1, e.hi))
    assert reduced.low_factors
    low, inverse = reduced.low_factors
    rest = reduced.plus_low(reduced.rest)
    left_over = mad(low, inverse, reduced.rest - rest)
    hi, lo = log_of_reduced(reduced._replace(rest=rest, low_factors=None))
    return Pair(hi, mad(mad(e.lo, inverse, left_over), 1 - rest, lo))


def _plus_tiny(x: Float, parts: Exponential) -> Float:
    """x plus a number e so small that log(1 + e) is e. Both are lifted clear of the subnormals first."""
    lift = 3 * x.type.fraction_bits
    power = scale(parts.power, parts.exponent + lift)
    hi, lo = exact_sum(power, x * 2**lift)
    return select(abs(x) < 1, (hi + mad(power, parts.excess, lo)) * Fraction(1, 2**lift), x)


@kernel(derivative=[lambda own, other: _spread(own, other), lambda own, other: -_spread(own, other)])
def _share(own: Float, other: Float) -> Float:
    """exp(own)/(exp(own) + exp(other))."""
    _, gap = _in_order(own, other)
    e = exp_of_pair(gap)
    return select(own < other, e, 1) / (1 + e)


def _spread(x1: Float, x2: Float) -> Float:
    return _share(x1, x2) * _share(x2, x1)


def _true_value(m: Any, x1: Real, x2: Real) -> Real:
    if m.is_nan(x1) or m.is_nan(x2):
        return m.nan()
    larger, smaller = max(x1, x2), min(x1, x2)
    return larger if m.is_infinite(larger) else larger + m.log1p(m.exp(smaller - larger))


def _hard_sums(generator: Any, count: int, type_: Type) -> list[Any]:
    """The larger argument is near the logarithm in size, with either sign, and at times cancels it."""
    gap = (type_.max_exponent + type_.fraction_bits) * math.log(2) * generator.uniform(0, 1, count) ** 4
    spread = 2 ** (generator.standard_normal(count) * generator.choice([0.001, 1, 8], count))
    larger = math.e**-gap * spread * generator.choice([-1, 1], count)
    return [larger, larger - gap]


@kernel(
    Facts(
        _true_value,
        SPECIAL,
        usual=[(-10, 10), (-10, 10)],
        scale=lambda x1, x2: at_least(x1, x2),
        hard=_hard_sums,
        slopes=[lambda m, x1, x2: 1 / (1 + m.exp(x2 - x1)), lambda m, x1, x2: 1 / (1 + m.exp(x1 - x2))],
    ),
    derivative=[lambda x1, x2: _share(x1, x2), lambda x1, x2: _share(x2, x1)],
)
def logaddexp(x1: Float, x2: Float) -> Float:
    """log(exp(x1) + exp(x2)), with no overflow or underflow on the way."""
    type_ = x1.type
    larger, gap = _in_order(x1, x2)
    is_far = ~(gap.hi > (type_.min_exponent // 2 + 7) * LN2)  # where the square of e comes near the subnormals
    near = exp_parts(Pair(*rarely(is_far, [0, 0], [*gap])))
    usual = (_log_of_one_plus(near.value_pair) + larger).rounded()
    counts = gap.hi > (type_.min_exponent - type_.fraction_bits - 8) * LN2
    tiny = exp_parts(Pair(*(select(counts, part, 0) for part in gap)))
    unusual = select(counts, _plus_tiny(larger, tiny), unless_nan(larger + 0, x1))
    return rarely(is_far, unusual, usual)
