"""The short way, for contiguous tensors of one shape that need no gradient.

Its code is written out for each pattern of tensors and numbers, since a loop over the operands would cost as much
as all of PyTorch's own call. It gives None for a call that has to go the long way.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from lanewise.arrays.tensors.launchers import CpuLauncher, launcher
from lanewise.arrays.tensors.promotion import autocast_widens
from lanewise.arrays.tensors.tasks import Task

_NAMES = {
    "dispatch_modes": torch._C._len_torch_dispatch_stack,
    "function_modes": torch._C._is_torch_function_mode_enabled,
    "transforms": torch._C._are_functorch_transforms_active,
    "tracing": torch._C._is_tracing,
    "forward_ad": forward_ad,
    "is_grad_enabled": torch.is_grad_enabled,
    "is_autocast_enabled": torch.is_autocast_enabled,
    "empty_like": torch.empty_like,
}


@functools.lru_cache(maxsize=64)
def _factory(is_tensor: tuple[bool, ...], results: int) -> Callable[..., Callable[..., Any]]:
    """The conditions are those of `can_bypass_dispatcher` and `is_differentiated`."""
    operands = [f"x{place}" for place in range(len(is_tensor))]
    first, *others = tensors = [x for x, tensor in zip(operands, is_tensor, strict=True) if tensor]
    outputs = [f"y{place}" for place in range(results)]
    usable = [f"{x}.is_contiguous() and not {x}.is_neg() and (at_{x} := {x}.data_ptr())" for x in tensors]
    usable += [f"{x}.shape == {first}.shape" for x in others]
    allocate = "empty_like({x}) if dtypes is None else empty_like({x}, dtype=dtypes[{place}])"
    allocations = [f"{y} = {allocate.format(x=first, place=place)}" for place, y in enumerate(outputs)]

    def arguments(number: str) -> str:
        given = [f"at_{x}" if x in tensors else number.format(x=x, place=place) for place, x in enumerate(operands)]
        return ", ".join(["count", *given, *(f"{y}.data_ptr()" for y in outputs)])

    source = f"""
def factory(plans):
    def shortcut({", ".join(operands)}):
        if dispatch_modes() or function_modes() or transforms() or tracing() or forward_ad._current_level >= 0:
            return None
        if ({" or ".join(f"{x}.requires_grad" for x in tensors)}) and is_grad_enabled():
            return None
        try:
            plan = plans[{", ".join(f"{x}.dtype, {x}.is_cpu or {x}.device" for x in tensors)}]
            if not ({" and ".join(usable)}) or {first}.is_nested:
                return None
        except (KeyError, RuntimeError):
            return None
        flat, stream, packers, dtypes, limit, widens = plan
        count = {first}.numel()
        if count >= limit or (widens and is_autocast_enabled("cuda")):
            return None
        {"; ".join(allocations)}
        if stream is None:
            flat({arguments("packers[{place}]({x})")})
        else:
            flat(stream(), {arguments("{x}")})
        return {", ".join(outputs)}
    return shortcut
"""
    namespace: dict[str, Any] = dict(_NAMES)
    exec(compile(source, "<lanewise tensor call>", "exec"), namespace)
    return namespace["factory"]


def remember(task: Task, operands: Sequence[Any], device: torch.device) -> None:
    """Opens the short way to calls like this one, whose type must be the one that promotion gives."""
    kernel, tensors = task.root, [x for x in operands if isinstance(x, Tensor)]
    if not all(x.shape == tensors[0].shape and x.device == device for x in tensors):
        return
    voters = [x for place, x in enumerate(operands) if place not in kernel.definition.conditions]
    if task.result.is_float and not any(isinstance(x, Tensor) and x.is_floating_point() for x in voters):
        return  # the type is PyTorch's default, which may change
    classes = tuple(map(type, operands))
    plans = kernel.compiled.setdefault(("torch", classes), {})
    key = tuple(part for x in tensors for part in (x.dtype, x.is_cpu or x.device))
    if key in plans:
        return
    run, dtypes = launcher(task, operands, device), task.result_dtypes()
    stream, packers = (None, run.packers) if isinstance(run, CpuLauncher) else (run.stream, None)
    other_dtypes = None if set(dtypes) == {tensors[0].dtype} else dtypes
    widens = autocast_widens(kernel.definition, task.result, device)
    plans[key] = run.flat, stream, packers, other_dtypes, run.flat_below, widens
    factory = _factory(tuple(isinstance(x, Tensor) for x in operands), len(dtypes))
    kernel.shortcuts[classes if len(classes) > 1 else classes[0]] = factory(plans)
