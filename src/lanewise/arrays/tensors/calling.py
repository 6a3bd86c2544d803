"""A user's call on tensors: its checks, its type, and `out`."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lanewise.arrays.calls import Call, returned, unsupported_type
from lanewise.arrays.tensors.computing import (
    can_bypass_dispatcher,
    can_write_to,
    compute,
    is_differentiated,
    tensors_among,
)
from lanewise.arrays.tensors.layouts import common_device, common_shape
from lanewise.arrays.tensors.operators import evaluate, record, untraced
from lanewise.arrays.tensors.promotion import autocast_widens, result_type, to_type
from lanewise.arrays.tensors.shortcuts import remember_call, remember_call_into
from lanewise.arrays.tensors.tasks import Task
from lanewise.lang.types import Type

_NUMBERS = (bool, int, float, torch.SymBool, torch.SymInt, torch.SymFloat)


def _as_operand(name: str, x: Any) -> Any:
    if isinstance(x, Tensor):
        if x.is_nested or x.layout is not torch.strided:
            raise TypeError(f"{name} takes strided tensors, not {'nested ones' if x.is_nested else x.layout}")
        to_type(name, x.dtype)
        return x
    x = x.item() if isinstance(x, np.generic) else x
    if isinstance(x, complex | str):
        raise unsupported_type(name, type(x).__name__)
    if not isinstance(x, _NUMBERS):
        raise TypeError(f"{name} cannot mix tensors and {type(x).__name__}: convert it with torch.as_tensor")
    return x


def _check_out(call: Call, tensors: Sequence[Tensor], dtypes: Sequence[torch.dtype], device: torch.device) -> None:
    """Empty tensors are resized, as PyTorch does."""
    if len(call.out) != len(dtypes):
        raise ValueError(f"{call.name} has {len(dtypes)} result(s), but `out` has {len(call.out)}")
    outs, shape = (
        [(out, dtype) for out, dtype in zip(call.out, dtypes, strict=True) if out is not None],
        common_shape(tensors),
    )
    for out, dtype in outs:
        if not isinstance(out, Tensor):
            raise TypeError(f"{call.name} of tensors needs a tensor for `out`, not {type(out).__name__}")
        _as_operand(call.name, out)
        if torch.is_grad_enabled() and any(x.requires_grad for x in (*tensors, out)):
            raise RuntimeError(f"{call.name} cannot be differentiated with `out`, but a tensor requires grad")
        if out.device != device:
            raise RuntimeError(f"{call.name} has its operands on {device}, but `out` on {out.device}")
        if not torch.can_cast(dtype, out.dtype):
            raise RuntimeError(f"{call.name} cannot cast its result from {dtype} to {out.dtype}")
        if out.shape != shape and out.numel():
            raise RuntimeError(f"{call.name} has a result of shape {tuple(shape)}, but `out` has {tuple(out.shape)}")
    for out, _ in outs:
        if out.shape != shape:
            out.resize_(shape)


def _into(call: Call, task: Task, operands: Sequence[Any], device: torch.device) -> Sequence[Tensor]:
    tensors, dtypes = tensors_among(operands), task.result_dtypes()
    _check_out(call, tensors, dtypes, device)
    if (
        [getattr(out, "dtype", None) for out in call.out] == dtypes
        and can_bypass_dispatcher([*tensors, *call.out])
        and not is_differentiated(tensors)
        and all(can_write_to(out, tensors) for out in call.out)
    ):
        torch.autograd.graph.increment_version(call.out)
        results = compute(task, operands, call.out)
        if len(results) == 1 and not call.options:
            remember_call_into(task, operands, results[0])
        return results
    return [
        result if out is None else out.copy_(result)
        for out, result in zip(call.out, evaluate(task, operands), strict=True)
    ]


def _through_stand_ins(call: Call, stand_ins: Sequence[Any]) -> Any:
    """Hands the call to objects that act as tensors, such as those of torch.fx."""
    parameters = call.kernel.definition.signature.parameters.values()
    named = {p.name: x for p, x in zip(parameters, call.operands, strict=True) if p.kind is p.KEYWORD_ONLY}
    given = {key: value for key, value in (("out", call.out), ("backend", call.backend)) if value}
    by_position = call.operands[: len(parameters) - len(named)]
    return torch.overrides.handle_torch_function(call.kernel, stand_ins, *by_position, **named, **given, **call.options)


def _recorder(task: Task) -> Callable[..., Any]:
    """The kernel keeps it, so it must not keep the kernel."""
    kernel, type_ = weakref.ref(task.root), task.result
    return lambda *operands: returned(record(Task(kernel(), type_), *operands))  # type: ignore[arg-type]


@untraced
def run(call: Call) -> Any:
    if stand_ins := [x for x in call.operands if not isinstance(x, Tensor) and hasattr(x, "__torch_function__")]:
        return _through_stand_ins(call, stand_ins)
    definition, operands = call.kernel.definition, [_as_operand(call.name, x) for x in call.operands]
    tensors = tensors_among(operands)
    if not tensors:
        raise TypeError(f"{call.name} needs a tensor among its operands to write to a tensor")
    if unknown := call.options.keys() - {"dtype"}:
        raise TypeError(f"{call.name} does not take `{min(unknown)}` with tensors")
    device = common_device(call.name, tensors)
    if call.backend not in (None, device.type):
        raise ValueError(f"{call.name} runs tensors where they are, on {device}, and not on {call.backend!r}")
    dtype = call.options.get("dtype")
    task = Task(call.kernel, result_type(definition, operands, dtype))
    if task.result.is_float:  # an operator's Scalar holds only 64 bits
        operands = [float(x) if type(x) is int and abs(x) >> 63 else x for x in operands]
    if call.out:
        results = _into(call, task, operands, device)
    elif dtype is not None:
        results = evaluate(task, operands)
    elif autocast_widens(definition, task.result, device) and torch.is_autocast_enabled("cuda"):
        results = evaluate(Task(call.kernel, Type.F32), operands)
    elif can_bypass_dispatcher(tensors):
        results = record(task, *operands) if is_differentiated(tensors) else compute(task, operands)
        remember_call(task, operands, results, _recorder(task))
    else:
        results = evaluate(task, operands)
    return returned(results)
