"""The least and the greatest of two numbers, as IEEE 754-2019 has them: NaN wins, and -0 is below +0.

A clamp gives its first operand when the two are equal or unordered, so clamping both ways round gives one
number twice, or both. OR-ing the bits of both keeps a NaN, and prefers -0. fmin and fmax pass over a NaN instead.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from lanewise.catalog.slopes import true_slope, unless_nan
from lanewise.dispatch import kernel
from lanewise.lang import (
    EXACT,
    Bool,
    Exact,
    Facts,
    Float,
    Real,
    Value,
    at_least,
    at_most,
    bits,
    from_bits,
    is_nan,
    select,
)

_USUAL = [(-4, 4), (-4, 4)]


def true_minimum(m: Any, a: Real, b: Real) -> Real:
    return a + b if m.is_nan(a) or m.is_nan(b) else min(a, b, key=lambda x: (x, not m.is_signed(x)))


def true_maximum(m: Any, a: Real, b: Real) -> Real:
    return -true_minimum(m, -a, -b)


def _share(ahead: Float, behind: Float) -> Float:
    """How much of the gradient goes to the operand that wins when `ahead` > `behind`: half, in a tie."""
    return unless_nan(select(ahead == behind, 0.5, select(ahead < behind, 0, 1)), ahead, behind)


_FIRST_IS_LESS = true_slope(lambda a, b: 0.5 if a == b else int(a < b))
_FIRST_IS_GREATER = true_slope(lambda a, b: 0.5 if a == b else int(a > b))


@kernel(
    Facts(true_minimum, EXACT, _USUAL, slopes=[_FIRST_IS_LESS, _FIRST_IS_GREATER]),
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
    Facts(true_maximum, EXACT, _USUAL, slopes=[_FIRST_IS_GREATER, _FIRST_IS_LESS]),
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


def _all_or_nothing(wins: Bool, a: Float, b: Float) -> Float:
    """The gradient of fmin or fmax, which PyTorch gives to the first operand in a tie."""
    return select(is_nan(a) & is_nan(b), math.nan, select(wins, 1, 0))


def _facts_ignoring_nan(exact: Exact, first_wins: Callable[[Real, Real], bool]) -> Facts:
    def first_slope(m: Any, a: Real, b: Real) -> Real:
        return m.nan() if m.is_nan(a) and m.is_nan(b) else int(first_wins(a, b) or m.is_nan(b))

    return Facts(
        lambda m, a, b: b if m.is_nan(a) else a if m.is_nan(b) else exact(m, a, b),
        EXACT,
        _USUAL,
        slopes=[first_slope, lambda m, a, b: 1 - first_slope(m, a, b)],
    )


@kernel(
    _facts_ignoring_nan(true_minimum, operator.le),
    derivative=[
        lambda a, b: _all_or_nothing((a <= b) | is_nan(b), a, b),
        lambda a, b: _all_or_nothing((a > b) | is_nan(a), a, b),
    ],
    integers=True,
    picks=True,
)
def fmin(x1: Value, x2: Value) -> Value:
    """The lesser of x1 and x2, or the other if one is NaN. -0 is below +0."""
    if not x1.type.is_float:
        return minimum(x1, x2)
    return select(x1 == x2, from_bits(bits(x1) | bits(x2)), select(is_nan(x1), x2, at_most(x1, x2)))


@kernel(
    _facts_ignoring_nan(true_maximum, operator.ge),
    derivative=[
        lambda a, b: _all_or_nothing((a >= b) | is_nan(b), a, b),
        lambda a, b: _all_or_nothing((a < b) | is_nan(a), a, b),
    ],
    integers=True,
    picks=True,
)
def fmax(x1: Value, x2: Value) -> Value:
    """The greater of x1 and x2, or the other if one is NaN. +0 is above -0."""
    if not x1.type.is_float:
        return maximum(x1, x2)
    return select(x1 == x2, from_bits(bits(x1) & bits(x2)), select(is_nan(x1), x2, at_least(x1, x2)))
