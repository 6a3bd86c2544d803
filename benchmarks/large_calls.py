"""`python -m benchmarks.large_calls` times arrays far larger than the caches, on one core and on all."""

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

CASES = [("erf", "float32"), ("gelu", "float32"), ("exp", "float32"), ("gelu", "float64"), ("lgamma", "float64")]


def with_threads(count: int, kernel: lw.Kernel, *inputs: np.ndarray, out: np.ndarray | None = None) -> None:
    lw.set_num_threads(count)
    kernel(*inputs, out=out)


def main() -> None:
    cores = lw.get_num_threads()
    x = untuned_inputs("gelu", 1 << 26, 1)[0].astype(np.float32)
    rivals = {kernel.__name__: functools.partial(with_threads, 1, kernel, x) for kernel in (lw.erf, lw.gelu)}
    times = best_times({**rivals, "negative": functools.partial(np.negative, x)}, seconds=2)
    print(
        "2^26 float32 on one core, time over np.negative's:",
        *(f"{n} {times[n] / times['negative']:.2f}" for n in rivals),
    )

    print(f"On {cores} cores, speed over PyTorch's:")
    for size in 10**7, 10**8:
        for name, dtype in CASES:
            x = untuned_inputs(name, size, 1)[0].astype(dtype)
            theirs = functools.partial(torch_function(name), torch.from_numpy(x))
            ours = functools.partial(with_threads, cores, find(name), x)
            # Not in turns: PyTorch's threads go on spinning after a call.
            mine, other = (best_times({"": call}, seconds=0.2)[""] for call in (ours, theirs))
            print(f"  {name:<7} {dtype} {size:>11,} {other / mine:6.2f}x  ({mine * 1e3:.1f} ms)")

    print(f"10^8 float64, speed on {cores} cores over that on one, with a new result and with `out`:")
    for name in "lgamma", "betaln":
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
