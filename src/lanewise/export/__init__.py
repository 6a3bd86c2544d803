"""Kernels as whole source files, for other programs to ship."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from lanewise.dispatch import Kernel
from lanewise.export import libraries
from lanewise.export.ggml import ggml
from lanewise.export.orders import Order
from lanewise.export.tfjs import tfjs
from lanewise.lang.types import Type
from lanewise.names import find

TARGETS: dict[str, Callable[[Order], str]] = {
    "c": libraries.c,
    "cuda": libraries.cuda,
    "opencl": libraries.opencl,
    "glsl": libraries.glsl,
    "wgsl": libraries.wgsl,
    "ggml": ggml,
    "tfjs": tfjs,
}


def _named(given: Kernel | str) -> tuple[str, Kernel]:
    kernel = find(given) if isinstance(given, str) else given
    if not isinstance(kernel, Kernel):
        raise TypeError(f"source takes kernels, not {given!r}: decorate a function with @lanewise.kernel")
    if isinstance(given, str) and not kernel.__name__.isidentifier():  # a lambda goes by its attribute
        return given.rpartition(":")[2], kernel
    return kernel.__name__, kernel


def _label(dtype: Any) -> str | None:
    if dtype is None:
        return None
    return str(dtype) if isinstance(dtype, Type) or dtype == "bfloat16" else np.dtype(dtype).name


def source(
    kernels: Kernel | str | Iterable[Kernel | str] | Mapping[str, Kernel],
    target: str,
    *,
    dtype: Any = None,
    prefix: str | None = None,
) -> str:
    """A self-contained file that defines the kernels in c, cuda, opencl, glsl or wgsl, or for ggml or tfjs.

    A mapping gives the kernels other names. `dtype` keeps only float32 or only float64; otherwise the file has
    all that the target does. `prefix` stands before each name, in place of "lw_" (in ggml, of "kernel_").
    """
    if target not in TARGETS:
        raise ValueError(f"there is no target {target!r}; choose from {', '.join(TARGETS)}")
    if isinstance(kernels, Mapping):
        named = [(name, _named(kernel)[1]) for name, kernel in kernels.items()]
    else:
        several = isinstance(kernels, Iterable) and not isinstance(kernels, str)
        named = list(dict.fromkeys(map(_named, kernels if several else [kernels])))  # type: ignore[arg-type]
    if not named:
        raise ValueError("there is nothing to export: name at least one kernel")
    return TARGETS[target](Order(target, named, _label(dtype), prefix))
