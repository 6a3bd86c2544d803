"""Ways to cut a range into pieces, and tables with a row for each piece.

A coefficient costs one permute while a table has at most 8 rows of float32 (AVX2), or 32 of float32 or
16 of float64 (AVX-512). Longer tables are read from memory, a row for each lane.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Generic, NamedTuple, TypeVar

from lanewise.lang.primitives import bits, by_type, mad, nearest, shift_right_unsigned
from lanewise.lang.tables import Fitted, Fitter, Real, Rows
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


@dataclass(frozen=True)
class OctavesFromZero(Octaves):
    """The octaves of x + `start`. The first piece is measured from 0, so that the smallest x keep their bits."""

    def pieces(self, type_: Type) -> list[Piece]:
        pieces = [Piece(*(edge - Fraction(self.start) for edge in piece)) for piece in super().pieces(type_)]
        return [piece if piece.low else piece._replace(centre=piece.low) for piece in pieces]

    def index(self, x: Float) -> Int:
        return super().index(x + self.start)


Layout = TypeVar("Layout", bound=Even | Octaves, covariant=True)


class Fit(NamedTuple, Generic[Layout]):
    layout: Layout
    degree: int


class Piecewise(Generic[Layout]):
    """A table with `row(fit, piece, degree)` for each piece. Its file lies beside that of the function `beside`."""

    def __init__(
        self,
        name: str,
        row: Callable[[Fitter, Piece, int], Sequence[Real]],
        beside: Callable[..., Any],
        *,
        float32: Fit[Layout],
        float64: Fit[Layout],
    ) -> None:
        def recipe(fit: Fitter) -> Rows:
            layout, degree = fit.by_type(float32=float32, float64=float64)
            return [row(fit, piece, degree) for piece in layout.pieces(fit.type)]

        self._table = Fitted(name, recipe, beside)
        self._layouts = {"float32": float32.layout, "float64": float64.layout}

    def layout(self, like: Float) -> Layout:
        return by_type(like, **self._layouts)

    def row(self, x: Float) -> list[Float]:
        """That of the piece which x lies in. The caller keeps x within the pieces."""
        return self._table.row(self.layout(x).index(x))
