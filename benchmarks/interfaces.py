"""Each way of calling lanewise, with the rivals that its users have. A call returns when its result is ready."""

from __future__ import annotations

import functools
import importlib.util
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import torch

import lanewise as lw
from benchmarks.peers import named, ready_peers, scipy_function, torch_function
from lanewise.arrays.numpy_types import to_dtype
from lanewise.lang.types import TYPES
from lanewise.names import find

Rivals: TypeAlias = dict[str, Callable[[], Any]]


class Unavailable(Exception):
    pass


def _typed(inputs: Sequence[np.ndarray], dtype: str) -> list[np.ndarray]:
    return [x.astype(to_dtype(TYPES[dtype])) for x in inputs]


def _working(rivals: Mapping[str, Callable[[], Any]]) -> Rivals:
    def works(call: Callable[[], Any]) -> bool:
        try:
            call()
        except Exception:  # each has errors of its own for a type that it lacks
            return False
        return True

    return {rival: call for rival, call in rivals.items() if rival == "lanewise" or works(call)}


def _on(arrays: Sequence[Any], functions: Mapping[str, Any], wait: Callable[[], object] | None = None) -> Rivals:
    calls = {rival: functools.partial(function, *arrays) for rival, function in functions.items() if function}
    return _working({rival: (lambda c=call: (c(), wait())) if wait else call for rival, call in calls.items()})


def _numpy(name: str, inputs: Sequence[np.ndarray], dtype: str) -> Rivals:
    arrays = _typed(inputs, dtype)
    return _working({"lanewise": functools.partial(find(name), *arrays), **ready_peers(name, arrays)})


def _pandas(name: str, inputs: Sequence[np.ndarray], dtype: str) -> Rivals:
    if dtype == "bfloat16":
        raise Unavailable("pandas lacks the type")
    functions = {"lanewise": find(name), "SciPy": scipy_function(name), "NumPy": named(name, np)}
    return _on(list(map(pd.Series, _typed(inputs, dtype))), functions)


def _torch(device: str, name: str, inputs: Sequence[np.ndarray], dtype: str) -> Rivals:
    if device == "cuda" and not torch.cuda.is_available():
        raise Unavailable("PyTorch finds no GPU")
    tensors = [torch.from_numpy(x).to(device, getattr(torch, dtype)) for x in inputs]
    wait = torch.cuda.synchronize if device == "cuda" else None
    return _on(tensors, {"lanewise": find(name), "PyTorch": torch_function(name)}, wait)


def _cupy(name: str, inputs: Sequence[np.ndarray], dtype: str) -> Rivals:
    if not importlib.util.find_spec("cupy"):
        raise Unavailable("CuPy is not installed")
    import cupy
    import cupyx.scipy.special

    functions = {"lanewise": find(name), "CuPy": named(name, cupyx.scipy.special, cupy)}
    return _on(list(map(cupy.asarray, _typed(inputs, dtype))), functions, cupy.cuda.runtime.deviceSynchronize)


@functools.cache
def _copy_kernel(arity: int) -> lw.Kernel:
    return lw.kernel([lambda a: a, lambda a, b: a + b, lambda a, b, c: a + b + c][arity - 1])


def _portable(backend: str, name: str, inputs: Sequence[np.ndarray], dtype: str) -> Rivals:
    """The rival is a kernel that only moves the data."""
    try:
        arrays = [lw.to_device(x, backend) for x in _typed(inputs, dtype)]
    except (lw.BackendError, TypeError) as error:
        raise Unavailable(error) from error
    return _on(arrays, {"lanewise": find(name), "a copy": _copy_kernel(len(arrays))}, arrays[0].wait)


INTERFACES: dict[str, Callable[[str, Sequence[np.ndarray], str], Rivals]] = {
    "numpy": _numpy,
    "pandas": _pandas,
    "torch": functools.partial(_torch, "cpu"),
    "torch-cuda": functools.partial(_torch, "cuda"),
    "cupy": _cupy,
    **{backend: functools.partial(_portable, backend) for backend in ("opencl", "webgl", "webgpu")},
}
