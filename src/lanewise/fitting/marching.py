"""Covers a range with polynomials, from left to right, each piece as wide as the error bound allows.

Widths are steered as an ODE solver steers its steps, so they shrink geometrically towards a singular end, and
grow again away from it. A piece is accepted on its fit's error plus a bound on every rounding in Horner's rule,
so that the result holds for all of its inputs, not only for those that were tried.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import gmpy2

from lanewise.fitting.goals import Goal, nearest, neighbour
from lanewise.fitting.minimax import MinimaxFitter
from lanewise.lang.tables import Real
from lanewise.lang.types import Type

_NARROW = 2.0**-44  # relative to x: so narrow a piece of float64 means a singularity
_AT_AN_END = 2.0**-36
_BETWEEN_NODES = 1.5  # how much larger a fit's error is taken to be than at its nodes
_FIT_SHARE = 0.25  # of the error allowed, that steering aims to spend on the fit; the rest goes to rounding


class Span(NamedTuple):
    """From `start` to `last`, f(x) is scale·(c₀ + lo + c₁t + c₂t² + ...), where t = (x - centre)·stretch."""

    start: float
    last: float
    centre: float
    stretch: float
    scale: float
    coefficients: Sequence[float]  # c₀, lo, c₁, c₂, ...


class _Attempt(NamedTuple):
    span: Span | None  # None if it misses the bound
    load: float  # its width over the best width


def _power_of_two(size: Real, type_: Type) -> float:
    """About `size`, but normal, and with a normal reciprocal."""
    return 2.0 ** min(max(gmpy2.get_exp(gmpy2.mpfr(size)), type_.min_exponent), type_.max_exponent - 1)


def _centre(start: float, last: float, type_: Type) -> float:
    """A point near the middle whose distance from each x is exact. The piece lies on one side of 0."""
    near, far = sorted([abs(start), abs(last)])
    spacing = far - neighbour(far, 0, type_)
    return math.copysign(min(near / 2 + far / 2, 2 * near) // spacing * spacing, start + last)


class Marcher:
    """`witnesses` are true values at points of float64, which each piece must match as well as its own nodes."""

    def __init__(self, goal: Goal, type_: Type, degree: int, witnesses: Mapping[float, Real]) -> None:
        self.goal, self.type, self.degree = goal, type_, degree
        self._witnesses, self._places = witnesses, sorted(witnesses)
        self._fitter = MinimaxFitter(type_, nodes_per_term=2, reweightings=0)
        self._unit = 2.0 ** -(type_.fraction_bits + 1)  # a rounding's relative error, and at most one ULP
        # Half of atol, so that the two types are within atol of each other too.
        self._least_size = gmpy2.mpfr(goal.atol) / 2 / goal.ulp / self._unit
        self._vanishing = gmpy2.exp2(type_.min_exponent - type_.fraction_bits - 1)

    def cover(self, low: float, high: float) -> Iterator[Span]:
        """0 ends a piece, since functions are often singular there, and no distance from it is inexact."""
        if low < 0 <= high:
            yield from self._march(low, neighbour(0, -1, self.type))
            low = 0.0
        yield from self._march(low, high)

    def _march(self, start: float, high: float) -> Iterator[Span]:
        width, earlier = high - start, math.nan
        while start <= high:
            last = min(nearest(start + width, self.type), high)
            span, load = self._attempt(start, last) if start < last else _Attempt(self._single(start), 0.25)
            if span is None:
                self._refuse_if_narrow(start, last)
                width = min(width, last - start) * min(max(0.9 / load, 1 / 16), 0.8)
                continue
            yield span
            following = neighbour(last, math.inf, self.type)
            best = (following - start) / max(load, 0.25)
            trend = 1 if math.isnan(earlier) else min(max(best / earlier, 0.25), 2)
            start, width, earlier = following, min(0.93 * best * trend, self.type.largest), best

    def _refuse_if_narrow(self, start: float, last: float) -> None:
        at_an_end = min(start - self.goal.low, self.goal.high - last) <= abs(start) * _AT_AN_END
        if last - start < abs(start) * _NARROW and not at_an_end:
            self.goal.fail_where_rough(start)

    def _line(self, start: float, last: float, stretch: float, scale: float, value: Real, slope: Real) -> Span:
        rounded = [nearest(float(x), self.type) for x in (value, slope)]
        return Span(start, last, start, stretch, scale, [rounded[0], 0, rounded[1], *[0] * (self.degree - 1)])

    def _single(self, x: float) -> Span:
        """One number of the type, next to a singular end."""
        inwards = math.inf if x - self.goal.low < self.goal.high - x else -math.inf
        step, value = gmpy2.mpfr(neighbour(x, inwards, self.type) - x), self.goal(x)
        slope = (self.goal(x + step / 2**24) - value) * 2**24 / step
        scale, width = _power_of_two(abs(value), self.type), _power_of_two(abs(step), self.type)
        return self._line(x, x, 1 / width, scale, value / scale, slope * width / scale)

    def _attempt(self, start: float, last: float) -> _Attempt:
        inside = self._places[bisect.bisect_left(self._places, start) : bisect.bisect_right(self._places, last)]
        known = {x: self._witnesses[x] for x in inside} | {x: self.goal(x) for x in (start, last)}
        sizes = [max(abs(y), self._least_size) for y in known.values()]
        signs = {gmpy2.sign(y) for y in known.values()}
        least, most = min(map(abs, known.values())), max(sizes)
        if len(signs) == 1 and (least > 2 * gmpy2.mpfr(self.type.largest) or most < self._vanishing):
            beyond = math.inf if least > 1 else 0
            return _Attempt(self._line(start, last, 0, beyond, signs.pop(), 0), 0.25)
        if most > 16 * self.goal.ulp * min(sizes) or (len(signs) > 1 and not self.goal.atol):
            return _Attempt(None, 4)
        return self._fit(start, last, known, _power_of_two(most, self.type))

    def _fit(self, start: float, last: float, known: Mapping[float, Real], scale: float) -> _Attempt:
        centre, stretch = gmpy2.mpfr(_centre(start, last, self.type)), 1 / _power_of_two(last - start, self.type)
        values = {(x - centre) * stretch: y / scale for x, y in known.items()}

        def value(t: Real) -> Real:
            if t not in values:
                values[t] = self.goal(centre + t / stretch) / scale
            return values[t]

        def size(t: Real) -> Real:
            return max(abs(value(t)), self._least_size / scale)

        on = (start - centre) * stretch, (last - centre) * stretch
        coefficients = self._fitter.polynomial(value, on, self.degree, size=size, paired=1)
        errors = [[error / size(t) for error in self._errors(coefficients, t, y)] for t, y in values.items()]
        room = self.goal.ulp - 0.5  # the last rounding takes the rest
        of_fit, of_rounding = (float(max(column)) / room for column in zip(*errors, strict=True))
        load = max((of_fit / _FIT_SHARE) ** (1 / (self.degree + 1)), of_rounding / (1 - _FIT_SHARE))
        if max(map(sum, errors)) > room or max(map(abs, coefficients)) > self.type.largest**0.5:
            return _Attempt(None, max(load, 1))
        return _Attempt(Span(start, last, float(centre), stretch, scale, list(map(float, coefficients))), load)

    def _errors(self, coefficients: Sequence[Real], t: Real, true: Real) -> tuple[Real, Real]:
        """That of the fit, and the most that rounding adds before the last sum; both in units of a rounding."""
        total, rounding, distance = coefficients[-1], 0, abs(t)
        for coefficient in coefficients[-2:0:-1]:
            total = total * t + coefficient
            rounding = rounding * distance + abs(total)
        return abs(total + coefficients[0] - true) * _BETWEEN_NODES / self._unit, rounding
