"""The driver's devices and their primary contexts, which PyTorch and CuPy use too."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cuda.bindings import driver

from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import DeviceMemoryError


def check(returned: tuple[Any, ...]) -> Any:
    """The result of a call to the driver."""
    status = returned[0]
    if status:
        error = DeviceMemoryError if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY else BackendError
        raise error(f"CUDA failed with {status.name}: {(driver.cuGetErrorString(status)[1] or b'').decode()}")
    return returned[-1]


def gpu_count() -> int:
    try:
        check(driver.cuInit(0))
    except RuntimeError as error:
        raise BackendError(
            "the cuda back end needs an NVIDIA GPU with driver 580 or later, in a process that was not forked "
            f"after CUDA started ({str(error).splitlines()[0]})"
        ) from error
    return check(driver.cuDeviceGetCount())


class Gpu:
    def __init__(self, ordinal: int) -> None:
        if not 0 <= ordinal < gpu_count():
            raise BackendError(f"there is no CUDA device {ordinal}: the driver shows {gpu_count()}")
        self._handle = check(driver.cuDeviceGet(ordinal))
        self.name = check(driver.cuDeviceGetName(256, self._handle)).partition(b"\0")[0].decode()
        self.architecture = 10 * self._read("COMPUTE_CAPABILITY_MAJOR") + self._read("COMPUTE_CAPABILITY_MINOR")
        self.multiprocessors = self._read("MULTIPROCESSOR_COUNT")
        self.shared_bytes = self._read("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN")

    def _read(self, attribute: str) -> int:
        key = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{attribute}")
        return check(driver.cuDeviceGetAttribute(key, self._handle))

    @functools.cached_property
    def context(self) -> Any:
        """Never released, so arrays may outlive anything at exit."""
        return check(driver.cuDevicePrimaryCtxRetain(self._handle))

    @contextmanager
    def current(self) -> Iterator[None]:
        """Sends this thread's calls to this GPU, and keeps them from spoiling a graph that is being captured."""
        check(driver.cuCtxPushCurrent(self.context))
        relaxed = driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED
        _, before = driver.cuThreadExchangeStreamCaptureMode(relaxed)
        try:
            yield
        finally:
            driver.cuThreadExchangeStreamCaptureMode(before)
            driver.cuCtxPopCurrent()

    def free_with(self, owner: object, free: Callable[[Any], object], handle: Any) -> None:
        """But not at exit, when the driver frees everything."""
        weakref.finalize(owner, self._free, free, handle).atexit = False

    def _free(self, free: Callable[[Any], object], handle: Any) -> None:
        with suppress(BackendError), self.current():  # a forked process has no context, and nothing to free
            free(handle)

    def new_stream(self) -> int:
        """One that waits for no other."""
        with self.current():
            return int(check(driver.cuStreamCreate(driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value)))


@functools.cache
def find_gpu(ordinal: int) -> Gpu:
    return Gpu(ordinal)
