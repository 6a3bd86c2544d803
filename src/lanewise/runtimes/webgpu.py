"""The WebGPU back end: WGSL compute shaders, on wgpu."""

from __future__ import annotations

import functools
import math
import os
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
import wgpu
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import Buffer, Candidate, Device, Form, Launch, View, open_device
from lanewise.runtimes.quads import check_limit, fuses, pack_numbers
from lanewise.targets.launches import quads
from lanewise.targets.launches.compute import GROUP, print_shader

_USAGE = wgpu.BufferUsage
_STAGING_BYTES = 8 << 20
_MOST_BIND_GROUPS = 16
_MERITS = {"DiscreteGPU": 2, "CPU": 0}


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


class _BindGroups:
    """A launch's recent ones, which take a third of a call to make. They hold their buffers, so they go with any."""

    def __init__(self, device: Any, layout: Any, own: list[Buffer]) -> None:
        self._device, self._layout, self._own = device, layout, own
        self._groups: dict[tuple[weakref.ref[Buffer], ...], Any] = {}

    def get(self, buffers: list[Buffer]) -> Any:
        groups = self._groups
        group = groups.get(tuple(map(weakref.ref, buffers)))
        if group is None:
            entries = [{"binding": place, "resource": x} for place, x in enumerate(self._own + buffers)]
            group = self._device.create_bind_group(layout=self._layout, entries=entries)
            if len(groups) >= _MOST_BIND_GROUPS:
                groups.clear()
            groups[tuple(weakref.ref(x, lambda _: groups.clear()) for x in buffers)] = group
        return group


