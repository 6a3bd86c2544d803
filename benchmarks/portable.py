"""Races the OpenCL, WebGL and WebGPU back ends, with the data on the device.

    python -m benchmarks.portable [NAME ...] [--backend B] [--log2-size N]

The rivals are a copy kernel in the same API and, on OpenCL, the function written with the driver's built-ins at its
best vector width. A function of two arrays moves half as much again as the copy, so the copy's time is scaled by that.
"""

from __future__ import annotations

import argparse
import functools
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import lanewise as lw
from benchmarks.inputs import input_sets
from lanewise.runtimes.devices import Form, View
from lanewise.targets.launches import compute, fragment
from lanewise.targets.launches.opencl import ENTRY
from lanewise.targets.launches.quads import Shader

BUILT_INS = {
    "erf": "erf(x)",
    "gelu": "0.5f * x * (1.0f + erf(x * 0.70710678f))",
    "gelu_tanh": "0.5f * x * (1.0f + tanh(0.79788456f * x * (1.0f + 0.044715f * x * x)))",
    "gelu_quick": "x / (1.0f + exp(-1.702f * x))",
    "gamma": "tgamma(x)",
    "lgamma": "lgamma(x)",
}
COPIES = {
    "webgl": f"""{fragment.HEAD}
uniform usampler2D array0;
out uvec4 target;
void main() {{ target = texelFetch(array0, ivec2(gl_FragCoord.xy), 0); }}""",
    "webgpu": f"""@group(0) @binding(2) var<storage, read> source: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read_write> copied: array<vec4<u32>>;
{compute.HEAD} {{
    let quad = id.y * groups.x * {compute.GROUP}u + id.x;
    if (quad < arrayLength(&copied)) {{ copied[quad] = source[quad]; }}
}}""",
}
_DISTINCT = 1 << 22  # inputs repeat after this many, which spares the time to draw and send them
_BURST = 0.02  # seconds of queued calls, over which the wait for the last is spread

Rival = Callable[[], object]


def opencl_rival(expression: str, width: int, x: Any, y: Any) -> Rival:
    import pyopencl as cl

    device, vector = x.queue.device, f"float{width if width > 1 else ''}"
    kernel = device.build(
        f"__kernel void {ENTRY}(__global const {vector} *in, __global {vector} *out)"
        f"{{ {vector} x = in[get_global_id(0)]; out[get_global_id(0)] = {expression}; }}"
    )
    kernel.set_args(x.lease.buffer, y.lease.buffer)
    return lambda: cl.enqueue_nd_range_kernel(device.queue, kernel, (x.size // width,), (256,))


def shader_copy(x: Any, y: Any) -> Rival:
    launch = x.queue.device.build(Shader(COPIES[x.backend], b""), Form(1, ("dense", "dense")), 1)
    return functools.partial(launch, (x.size,), [View(array.lease.buffer, 0, (1,)) for array in (x, y)])


def best_times(rivals: dict[str, Rival], wait: Rival, turns: int = 5) -> dict[str, float]:
    """Each one's least time for a call, in turns."""

    def burst(rival: Rival, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            rival()
        wait()
        return (time.perf_counter() - start) / calls

    best = {name: min(burst(rival, 1), burst(rival, 1)) for name, rival in rivals.items()}
    for _ in range(turns):
        for name, rival in rivals.items():
            best[name] = min(best[name], burst(rival, 1 + int(_BURST / best[name])))
    return best


def best_width(expression: str, x: Any, y: Any) -> tuple[int, Rival]:
    """Judged on a part of the data, since the narrow widths may be very slow."""
    part = x if x.queue.device.is_gpu else lw.to_device(np.asarray(x).ravel()[: 1 << 19], "opencl")
    widths = {str(width): opencl_rival(expression, width, part, y) for width in (1, 2, 4, 8, 16)}
    times = best_times(widths, x.wait, turns=2)
    width = int(min(times, key=times.__getitem__))
    return width, opencl_rival(expression, width, x, y)


def repeated(row: np.ndarray, size: int, backend: str) -> Any:
    column = np.full((size // row.size, 1), np.inf, row.dtype)
    return lw.minimum(lw.to_device(row, backend), lw.to_device(column, backend))


def race(name: str, backend: str, size: int) -> None:
    for label, inputs in input_sets(name, np.float32, min(size, _DISTINCT)).items():
        arrays = [repeated(x, size, backend) for x in inputs]
        x, spare = arrays[0], lw.functions()[name](*arrays)
        rivals: dict[str, Rival] = {"ours": functools.partial(lw.functions()[name], *arrays)}
        rivals["copy"] = best_width("x", x, spare)[1] if backend == "opencl" else shader_copy(x, spare)
        if backend == "opencl" and name in BUILT_INS:
            width, rivals["built-in"] = best_width(BUILT_INS[name], x, spare)
        times = best_times(rivals, x.wait)
        copy = times["copy"] * (len(arrays) + 1) / 2
        line = f"{name:11} {label:16} {times['ours'] * 1e3:8.3f} ms  {times['ours'] / copy:6.2f} x a copy's time"
        if "built-in" in times:
            line += f"  {times['built-in'] / times['ours']:6.2f} x the speed of the built-in (width {width})"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=[*BUILT_INS, "minimum"])
    parser.add_argument("--backend", action="append", choices=["opencl", "webgl", "webgpu"])
    parser.add_argument("--log2-size", type=int, default=24, help="a fast GPU needs 28, to hide the cost of a call")
    options = parser.parse_args()
    for backend in options.backend or ["opencl", "webgl", "webgpu"]:
        one = lw.to_device(np.float32([1]), backend)
        call = best_times({"erf": functools.partial(lw.erf, one)}, one.wait)["erf"]
        print(f"\n{backend} on {one.device}: 2^{options.log2_size} float32; a call on one takes {call * 1e6:.0f} µs")
        for name in options.names:
            race(name, backend, 1 << options.log2_size)


if __name__ == "__main__":
    main()
