"""An array that stays on a device between calls."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from lanewise.arrays.host import as_operand
from lanewise.arrays.numpy_types import to_dtype, to_type
from lanewise.lang.types import Type
from lanewise.runtimes.devices import Device
from lanewise.runtimes.layouts import row_major_strides
from lanewise.runtimes.pools import Lease
from lanewise.runtimes.queues import Queue, open_queue


class Place(NamedTuple):
    """Where an array's elements lie in its buffer, counted in elements."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    offset: int


@functools.lru_cache(maxsize=256)
def row_major(shape: tuple[int, ...]) -> Place:
    return Place(shape, row_major_strides(shape), 0)


class DeviceArray:
    """What `lanewise.to_device` makes, and kernels return for it. `numpy.asarray` brings it back."""

    __slots__ = ("__weakref__", "lease", "place", "queue", "shape", "type")
    __array_ufunc__ = None  # so that NumPy's functions raise, and do not copy it to the host unasked

    def __init__(self, queue: Queue, lease: Lease, type_: Type, shape: tuple[int, ...]) -> None:
        self.queue, self.lease, self.type, self.shape = queue, lease, type_, shape
        self.place = row_major(shape)  # another only where this stands for a library's view, during a call

    @classmethod
    def empty(cls, queue: Queue, type_: Type, shape: tuple[int, ...]) -> DeviceArray:
        count = math.prod(shape)
        return cls(queue, queue.allocate(count, type_) if count else Lease(None), type_, shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return to_dtype(self.type)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def backend(self) -> str:
        return self.queue.device.backend

    @property
    def device(self) -> str:
        """The device's name."""
        return self.queue.device.name

    def wait(self) -> DeviceArray:
        """Returns once the device has computed this array. Calls only queue their work, so timing needs this."""
        self.queue.finish()
        return self

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError(f"an array on {self.queue.device} cannot reach the host without a copy")
        on_host, lease = np.empty(self.shape, self.dtype), self.lease
        if on_host.size:
            self.queue.read(lease.buffer, on_host.reshape(-1))
        return np.asarray(on_host, dtype)

    def __bool__(self) -> bool:
        raise TypeError("a device array has no truth value; bring it to the host with np.asarray(x)")

    def __reduce__(self) -> tuple[Any, ...]:
        return to_device, (np.asarray(self), self.backend)

    def __repr__(self) -> str:
        return f"<lanewise array of {self.type}, shape {self.shape}, on {self.queue.device}>"


def missing_type(name: str, type_: Type, device: Device) -> TypeError:
    instead = "float32" if type_.is_float else "int32 or float32"
    return TypeError(f"{name} cannot use {type_} on {device}, which lacks it; convert to {instead}, or run on the CPU")


def to_device(array: Any, backend: str, device: int | str | None = None) -> DeviceArray:
    """Copies an array to a device of the back end "cuda", "opencl", "webgl" or "webgpu".

    Kernels then run there, and leave their results there; `numpy.asarray` brings one back. `device` is a
    device's number or a part of its name. An array that is on that device already is returned as it is.
    """
    if backend == "cpu":
        raise ValueError("to_device needs a device's back end; np.asarray(x) gives an array for the CPU")
    queue = open_queue(backend, device)
    if isinstance(array, DeviceArray) and array.queue is queue:
        return array
    if type(array).__module__ == "pyopencl.array":
        raise TypeError("kernels take a pyopencl array as it is; to move one to another device, pass x.get()")
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a device array has no mask; pass x.filled(value), or call the kernel with backend=")
    on_host = np.asarray(as_operand("to_device", array))
    type_ = to_type("to_device", on_host.dtype)
    if type_ not in queue.device.types:
        raise missing_type("to_device", type_, queue.device)
    if not on_host.size:
        return DeviceArray.empty(queue, type_, on_host.shape)
    flat = np.require(on_host, to_dtype(type_), ["C", "A"]).reshape(-1)
    return DeviceArray(queue, queue.upload(flat, type_), type_, on_host.shape)
