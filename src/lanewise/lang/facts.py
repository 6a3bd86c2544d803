"""What is known of a function. Tests, benchmarks, the command line and the docs all read it here."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lanewise.lang.tables import Exact
from lanewise.lang.types import Type


class Bound(NamedTuple):
    """The largest error allowed, in ULP."""

    float32: float
    float64: float
    sixteen_bit: float
    shader: float

    def of(self, type_: Type, *, shader: bool = False) -> float:
        if type_.bits == 16:
            return self.sixteen_bit
        return self.shader if shader else self.float64 if type_ is Type.F64 else self.float32


SPECIAL = Bound(math.nextafter(1, 0), 2, 0.501, 4)
ACTIVATION = Bound(2, 2, 0.501, 4)
COMPOUND = Bound(4, 4, 0.501, 8)
ROUNDED = Bound(0.5, 0.5, 0.5, math.inf)  # a shader's division and square root are its driver's
EXACT = Bound(0, 0, 0, 0)


@dataclass(frozen=True)
class Facts:
    exact: Exact
    """The true value, from gmpy2 and its numbers. It decides infinities, NaN and signed zeros too."""
    bound: Bound
    usual: Sequence[tuple[float, float]]
    """For each argument without a default, the range that most inputs lie in."""
    within: tuple[float, float] = (-math.inf, math.inf)
    """The range of the results."""
    symmetry: Literal["odd", "even"] | None = None
    scale: Callable[..., Any] | None = None
    """Where terms cancel: a traced function of the arguments. Errors are measured at no less than it."""
    applies: Callable[..., Any] | None = None
    """A traced function of the arguments, for a bound that is claimed only where it is true."""
    hard: Callable[..., Sequence[Any]] | None = None
    """(generator, count, type) to an array for each argument: hard inputs that no piece's edge gives away."""
    slopes: Sequence[Exact] = ()
    """The true derivative by each argument, written like `exact`."""
    slope_scale: Callable[..., Any] | None = None
    """`scale`, for the derivatives."""
    atol: float = 0
    """An absolute error that is allowed beyond the bound."""

    def of_slope(self, position: int) -> Facts:
        return Facts(self.slopes[position], COMPOUND, self.usual, scale=self.slope_scale, hard=self.hard)
