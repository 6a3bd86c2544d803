"""What an array library's module is handed."""

from __future__ import annotations

import itertools
import re
import weakref
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from lanewise.lang.definition import Definition


class Callee(Protocol):
    """A Kernel, as seen from below."""

    definition: Definition
    token: str
    """Its name in BY_TOKEN."""
    compiled: dict[Hashable, Any]
    """Whatever a back end made for this kernel, which is freed with it. Begin keys with the back end's name."""
    direct: Callable[..., Any] | None
    """Tried first: it runs a call on numbers and contiguous ndarrays of types that it has met, or gives None."""
    shortcuts: dict[Hashable, Callable[..., Any]]
    """For each operand its dtype, if a small plain ndarray, or else its class: what runs the call, or gives None."""
    large: int
    """An ndarray of this many elements is not small."""
    layouts: dict[Hashable, Callable[..., Any]]
    """Tried last: the same, by the `layout_key` of the operands and any `out`."""

    def __call__(self, *operands: Any, **options: Any) -> Any: ...


def layout_key(*arrays: Any) -> tuple[Any, ...]:
    return tuple([(x.dtype, x.shape, x.strides) if type(x) is np.ndarray else type(x) for x in arrays])


BY_TOKEN: weakref.WeakValueDictionary[str, Callee] = weakref.WeakValueDictionary()
"""The living kernels, for another library's graph to refer to."""
_serials = itertools.count()


def new_token(kernel: Callee) -> str:
    token = f"{re.sub('[^A-Za-z0-9]', '_', kernel.definition.name)}#{next(_serials)}"
    BY_TOKEN[token] = kernel
    return token


class Call(NamedTuple):
    kernel: Callee
    operands: tuple[Any, ...]  # defaults included
    out: tuple[Any, ...]  # an array or None for each result; empty if the caller gave none
    backend: str | None
    options: dict[str, Any]  # NumPy's other ufunc keywords

    @property
    def name(self) -> str:
        return self.kernel.definition.name


def returned(results: Sequence[Any]) -> Any:
    """One result by itself, and several as a tuple."""
    return results[0] if len(results) == 1 else tuple(results)


def unsupported_type(name: str, type_: object) -> TypeError:
    return TypeError(f"{name} does not take {type_}: it takes real numbers of up to 64 bits")
