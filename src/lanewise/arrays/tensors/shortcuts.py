"""The short way, for contiguous tensors of one shape, or any in a layout met before.

`torch.empty_like` alone takes two thirds as long as `torch.erf`, and each property that Python asks of a tensor
another twentieth. So the code is written out for each pattern of tensors and numbers, and borrows two tools from
torch.compile's own output. One allocates without the dispatcher. The other is a guard, which compares the tensors
with those of a call that went the long way: their types, ranks, devices and dispatch keys, and the thread's keys,
which show transforms, tracing and autocast. It can overlook dispatch modes.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from lanewise.arrays.calls import layout_key
from lanewise.arrays.tensors.computing import (
    can_bypass_dispatcher,
    compute,
    for_layout,
    is_differentiated,
    tensors_among,
)
from lanewise.arrays.tensors.launchers import launcher
from lanewise.arrays.tensors.pages import HUGE_FROM, prefer_huge_pages
from lanewise.arrays.tensors.tasks import Task
from lanewise.runtimes.layouts import row_major_strides

_MOST_LAYOUTS = 256
_GUARDS: Any = torch._C._dynamo.guards


@functools.lru_cache(maxsize=1024)
def _contiguous(shape: torch.Size) -> tuple[tuple[int, ...], tuple[int, ...], int]:
    """The sizes, the strides and the number of elements."""
    return tuple(shape), row_major_strides(shape), math.prod(shape)


_NAMES = {
    "is_compiling": torch.compiler.is_dynamo_compiling,
    "function_modes": torch._C._is_torch_function_mode_enabled,
    "dispatch_modes": torch._C._len_torch_dispatch_stack,
    "forward_ad": forward_ad,
    "is_grad_enabled": torch.is_grad_enabled,
    "contiguous": _contiguous,
    "increment_version": torch.autograd.graph.increment_version,
    "prefer_huge_pages": prefer_huge_pages,
    "new_on_cpu": _GUARDS._empty_strided_cpu,
    "new_on_cuda": _GUARDS._empty_strided_cuda,
    "torch": torch,
}


@functools.lru_cache(maxsize=64)
def _factory(is_tensor: tuple[bool, ...], results: int) -> Callable[..., Callable[..., Any]]:
    """A shortcut gives None for a call that has to go the long way. With no `results`, its last operand is `out`."""
    operands = [f"x{place}" for place in range(len(is_tensor))]
    first, *others = tensors = [x for x, tensor in zip(operands, is_tensor, strict=True) if tensor]
    outputs, last = [f"y{place}" for place in range(results)], operands[-1]
    are_flat = [*(f"{x}.is_contiguous()" for x in tensors), *(f"{x}.shape == shape" for x in others)]
    # One guard for each, since a guard turns down a tensor that is given twice.
    passes = " and ".join(f"plan[0][{place}]({x})" for place, x in enumerate(tensors))

    def allocations(device: str) -> str:
        return "; ".join(f"{y} = new_on_{device}(sizes, strides, dtypes[{place}])" for place, y in enumerate(outputs))

    def arguments(number: str) -> str:
        given = [f"at_{x}" if x in tensors else number.format(x=x, place=place) for place, x in enumerate(operands)]
        return ", ".join(["count", *given, *(f"{y}.data_ptr()" for y in outputs)])

    allocating = f"""
        if index is None:
            {allocations("cpu")}
            if count >= {HUGE_FROM}:
                prefer_huge_pages({", ".join(outputs)})
        else:
            {allocations("cuda")}"""
    overlaps = [
        f"-{x}.nbytes < at_{x} - at_{last} < size and (at_{x} != at_{last} or {x}.nbytes != size)" for x in tensors[:-1]
    ]
    overwriting = f"""
        size = {last}.nbytes
        if {" or ".join(overlaps)}:
            return None
        increment_version({last})"""
    source = f"""
