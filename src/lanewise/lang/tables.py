"""Declarations of fitted tables. `python -m lanewise.fitting` computes them; tracing reads them.

A table's file lies in `tables/` beside the module that declares it.
"""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from lanewise.lang.ir import Table
from lanewise.lang.primitives import lookup, polynomial, polynomial_by_pairs
from lanewise.lang.types import Type
from lanewise.lang.values import Float, Int

T = TypeVar("T")
Real: TypeAlias = Any
"""A number of the multiple-precision library, gmpy2."""
Exact: TypeAlias = Callable[..., Real]
"""A function of that library, `m`, and of its numbers."""
Rows: TypeAlias = Sequence[Sequence[Real]]


class Fitter(Protocol):
    """What a table's recipe is handed, once for each working type."""

    m: Any
    type: Type

    def by_type(self, *, float32: T, float64: T) -> T: ...

    def real(self, number: Any) -> Real:
        """A Python number or Fraction, as a number of `m`."""

    def round(self, number: Real) -> Real:
        """The nearest value of the type."""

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
        """Coefficients, lowest power first, that make the largest |p(t) - f(t)| / |size(t)| least.

        `powers` is the degree, or a list of the powers to use. `size` is f unless given. Each coefficient
        is rounded to the type, or by its entry in `rounding`, and the later ones make up for that. Each of
        the first `paired` comes as two entries, hi and lo. f is never called at 0 or at an end of `on`.
        """


DECLARED: dict[str, Fitted] = {}


class Fitted:
    """A table that `recipe` makes. It is padded with its last row to a power of two rows."""

    def __init__(self, name: str, recipe: Callable[[Fitter], Rows], beside: Callable[..., Any]) -> None:
        self.name = name
        self.recipe = recipe
        self.path = Path(inspect.getfile(beside)).parent / "tables" / f"{name}.json"
        self._loaded: dict[Type, Table] = {}
        DECLARED[name] = self

    def load(self, type_: Type) -> Table:
        if type_ not in self._loaded:
            if not self.path.exists():
                raise FileNotFoundError(f"there is no {self.path}: run `python -m lanewise.fitting {self.name}`")
            stored = json.loads(self.path.read_text(encoding="ascii"))[type_.label]
            rows = [tuple(type_.encode(float.fromhex(entry)) for entry in row.split()) for row in stored]
            rows += rows[-1:] * ((1 << (len(rows) - 1).bit_length()) - len(rows))
            self._loaded.setdefault(type_, Table(self.name, type_, tuple(rows)))
        return self._loaded[type_]

    def row(self, index: Int) -> list[Float]:
        """Each lane's own row."""
        return lookup(self.load(Type.F64 if index.type.bits == 64 else Type.F32), index)

    def constants(self, like: Float, row: int = 0) -> list[Float]:
        """One row, the same in all lanes."""
        return [like.like(like.type.decode(entry)) for entry in self.load(like.type).rows[row]]


def table(recipe: Callable[[Fitter], Rows]) -> Fitted:
    """Declares a table, named after the function that computes its rows."""
    return Fitted(recipe.__name__, recipe, recipe)


class Polynomial:
    """One polynomial near `of(m, t)`, with the least error relative to `size(m, t)`, or else to itself."""

    def __init__(
        self, name: str, of: Exact, on: tuple[Any, Any], *, float32: int, float64: int, size: Exact | None = None
    ) -> None:
        def recipe(fit: Fitter) -> Rows:
            degree = fit.by_type(float32=float32, float64=float64)
            return [fit.polynomial(lambda t: of(fit.m, t), on, degree, size=lambda t: (size or of)(fit.m, t))]

        self.table = Fitted(name, recipe, of)

    def __call__(self, t: Float) -> Float:
        return polynomial(t, self.table.constants(t))

    def by_pairs(self, t: Float, square: Float | None = None) -> Float:
        return polynomial_by_pairs(t, self.table.constants(t), square)
