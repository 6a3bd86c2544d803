"""The least and the greatest of two numbers, as IEEE 754-2019 has them: NaN wins, and -0 is below +0.

A clamp gives its first operand when the two are equal or unordered, so clamping both ways round gives one
number twice, or both. OR-ing the bits of both keeps a NaN, and prefers -0.
"""

from typing import Any

from lanewise.dispatch import kernel
from lanewise.lang import EXACT, Facts, Float, Real, Value, at_least, at_most, bits, from_bits, select


def _exact_minimum(m: Any, a: Real, b: Real) -> Real:
    return a + b if m.is_nan(a) or m.is_nan(b) else min(a, b, key=lambda x: (x, not m.is_signed(x)))


def _share(ahead: Float, behind: Float) -> Float:
    """How much of the gradient goes to the operand that wins when `ahead` > `behind`: half, in a tie."""
    return select(ahead == behind, 0.5, select(ahead < behind, 0, 1))


@kernel(
    Facts(_exact_minimum, EXACT, usual=[(-4, 4), (-4, 4)]),
    derivative=[lambda a, b: _share(b, a), lambda a, b: _share(a, b)],
    integers=True,
    picks=True,
)
def minimum(x1: Value, x2: Value) -> Value:
    """The lesser of x1 and x2. NaN if either is NaN; -0 is below +0."""
    if not x1.type.is_float:
        return at_most(x1, x2)
    return from_bits(bits(at_most(x1, x2)) | bits(at_most(x2, x1)))


@kernel(
    Facts(lambda m, a, b: -_exact_minimum(m, -a, -b), EXACT, usual=[(-4, 4), (-4, 4)]),
    derivative=[lambda a, b: _share(a, b), lambda a, b: _share(b, a)],
    integers=True,
    picks=True,
)
def maximum(x1: Value, x2: Value) -> Value:
    """The greater of x1 and x2. NaN if either is NaN; +0 is above -0."""
    if not x1.type.is_float:
        return at_least(x1, x2)
    one, other = bits(at_least(x1, x2)), bits(at_least(x2, x1))
    return from_bits((one | other) ^ ((one ^ other) & x1.type.sign_mask))  # the signs are AND-ed instead
