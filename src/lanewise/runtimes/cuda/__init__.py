"""The CUDA back end: NVRTC compiles, and the driver launches. It needs neither PyTorch nor CuPy."""

import functools

from lanewise.runtimes.cuda.buffers import CudaDevice
from lanewise.runtimes.cuda.gpus import find_gpu, gpu_count
from lanewise.runtimes.cuda.launchers import Launcher, launcher
from lanewise.runtimes.cuda.plans import View
from lanewise.runtimes.devices import Candidate, open_device

__all__ = ["Launcher", "View", "describe", "find_devices", "is_exact", "launcher"]


def find_devices() -> list[Candidate]:
    gpus = map(find_gpu, range(gpu_count()))
    return [Candidate(gpu.name, 2, functools.partial(CudaDevice, gpu)) for gpu in gpus]


def describe() -> str:
    return open_device("cuda").name


def is_exact() -> bool:
    return True
