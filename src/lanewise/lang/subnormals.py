"""Ways round the subnormal numbers. Processors are slow to multiply them, and shaders may flush them to zero."""

from lanewise.lang.primitives import at_least, bits, from_bits, is_outside, mad, select
from lanewise.lang.types import Number, Type
from lanewise.lang.values import Bool, Float, Operand

_LINEAR_BELOW = 2.0**-100


def is_not_positive_normal(x: Float) -> Bool:
    return is_outside(x, x.type.smallest_normal, x.type.largest)


def plain_octaves(type_: Type) -> int:
    """Within this many octaves of 1, a number's last bit is a normal number, so flushing does no harm."""
    return -type_.min_exponent - type_.fraction_bits - 3


def over_smallest_normal(x: Float) -> Float:
    """x over the smallest normal number, for x from +0 to below it."""
    return from_bits(bits(x) | x.type.encode(1)) - 1


def times_smallest_normal(u: Float) -> Float:
    """The way back, for u ≥ 0: u + max(u, 1) has the bits of the result plus those of 1, subnormal or not."""
    return from_bits(bits(u + at_least(u, 1)) - u.type.encode(1))


def lift_subnormal(x: Float) -> tuple[Float, Float]:
    """y and n, with x = y·2ⁿ and y not subnormal, for x ≥ +0."""
    is_subnormal = x < x.type.smallest_normal
    return select(is_subnormal, over_smallest_normal(x), x), select(is_subnormal, x.like(x.type.min_exponent), 0)


def steady_product(a: Float, b: Operand) -> Float:
    """a·b. Zen 5 is slow where a plain product underflows, and not where a fused one does."""
    return mad(a, b, -0.0)


def trifle(x: Float) -> float:
    """A number that is lost beside 1, and whose cube is far from subnormal."""
    return 2.0**-x.type.bits


def padded_square(x: Float) -> Float:
    """x² and a trifle, which keeps a tiny x from making subnormal numbers."""
    return mad(x, x, trifle(x))


def linear_if_flushed(x: Float, slope: Number, usual: Float) -> Float:
    """`usual`, but slope·x for tiny x on a target that flushes. Other targets' compilers fold the test away.

    On such a target x + c·x comes out as x once the product is subnormal, though x is not.
    """
    flushes = x.like(x.type.decode(1)) == 0
    return select(flushes & (abs(x) < _LINEAR_BELOW), x * slope, usual)
