"""The exponential function, to the bases e and 2."""

import math

from lanewise.catalog.elementary.exponential_parts import Exponential, exp2_parts, exp_parts, plain_octaves
from lanewise.dispatch import kernel
from lanewise.lang import LN2, SPECIAL, Facts, Float, at_least, bits, from_bits, mad, rarely, select
from lanewise.lang.types import Number


def far_value(parts: Exponential, x: Float, octave: Number) -> Float:
    """The value of `parts` beyond `plain_octaves`, where its argument x grows by `octave` for each doubling.

    A small value is formed as a multiple u of the smallest normal number. Then u + max(u, 1) has the bits of
    the result plus those of 1, subnormal or not, and no slow arithmetic on subnormals is needed.
    """
    type_, is_small = x.type, x < 0
    lift = select(is_small, bits(x.like(2**-type_.min_exponent)), bits(x.like(0.25))) - type_.encode(1)
    power = from_bits(bits(parts.scaled_power) + lift)
    u = mad(power, parts.excess, power)
    value = select(is_small, from_bits(bits(u + at_least(u, 1)) - type_.encode(1)), u * 4)
    vanishes = x < (type_.min_exponent - type_.fraction_bits - 2) * octave
    return select(vanishes, 0, select(x > (type_.max_exponent + 2) * octave, math.inf, value))


def full_value(parts: Exponential, x: Float, octave: Number) -> Float:
    """The value of `parts` for any argument x, which grows by `octave` for each doubling."""
    return rarely(abs(x) > plain_octaves(x.type) * octave, far_value(parts, x, octave), parts.value)


@kernel(
    Facts(lambda m, x: m.exp(x), SPECIAL, usual=[(-20, 20)], within=(0, math.inf), slopes=[lambda m, x: m.exp(x)]),
    derivative=lambda x: exp(x),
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
)
def exp2(x: Float) -> Float:
    """2 to the power x. Exact for whole x."""
    return full_value(exp2_parts(x), x, octave=1)


def _exp2_slope(x: Float) -> Float:
    """The slope is still finite for a while after 2ˣ has overflowed."""
    is_large = x > 2
    return exp2(select(is_large, x - 1, x)) * select(is_large, x.like(2 * LN2), LN2)
