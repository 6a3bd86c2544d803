"""hi + lo arithmetic, for about twice a type's precision.

Results are not renormalised: lo is small beside hi, but may exceed half its spacing.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from lanewise.lang.constants import split
from lanewise.lang.primitives import flip_sign, fma, mad, select
from lanewise.lang.values import Bool, Float, Operand, Value


def exact_sum(a: Float, b: Operand) -> Pair:
    """a + b, in six operations (Knuth)."""
    hi = a + b
    from_b = hi - a
    return Pair(hi, (a - (hi - from_b)) + (b - from_b))


def ordered_sum(large: Operand, small: Float) -> Pair:
    """large + small, in three operations (Dekker). Exact if |large| ≥ |small|, or large is 0."""
    hi = large + small
    return Pair(hi, (large - hi) + small)


def exact_product(a: Float, b: Operand) -> Pair:
    hi = a * b
    return Pair(hi, fma(a, b, -hi))


@dataclass(frozen=True, eq=False)
class Pair:
    """The number hi + lo. Its operators take pairs, values and exact constants."""

    hi: Float
    lo: Float

    takes_over_operators = True

    def __iter__(self) -> Iterator[Float]:
        return iter((self.hi, self.lo))

    @staticmethod
    def of(number: Fraction, like: Float) -> Pair:
        hi, lo = split(number, like.type)
        return Pair(like.like(hi), like.like(lo))

    def _operand(self, other: Pair | Operand) -> Pair | Value:
        if isinstance(other, Fraction) and self.hi.type.round(other) != other:
            return Pair.of(other, self.hi)
        return other if isinstance(other, Pair) else self.hi.like(other)

    def rounded(self) -> Float:
        return self.hi + self.lo

    def normalised(self) -> Pair:
        return ordered_sum(self.hi, self.lo)

    def scaled(self, power_of_two: Operand) -> Pair:
        return Pair(self.hi * power_of_two, self.lo * power_of_two)

    def __neg__(self) -> Pair:
        return Pair(-self.hi, -self.lo)

    def __abs__(self) -> Pair:
        return Pair(abs(self.hi), flip_sign(self.lo, self.hi))

    def __add__(self, other: Pair | Operand) -> Pair:
        other = self._operand(other)
        if isinstance(other, Pair):
            hi, lo = exact_sum(self.hi, other.hi)
            return Pair(hi, lo + (self.lo + other.lo))
        hi, lo = exact_sum(self.hi, other)
        return Pair(hi, lo + self.lo)

    __radd__ = __add__

    def __sub__(self, other: Pair | Operand) -> Pair:
        return self + -other

    def __mul__(self, other: Pair | Operand) -> Pair:
        other = self._operand(other)
        if isinstance(other, Pair):
            hi, lo = self * other.hi
            return Pair(hi, mad(self.hi, other.lo, lo))
        hi, lo = exact_product(self.hi, other)
        return Pair(hi, mad(self.lo, other, lo))

    __rmul__ = __mul__

    def times_rounded(self, other: Pair | Operand) -> Float:
        """The product, rounded about once, for less than `(self * other).rounded()` costs."""
        other = self._operand(other)
        if isinstance(other, Pair):
            return mad(self.hi, other.hi, mad(self.hi, other.lo, self.lo * other.hi))
        return mad(self.hi, other, self.lo * other)


def select_pair(condition: Bool, a: Pair, b: Pair) -> Pair:
    return Pair(select(condition, a.hi, b.hi), select(condition, a.lo, b.lo))


def quotient(top: Pair | Float, bottom: Pair | Float) -> Pair:
    """top / bottom with one division, which need not be exact. `bottom` must be near normalised."""
    top_hi, bottom_hi = (x.hi if isinstance(x, Pair) else x for x in (top, bottom))
    inverse = 1 / bottom_hi
    hi = top_hi * inverse
    left_over = fma(-hi, bottom_hi, top_hi)
    if isinstance(top, Pair):
        left_over += top.lo
    if isinstance(bottom, Pair):
        left_over = mad(-hi, bottom.lo, left_over)
    return Pair(hi, left_over * inverse)
