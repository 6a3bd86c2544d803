"""`python -m benchmarks.fused [NAME...]` races the fused examples against jax.jit, torch.compile, Numba and numexpr.

With `--cuda` it races them against torch.compile on a GPU, and with `--tensors` does the same on the CPU.
"""

from __future__ import annotations

import functools
import importlib
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.fused_peers import PEERS, with_torch
from benchmarks.timing import best_times, use_one_core

EXAMPLES = ["black_scholes", "negative_binomial", "probit", "gated_gelu"]
_CALLS_A_WAIT = 20
_FIRST_CALL = """
import time
from examples.{name} import {name}, make_inputs
inputs, start = make_inputs({size}, {dtype!r}), time.perf_counter()
{name}(*inputs)
print(time.perf_counter() - start)
"""


def load(name: str, size: int, dtype: str) -> tuple[Any, list[np.ndarray]]:
    example = importlib.import_module(f"examples.{name}")
    return getattr(example, name), example.make_inputs(size, dtype)


def as_arrays(results: Any) -> list[np.ndarray]:
    several = results if isinstance(results, tuple) else [results]
    return [np.asarray(x.cpu() if hasattr(x, "cpu") else x) for x in several]


def first_call(name: str, size: int, dtype: str) -> float:
    """Seconds, in a new process: loading the functions, tracing, compiling and running."""
    return float(subprocess.check_output([sys.executable, "-c", _FIRST_CALL.format(name=name, size=size, dtype=dtype)]))


def bytes_beyond_results(call: Callable[[], Any]) -> int:
    tracemalloc.start()
    results = call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak - sum(x.nbytes for x in as_arrays(results))


def race(name: str, dtype: str, size: int, rivals: dict[str, Callable[[], Any]], wait: Any = None) -> str:
    ours = as_arrays(rivals["lanewise"]())
    for rival, call in rivals.items():
        for got, wanted in zip(as_arrays(call()), ours, strict=True):
            tolerance = 1e-3 if dtype == "float32" else 1e-6
            np.testing.assert_allclose(got, wanted, tolerance, tolerance, err_msg=rival, strict=True)

    def burst(call: Callable[[], Any]) -> None:
        for _ in range(_CALLS_A_WAIT):
            call()
        wait()

    timed = {rival: functools.partial(burst, call) for rival, call in rivals.items()} if wait else rivals
    times = {rival: time / (_CALLS_A_WAIT if wait else 1) for rival, time in best_times(timed, 1).items()}
    ratio = min(time for rival, time in times.items() if rival != "lanewise") / times["lanewise"]
    cells = "  ".join(f"{rival} {time / size * 1e9:.4g}" for rival, time in times.items())
    return f"{ratio:6.2f}x  {name:<18} {dtype}  {cells}"


def on_arrays(name: str, size: int, dtype: str) -> str:
    kernel, inputs = load(name, size, dtype)
    ours = functools.partial(kernel, *inputs)
    row = race(name, dtype, size, {"lanewise": ours} | {peer: make(name, inputs) for peer, make in PEERS.items()})
    return f"{row}; first call {first_call(name, size, dtype):.2f} s; {bytes_beyond_results(ours):,} more bytes"


def on_tensors(name: str, size: int, dtype: str, device: str) -> str:
    import torch

    kernel, inputs = load(name, size, dtype)
    tensors = [torch.as_tensor(x, device=device) for x in inputs]
    rivals = {"lanewise": functools.partial(kernel, *tensors), "torch.compile": with_torch(name, tensors)}
    return race(name, dtype, size, rivals, torch.get_device_module(device).synchronize)


def main(
    names: Annotated[list[str] | None, typer.Argument(help="All four, if none is named.")] = None,
    dtype: list[str] = ["float32", "float64"],  # noqa: B006
    size: Annotated[list[int], typer.Option(help="A multiple of 1,024.")] = [1 << 18],  # noqa: B006
    cuda: bool = False,
    tensors: bool = False,
) -> None:
    if not cuda:
        use_one_core()
    run = functools.partial(on_tensors, device="cuda" if cuda else "cpu") if cuda or tensors else on_arrays
    for count in size:
        print(f"{count:,} elements. Speed over the fastest peer's, then ns an element.")
        for name in names or EXAMPLES:
            for type_ in dtype:
                print(run(name, count, type_), flush=True)


if __name__ == "__main__":
    typer.run(main)
