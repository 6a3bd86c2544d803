"""ψ(a) - ψ(a + b), the slope of log B(a, b), without the cancellation when b is small.

ψ(x) = ψ(1 + |x|) - 1/r + C. Above 0, r = x and C = 0. Below, r is the distance from the nearest pole and C is the
rest of the cotangent. The two 1/r are put over one denominator. And ψ(y) = log y - κ(1/y) for y ≥ 1, with a
polynomial κ, so the two ψ differ by a log(1 + z) and a divided difference of κ.
"""

import math
from typing import Any

from lanewise.catalog.elementary.logarithm_parts import log_pair
from lanewise.catalog.gammas.beta_arguments import LIFT, are_tiny, from_nearest_whole
from lanewise.catalog.gammas.polygammas import cotangent_rest, trigamma
from lanewise.catalog.gammas.reflection import is_at_pole
from lanewise.catalog.trigonometry.half_turns import reduce_by_whole
from lanewise.dispatch import kernel
from lanewise.lang import Bool, Float, Pair, Polynomial, Real, exact_sum, fma, mad, rarely, select, select_pair


def _shortfall(m: Any, t: Real) -> Real:
    return -m.log(t + 0.5) - m.digamma(1 / (t + 0.5))


_SHORTFALL = Polynomial("digamma_shortfall", _shortfall, on=(-0.5, 0.5), size=lambda m, t: 1, float32=10, float64=28)
"""κ(t + ½)."""


def is_slight(z: Float) -> Bool:
    """Whether z - z²/2 is log(1 + z) to several bits beyond the type."""
    return z < 2.0 ** -(z.type.fraction_bits // 2 + 4)


def _divided(top: Pair, bottom: Pair) -> Pair:
    """Unlike `quotient`, it takes no reciprocal, which could overflow."""
    hi = top.hi / bottom.hi
    return Pair(hi, mad(-hi, bottom.lo, fma(-hi, bottom.hi, top.hi) + top.lo) / bottom.hi)


def _shortfall_chord(s: Float, t: Float) -> Float:
    """The polynomial's divided difference between s and t."""
    *coefficients, at_s = _SHORTFALL.table.constants(s)[1:]
    chord = at_s
    for coefficient in reversed(coefficients):
        at_s = mad(at_s, s, coefficient)
        chord = mad(chord, t, at_s)
    return chord


def _rise(start: Pair, gap: Pair) -> Pair:
    """ψ(1 + start + gap) - ψ(1 + start), where neither is negative."""
    y = start + 1
    z = _divided(gap, y)
    by_series = Pair(z.hi, mad(-0.5 * z.hi, z.hi, z.lo))
    log = select_pair(is_slight(z.hi), by_series, log_pair((z + 1).scaled(0.25), y.hi.like(2)))
    u = 1 / y.hi
    fall = u * (z.hi / (z.hi + 1))
    return Pair(log.hi, mad(fall, _shortfall_chord(u - 0.5, (u - 0.5) - fall), log.lo))


def _between_poles(a: Float, b: Float) -> Float:
    type_, zero, total = a.type, a.like(0), exact_sum(a, b)
    is_reflected = (a < 0) | (total.hi < 0)
    a_r, total_r = reduce_by_whole(a)[0], from_nearest_whole(total)
    rests = cotangent_rest(select(a < 0, a_r, 0)) - cotangent_rest(select(total.hi < 0, total_r.hi, 0))
    reflected = [select(a < 0, a_r, a), *select_pair(total.hi < 0, total_r, total), *rests]
    a_r, *parts = rarely(is_reflected, reflected, [a, *total, 0, 0])
    total_r, rests = Pair(*parts[:2]), Pair(*parts[2:])

    # The result is proportional to a tiny b, so that b can be lifted clear of the subnormals.
    is_tiny = (abs(b) < type_.smallest_normal * 2.0**60) & (a > 2.0 ** (type_.min_exponent // 4))
    gain = select(is_tiny, a.like(2.0 ** (type_.fraction_bits + 2)), 1)
    apart = (total_r - a_r).normalised().scaled(gain)
    poles = select_pair(apart.hi == 0, Pair(zero, zero), _divided(_divided(apart, total_r), Pair(a_r, zero)))

    step = (abs(total) - abs(a)).normalised()
    rises = step.hi >= 0
    rise = _rise(select_pair(rises, Pair(abs(a), zero), abs(total)), abs(step).scaled(gain))
    value = (poles + rise.scaled(select(rises, a.like(1), -1)) - rests).rounded() / -gain
    has_two_sides = ((a_r == 0) & (a < 0)) | ((total_r.hi == 0) & (total.hi < 0))
    return select(abs(poles.hi) < math.inf, value, select(has_two_sides, math.nan, -poles.hi))


@kernel(derivative=[lambda a, b: trigamma(a) - trigamma(a + b), lambda a, b: -trigamma(a + b)])
def digamma_difference(a: Float, b: Float) -> Float:
    """ψ(a) - ψ(a + b). Where both are at poles, it is the limit in a."""
    # The sum must not overflow, and only b/a matters out there.
    huge = 2.0 ** (a.type.max_exponent - a.type.fraction_bits - 4)
    shrinks = ((a > huge) | ((a < -huge) & (abs(b) > huge))) & (a != -b)
    shrink = select(shrinks, a.like(0.25), 1)
    lift = select(are_tiny(a, b), a.like(2**LIFT), 1)
    value = _between_poles(a * (shrink * lift), b * (shrink * lift)) * lift
    unsigned_zero = (a > 0) & (abs(b) < math.inf) & ((value == 0) | (a == math.inf))
    falls_for_ever = (b == math.inf) & (a < math.inf) & ~is_at_pole(a)
    return select(unsigned_zero, b * -0.0, select(falls_for_ever, -math.inf, value))
