# mypy: allow-untyped-calls
"""Where a call's results go, and how they are laid out. Real and fake tensors follow the same rules."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor

from lanewise.runtimes.layouts import Strided, merge_axes


def common_device(name: str, tensors: Sequence[Tensor]) -> torch.device:
    """A 0-d CPU tensor goes with any device."""
    devices = {x.device for x in tensors if x.dim() or not x.is_cpu} or {tensors[0].device}
    if len(devices) > 1:
        raise RuntimeError(f"{name} has tensors on different devices: {', '.join(sorted(map(str, devices)))}")
    (device,) = devices
    if device.type not in ("cpu", "cuda", "meta"):
        raise TypeError(f"{name} has no back end for {device.type} tensors: move them to the CPU or to CUDA")
    return device


def common_shape(tensors: Sequence[Tensor]) -> torch.Size:
    shape = tensors[0].shape
    if all(x.shape == shape for x in tensors[1:]):
        return shape
    return torch.broadcast_tensors(*tensors)[0].shape  # torch.broadcast_shapes is slower, and imports SymPy


def is_expanded(x: Tensor) -> bool:
    """Whether an axis repeats one element."""
    return not x.is_contiguous() and any(step == 0 and size > 1 for size, step in zip(x.shape, x.stride(), strict=True))


def is_dense(x: Tensor) -> bool:
    """Whether it is contiguous in some order of its axes."""
    return merge_axes(x.shape, [Strided(x.shape, x.stride())]).strides == ((1,),)


def new_results(tensors: Sequence[Tensor], dtypes: Sequence[torch.dtype], device: torch.device) -> list[Tensor]:
    """They take their order of axes from the first tensor that is not broadcast."""
    shape = common_shape(tensors)
    for x in tensors:
        if x.shape == shape and not is_expanded(x):
            order = torch.contiguous_format if x.is_contiguous() else torch.preserve_format
            return [torch.empty_like(x, dtype=dtype, device=device, memory_format=order) for dtype in dtypes]
    return [torch.empty(shape, dtype=dtype, device=device) for dtype in dtypes]
