"""Cheap stand-ins for exact operations, in terms that are too small for the difference to show."""

from lanewise.lang import Float, bits, from_bits, mad


def rough_reciprocal(x: Float, *, times: float = 1) -> Float:
    """times/x within 6%, by negating the exponent. `times` is a power of two.

    The result must be a normal number, except that x = 0 gives a large finite one.
    """
    return from_bits(x.type.encode(1) + x.type.encode(0.95 * times) - bits(x))


def padded_square(x: Float) -> Float:
    """x² and a trifle, which keeps a tiny x from making subnormal numbers: processors are slow with those."""
    return mad(x, x, 2.0**-x.type.bits)
