"""`python -m benchmarks.pytorch` races lanewise against PyTorch on CPU tensors, on one core."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import typer

import lanewise as lw
from benchmarks.timing import best_times, use_one_core


def race(label: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    mine, other = best_times({"lanewise": ours, "torch": theirs}, seconds=0.4).values()
    print(f"{other / mine:6.2f}x  {label:<50} {mine * 1e6:9.2f} {other * 1e6:9.2f}")


def forward_and_backward(function: Callable[..., Any], x: Any, gradient: Any) -> None:
    function(x).backward(gradient)
    x.grad = None


def main(size: int = 65536) -> None:
    use_one_core()
    import torch

    torch.manual_seed(0)
    gelu = torch.nn.functional.gelu
    print(f"PyTorch {torch.__version__}. Speed over PyTorch's, then µs a call for lanewise and for PyTorch.")
    small = torch.randn(100)
    race("erf, float32, 100 elements", partial(lw.erf, small), partial(torch.erf, small))
    learnt = small.clone().requires_grad_()
    race("erf, float32, 100 elements that require grad", partial(lw.erf, learnt), partial(torch.erf, learnt))
    cases = [
        ("erf (-4, 4)", lw.erf, torch.erf, torch.empty(size).uniform_(-4, 4)),
        ("gelu", lw.gelu, gelu, torch.randn(size)),
        ("gelu_tanh", lw.gelu_tanh, partial(gelu, approximate="tanh"), torch.randn(size)),
        ("lgamma (0, 100)", lw.lgamma, torch.lgamma, torch.empty(size).uniform_(0, 100)),
        ("lgamma (-20, 30)", lw.lgamma, torch.lgamma, torch.empty(size).uniform_(-20, 30)),
    ]
    for name, ours, theirs, values in cases:
        for dtype in ("float16", "bfloat16", "float32"):
            x = values.to(getattr(torch, dtype))
            race(f"{name}, {dtype}", partial(ours, x), partial(theirs, x))
    for dtype in ("bfloat16", "float32"):
        x, gradient = torch.randn(2, size, dtype=getattr(torch, dtype))
        rivals = (partial(forward_and_backward, f, x.requires_grad_(), gradient) for f in (lw.gelu, gelu))
        race(f"gelu, forward and backward, {dtype}", *rivals)


if __name__ == "__main__":
    typer.run(main)
