"""`python -m benchmarks.cuda [NAME...]` races lanewise against PyTorch, CuPy and JAX on a GPU, worst first."""

from __future__ import annotations

import functools
import math
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any, NamedTuple

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

import cupy
import cupyx.scipy.special
import jax
import jax.dlpack
import torch
import typer

import lanewise as lw
from benchmarks.inputs import NORMAL, spans_of
from benchmarks.peers import jax_function, named, torch_function
from benchmarks.timing import best_times
from lanewise.names import built_in_names, find

NEAR_A_COPY = 1.15
_BURST = 4e-3  # seconds
_LEFT_OUT: set[str] = set()


def _wait(result: Any) -> None:
    torch.cuda.synchronize()


class Rival(NamedTuple):
    call: Callable[[], Any]
    wait: Callable[[Any], object] = _wait


def _burst(rival: Rival, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls - 1):
        rival.call()
    rival.wait(rival.call())
    return time.perf_counter() - start


def device_times(rivals: dict[str, Rival], turns: int = 4) -> dict[str, float]:
    """Each one's time for a call. A long burst's least time, less a short one's, leaves out the wait at their ends."""
    times = {name: min(_burst(rival, 1), _burst(rival, 1)) for name, rival in rivals.items()}
    calls = {name: 1 + int(_BURST / taken) for name, taken in times.items() if taken < _BURST}  # others are far behind
    short, long = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, math.inf)
    for _ in range(turns):
        for name in random.sample(list(calls), len(calls)):  # a hot rival slows the next one's clock
            short[name] = min(short[name], _burst(rivals[name], calls[name]))
            long[name] = min(long[name], _burst(rivals[name], 4 * calls[name]))
    return times | {name: (long[name] - short[name]) / (3 * count) for name, count in calls.items()}