def factory(plans, latest):
    def shortcut({", ".join(operands)}, out=None):
        nonlocal latest
        if is_compiling() or out is not None or function_modes() or dispatch_modes() or forward_ad._current_level >= 0:
            return None
        try:  # on a tensor that has no memory or no shape, the guard would end the process
            shape = {first}.shape
            if not ({" and ".join(f"(at_{x} := {x}.data_ptr())" for x in tensors)}):
                return None
            key = None if {" and ".join(are_flat)} else ({", ".join(f"{x}.shape, {x}.stride()" for x in tensors)})
        except RuntimeError:
            return None
        plan = latest
        if not ({passes}):
            plan = plans.get(({", ".join(f"{x}.dtype, {x}.device, {x}.ndim, {x}.requires_grad" for x in tensors)}))
            if plan is None or not ({passes}):
                return None
            latest = plan
        _, requires_grad, record, run, flat, layouts, dtypes, index = plan
        if requires_grad and is_grad_enabled():
            return record and record({", ".join(operands)})
        if index is not None and index != torch._C._cuda_getDevice():
            return None
        if key is None:
            sizes, strides, count = contiguous(shape)
        elif layout := layouts.get(key):
            sizes, strides, count, flat = layout
        else:
            return None{allocating if results else overwriting}
        if index is None:
            flat({arguments("run.packers[{place}]({x})")})
        else:
            flat(run.stream(), {arguments("{x}")})
        return {", ".join(outputs) or last}
    return shortcut
"""
    namespace: dict[str, Any] = dict(_NAMES)
    exec(compile(source, "<lanewise tensor call>", "exec"), namespace)
    return namespace["factory"]


def _extend(
    task: Task,
    operands: Sequence[Any],
    results: Sequence[Tensor],
    home: dict[Hashable, Any],
    key: Hashable,
    *,
    record: Callable[..., Any] | None = None,
    into: bool = False,
) -> None:
    """Makes the shortcut at `home[key]` serve operands like these, with which a call just bypassed the dispatcher."""
    given = [*operands, *results] if into else operands
    first, *_ = tensors = tensors_among(given)
    if any(x.device != first.device for x in tensors):
        return
    plans = task.root.compiled.setdefault(("torch", "plans", key, into), {})
    kind = tuple(part for x in tensors for part in (x.dtype, x.device, x.ndim, x.requires_grad))
    run, result = launcher(task, operands, first.device), results[0]
    layouts = task.root.compiled.setdefault(("torch", "layouts", run), {})  # a plan is replaced, and these stay
    if len(layouts) >= _MOST_LAYOUTS:
        layouts.clear()
    if result.numel() and not into:
        layout = tuple(result.shape), result.stride(), result.numel(), for_layout(run, operands, results)
        layouts[tuple(part for x in tensors for part in (x.shape, x.stride()))] = layout
    any_sizes = [[[None] * x.ndim] for x in tensors]
    guards = [
        _GUARDS.TensorGuards(x, dynamic_dims_sizes=sizes, dynamic_dims_strides=sizes).check
        for x, sizes in zip(tensors, any_sizes, strict=True)
    ]
    requires_grad = any(x.requires_grad for x in tensors)
    plans[kind] = plan = guards, requires_grad, record, run, run.flat, layouts, run.result_dtypes, first.device.index
    home[key] = _factory(tuple(isinstance(x, Tensor) for x in given), 0 if into else len(results))(plans, plan)


def _has_fixed_type(task: Task, operands: Sequence[Any]) -> bool:
    """PyTorch's default type may change."""
    voters = tensors_among([x for place, x in enumerate(operands) if place not in task.root.definition.conditions])
    return not task.result.is_float or any(x.is_floating_point() for x in voters)


def remember_call(task: Task, operands: Sequence[Any], results: Sequence[Tensor], record: Callable[..., Any]) -> None:
    """Lets the Kernel itself take the short way. The task's type must be the one that promotion gave.

    `record(*operands)` makes the call for autograd to see.
    """
    classes = tuple(map(type, operands))
    key = classes if len(classes) > 1 else classes[0]
    if _has_fixed_type(task, operands) and forward_ad._current_level < 0:  # forward mode never takes the short way
        _extend(task, operands, results, task.root.shortcuts, key, record=record)


def remember_call_into(task: Task, operands: Sequence[Any], out: Tensor) -> None:
    """The same, for contiguous tensors and one `out`."""
    if _has_fixed_type(task, operands) and all(x.is_contiguous() for x in (*tensors_among(operands), out)):
        _extend(task, operands, [out], task.root.layouts, layout_key(*operands, out), into=True)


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
    _extend(task, operands, results, task.root.compiled, key)
    return results
