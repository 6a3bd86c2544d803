"""Working on the bits of a float: multiplying by a power of two, testing a range, mending the sign of a zero."""

from lanewise.lang import Bool, Float, Int, bits, from_bits, select, shift_right_unsigned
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


def lift_subnormal(x: Float) -> tuple[Float, Float]:
    """y and n, with x = y·2ⁿ and y not subnormal, for x ≥ +0. It multiplies no subnormal, which can be slow."""
    type_ = x.type
    is_subnormal = x < type_.smallest_normal
    lifted = from_bits(bits(x) | type_.encode(1)) - 1
    return select(is_subnormal, lifted, x), select(is_subnormal, x.like(type_.min_exponent), 0)


def with_sign(y: Float, x: Float) -> Float:
    """y, which has the sign of x already, or else is a +0 that should have it."""
    return from_bits(bits(y) | (bits(x) & x.type.sign_mask))


def is_outside(x: Float, low: Number, high: Number) -> Bool:
    """Whether x is NaN, or not from `low` to `high`, which are positive. It takes one comparison."""
    first, last = x.type.encode(low), x.type.encode(high)
    return bitcast(bits(x) - first, x.type.unsigned) > last - first


def is_not_positive_normal(x: Float) -> Bool:
    return is_outside(x, x.type.smallest_normal, x.type.largest)
