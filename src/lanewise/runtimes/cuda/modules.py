"""A kernel that is loaded on a GPU."""

from __future__ import annotations

from ctypes import addressof, c_char_p

from cuda.bindings import driver

from lanewise.lang.ir import Program
from lanewise.runtimes.cuda.gpus import Gpu, check
from lanewise.runtimes.cuda.kernels import FILLER, TABLE_BYTES, TABLE_ENTRIES, entry_name, print_kernel
from lanewise.runtimes.cuda.nvrtc import compile_source
from lanewise.runtimes.cuda.plans import Plan

_IN_GRAPHS: set[Module] = set()  # a graph may be replayed long after its kernel has been dropped


class Module:
    """Its launches take the bytes of the kernel's `Arguments`."""

    def __init__(self, gpu: Gpu, program: Program, plan: Plan) -> None:
        image = compile_source(print_kernel(program, plan, gpu.architecture), gpu.architecture)
        self._gpu, self._context = gpu, int(gpu.context)
        self._threads, self._tile = plan.threads, plan.tile
        self._shared_bytes = TABLE_BYTES if plan.table == "shared" else 0
        self._most_blocks = gpu.multiprocessors if self._shared_bytes else 2**31 - 1
        with gpu.current():
            self._module = check(driver.cuModuleLoadData(image))
            gpu.free_with(self, driver.cuModuleUnload, self._module)
            self._function = check(driver.cuModuleGetFunction(self._module, entry_name(program).encode()))
            if self._shared_bytes:
                limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
                check(driver.cuFuncSetAttribute(self._function, limit, TABLE_BYTES))

    def fill_table(self, arguments: bytes) -> None:
        """On a stream of its own, so that all streams find it ready, and none is waited for."""
        pointer = c_char_p(arguments)
        with self._gpu.current():
            filler = check(driver.cuModuleGetFunction(self._module, FILLER.encode()))
            stream = self._gpu.new_stream()
            try:
                blocks = TABLE_ENTRIES // 256
                check(driver.cuLaunchKernel(filler, blocks, 1, 1, 256, 1, 1, 0, stream, addressof(pointer), 0))
                check(driver.cuStreamSynchronize(stream))
            finally:
                driver.cuStreamDestroy(stream)

    def launch(self, stream: int, count: int, arguments: bytes) -> None:
        if int(driver.cuCtxGetCurrent()[1] or 0) != self._context:
            with self._gpu.current():
                return self.launch(stream, count, arguments)
        if stream and driver.cuStreamIsCapturing(stream)[1]:
            _IN_GRAPHS.add(self)
        blocks = -(-count // self._tile)
        if blocks > self._most_blocks:
            blocks = self._most_blocks
        pointer = c_char_p(arguments)
        returned = driver.cuLaunchKernel(
            self._function, blocks, 1, 1, self._threads, 1, 1, self._shared_bytes, stream, addressof(pointer), 0
        )
        if returned[0]:
            check(returned)
