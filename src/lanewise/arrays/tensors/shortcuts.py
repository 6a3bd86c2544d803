"""The short way, for tensors that need no gradient: contiguous ones of one shape, or any in a layout met before.

`torch.empty_like` alone takes two thirds as long as `torch.erf`, and each property that Python asks of a tensor
another twentieth. So the code is written out for each pattern of tensors and numbers, and borrows two tools from
torch.compile's own output. One allocates without the dispatcher. The other is a guard, which compares the tensors
with those of a call that went the long way: their types, ranks, devices and dispatch keys, and the thread's keys,
which show dispatch modes, transforms, tracing and autocast.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from lanewise.arrays.tensors.computing import can_bypass_dispatcher, compute, is_differentiated, launch, tensors_among
from lanewise.arrays.tensors.launchers import launcher
from lanewise.arrays.tensors.pages import HUGE_FROM, prefer_huge_pages
from lanewise.arrays.tensors.tasks import Task

_MOST_LAYOUTS = 256
_GUARDS: Any = torch._C._dynamo.guards


@functools.lru_cache(maxsize=1024)
def _contiguous(shape: torch.Size) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The sizes, the strides and the number of elements."""
    return tuple(shape), tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape))), math.prod(shape)


_NAMES = {
    "is_compiling": torch.compiler.is_dynamo_compiling,
    "function_modes": torch._C._is_torch_function_mode_enabled,
    "forward_ad": forward_ad,
    "is_grad_enabled": torch.is_grad_enabled,
    "contiguous": _contiguous,
    "launch": launch,
    "prefer_huge_pages": prefer_huge_pages,
    "new_on_cpu": _GUARDS._empty_strided_cpu,
    "new_on_cuda": _GUARDS._empty_strided_cuda,
    "torch": torch,
}


@functools.lru_cache(maxsize=64)
def _factory(is_tensor: tuple[bool, ...], results: int) -> Callable[..., Callable[..., Any]]:
    """A shortcut gives None for a call that has to go the long way."""
    operands = [f"x{place}" for place in range(len(is_tensor))]
    first, *others = tensors = [x for x, tensor in zip(operands, is_tensor, strict=True) if tensor]
    outputs = [f"y{place}" for place in range(results)]
    are_flat = [*(f"{x}.is_contiguous()" for x in tensors), *(f"{x}.shape == shape" for x in others)]

    def allocations(device: str) -> str:
        return "; ".join(f"{y} = new_on_{device}(sizes, strides, dtypes[{place}])" for place, y in enumerate(outputs))

    def arguments(number: str) -> str:
        given = [f"at_{x}" if x in tensors else number.format(x=x, place=place) for place, x in enumerate(operands)]
        return ", ".join(["count", *given, *(f"{y}.data_ptr()" for y in outputs)])

    source = f"""
def factory(plans, layouts, latest):
    def shortcut({", ".join(operands)}, out=None):
        nonlocal latest
        if is_compiling() or out is not None or function_modes() or forward_ad._current_level >= 0:
            return None
        try:  # on a tensor that has no memory or no shape, the guard would end the process
            shape = {first}.shape
            if not ({" and ".join(f"(at_{x} := {x}.data_ptr())" for x in tensors)}):
                return None
            if {" and ".join(are_flat)}:
                layout = None
            elif not (layout := layouts.get(({", ".join(f"{x}.shape, {x}.stride()" for x in tensors)}))):
                return None
        except RuntimeError:
            return None
        plan = latest
        if not plan[0]({", ".join(tensors)}):
            plan = plans.get(({", ".join(f"{x}.dtype, {x}.device, {x}.ndim, {x}.requires_grad" for x in tensors)}))
            if plan is None or not plan[0]({", ".join(tensors)}):
                return None
            latest = plan
        _, requires_grad, run, flat, dtypes, index = plan
        sizes, strides, count = layout or contiguous(shape)
        if requires_grad and is_grad_enabled():
            return None
        if index is None:
            {allocations("cpu")}
            if count >= {HUGE_FROM}:
                prefer_huge_pages({", ".join(outputs)})
        elif index == torch._C._cuda_getDevice():
            {allocations("cuda")}
        else:
            return None
        if layout:
            launch(run, ({", ".join(operands)},), ({", ".join(tensors)},), ({", ".join(outputs)},))
        elif index is None:
            flat({arguments("run.packers[{place}]({x})")})
        else:
            flat(run.stream(), {arguments("{x}")})
        return {", ".join(outputs)}
    return shortcut
"""
    namespace: dict[str, Any] = dict(_NAMES)
    exec(compile(source, "<lanewise tensor call>", "exec"), namespace)
    return namespace["factory"]


def _extend(task: Task, operands: Sequence[Any], result: Tensor, home: dict[Hashable, Any], key: Hashable) -> None:
    """Makes the shortcut at `home[key]` serve operands like these, with which a call just bypassed the dispatcher."""
    first, *_ = tensors = tensors_among(operands)
    if any(x.device != first.device for x in tensors):
        return
    plans, layouts = task.root.compiled.setdefault(("torch", "plans", key), ({}, {}))
    if len(layouts) >= _MOST_LAYOUTS:
        layouts.clear()
    layouts[tuple(part for x in tensors for part in (x.shape, x.stride()))] = (
        tuple(result.shape),
        result.stride(),
        result.numel(),
    )
    run = launcher(task, operands, first.device)
    any_sizes = [[None] * x.ndim for x in tensors]
    guard = _GUARDS.TensorGuards(*tensors, dynamic_dims_sizes=any_sizes, dynamic_dims_strides=any_sizes)
    requires_grad = any(x.requires_grad for x in tensors)
    plan = guard.check, requires_grad, run, run.flat, run.result_dtypes, first.device.index
    plans[tuple(part for x in tensors for part in (x.dtype, x.device, x.ndim, x.requires_grad))] = plan
    home[key] = _factory(tuple(isinstance(x, Tensor) for x in operands), len(run.result_dtypes))(plans, layouts, plan)


def remember_call(task: Task, operands: Sequence[Any], result: Tensor) -> None:
    """Lets the Kernel itself take the short way. The task's type must be the one that promotion gave."""
    kernel, classes = task.root, tuple(map(type, operands))
    voters = tensors_among([x for place, x in enumerate(operands) if place not in kernel.definition.conditions])
    if not task.result.is_float or any(x.is_floating_point() for x in voters):  # PyTorch's default type may change
        _extend(task, operands, result, kernel.shortcuts, classes if len(classes) > 1 else classes[0])


def compute_quickly(task: Task, operands: Sequence[Any]) -> tuple[Tensor, ...] | None:
    """The results; or None, if the dispatcher or autograd has to see the call."""
    key = ("torch", task.steps, task.result, task.unrounded, *map(type, operands))
    shortcut = task.root.compiled.get(key)
    if shortcut and (results := shortcut(*operands)) is not None:
        return results if type(results) is tuple else (results,)
    tensors = tensors_among(operands)
    if is_differentiated(tensors) or not can_bypass_dispatcher(tensors):
        return None
    results = tuple(compute(task, operands))
    _extend(task, operands, results[0], task.root.compiled, key)
    return results
