"""log|B(a, b)| = log|Γ(a)·Γ(b)/Γ(a + b)|.

With F(x) = log Γ(1 + x), log|Γ(x)| = ±F(|x|) - log D(x), where D is x above 0 and |sin(πx)|/π below. One of |a|,
|b| and |a + b| is the sum of the other two, p ≤ q, so whatever the signs are, the three F make
±(F(p) + F(q) - F(p + q)). Put in F(x) = (x + ½)·log(x + 1) - x + δ(x), where δ is small, and z = p/(q + 1). The
large terms then cancel on paper:

    p·(log(p + 1) - log(q + 1) - log(1 + z)) - (q + ½)·log(1 + z) + ½·log(p + 1) + δ(p) + δ(q) - δ(p + q)
"""

import math
from typing import Any

import numpy as np

from lanewise.catalog.elementary.logarithm_parts import log_pair, precise_log_pair
from lanewise.catalog.gammas.beta_arguments import LIFT, are_tiny, from_nearest_whole
from lanewise.catalog.gammas.digamma_difference import digamma_difference, is_slight
from lanewise.catalog.gammas.reflection import Sine, is_at_pole
from lanewise.catalog.gammas.true_values import log_beta, log_beta_slope, log_gamma
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.dispatch import kernel
from lanewise.lang import (
    COMPOUND,
    LN2,
    Facts,
    Float,
    Pair,
    Polynomial,
    Real,
    Type,
    at_least,
    at_most,
    exact_sum,
    is_nan,
    lift_subnormal,
    mad,
    quotient,
    rarely,
    select,
    select_pair,
)


def _remainder(m: Any, t: Real) -> Real:
    x = 1 / (t + 0.5) - 1
    return log_gamma(m, x + 1) - (x + 0.5) * m.log1p(x) + x


_REMAINDER = Polynomial("stirling_remainder", _remainder, on=(-0.5, 0.5), size=lambda m, t: 1, float32=7, float64=21)
"""δ(x), in t = 1/(x + 1) - ½."""


def _quarter_log_ratio(p: Pair, q: Pair) -> Pair:
    """(F(p) + F(q) - F(p + q))/4. In quarters, nothing overflows."""
    p, q = p.scaled(0.25), q.scaled(0.25)
    p_next, q_next, two = p + 0.25, q + 0.25, p.hi.like(2)
    z = quotient(p, q_next)
    log_p, log_q, log_z = log_pair(p_next, two), log_pair(q_next, two), precise_log_pair(z + 1)
    by_series = Pair(p.hi, mad(-0.5 * z.hi, p_next.hi, p.lo))  # z may have underflowed
    growth = select_pair(is_slight(z.hi), by_series, (q + 0.125) * log_z)
    of_p, of_q, of_sum = (_REMAINDER(mad(1 / x, 0.25, -0.5)) for x in (p_next.hi, q_next.hi, p.hi + q_next.hi))
    small = Pair(0.125 * log_p.hi, mad(0.125, log_p.lo, 0.25 * (of_p + (of_q - of_sum))))
    return p * (log_p - log_q - log_z) - growth + small


def _log_of_divisor(x: Float, r: Float) -> Pair:
    """log D(x), where r is x less the nearest whole number. At a pole it is 0: two poles cancel."""
    arch, excess = Sine.at(abs(r))
    divisor, rest = rarely(x < 0, [arch.hi, excess.rounded()], [x, 0])
    log = log_pair(*lift_subnormal(select(divisor == 0, 1, divisor)))
    return Pair(log.hi, log.lo + rest)


def _between_poles(a: Float, b: Float, total: Pair, total_r: Float) -> Float:
    is_mixed, zero = (a < 0) ^ (b < 0), a.like(0)
    first = Pair(at_most(abs(a), abs(b)), zero)
    second = select_pair(is_mixed, abs(total), Pair(at_least(abs(a), abs(b)), zero))
    is_ordered = first.hi < second.hi
    ratio = _quarter_log_ratio(select_pair(is_ordered, first, second), select_pair(is_ordered, second, first))
    of_a, of_b = (_log_of_divisor(x, reduce_by_whole(x)[0]) for x in (a, b))
    divisors = _log_of_divisor(total.hi, total_r) - of_a - of_b
    sign = select(is_mixed ^ (total.hi < 0), a.like(-1), 1)
    return 4 * (ratio.scaled(sign) + divisors.scaled(0.25)).rounded()


def _hard(generator: "np.random.Generator", count: int, type_: Type) -> list[Any]:
    """Sums near a pole; arguments of like size; and results near 0 where the other argument is huge."""
    signs, reach = generator.choice([-1, 1], (3, count)), type_.max_exponent
    a = signs[0] * 2 ** generator.uniform(-8, 12, count)
    near_pole = signs[1] * 2 ** generator.uniform(-type_.fraction_bits, 0, count) - generator.integers(0, 40, count) - a
    wide = signs[0] * 2 ** generator.uniform(-reach, reach, count)
    small = 2 ** generator.uniform(-7, 0, count)
    kinds = [
        (a, near_pole),
        (wide, wide * signs[1] * 2 ** generator.uniform(-3, 1, count)),
        (small, small ** (-1 / small) * 2 ** generator.uniform(-8, 8, count)),
        (near_pole + a, signs[2] * 2 ** generator.uniform(-3, 7, count)),
    ]
    chosen = np.choose(generator.integers(len(kinds), size=count), np.array(kinds))
    return list(np.where(signs[2] > 0, chosen, chosen[::-1]))


@kernel(
    Facts(
        log_beta,
        COMPOUND,
        usual=[(0, 100), (0, 100)],
        scale=lambda a, b: 1,
        hard=_hard,
        slopes=[log_beta_slope, lambda m, a, b: log_beta_slope(m, b, a)],
        # Below 0, ψ takes every value between each two poles, so the slopes are large except near a root.
        slope_scale=lambda a, b: ((a <= 0) | (b <= 0)) * 1,
    ),
    derivative=[digamma_difference, lambda a, b: digamma_difference(b, a)],
)
def betaln(a: Float, b: Float) -> Float:
    """log|B(a, b)|, where B(a, b) = Γ(a)·Γ(b)/Γ(a + b). It stays accurate when one argument is huge."""
    a, b, shortfall = rarely(are_tiny(a, b), [a * 2**LIFT, b * 2**LIFT, LIFT * LN2], [a, b, 0])
    low, high = at_most(a, b), at_least(b, a)
    total = exact_sum(a, b)
    total_r = rarely(low < 0, from_nearest_whole(total).hi, 1)
    value = select((high == 1) & (abs(low) == 1), 0, _between_poles(a, b, total, total_r) + shortfall)

    has_pole, sum_is_pole = is_at_pole(low) | is_at_pole(high), (total.hi <= 0) & (total_r == 0)
    at_poles = select(
        has_pole, select(sum_is_pole & (high > 0), value, math.inf), select(sum_is_pole, -math.inf, value)
    )
    limit = select(high < math.inf, at_poles, select(low > 0, -math.inf, math.inf))
    is_plain = (a > 0) & (b > 0) & (high < math.inf)
    return rarely(~is_plain, select(is_nan(a) | is_nan(b), math.nan, limit), value)
