"""Polynomials with the least worst error, and coefficients that a float can hold.

Lawson's iteration reweights a least-squares fit until its error is level. Unlike Remez's exchange, it needs
no care over missing powers or an interval around 0. The coefficients are then rounded one by one, lowest
power first, each making up for those before it (Babai's nearest plane). All of it is done in MPFR, so that
every machine gets the same bits.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from fractions import Fraction
from operator import mul
from typing import Any, TypeVar

import gmpy2

from lanewise.lang.tables import Real
from lanewise.lang.types import Type

T = TypeVar("T")
PRECISION = 384


def _dot(a: Sequence[Real], b: Sequence[Real]) -> Real:
    return gmpy2.fsum(map(mul, a, b))


@functools.cache
def _chebyshev_nodes(count: int) -> list[Real]:
    with gmpy2.context(precision=PRECISION):
        return [gmpy2.cos((node + 0.5) * gmpy2.const_pi() / count) for node in range(count)]


def _least_squares(
    columns: Sequence[Sequence[Real]],
    target: Sequence[Real],
    weights: Sequence[Real],
    rounding: Sequence[Callable[[Real], Real]] = (),
) -> list[Real]:
    weighted = [list(map(mul, column, weights)) for column in columns]
    # The lower triangle of the normal equations. The last unknown is eliminated first.
    rows = [[_dot(row, column) for column in columns[: place + 1]] for place, row in enumerate(weighted)]
    sides = [_dot(row, target) for row in weighted]
    for last in reversed(range(len(rows))):
        for place in range(last):
            factor = rows[last][place] / rows[last][last]
            rows[place] = [own - factor * other for own, other in zip(rows[place], rows[last], strict=False)]
            sides[place] -= factor * sides[last]
    solution: list[Real] = []
    for place, (row, side) in enumerate(zip(rows, sides, strict=True)):
        unknown = (side - _dot(row, solution)) / row[place]
        solution.append(rounding[place](unknown) if rounding else unknown)
    return solution


class MinimaxFitter:
    """The `Fitter` that recipes get. Use it under `gmpy2.context(precision=PRECISION)`.

    With no reweighting, a fit to a smooth function is within a small factor of the best, and far quicker.
    """

    m = gmpy2

    def __init__(self, type_: Type, *, nodes_per_term: int = 8, reweightings: int = 16) -> None:
        self.type = type_
        self._nodes_per_term, self._reweightings = nodes_per_term, reweightings
        self.errors: list[float] = []
        """Each fit's worst error at its nodes, over `size`, in units of 2^-(fraction_bits + 1): at most ULPs."""

    def by_type(self, *, float32: T, float64: T) -> T:
        return float64 if self.type is Type.F64 else float32

    def real(self, number: Any) -> Real:
        return gmpy2.mpfr(gmpy2.mpq(number) if isinstance(number, Fraction) else number)

    def round(self, number: Real) -> Real:
        number = self.real(number)
        if self.type.min_exponent < gmpy2.get_exp(number) <= self.type.max_exponent and number:
            return self.real(gmpy2.mpfr(number, self.type.fraction_bits + 1))  # the same, many times quicker
        return self.real(self.type.round(Fraction(*map(int, number.as_integer_ratio()))))

    def _round_to_pair(self, number: Real) -> Real:
        return self.round(number) + self.round(number - self.round(number))

    def polynomial(
        self,
        f: Callable[[Real], Real],
        on: tuple[Real, Real],
        powers: int | Sequence[int],
        *,
        size: Callable[[Real], Real] | None = None,
        paired: int = 0,
        rounding: Sequence[Callable[[Real], Real]] = (),
    ) -> list[Real]:
        powers = range(powers + 1) if isinstance(powers, int) else powers
        low, high = map(self.real, on)
        count = self._nodes_per_term * (len(powers) + 1)
        nodes = [(low + high + (high - low) * node) / 2 for node in _chebyshev_nodes(count)]
        values = [self.real(f(t)) for t in nodes]
        sizes = [abs(self.real(size(t))) for t in nodes] if size else list(map(abs, values))
        target = [value / scale for value, scale in zip(values, sizes, strict=True)]
        columns = [[t**power / scale for t, scale in zip(nodes, sizes, strict=True)] for power in powers]
        by_node = list(zip(*columns, strict=True))

        def errors(coefficients: Sequence[Real]) -> list[Real]:
            return [abs(_dot(terms, coefficients) - wanted) for terms, wanted in zip(by_node, target, strict=True)]

        weights = [self.real(1)] * count
        for _ in range(self._reweightings):
            missed = errors(_least_squares(columns, target, weights))
            if not (worst := max(missed)):
                break
            weights = [weight * max(miss / worst, 2**-8) for weight, miss in zip(weights, missed, strict=True)]
        usual = [self._round_to_pair] * paired + [self.round] * (len(powers) - paired)
        coefficients = _least_squares(columns, target, weights, [*rounding, *usual[len(rounding) :]])
        self.errors.append(float(max(errors(coefficients)) * 2 ** (self.type.fraction_bits + 1)))
        pairs = [part for c in coefficients[:paired] for part in (self.round(c), self.round(c - self.round(c)))]
        return pairs + coefficients[paired:]
