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
from lanewise.runtimes.cpu.ufuncs import DTypes, make_ufunc
from lanewise.runtimes.cpu.walks import Pool, Route, route
from lanewise.runtimes.layouts import Strided, merge_axes

Views: TypeAlias = Sequence[Strided | None]  # the operands, with None for a number, and then the results

_address = python_api("PyBytes_AsString", ctypes.c_void_p, ctypes.py_object)
if torch.__version__ < "2.10":
    raise ImportError(f"lanewise needs PyTorch 2.10 or later for tensors, not {torch.__version__}")
_torch_parallel_for = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_int64] * 4, ctypes.c_void_p)(
    ("torch_parallel_for", ctypes.CDLL("torch_cpu" if sys.platform == "win32" else torch._C.__file__))
)
_FLOAT32, _FLOAT64 = struct.Struct("f"), struct.Struct("d")


def _storage(type_: Type) -> np.dtype[Any]:
    return to_dtype(Type.U16 if type_ is Type.BF16 else type_)


def _as_array(argument: Any, view: Strided | None, dtype: np.dtype[Any]) -> Any:
    """Tensor.numpy would forbid resizing the tensor ever after."""
    if view is None:
        return np.frombuffer(argument, dtype)[0]
    interface = {"data": (argument, False), "shape": tuple(view.shape), "strides": view.strides, "typestr": dtype.str}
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


def _walk(way: Route, _: int, *arguments: Any) -> None:
    _POOL(way.through([x if type(x) is int else _address(x) for x in arguments]))


def _through_numpy(ufunc: np.ufunc, dtypes: DTypes, views: Views, _: int, *arguments: Any) -> None:
    arrays = list(map(_as_array, arguments, views, dtypes))
    host.run(ufunc, dtypes, arrays[: ufunc.nin], tuple(arrays[ufunc.nin :]), {}, _POOL)


class CpuLauncher:
    """`flat(count, *arguments)` takes addresses, and numbers that `packers` have made into bytes."""

    def __init__(self, task: Task, operands: Sequence[Any]) -> None:
        kernel, signature, self.result_dtypes = task.kernel, task.signature(operands), task.result_dtypes()
        self._loop = Loop(kernel.definition, signature)
        self._dtypes = [_storage(type_) for type_ in self._loop.types]
        self._ufunc = make_ufunc(kernel.definition.name, "", [(self._dtypes, self._loop)])
        self.packers = [_packer(type_) for type_ in signature.operands]
        self.flat = on_addresses(self._loop, _are_numbers(operands), _POOL)

    def strided(self, shape: Sequence[int], views: Views) -> Callable[..., None]:
        """What stands in for `flat`."""
        in_bytes = [
            view and Strided(view.shape, tuple(stride * dtype.itemsize for stride in view.strides))
            for view, dtype in zip(views, self._dtypes, strict=True)
        ]
        if way := route(self._loop, merge_axes(shape, [view or Strided((), ()) for view in in_bytes])):
            return functools.partial(_walk, way)
        return functools.partial(_through_numpy, self._ufunc, self._dtypes, in_bytes)

    def launch(self, flat: Callable[..., None], operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        given = zip(operands, self.packers, strict=True)
        arguments = [x.data_ptr() if isinstance(x, Tensor) else pack(x) for x, pack in given]
        flat(results[0].numel(), *arguments, *map(Tensor.data_ptr, results))


class CudaLauncher:
    """`flat(stream(), count, *arguments)` takes addresses and numbers."""

    def __init__(self, task: Task, operands: Sequence[Any], index: int) -> None:
        self.result_dtypes = task.result_dtypes()
        self._cuda = load("cuda")
        self._launcher = self._cuda.launcher(task.kernel, task.signature(operands), _are_numbers(operands), index)
        self.stream = functools.partial(torch._C._cuda_getCurrentRawStream, index)
        self.flat = self._launcher.flat

    def strided(self, shape: Sequence[int], views: Views) -> Callable[..., None]:
        """What stands in for `flat`."""
        located, launch = self._cuda.View, self._launcher.strided

        def run(stream: int, _: int, *arguments: Any) -> None:
            launch(stream, shape, [located(x, *view) if view else x for x, view in zip(arguments, views, strict=True)])

        return run

    def launch(self, flat: Callable[..., None], operands: Sequence[Any], results: Sequence[Tensor]) -> None:
        arguments = [x.data_ptr() if isinstance(x, Tensor) else x for x in (*operands, *results)]
        flat(self.stream(), results[0].numel(), *arguments)


Launcher: TypeAlias = CpuLauncher | CudaLauncher


def launcher(task: Task, operands: Sequence[Any], device: torch.device) -> Launcher:
    dtypes = [x.dtype if isinstance(x, Tensor) else None for x in operands]
    key = ("torch", device, task.steps, task.result, task.unrounded, *dtypes)
    found = task.root.compiled.get(key)
    if found is None:
        made = CpuLauncher(task, operands) if device.type == "cpu" else CudaLauncher(task, operands, device.index)
        found = task.root.compiled.setdefault(key, made)
    return found
