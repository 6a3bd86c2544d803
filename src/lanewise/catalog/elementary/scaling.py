"""Working on the bits of a float: multiplying by a power of two, testing a range, mending the sign of a zero."""

from lanewise.lang import Bool, Float, Int, at_least, bits, from_bits, select, shift_right_unsigned
from lanewise.lang.primitives import bitcast
from lanewise.lang.types import Number


def scale_within_range(x: Float, n: Int) -> Float:
    """x·2ⁿ, where both x and the result are normal numbers. Only the low bits of n count."""
    return from_bits(bits(x) + (n << x.type.fraction_bits))


def scale(x: Float, n: Int) -> Float:
    """x·2ⁿ for any x, and |n| up to twice the largest normal |exponent|. Only the low bits of n count.

    It takes two steps, so it rounds once as long as x·2^(n/2) is normal.
    """
    half, one = shift_right_unsigned(n, 1), x.like(1)
    return x * scale_within_range(one, half) * scale_within_range(one, n - half)


def over_smallest_normal(x: Float) -> Float:
    """x over the smallest normal number, for x from +0 to below it. It multiplies no subnormal, which can be slow."""
    return from_bits(bits(x) | x.type.encode(1)) - 1


def times_smallest_normal(u: Float) -> Float:
    """The way back, for u ≥ 0: u + max(u, 1) has the bits of the result plus those of 1, subnormal or not."""
    return from_bits(bits(u + at_least(u, 1)) - u.type.encode(1))


def lift_subnormal(x: Float) -> tuple[Float, Float]:
    """y and n, with x = y·2ⁿ and y not subnormal, for x ≥ +0."""
    is_subnormal = x < x.type.smallest_normal
    return select(is_subnormal, over_smallest_normal(x), x), select(is_subnormal, x.like(x.type.min_exponent), 0)


def with_sign(y: Float, x: Float) -> Float:
    """y, which has the sign of x already, or else is a +0 that should have it."""
    return from_bits(bits(y) | (bits(x) & x.type.sign_mask))


def is_outside(x: Float, low: Number, high: Number) -> Bool:
    """Whether x is NaN, or not from `low` to `high`, which are positive. It takes one comparison."""
    first, last = x.type.encode(low), x.type.encode(high)
    return bitcast(bits(x) - first, x.type.unsigned) > last - first


def is_not_positive_normal(x: Float) -> Bool:
    return is_outside(x, x.type.smallest_normal, x.type.largest)
