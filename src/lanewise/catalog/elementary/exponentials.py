"""The exponential function to the bases e and 2, and expm1.

exp and exp2 put the parts of `exponential_parts` together, and take more care only far from 1.

expm1 takes whole octaves, x = n·ln 2 + r, since a table's rounded 2^(j/N) would show where it cancels with 1.
Then expm1(x) = (2ⁿ - 1) + 2ⁿ·r + 2ⁿ·r²·P(r), and the first two terms add up to an exact hi + lo.
"""

import math

from lanewise.catalog.elementary.exponential_parts import Exponential, exp2_parts, exp_parts, split_step
from lanewise.dispatch import kernel
from lanewise.lang import (
    LN2,
    SPECIAL,
    Facts,
    Float,
    Number,
    Pair,
    Polynomial,
    bits,
    from_bits,
    mad,
    nearest,
    plain_octaves,
    rarely,
    scale_within_range,
    select,
    times_smallest_normal,
    with_sign,
)

_EXPM1_CURVE = Polynomial(
    "expm1_curve",
    lambda m, r: (m.expm1(r) - r) / r**2,
    on=(-0.3467, 0.3467),
    size=lambda m, r: m.expm1(r) / r**2,
    float32=5,
    float64=10,
)


def far_value(parts: Exponential, x: Float, octave: Number) -> Float:
    """The value of `parts` beyond `plain_octaves`, where its argument x grows by `octave` for each doubling.

    A small value is formed as a multiple u of the smallest normal number, to keep clear of the slow subnormals.
    """
    type_, is_small = x.type, x < 0
    lift = select(is_small, bits(x.like(2**-type_.min_exponent)), bits(x.like(1 / 64))) - type_.encode(1)
    unlifted, excess = parts.scaled
    power = from_bits(bits(unlifted) + lift)
    u = mad(power, excess, power)
    value = select(is_small, times_smallest_normal(u), u * 64)
    vanishes = x < (type_.min_exponent - type_.fraction_bits - 4) * octave
    return select(vanishes, 0, select(x > (type_.max_exponent + 3) * octave, math.inf, value))


def full_value(parts: Exponential, x: Float, octave: Number) -> Float:
    """The value of `parts` for any argument x, which grows by `octave` for each doubling.

    `parts` may have been moved by up to two octaves.
    """
    return rarely(abs(x) > plain_octaves(x.type) * octave, far_value(parts, x, octave), parts.value)


def exp_of_pair(x: Pair) -> Float:
    """exp(hi + lo), for any hi."""
    return full_value(exp_parts(x), x.hi, LN2)


@kernel(
    Facts(lambda m, x: m.exp(x), SPECIAL, usual=[(-20, 20)], within=(0, math.inf), slopes=[lambda m, x: m.exp(x)]),
    derivative=lambda x: exp(x),
    near_zero="flat",
)
def exp(x: Float) -> Float:
    """e to the power x."""
    return full_value(exp_parts(x), x, octave=LN2)


@kernel(
    Facts(
        lambda m, x: m.exp2(x),
        SPECIAL,
        usual=[(-20, 20)],
        within=(0, math.inf),
        slopes=[lambda m, x: m.exp2(x) * m.log(2)],
    ),
    derivative=lambda x: _exp2_slope(x),
    near_zero="flat",
)
def exp2(x: Float) -> Float:
    """2 to the power x. Exact for whole x."""
    return full_value(exp2_parts(x), x, octave=1)


def _exp2_slope(x: Float) -> Float:
    """The slope is still finite for a while after 2ˣ has overflowed."""
    is_large = x > 2
    return exp2(select(is_large, x - 1, x)) * select(is_large, x.like(2 * LN2), LN2)


@kernel(
    Facts(lambda m, x: m.expm1(x), SPECIAL, usual=[(-5, 5)], within=(-1, math.inf), slopes=[lambda m, x: m.exp(x)]),
    derivative=lambda x: exp(x),
    near_zero=lambda x: x,
)
def expm1(x: Float) -> Float:
    """exp(x) - 1, accurate near 0 too."""
    n = nearest(x, 1 / LN2)
    ln2_hi, ln2_lo = split_step(LN2, x.type)
    r_hi, r_lo = mad(n.value, -ln2_hi, x), n.value * -ln2_lo
    r, power = r_hi + r_lo, scale_within_range(x.like(1), n.low_bits)
    tail = mad(_EXPM1_CURVE.by_pairs(r), r * r, r_lo)
    hi = mad(power, r_hi, power - 1)
    near = hi + mad(power, tail, mad(power, r_hi, (power - 1) - hi))
    # Beyond, 2ⁿ - 1 is inexact, but nothing cancels.
    parts = exp_parts(x)
    large = parts.scaled_power + mad(*parts.scaled, -1)
    far = select((x > 0) & (x < plain_octaves(x.type) * LN2), large, far_value(parts, x, LN2) - 1)
    return rarely(abs(x) > (x.type.fraction_bits + 1) * LN2, far, with_sign(near, x))
