"""What there is to compute, and its name in a graph, where only strings and numbers can stand."""

from __future__ import annotations

import contextlib
import dataclasses
import pkgutil
import weakref
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, cast

import torch

from lanewise.arrays.calls import BY_TOKEN, Callee
from lanewise.arrays.tensors.promotion import DTYPES, TYPES
from lanewise.built_ins import BUILT_INS
from lanewise.compiler.differentiating import pullback, pushforward
from lanewise.compiler.fingerprints import fingerprint
from lanewise.compiler.signatures import Signature, resolve
from lanewise.lang.definition import Definition
from lanewise.lang.types import Type

_FINGERPRINTS: weakref.WeakKeyDictionary[Callee, str] = weakref.WeakKeyDictionary()


class Step(NamedTuple):
    """A differentiation by the operands at `positions`: backward from `results`, or forward if there are none."""

    positions: tuple[int, ...]
    results: tuple[int, ...] = ()

    def __str__(self) -> str:
        return ":".join(",".join(map(str, places)) for places in self)

    @staticmethod
    def parse(text: str) -> Step:
        return Step(*(tuple(map(int, places.split(","))) for places in text.split(":") if places))


@dataclasses.dataclass
class _Derived:
    """As much of a Kernel as a back end needs."""

    definition: Definition
    compiled: dict[Hashable, Any] = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Task:
    """A kernel, or what `steps` derive from it, with the type of its results."""

    root: Callee
    result: Type
    steps: tuple[Step, ...] = ()
    unrounded: tuple[int, ...] = ()  # the results that stay in the working type

    @property
    def kernel(self) -> Callee:
        kernel = self.root
        for step in self.steps:
            if ("torch", step) not in kernel.compiled:
                parent = kernel.definition
                derived = pullback(parent, *step) if step.results else pushforward(parent, step.positions)
                kernel.compiled.setdefault(("torch", step), _Derived(derived))
            kernel = kernel.compiled["torch", step]
        return kernel

    def then(self, step: Step, unrounded: Sequence[int]) -> Task:
        return Task(self.root, self.result, (*self.steps, step), tuple(unrounded) if self.result.bits == 16 else ())

    def signature(self, operands: Sequence[Any]) -> Signature:
        types = [TYPES[x.dtype] if isinstance(x, torch.Tensor) else None for x in operands]
        return resolve(self.kernel.definition, types, self.result)._replace(unrounded=self.unrounded)

    def result_dtypes(self) -> list[torch.dtype]:
        traced = self.kernel.definition.program(self.result.working).result_types
        kept = (own if own is Type.BOOL or place in self.unrounded else self.result for place, own in enumerate(traced))
        return [DTYPES[type_] for type_ in kept]

    @property
    def name(self) -> str:
        return "/".join([_root_name(self.root), *map(str, self.steps)])

    @staticmethod
    def named(name: str, dtype: torch.dtype, unrounded: Sequence[int]) -> Task:
        root, *steps = name.split("/")
        kernel = _find_root(root)
        if kernel is None or _root_name(kernel) != root:
            raise RuntimeError(f"this graph calls the kernel {root}, which does not exist in this process")
        return Task(kernel, TYPES[dtype], tuple(map(Step.parse, steps)), tuple(unrounded))


def _find_root(name: str) -> Callee | None:
    if name.startswith("lanewise.catalog."):  # a graph is data, and gets to import nothing else
        with contextlib.suppress(ImportError, AttributeError, ValueError):
            return BY_TOKEN.get(pkgutil.resolve_name(name).token)
    return cast(Callee | None, BUILT_INS.get(name)) or BY_TOKEN.get(name.partition("@")[0])


def _root_name(kernel: Callee) -> str:
    """Graphs are saved and cached, and in another process a user's token may belong to another kernel."""
    if BUILT_INS.get(kernel.definition.name) is kernel:
        return kernel.definition.name
    if kernel.definition.is_built_in:  # one that stands in for another, as for `clip` with a limit left out
        return f"{kernel.definition.function.__module__}:{kernel.definition.name}"
    if kernel not in _FINGERPRINTS:
        _FINGERPRINTS[kernel] = fingerprint(kernel.definition.program(Type.F32))
    return f"{kernel.token}@{_FINGERPRINTS[kernel]}"
