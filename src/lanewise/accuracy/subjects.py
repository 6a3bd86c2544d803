"""What is being checked: one result of a kernel, or one of its derivatives."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lanewise.accuracy.formulas import facts_as_written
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
        slope = self.parent.definition.slope(self.derivative)
        if slope is None:
            raise ValueError(f"{self.parent.__name__} has no rule for its derivative by argument {self.derivative}")
        return Kernel(slope)

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared, (self.source, self.derivative, self.result)

    def __str__(self) -> str:
        name = self.parent.__name__ + (f"[{self.result}]" if self.result else "")
        return name if self.derivative is None else f"grad({name}, {self.derivative})"

    def facts(self, type_: Type) -> Facts:
        return self.kernel.definition.facts or facts_as_written(self.kernel.definition, type_.working, self.result)

    def defaults(self, type_: Type) -> list[float]:
        """The values of the arguments that are not varied, as they enter the working type."""
        parameters = self.kernel.definition.signature.parameters.values()
        given = [p.default for p in parameters if p.default is not inspect.Parameter.empty]
        return [type_.working.decode(type_.working.encode(default)) for default in given]

    @property
    def arity(self) -> int:
        return self.kernel.definition.arity - len(self.defaults(Type.F64))

    def compute(self, inputs: Sequence[Array], backend: str = "cpu") -> Array:
        names = [p.name for p in self.kernel.definition.signature.parameters.values() if p.kind is p.KEYWORD_ONLY]
        by_position = self.kernel.definition.arity - len(names)
        results = self.kernel(
            *inputs[:by_position], **dict(zip(names, inputs[by_position:], strict=False)), backend=backend
        )
        return np.asarray(results[self.result] if isinstance(results, tuple) else results)


@functools.lru_cache(maxsize=16)
def _shared(source: str | Kernel, derivative: int | None, result: int) -> Subject:
    """So that a worker process compiles each subject once."""
    return Subject(source, derivative, result)


def subjects_of(source: str | Kernel, *, derivatives: bool = False) -> list[Subject]:
    """Each result of a kernel. With `derivatives`, each derivative whose true value is known too."""
    definition = Subject(source).kernel.definition
    results = [Subject(source, result=place) for place in range(len(definition.program(Type.F64).results))]
    slopes = definition.facts.slopes if derivatives and definition.facts else ()
    return results + [Subject(source, place) for place in range(len(slopes)) if definition.slope(place)]