def draw(span: Any, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
    x = torch.empty(shape, dtype=torch.promote_types(dtype, torch.float32), device="cuda")
    return (x.normal_() if span == NORMAL else x.uniform_(*span)).to(dtype)


@functools.cache
def _jitted(name: str) -> Any:
    return (function := jax_function(name)) and jax.jit(function)


def peers_of(name: str, inputs: Sequence[torch.Tensor]) -> dict[str, Rival]:
    """Those that have the function in this type, each called once."""
    functions = {
        "PyTorch": (torch_function(name), torch.as_tensor, _wait),
        "CuPy": (named(name, cupyx.scipy.special, cupy), cupy.from_dlpack, _wait),
        "JAX": (_jitted(name), jax.dlpack.from_dlpack, jax.block_until_ready),
    }
    peers = {}
    for peer, (function, convert, wait) in functions.items():
        try:
            if function:
                rival = Rival(functools.partial(function, *map(convert, inputs)), wait)
                rival.call()
                peers[peer] = rival
        except Exception as error:  # each has errors of its own for a type that it lacks
            _LEFT_OUT.add(f"{peer}'s {name} in {str(inputs[0].dtype)[6:]} ({type(error).__name__})")
    return peers


def compile_all(names: Sequence[str], dtypes: Sequence[torch.dtype], size: int) -> None:
    """On all cores, since the peers' compilers take far longer than the race."""
    samples = [draw((0, 1), [size], dtype) for dtype in dtypes]

    def first_calls(name: str, x: torch.Tensor) -> None:
        inputs = [x] * len(spans_of(name)[0])
        find(name)(*inputs)
        peers_of(name, inputs)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for future in [pool.submit(first_calls, name, x) for x in samples for name in names]:
            future.result()


def race(label: str, ours: Callable[[], Any], peers: dict[str, Rival], moved: int) -> tuple[float, str]:
    """A score, which is 1 or more where the goal is met, and a row of the table. `moved` is in bytes."""
    source, target = torch.randint(256, (2, moved // 2), dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    times = device_times({"lanewise": Rival(ours), "copy": Rival(lambda: target.copy_(source)), **peers})
    own, copy = times.pop("lanewise"), times.pop("copy")
    lead = min(times.values(), default=math.nan) / own
    score = min(max(NEAR_A_COPY * copy / own, lead / 2), lead * 1.03)
    others = "  ".join(f"{peer} {taken / copy:.2f}" for peer, taken in sorted(times.items(), key=lambda x: x[1]))
    verdict = "ok" if score >= 1 else "MISS"
    return score, f"{verdict:<5}{label:<44} {own * 1e6:7.0f} {own / copy:6.2f} {lead:6.2f}x  {others}"


def race_function(name: str, dtype: torch.dtype, size: int) -> Iterator[tuple[float, str]]:
    for spans in spans_of(name):
        inputs = [draw(span, [size], dtype) for span in spans]
        ours = functools.partial(find(name), *inputs)
        label = f"{name:<11} {str(dtype)[6:]:<8} {' '.join(map(str, spans))}"
        yield race(label, ours, peers_of(name, inputs), sum(x.nbytes for x in (*inputs, ours())))


def race_layouts(dtype: torch.dtype, size: int) -> Iterator[tuple[float, str]]:
    """Against PyTorch alone."""
    rows, gelu = size // 4096, torch.nn.functional.gelu
    x, wide, row, odd = (draw(NORMAL, shape, dtype) for shape in ([rows, 4096], [rows, 8192], [4096], [rows, 4095]))
    (gate, value), leaf, shifted = wide.chunk(2, -1), x.detach().requires_grad_(), wide.view(-1)[1 : size + 1]
    biased = lw.kernel(lambda x, bias: lw.gelu(x + bias))
    cases: dict[str, tuple[int, Callable[[], Any], Callable[[], Any]]] = {
        "gelu of a view at element 1": (2, lambda: lw.gelu(shifted), lambda: gelu(shifted)),
        "gelu of a chunk": (2, lambda: lw.gelu(gate), lambda: gelu(gate)),
        "geglu of two chunks": (3, lambda: lw.geglu(gate, value), lambda: gelu(gate) * value),
        "gelu(x + row)": (2, lambda: biased(x, row), lambda: gelu(x + row)),
        "gelu(x + row of 4095)": (2, lambda: biased(odd, row[1:]), lambda: gelu(odd + row[1:])),
        "minimum(x, column)": (2, lambda: lw.minimum(x, x[:, :1]), lambda: torch.minimum(x, x[:, :1])),
        "minimum(x, transposed)": (
            3,
            lambda: lw.minimum(x, x.view(4096, -1).T),
            lambda: torch.minimum(x, x.view(4096, -1).T),
        ),
        "gelu forward and backward": (
            5,
            lambda: torch.autograd.grad(lw.gelu(leaf), leaf, wide.view(-1, 4096)[:rows]),
            lambda: torch.autograd.grad(gelu(leaf), leaf, wide.view(-1, 4096)[:rows]),
        ),
    }
    for label, (arrays, ours, theirs) in cases.items():
        yield race(f"{label:<28} {str(dtype)[6:]}", ours, {"PyTorch": Rival(theirs)}, arrays * x.nbytes)


def small_calls() -> str:
    x = draw(NORMAL, [100], torch.float32)
    y = cupy.from_dlpack(x)
    calls = {"lanewise on a tensor": (lw.erf, x), "PyTorch": (torch.erf, x)}
    calls |= {"lanewise on a CuPy array": (lw.erf, y), "CuPy": (cupyx.scipy.special.erf, y)}
    times = best_times({label: functools.partial(*call) for label, call in calls.items()}, seconds=0.5)
    return "erf of 100 elements, in µs: " + ", ".join(f"{label} {taken * 1e6:.2f}" for label, taken in times.items())


def main(
    names: Annotated[list[str] | None, typer.Argument(help="All functions, if none is named.")] = None,
    dtype: list[str] = ["bfloat16", "float32", "float64"],  # noqa: B006
    size: int = 1 << 27,
    layouts: Annotated[bool, typer.Option(help="Time views, broadcasting and the backward pass too.")] = True,
) -> None:
    torch.manual_seed(0)
    random.seed(0)
    print(f"{torch.cuda.get_device_name()}; {size:,} elements.\n{small_calls()}")
    names = [find(name).__name__ for name in names or built_in_names()]
    types = [getattr(torch, label) for label in dtype]
    compile_all(names, types, size)
    rows: list[tuple[float, str]] = []
    try:
        for type_ in types:
            for name in names:
                rows += race_function(name, type_, size)
            if layouts:
                rows += race_layouts(type_, size)
    finally:  # Ctrl-C shows what there is
        print("µs; time over a copy's of as many bytes; speed over the best peer's; each peer's time over the copy's.")
        print(*(row for _, row in sorted(rows)), sep="\n")
        print("Failed, and left out:", ", ".join(sorted(_LEFT_OUT)) or "none")


if __name__ == "__main__":
    typer.run(main)
