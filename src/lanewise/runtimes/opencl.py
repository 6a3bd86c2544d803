"""The OpenCL back end, on pyopencl."""

from __future__ import annotations

import contextlib
import functools
import math
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyopencl as cl
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import Buffer, Candidate, Device, Form, Launch, View, open_device
from lanewise.targets.launches.opencl import ENTRY, Style, print_kernel

_FLOAT = cl.device_fp_config
_EXACT = _FLOAT.DENORM | _FLOAT.CORRECTLY_ROUNDED_DIVIDE_SQRT  # `fma` is exact on every device
_GROUP = 128


def _is_gpu(device: Any) -> bool:
    return not device.type & cl.device_type.CPU


class OpenCLDevice(Device):
    backend = "opencl"
    works_in_place = True

    def __init__(self, context: Any, device: Any) -> None:
        self.context, self.device = context, device
        self.name, self.is_gpu = device.name.strip(), _is_gpu(device)
        self.types = frozenset(Type) - (set() if device.double_fp_config else {Type.F64})
        self.is_exact = device.single_fp_config & _EXACT == _EXACT
        self.queue = cl.CommandQueue(context, device)
        self._allocator: Callable[[int], Buffer] | None = None
        self._events: list[Any] = []
        self._last_borrowed: list[Any] = []

    @contextlib.contextmanager
    def borrowing(self, queue: Any, allocator: Callable[[int], Buffer] | None, events: list[Any]) -> Iterator[None]:
        """Works on a caller's queue, after its events. The list is left holding the event of the last launch."""
        own = self.queue, self._allocator, self._events
        self.queue, self._allocator, self._events = queue, allocator, events
        try:
            yield
        finally:
            self.queue, self._allocator, self._events = own
            self._last_borrowed = events

    def most_elements(self, type_: Type) -> int:
        return self.device.max_mem_alloc_size // type_.size

    def allocate(self, count: int, type_: Type) -> Buffer:
        try:
            if self._allocator:
                return self._allocator(count * type_.size)
            # A driver puts off finding the memory until its first use, unless it is made to find it now.
            flags = cl.mem_flags.READ_WRITE | (0 if self.is_gpu else cl.mem_flags.ALLOC_HOST_PTR)
            buffer = cl.Buffer(self.context, flags, count * type_.size)
            if self.is_gpu:
                self._events.append(cl.enqueue_fill_buffer(self.queue, buffer, bytes(1), 0, 1))
        except cl.MemoryError as error:
            raise MemoryError(str(error)) from error
        except cl.RuntimeError as error:
            if error.code not in (cl.status_code.OUT_OF_RESOURCES, cl.status_code.OUT_OF_HOST_MEMORY):
                raise
            raise MemoryError(str(error)) from error
        return buffer

    def write(self, buffer: Buffer, source: NDArray[Any]) -> None:
        self._events[:] = [cl.enqueue_copy(self.queue, buffer, source.view(np.uint8))]

    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        cl.enqueue_copy(self.queue, target.view(np.uint8), buffer)

    def finish(self) -> None:
        self.queue.finish()
        for event in self._last_borrowed:
            event.wait()

    def build(self, source: str) -> Any:
        """The source's kernel named ENTRY."""
        options = [b"-w"]
        if self.device.single_fp_config & _FLOAT.CORRECTLY_ROUNDED_DIVIDE_SQRT:
            options.append(b"-cl-fp32-correctly-rounded-divide-sqrt")
        try:
            # pyopencl's `Program` would keep every kernel on disk, and warn of the log that NVIDIA always writes.
            program: Any = cl._cl._Program(self.context, source)
            program._build(b" ".join(options), [self.device])
            return cl.Kernel(program, ENTRY)
        except cl.Error as error:
            raise BackendError(f"{self} could not compile a kernel: {error}") from error

    def style(self, program: Program) -> Style:
        size = max(program.working.size, 4)
        if self.is_gpu or not self.is_exact:
            return Style(32 // size, in_vectors=False, may_flush=not self.is_exact)
        return Style(min(max(self.device.native_vector_width_float * 4 // size, 2), 16), in_vectors=True)

    def compile(self, program: Program, form: Form) -> Launch:
        style = self.style(program)
        source, table = print_kernel(program, form, style)
        kernel = self.build(source)
        group = min(_GROUP, kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self.device))
        rows = cl.Buffer(self.context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=table or bytes(16))
        set_bytes = kernel._set_arg_buf  # `set_arg` first tries other kinds, which takes a hundred times as long

        def launch(shape: tuple[int, ...], arguments: Sequence[View | np.generic]) -> None:
            count = math.prod(shape)
            numbers = [count, *shape]
            for place, argument in enumerate(arguments, 2):
                if isinstance(argument, View):
                    numbers += (argument.offset, *argument.strides)
                    kernel.set_arg(place, argument.buffer)
                else:
                    set_bytes(place, argument.tobytes())
            set_bytes(0, struct.pack(f"{len(numbers)}q", *numbers))
            kernel.set_arg(1, rows)
            items = -(-count // (style.width * group)) * group
            self._events[:] = [cl.enqueue_nd_range_kernel(self.queue, kernel, (items,), (group,), None, self._events)]

        return launch


def _open(device: Any) -> OpenCLDevice:
    try:
        return OpenCLDevice(cl.Context([device]), device)
    except cl.Error as error:
        raise BackendError(f"OpenCL could not open {device.name} ({error}); choose another device") from error


def find_devices() -> list[Candidate]:
    devices = []
    with contextlib.suppress(cl.Error):  # how the loader says that it has no driver
        for platform in cl.get_platforms():
            with contextlib.suppress(cl.Error):
                devices += platform.get_devices()
    if not devices:
        raise BackendError(
            "OpenCL has no device; install your GPU's OpenCL driver, or PoCL for the CPU (Debian: pocl-opencl-icd)"
        )
    return [
        Candidate(
            device.name.strip(), _is_gpu(device) * (2 - device.host_unified_memory), functools.partial(_open, device)
        )
        for device in devices
    ]


def describe() -> str:
    return open_device("opencl").name


def is_exact() -> bool:
    device = open_device("opencl")
    return isinstance(device, OpenCLDevice) and device.is_exact
