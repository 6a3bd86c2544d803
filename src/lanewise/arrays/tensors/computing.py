"""Runs a task on tensors that are plain memory, with no regard to autograd."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from lanewise.arrays.tensors.launchers import Launcher, launcher
from lanewise.arrays.tensors.layouts import common_device, is_dense, is_expanded, new_results
from lanewise.arrays.tensors.pages import HUGE_FROM, prefer_huge_pages
from lanewise.arrays.tensors.tasks import Task
from lanewise.runtimes.layouts import Strided

PLAIN_CLASSES = (Tensor, torch.nn.Parameter)


def tensors_among(operands: Sequence[Any]) -> list[Tensor]:
    return [x for x in operands if isinstance(x, Tensor)]


def _is_memory(x: Tensor) -> bool:
    try:  # meta tensors and symbolic zeros lie at address 0, and wrappers have no address
        return type(x) in PLAIN_CLASSES and x.data_ptr() != 0 and not x.is_neg()
    except RuntimeError:
        return False


def can_bypass_dispatcher(tensors: Sequence[Tensor]) -> bool:
    """Whether the tensors are what their memory holds, and no mode, tracer or transform wants to see the call."""
    return not (
        torch._C._len_torch_dispatch_stack()
        or torch._C._is_torch_function_mode_enabled()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
    ) and all(map(_is_memory, tensors))


def is_differentiated(tensors: Sequence[Tensor]) -> bool:
    """Whether autograd may have to record a call."""
    return forward_ad._current_level >= 0 or (torch.is_grad_enabled() and any(x.requires_grad for x in tensors))


def can_write_to(out: Tensor, tensors: Sequence[Tensor]) -> bool:
    """Whether a loop may write there while it reads `tensors`."""
    if is_expanded(out) or out.is_inference():
        return False
    storage, own = out.untyped_storage(), (out.data_ptr(), out.shape, out.stride(), out.dtype)

    def collides(x: Tensor) -> bool:
        gap = x.untyped_storage().data_ptr() - storage.data_ptr()
        shares = -x.untyped_storage().nbytes() < gap < storage.nbytes()
        return shares and (x.data_ptr(), x.shape, x.stride(), x.dtype) != own

    return not any(map(collides, tensors))


def compute(task: Task, operands: Sequence[Any], out: Sequence[Tensor] = ()) -> Sequence[Tensor]:
    """`out`, if given, has the results' shape, types and device, and passes `can_write_to`."""
    tensors = tensors_among(operands)
    device = common_device(task.root.definition.name, tensors)
    if device.type == "cuda":
        operands = [x.item() if isinstance(x, Tensor) and x.is_cpu else x for x in operands]
        tensors = tensors_among(operands)
    run = launcher(task, operands, device)
    results = out or new_results(tensors, run.result_dtypes, device)
    if results[0].numel() and not all(x.data_ptr() for x in (*tensors, *results[1:])):
        raise RuntimeError(f"{task.root.definition.name} was given a tensor whose storage has been freed")
    if not out and device.type == "cpu" and results[0].numel() >= HUGE_FROM:
        prefer_huge_pages(*results)
    if results[0].numel():
        run.launch(for_layout(run, operands, results), operands, results)
    return results


def for_layout(run: Launcher, operands: Sequence[Any], results: Sequence[Tensor]) -> Callable[..., None]:
    """`run.flat`, or what stands in for it."""
    views = [Strided(x.shape, x.stride()) if isinstance(x, Tensor) else None for x in (*operands, *results)]
    last = results[-1]
    if set(views) <= {views[-1], None} and (last.is_contiguous() or is_dense(last)):
        return run.flat
    return run.strided(last.shape, views)
