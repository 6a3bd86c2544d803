"""`python -m benchmarks.large_calls` times large arrays, on one core and on all."""

from __future__ import annotations

import functools
import timeit

import numpy as np
import torch

import lanewise as lw
from benchmarks.inputs import untuned_inputs
from benchmarks.peers import torch_function
from benchmarks.timing import best_times
from lanewise.names import find

CASES = [("relu", "float32"), ("erf", "float32"), ("gelu", "float32"), ("gelu", "float64"), ("lgamma", "float64")]
SIZES = [10**5, 10**6, 10**7, 10**8]


def with_threads(count: int, kernel: lw.Kernel, *inputs: np.ndarray, out: np.ndarray | None = None) -> None:
    lw.set_num_threads(count)
    kernel(*inputs, out=out)


def over_pytorch(name: str, x: np.ndarray) -> str:
    """Not in turns: each pool's threads go on spinning after a call."""
    tensor = torch.from_numpy(x)
    calls = [(find(name), x), (find(name), tensor), (torch_function(name), tensor)]
    *ours, theirs = (best_times({"": functools.partial(*call)}, seconds=0.1)[""] for call in calls)
    return " ".join(f"{theirs / time:5.2f}x" for time in ours)


def main() -> None:
    cores = lw.get_num_threads()
    x = untuned_inputs("gelu", 1 << 26, 1)[0].astype(np.float32)
    rivals = {kernel.__name__: functools.partial(with_threads, 1, kernel, x) for kernel in (lw.erf, lw.gelu)}
    times = best_times({**rivals, "negative": functools.partial(np.negative, x)}, seconds=2)
    print(
        "2^26 float32 on one core, time over np.negative's:",
        *(f"{n} {times[n] / times['negative']:.2f}" for n in rivals),
    )

    print(f"On {cores} cores, speed over PyTorch's on an array, and on a tensor, at", *(f"{n:,}" for n in SIZES))
    lw.set_num_threads(cores)
    for name, dtype in CASES:
        whole = untuned_inputs(name, SIZES[-1], 1)[0].astype(dtype)
        print(f"  {name:<7} {dtype}", *(over_pytorch(name, whole[:size]) for size in SIZES), sep="  | ")

    print(f"10^8 float64, speed on {cores} cores over that on one, with a new result and with `out`:")
    for name in "lgamma", "gamma", "betaln":
        inputs = untuned_inputs(name, 10**8, 1)
        gains = []
        for out in None, np.ones(10**8):
            calls = (functools.partial(with_threads, count, find(name), *inputs, out=out) for count in (1, cores))
            one, many = (
                min(timeit.repeat(call, number=1, repeat=runs)) for call, runs in zip(calls, (2, 4), strict=True)
            )
            gains.append(f"{one / many:5.1f}x")
        print(f"  {name:<7}", *gains)


if __name__ == "__main__":
    main()
