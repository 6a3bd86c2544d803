"""Ways to cut a range into pieces, and a polynomial for each piece.

A coefficient costs one permute while a table has at most 8 rows of float32 (AVX2), or 32 of float32 or
16 of float64 (AVX-512). Longer tables are read from memory, a row for each lane.
"""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from lanewise.lang.pairs import Pair
from lanewise.lang.primitives import bits, by_type, mad, nearest, polynomial, shift_right_unsigned
from lanewise.lang.tables import Exact, Fitted, Fitter, Real, Rows
from lanewise.lang.types import Number, Type
from lanewise.lang.values import Float, Int


class Piece(NamedTuple):
    low: Fraction
    centre: Fraction
    high: Fraction


@dataclass(frozen=True)
class Even:
    """`count` pieces, centred on first·width, (first + 1)·width and so on.

    Give `width` few bits, so that its multiples are exact. Nothing is fitted outside `low` and `high`.
    """

    count: int
    width: Number
    first: int = 0
    low: Number | None = None
    high: Number | None = None

    def pieces(self, type_: Type) -> list[Piece]:
        width = Fraction(self.width)
        centres = [(self.first + step) * width for step in range(self.count)]
        low = centres[0] - width if self.low is None else Fraction(self.low)
        high = centres[-1] + width if self.high is None else Fraction(self.high)
        return [Piece(max(centre - width / 2, low), centre, min(centre + width / 2, high)) for centre in centres]

    @property
    def end(self) -> Fraction:
        """Where the last piece ends."""
        return self.pieces(Type.F64)[-1].high

    def locate(self, x: Float) -> tuple[Int, Float]:
        """The index of the piece, and the exact distance from its centre."""
        steps, index = nearest(x, 1 / Fraction(self.width), bias=-self.first)
        return index, mad(steps, -self.width, x)

    def index(self, x: Float) -> Int:
        return self.locate(x)[0]


@dataclass(frozen=True)
class Octaves:
    """`count` pieces from `start` up, `per_octave` equal ones in each binade. Both counts are powers of two."""

    count: int
    per_octave: int
    start: Number

    def _shift(self, type_: Type) -> int:
        return type_.fraction_bits - (self.per_octave.bit_length() - 1)

    def pieces(self, type_: Type) -> list[Piece]:
        """In the order of `index`, which wraps round."""
        shift = self._shift(type_)
        first = type_.encode(self.start) >> shift
        steps = sorted(range(first, first + self.count), key=lambda step: step % self.count)
        edges = [(type_.exact(step << shift), type_.exact(step + 1 << shift)) for step in steps]
        return [Piece(low, (low + high) / 2, high) for low, high in edges]

    def index(self, x: Float) -> Int:
        return shift_right_unsigned(bits(x), self._shift(x.type))


Layout = TypeVar("Layout", bound=Even | Octaves, covariant=True)


class Fit(NamedTuple, Generic[Layout]):
    layout: Layout
    degree: int


class Piecewise:
    """A polynomial for each piece, with the least error relative to `size(m, x)`, or else to `of(m, x)`.

    A row holds a point and the coefficients about it. The point is one where the function is all but
    a float, so that the constant term needs no lo part. The caller keeps x within the pieces.
    """

    def __init__(
        self,
        name: str,
        of: Exact,
        *,
        float32: Fit[Even | Octaves],
        float64: Fit[Even | Octaves],
        size: Exact | None = None,
    ) -> None:
        self._fits = {"float32": float32, "float64": float64}

        def row(fit: Fitter, piece: Piece, degree: int) -> list[Real]:
            f, weight = partial(of, fit.m), partial(size or of, fit.m)
            low, high = fit.real(piece.low), fit.real(piece.high)
            # The distance from any point but 0 would be inexact for the smallest x.
            point = 0 if low <= 0 <= high else fit.accurate_point(f, (low + high) / 2, (high - low) / 16)
            on = (low - point, high - point)
            return [point, *fit.polynomial(lambda t: f(point + t), on, degree, size=lambda t: weight(point + t))]

        def recipe(fit: Fitter) -> Rows:
            layout, degree = fit.by_type(**self._fits)
            return [row(fit, piece, degree) for piece in layout.pieces(fit.type)]

        self.table = Fitted(name, recipe, of)

    def _row(self, x: Float) -> tuple[Float, list[Float]]:
        point, *coefficients = self.table.row(by_type(x, **self._fits).layout.index(x))
        return x - point, coefficients

    def __call__(self, x: Float) -> Float:
        return polynomial(*self._row(x))

    def pair(self, x: Float) -> Pair:
        """The constant term, and the rest."""
        t, coefficients = self._row(x)
        return Pair(coefficients[0], polynomial(t, coefficients[1:]) * t)
