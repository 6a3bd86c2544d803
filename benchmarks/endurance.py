"""Watches the process's memory over many calls, and over many kernels made and dropped.

    python -m benchmarks.endurance [--backend B] [--calls N] [--kernels N]

It needs Linux. Where the driver runs on the CPU, the process's memory includes the device's.
"""

from __future__ import annotations

import argparse
import gc
import mmap
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import lanewise as lw

BACKENDS = ["cpu", "opencl", "webgl", "webgpu"]


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def growth(step: Callable[[int], object], count: int) -> float:
    """Bytes a step, after the first quarter has filled the caches."""
    warm = count // 4
    for index in range(warm):
        step(index)
    before = resident_bytes()
    for index in range(warm, count):
        step(index)
    return (resident_bytes() - before) / (count - warm)


def _placed(x: np.ndarray, backend: str) -> object:
    return x if backend == "cpu" else lw.to_device(x, backend)


def calls(backend: str) -> Callable[[int], object]:
    """Mostly on the device, with a new scalar each time; now and then a round trip of a new length."""
    x = np.linspace(-4, 4, 1000, dtype=np.float32)
    there = _placed(x, backend)
    return lambda index: lw.minimum(there, index) if index % 16 else lw.erf(x[index % 997 :], backend=backend)


def kernels(backend: str) -> Callable[[int], object]:
    there = _placed(np.ones(100, np.float32), backend)
    return lambda index: np.asarray(lw.kernel(lambda x: lw.erf(x) + index)(there))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--backend", action="append", choices=BACKENDS)
    parser.add_argument("--calls", type=int, default=10**6)
    parser.add_argument("--kernels", type=int, default=2000)
    options = parser.parse_args()
    for backend in options.backend or BACKENDS:
        for load, count in ((calls, options.calls), (kernels, options.kernels)):
            start = time.perf_counter()
            grown = growth(load(backend), count)
            taken = (time.perf_counter() - start) / count
            print(f"{backend}: {count:,} {load.__name__}, each {taken * 1e3:.3f} ms and {grown:,.1f} bytes", flush=True)


if __name__ == "__main__":
    main()
