"""The kinds of array. Each has a module here, whose `apply(call)` unwraps, runs and wraps.

A kind is known by its class's package, so no library is imported before the caller has.
"""

from __future__ import annotations

import importlib
from typing import Any

from lanewise.arrays import host
from lanewise.arrays.calls import Call

# Package to module. Where operands are of several kinds, the first listed is in charge.
_KINDS = {
    "xarray": "xarray_arrays",
    "dask": "dask_arrays",
    "pandas": "pandas_frames",
    "polars": "polars_frames",
    "cupy": "cupy_arrays",
    "pyopencl": "on_device",
    "lanewise": "on_device",
}
_LABELLED = {"pandas", "polars", "xarray"}


def apply(call: Call) -> Any:
    for array in (*call.operands, *call.out):
        if hasattr(array, "requires_grad_"):  # a tensor, in a way that torch.compile can follow
            from lanewise.arrays import tensors  # it cannot follow importlib

            return tensors.apply(call)
    classes = set(map(type, (*call.operands, *call.out))) - host.PLAIN
    packages = {base.__module__.partition(".")[0] for class_ in classes for base in class_.__mro__}
    if len(labelled := packages & _LABELLED) > 1:
        raise TypeError(f"{call.name} cannot line up {' and '.join(sorted(labelled))} objects: convert one")
    for package, module in _KINDS.items():
        if package in packages:
            return importlib.import_module(f"{__name__}.{module}").apply(call)
    if call.backend not in (None, "cpu"):
        return importlib.import_module(f"{__name__}.on_device").apply(call)
    return host.apply(call)
