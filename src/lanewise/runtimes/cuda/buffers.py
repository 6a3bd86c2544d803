"""A GPU with memory and a stream of our own, for host arrays and `to_device`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from cuda.bindings import driver
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import devices
from lanewise.runtimes.cuda.gpus import Gpu, check
from lanewise.runtimes.cuda.launchers import Launcher
from lanewise.runtimes.cuda.plans import View


class Buffer:
    def __init__(self, gpu: Gpu, size: int) -> None:
        with gpu.current():
            self.address = int(check(driver.cuMemAlloc(size)))
        gpu.free_with(self, driver.cuMemFree, self.address)  # that waits for the work in the queue


class CudaDevice(devices.Device):
    backend = "cuda"
    is_gpu = True
    types = frozenset(Type)
    works_in_place = True

    def __init__(self, gpu: Gpu) -> None:
        self.name, self._gpu, self.stream = gpu.name, gpu, gpu.new_stream()

    def most_elements(self, type_: Type) -> int:
        return 2**62 // type_.size

    def allocate(self, count: int, type_: Type) -> Buffer:
        return Buffer(self._gpu, count * type_.size)

    def write(self, buffer: Buffer, source: NDArray[Any]) -> None:
        with self._gpu.current():
            check(driver.cuMemcpyHtoDAsync(buffer.address, source.ctypes.data, source.nbytes, self.stream))
        self.finish()  # pinned memory is not yet read

    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        with self._gpu.current():
            check(driver.cuMemcpyDtoHAsync(target.ctypes.data, buffer.address, target.nbytes, self.stream))
        self.finish()

    def finish(self) -> None:
        with self._gpu.current():
            check(driver.cuStreamSynchronize(self.stream))

    def compile(self, program: Program, form: devices.Form) -> devices.Launch:
        types = (*program.parameters, *program.result_types)
        numbers = [access == "value" for access in form.accesses[: len(program.parameters)]]
        launcher = Launcher(program, numbers, self._gpu)

        def launch(shape: tuple[int, ...], arguments: Sequence[devices.View | np.generic]) -> None:
            views = [
                x.item() if isinstance(x, np.generic) else View(x.buffer.address + x.offset * t.size, shape, x.strides)
                for x, t in zip(arguments, types, strict=True)
            ]
            launcher.strided(self.stream, shape, views)

        return launch
