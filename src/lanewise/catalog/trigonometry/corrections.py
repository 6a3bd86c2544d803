"""The rounding errors of a quotient and a square root, found without another division.

An error needs only a few right bits, and negating a number's exponent gives that much of its reciprocal.
"""

from lanewise.lang import Float, bits, fma, from_bits


def _roughly_over(power_of_two: float, x: Float) -> Float:
    """power_of_two/x within 6%, for an x that is not negative. It is finite at 0."""
    return from_bits(x.type.encode(1) + x.type.encode(0.95 * power_of_two) - bits(x))


def lost_in_quotient(rounded: Float, top: Float, bottom: Float) -> Float:
    """About top/bottom - rounded. `bottom` is positive, and its reciprocal is a normal number."""
    return fma(-rounded, bottom, top) * _roughly_over(1, bottom)


def lost_in_root(rounded: Float, square: Float) -> Float:
    """About √square - rounded."""
    return fma(-rounded, rounded, square) * _roughly_over(0.5, rounded)
