"""A run of fitted pieces of any widths, as tables and the traced code that reads them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

from lanewise.fitting.marching import Span
from lanewise.lang.ir import Table
from lanewise.lang.primitives import lookup, polynomial, rarely, select
from lanewise.lang.types import Type
from lanewise.lang.values import Bool, Float, Int, convert

_SHORT_RUNS = {16: 0.995, 32: 0.98}  # lengths that stay in registers, and how much of the range each must cover


def _table(name: str, type_: Type, rows: Iterable[Sequence[float]]) -> Table:
    return Table(name, type_, tuple(tuple(map(type_.encode, row)) for row in rows))


def _unscaled(spans: Sequence[Span], type_: Type) -> Sequence[Span]:
    """The same polynomials with two columns fewer to read, if the type has the range for their coefficients."""
    degree = len(spans[0].coefficients) - 2

    def is_moderate(x: Span) -> bool:
        return (
            0 < x.scale < math.inf
            and abs(math.log2(x.scale)) + degree * abs(math.log2(x.stretch)) < type_.max_exponent / 2
        )

    def unscaled(x: Span) -> Span:
        terms = zip(x.coefficients, [0, *range(degree + 1)], strict=True)
        return x._replace(stretch=1, scale=1, coefficients=[c * x.scale * x.stretch**power for c, power in terms])

    return list(map(unscaled, spans)) if all(map(is_moderate, spans)) else spans


class _Spline:
    """NaN outside the spans, and so are its derivatives, which the chain rule finds."""

    def __init__(self, spans: Sequence[Span], type_: Type) -> None:
        spans = _unscaled(spans, type_)
        self._low, self._high = spans[0].start, spans[-1].last
        depth = (len(spans) - 1).bit_length()
        padded = [*spans, *[spans[-1]] * ((1 << depth) - len(spans))]
        self._rows = _table("pieces", type_, ([x.centre, x.stretch, x.scale, *x.coefficients] for x in padded))
        # For a binary search: at each level, the starts that halve what is left.
        steps = [1 << level for level in reversed(range(depth))]
        self._levels = [_table("starts", type_, ([x.start] for x in padded[step :: 2 * step])) for step in steps]

    def covers(self, x: Float) -> Bool:
        return (x >= self._low) & (x <= self._high)

    def _index(self, x: Float) -> Int:
        index = x.like(0, x.type.signed)
        for level in self._levels:
            (start,) = lookup(level, index)
            index = index + index + convert(x >= start, index.type)
        return index

    def __call__(self, x: Float) -> Float:
        centre, stretch, scale, constant, *rest = lookup(self._rows, self._index(x))
        t = (x - centre) * select(self.covers(x), stretch, math.nan)
        return (constant + polynomial(t, rest)) * scale


def _width(spans: Sequence[Span]) -> float:
    return spans[-1].last - spans[0].start


def spline(spans: Sequence[Span], type_: Type) -> Callable[[Float], Float]:
    """Next to a singularity, most pieces cover very little. A short table then serves the rest of the range."""
    if not spans:  # the range holds no value of the type
        return lambda x: x * math.nan
    whole = _Spline(spans, type_)
    for length, share in _SHORT_RUNS.items():
        runs = (spans[first : first + length] for first in range(len(spans) - length + 1))
        if len(spans) > length and _width(widest := max(runs, key=_width)) >= share * _width(spans):
            usual = _Spline(widest, type_)
            return lambda x: rarely(~usual.covers(x), whole(x), usual(x))
    return whole
