"""What is being checked: one result of a kernel, or one of its derivatives."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lanewise.accuracy.formulas import facts_as_written
from lanewise.compiler.differentiating import derivative
from lanewise.dispatch import Kernel
from lanewise.lang.facts import Facts
from lanewise.lang.types import Type
from lanewise.names import find

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True)
class Subject:
    source: str | Kernel  # a name travels to other processes; a user's kernel would lose its facts
    derivative: int | None = None
    result: int = 0

    @property
    def parent(self) -> Kernel:
        return find(self.source) if isinstance(self.source, str) else self.source

    @functools.cached_property
    def kernel(self) -> Kernel:
        if self.derivative is None:
            return self.parent
        return Kernel(derivative(self.parent.definition, self.derivative))

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.source, self.derivative, self.result)

    def __str__(self) -> str:
        name = self.parent.__name__ + (f"[{self.result}]" if self.result else "")
        return name if self.derivative is None else f"grad({name}, {self.derivative})"

    def facts(self, type_: Type) -> Facts:
        definition = self.kernel.definition
        return definition.facts or facts_as_written(definition, type_.working, self.result, self.arity)

    @functools.cached_property
    def arity(self) -> int:
        """How many arguments are varied: all but those at the end that default to a number, and at least one."""
        return max((at for at, x in enumerate(self.kernel.definition.defaults, 1) if x is None), default=1)

    def defaults(self, type_: Type) -> list[float]:
        """The values of the other arguments, as they enter the working type."""
        held: list[Any] = self.kernel.definition.defaults[self.arity :]
        return [type_.working.decode(type_.working.encode(default)) for default in held]

    def compute(self, inputs: Sequence[Array], backend: str = "cpu") -> Array:
        bound = self.kernel.definition.bind(inputs)
        results = self.kernel(*bound.args, **bound.kwargs, backend=backend)
        return np.asarray(results[self.result] if isinstance(results, tuple) else results)


@functools.lru_cache(maxsize=16)
def _shared(source: str | Kernel, derivative: int | None, result: int) -> Subject:
    """So that a worker process compiles each subject once."""
    return Subject(source, derivative, result)


def subjects_of(source: str | Kernel, *, derivatives: bool = False) -> list[Subject]:
    """Each result of a kernel. With `derivatives`, each derivative whose true value is known too."""
    definition = Subject(source).kernel.definition
    places: list[int | None] = [None]
    if derivatives and definition.facts:
        places += (place for place in range(len(definition.facts.slopes)) if definition.slope(place))
    elif derivatives:  # a formula's derivative is a formula
        places += range(Subject(source).arity)
    results = range(len(definition.program(Type.F64).results))
    return [Subject(source, place, result) for place in places for result in results]
