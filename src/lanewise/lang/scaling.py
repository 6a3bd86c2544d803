"""Arithmetic on the bits of a float's exponent."""

from lanewise.lang.primitives import bits, from_bits, shift_right_unsigned
from lanewise.lang.values import Float, Int


def scale_within_range(x: Float, n: Int) -> Float:
    """x·2ⁿ, where both x and the result are normal numbers. Only the low bits of n count."""
    return from_bits(bits(x) + (n << x.type.fraction_bits))


def scale(x: Float, n: Int) -> Float:
    """x·2ⁿ for any x, and |n| up to twice the largest normal |exponent|. Only the low bits of n count.

    It takes two steps, so it rounds once as long as x·2^(n/2) is normal.
    """
    half, one = shift_right_unsigned(n, 1), x.like(1)
    return x * scale_within_range(one, half) * scale_within_range(one, n - half)


def rough_reciprocal(x: Float, *, times: float = 1) -> Float:
    """times/x within 6%, by negating the exponent. `times` is a power of two.

    The result must be a normal number, except that x = 0 gives a large finite one.
    """
    return from_bits(x.type.encode(1) + x.type.encode(0.95 * times) - bits(x))
