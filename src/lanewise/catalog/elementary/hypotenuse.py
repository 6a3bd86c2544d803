"""The length of a vector of two numbers, and the cosines that are its derivatives.

The root of the sum of squares is within 1 ULP if the one square that is rounded is small beside the sum.
Where that sum is near either end of the range, the sides are scaled by a power of two first.
"""

import math
from fractions import Fraction
from typing import Any

from lanewise.dispatch import kernel
from lanewise.lang import (
    SPECIAL,
    Bool,
    Facts,
    Float,
    Real,
    Type,
    at_least,
    at_most,
    bits,
    from_bits,
    is_outside,
    mad,
    plain_octaves,
    rarely,
    select,
    square_root,
    steady_product,
    unit_sign,
)


def _sum_of_squares(a: Float, b: Float) -> Float:
    """a² + b² for a, b ≥ 0. Where they are close it is 2ab + (a - b)², so that the rounded square stays small."""
    small, large = at_most(a, b), at_least(b, a)  # a NaN goes to one or the other
    least = at_most(large - small, small)
    return mad(at_least(large, small + small), large, steady_product(least, least))


def _rescaling(sum_of_squares: Float) -> tuple[Float, Float]:
    """A power of two that makes squaring safe where the plain sum is extreme, and its inverse."""
    type_ = sum_of_squares.type
    up = sum_of_squares.like(2 ** (type_.max_exponent - type_.fraction_bits))
    factor = select(sum_of_squares < 1, up, Fraction(1, 2 ** (3 * type_.max_exponent // 4)))
    return factor, from_bits(2 * type_.encode(1) - bits(factor))


def _is_extreme(sum_of_squares: Float) -> Bool:
    type_ = sum_of_squares.type
    return is_outside(sum_of_squares, Fraction(1, 2 ** plain_octaves(type_)), type_.largest)


def _true_hypot_slope(m: Any, own: Real, other: Real) -> Real:
    return m.copy_sign(m.mpfr(1), own) if m.is_infinite(own) and m.is_finite(other) else own / m.hypot(own, other)


@kernel(
    derivative=[
        lambda own, other: _cosine(other, own) ** 2 / hypot(own, other),
        lambda own, other: -_cosine(own, other) * _cosine(other, own) / hypot(own, other),
    ]
)
def _cosine(own: Float, other: Float) -> Float:
    """own/hypot(own, other), also where hypot is subnormal or overflows."""
    squares = _sum_of_squares(abs(own), abs(other))
    factor, _ = _rescaling(squares)
    length = square_root(_sum_of_squares(abs(own) * factor, abs(other) * factor))
    # A small `own` beside a large `other` is scaled last, or it would underflow too soon.
    scaled = select((factor < 1) & (abs(own) < 1), own / length * factor, own * factor / length)
    is_along_axis = (abs(own) > own.type.largest) & (abs(other) <= own.type.largest)
    unusual = select(is_along_axis, unit_sign(own), scaled)
    return rarely(_is_extreme(squares), unusual, own / square_root(squares))


def _hard_sides(generator: Any, count: int, type_: Type) -> list[Any]:
    """Sides of like size, anywhere in the range."""
    octaves = generator.uniform(type_.min_exponent - type_.fraction_bits, type_.max_exponent + 1, count)
    return [2**octaves, 2 ** (octaves - generator.exponential(1, count) ** 2)]


@kernel(
    Facts(
        lambda m, x1, x2: m.hypot(x1, x2),
        SPECIAL,
        usual=[(-10, 10), (-10, 10)],
        within=(0, math.inf),
        hard=_hard_sides,
        slopes=[_true_hypot_slope, lambda m, x1, x2: _true_hypot_slope(m, x2, x1)],
    ),
    derivative=[lambda x1, x2: _cosine(x1, x2), lambda x1, x2: _cosine(x2, x1)],
)
def hypot(x1: Float, x2: Float) -> Float:
    """√(x1² + x2²), with no overflow or underflow on the way. Infinite if either is, even beside a NaN."""
    a, b = abs(x1), abs(x2)
    squares = _sum_of_squares(a, b)
    is_extreme, (factor, back) = _is_extreme(squares), _rescaling(squares)
    floor = select(squares < 1, 0, a.like(2.0 ** (a.type.min_exponent // 2 + 1)))  # underflow is slow
    scaled = _sum_of_squares(*(at_least(steady_product(side, factor), floor) for side in (a, b)))
    root = square_root(rarely(is_extreme, scaled, squares))
    is_infinite = (a > a.type.largest) | (b > a.type.largest)
    return rarely(is_extreme, select(is_infinite, math.inf, steady_product(root, back)), root)
