"""Tiny arguments, on a target that flushes subnormal numbers to zero.

There x + c·x comes out as x once the product is subnormal, though x is not.
"""

from lanewise.lang import Float, select
from lanewise.lang.types import Number

_LINEAR_BELOW = 2.0**-100


def linear_if_flushed(x: Float, slope: Number, usual: Float) -> Float:
    """`usual`, or on such a target slope·x for tiny x. Other targets' compilers fold the test away."""
    flushes = x.like(x.type.decode(1)) == 0
    return select(flushes & (abs(x) < _LINEAR_BELOW), x * slope, usual)