class WebGPUDevice(Device):
    backend = "webgpu"
    types = quads.TYPES
    works_in_place = False

    def __init__(self, adapter: Any) -> None:
        self.name, self.is_gpu = _name(adapter), _merit(adapter) > 0
        try:
            self.device = adapter.request_device_sync()  # with the adapter's own limits
        except RuntimeError as error:
            raise BackendError(f"wgpu could not open {self.name} ({error}); choose another device") from error
        self.queue, self._limits = self.device.queue, self.device.limits
        self._staging: Buffer | None = None

    def most_elements(self, type_: Type) -> int:
        size = min(self._limits["max-storage-buffer-binding-size"], self._limits["max-buffer-size"])
        return min(size // type_.size // 4 * 4, quads.MOST_ELEMENTS)

    def _buffer(self, size: int, usage: int) -> Buffer:
        try:
            return self.device.create_buffer(size=size, usage=usage)
        except wgpu.GPUError as error:
            if isinstance(error, wgpu.GPUOutOfMemoryError) or "memory" in str(error):
                raise MemoryError(str(error)) from error
            raise

    def allocate(self, count: int, type_: Type) -> Buffer:
        return self._buffer(_round_up(count, 4) * type_.size, _USAGE.STORAGE | _USAGE.COPY_SRC | _USAGE.COPY_DST)

    def write(self, buffer: Buffer, source: NDArray[Any]) -> None:
        """wgpu holds a copy of what is written until the device has taken it, so a large array goes in turns."""
        data = source.view(np.uint8)
        whole = len(data) // 4 * 4
        for start in range(0, whole, _STAGING_BYTES):
            if start:
                self.finish()
            self.queue.write_buffer(buffer, start, data[start : min(start + _STAGING_BYTES, whole)])
        if whole < len(data):
            self.queue.write_buffer(buffer, whole, data[whole:].tobytes().ljust(4, b"\0"))

    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        # Ctrl-C may leave the staging buffer mapped, so it is put back only at the end.
        staging, self._staging = self._staging or self._buffer(_STAGING_BYTES, _USAGE.MAP_READ | _USAGE.COPY_DST), None
        data = target.view(np.uint8)
        for start in range(0, len(data), _STAGING_BYTES):
            piece = data[start : start + _STAGING_BYTES]
            size = _round_up(len(piece), 4)
            encoder = self.device.create_command_encoder()
            encoder.copy_buffer_to_buffer(buffer, start, staging, 0, size)
            self.queue.submit([encoder.finish()])
            staging.map_sync(wgpu.MapMode.READ, 0, size)
            piece.data[:] = staging.read_mapped(copy=False)[: len(piece)]
            staging.unmap()
        self._staging = staging

    def finish(self) -> None:
        self.queue.submit([])
        self.queue.on_submitted_work_done_sync()

    def compile(self, program: Program, form: Form) -> Launch:
        arrays = len(form.accesses) - form.accesses.count("value")
        check_limit(self, program.name, "arrays", arrays, self._limits["max-storage-buffers-per-shader-stage"] - 1)
        return self.build(print_shader(program, form, fuses=fuses(self)), form, len(program.results))

    def build(self, shader: quads.Shader, form: Form, results: int) -> Launch:
        device, queue = self.device, self.queue
        operands = len(form.accesses) - form.accesses.count("value") - results
        kinds = ["uniform", *["read-only-storage"] * (1 + operands), *["storage"] * results]
        stage = wgpu.ShaderStage.COMPUTE
        layout = device.create_bind_group_layout(
            entries=[
                {"binding": place, "visibility": stage, "buffer": {"type": kind}} for place, kind in enumerate(kinds)
            ]
        )
        try:
            pipeline = device.create_compute_pipeline(
                layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
                compute={"module": device.create_shader_module(code=shader.text), "entry_point": "main"},
            )
        except wgpu.GPUError as error:
            raise BackendError(f"{self} could not compile a kernel: {error}") from error
        uniform = self._buffer(quads.count_numbers(form) * 16, _USAGE.UNIFORM | _USAGE.COPY_DST)
        tables = device.create_buffer_with_data(data=shader.tables or bytes(16), usage=_USAGE.STORAGE)
        most_groups = self._limits["max-compute-workgroups-per-dimension"]
        bind_groups = _BindGroups(device, layout, [uniform, tables])
        written = b""

        def launch(shape: tuple[int, ...], arguments: Sequence[View | np.generic]) -> None:
            nonlocal written
            if (numbers := pack_numbers(form, shape, arguments)) != written:
                written = b""
                queue.write_buffer(uniform, 0, numbers)
                written = numbers
            groups = -(-math.prod(shape) // (4 * GROUP))
            rows = -(-groups // most_groups)
            encoder = device.create_command_encoder()
            compute = encoder.begin_compute_pass()
            compute.set_pipeline(pipeline)
            compute.set_bind_group(0, bind_groups.get([x.buffer for x in arguments if isinstance(x, View)]))
            compute.dispatch_workgroups(-(-groups // rows), rows)
            compute.end()
            queue.submit([encoder.finish()])

        return launch


def _name(adapter: Any) -> str:
    return f"{adapter.info['device']} on {adapter.info['backend_type']}"


def _merit(adapter: Any) -> int:
    return _MERITS.get(adapter.info["adapter_type"], 1)


def _find_adapters() -> list[Any]:
    """Mesa looks for a Wayland display, and prints an error if no folder is named for that, as on a server."""
    if "XDG_RUNTIME_DIR" in os.environ:
        return wgpu.gpu.enumerate_adapters_sync()
    os.environ["XDG_RUNTIME_DIR"] = os.devnull
    try:
        return wgpu.gpu.enumerate_adapters_sync()
    finally:
        os.environ.pop("XDG_RUNTIME_DIR", None)


def find_devices() -> list[Candidate]:
    adapters = _find_adapters()
    if not adapters:
        raise BackendError(
            "wgpu finds no device; install your GPU's driver, or Mesa's for the CPU "
            "(Debian: libvulkan1 mesa-vulkan-drivers)"
        )
    return [
        Candidate(_name(adapter), _merit(adapter), functools.partial(WebGPUDevice, adapter)) for adapter in adapters
    ]


def describe() -> str:
    return open_device("webgpu").name


def is_exact() -> bool:
    return False
