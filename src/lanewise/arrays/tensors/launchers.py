"""A task compiled for one device, which runs on the tensors' own memory."""

from __future__ import annotations

import ctypes
import functools
import struct
import sys
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from lanewise.arrays import host
from lanewise.arrays.numpy_types import to_dtype
from lanewise.arrays.tensors.tasks import Task
from lanewise.lang.types import Type
from lanewise.runtimes import load
from lanewise.runtimes.cpu.c_api import python_api
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.pointers import on_addresses
from lanewise.runtimes.cpu.threads import get_num_threads
from lanewise.runtimes.cpu.ufuncs import make_ufunc
from lanewise.runtimes.cpu.walks import Pool, Route, route
from lanewise.runtimes.layouts import Strided, merge_axes

_MOST_ROUTES = 64
_address = python_api("PyBytes_AsString", ctypes.c_void_p, ctypes.py_object)
_torch_parallel_for = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * 4, ctypes.c_void_p)(
    ("torch_parallel_for", ctypes.CDLL("torch_cpu" if sys.platform == "win32" else torch._C.__file__))
)
_FLOAT32, _FLOAT64 = struct.Struct("f"), struct.Struct("d")


def _storage(type_: Type) -> np.dtype[Any]:
    return to_dtype(Type.U16 if type_ is Type.BF16 else type_)


def _as_array(x: Tensor, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Tensor.numpy would forbid resizing the tensor ever after."""
    strides = tuple(stride * dtype.itemsize for stride in x.stride())
    interface = {"data": (x.data_ptr(), False), "shape": tuple(x.shape), "strides": strides, "typestr": dtype.str}
    return np.asarray(SimpleNamespace(__array_interface__=interface | {"version": 3}))


def _float32_bytes(number: float) -> bytes:
    if 1e-37 < abs(number) < 1e15 or not number:
        return _FLOAT32.pack(number)
    return Type.F32.encode(number).to_bytes(4, sys.byteorder)  # slow, but never overflows, flushes or rounds twice


def _packer(type_: Type) -> Callable[[Any], bytes]:
    if type_.is_float:
        return _FLOAT64.pack if type_ is Type.F64 else _float32_bytes
    return lambda number: _storage(type_).type(number).tobytes()


def _are_numbers(operands: Sequence[Any]) -> tuple[bool, ...]:
    return tuple(not isinstance(x, Tensor) for x in operands)


class _PyTorchPool(Pool):
    """PyTorch's threads spin between its operators, so they are the quickest to start, and others would fight them."""

    def threads_for(self, seconds: float) -> int:
        return min(torch.get_num_threads(), get_num_threads())

    @staticmethod
    def parallel_for(begin: int, end: int, threads: int, grain: int, task: int, context: bytes) -> None:
        _torch_parallel_for(begin, end, -((begin - end) // threads), task, context)


_POOL = _PyTorchPool()


def _route(loop: Loop, shape: Sequence[int], *views: tuple[Sequence[int], Sequence[int]]) -> Route | None:
    """Each view is a shape, and strides in elements."""
    typed = zip(views, loop.types, strict=True)
    return route(loop, merge_axes(shape, [Strided(own, [s * t.size for s in steps]) for (own, steps), t in typed]))


class CpuLauncher:
    """`flat(count, *arguments)` takes addresses, and numbers that `packers` have made into bytes."""

    def __init__(self, task: Task, operands: Sequence[Any]) -> None:
        kernel, signature, self.result_dtypes = task.kernel, task.signature(operands), task.result_dtypes()
        loop = Loop(kernel.definition, signature)
        dtypes = self._dtypes = [_storage(type_) for type_ in loop.types]
        self._ufunc = make_ufunc(kernel.definition.name, "", [(dtypes, loop)])
        self.packers = [_packer(type_) for type_ in signature.operands]
        self.flat = on_addresses(loop, _are_numbers(operands), _POOL)
        self._route = functools.lru_cache(_MOST_ROUTES)(functools.partial(_route, loop))

    def dense(self, operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        given = zip(operands, self.packers, strict=True)
        arguments = [x.data_ptr() if isinstance(x, Tensor) else pack(x) for x, pack in given]
        self.flat(results[0].numel(), *arguments, *map(Tensor.data_ptr, results))

    def strided(self, operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        numbers = zip(operands, self.packers, strict=True)
        given = [*(x if isinstance(x, Tensor) else pack(x) for x, pack in numbers), *results]
        views = [(x.shape, x.stride()) if isinstance(x, Tensor) else ((), ()) for x in given]
        if way := self._route(results[0].shape, *views):
            _POOL(way.through([x.data_ptr() if isinstance(x, Tensor) else _address(x) for x in given]))
            return
        arrays = [
            _as_array(x, dtype) if isinstance(x, Tensor) else np.frombuffer(x, dtype)[0]
            for x, dtype in zip(given, self._dtypes, strict=True)
        ]
        host.run(self._ufunc, self._dtypes, arrays[: len(operands)], tuple(arrays[len(operands) :]), {}, _POOL)


class CudaLauncher:
    """`flat(stream(), count, *arguments)` takes addresses and numbers."""

    def __init__(self, task: Task, operands: Sequence[Any], index: int) -> None:
        self.result_dtypes = task.result_dtypes()
        self._cuda = load("cuda")
        self._launcher = self._cuda.launcher(task.kernel, task.signature(operands), _are_numbers(operands), index)
        self.stream = functools.partial(torch._C._cuda_getCurrentRawStream, index)
        self.flat = self._launcher.flat

    def dense(self, operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        arguments = [x.data_ptr() if isinstance(x, Tensor) else x for x in (*operands, *results)]
        self.flat(self.stream(), results[0].numel(), *arguments)

    def strided(self, operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        view = self._cuda.View
        views = [view(x.data_ptr(), x.shape, x.stride()) if isinstance(x, Tensor) else x for x in (*operands, *results)]
        self._launcher.strided(self.stream(), results[0].shape, views)


Launcher: TypeAlias = CpuLauncher | CudaLauncher


def launcher(task: Task, operands: Sequence[Any], device: torch.device) -> Launcher:
    dtypes = [x.dtype if isinstance(x, Tensor) else None for x in operands]
    key = ("torch", device, task.steps, task.result, task.unrounded, *dtypes)
    found = task.root.compiled.get(key)
    if found is None:
        made = CpuLauncher(task, operands) if device.type == "cpu" else CudaLauncher(task, operands, device.index)
        found = task.root.compiled.setdefault(key, made)
    return found
