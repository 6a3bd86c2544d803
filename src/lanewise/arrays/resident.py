"""Calls on arrays that are on a device already."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import Call, returned
from lanewise.arrays.checks import check_outputs, common_shape
from lanewise.arrays.device_arrays import DeviceArray
from lanewise.arrays.device_jobs import Job, find_job, is_value, store_job
from lanewise.arrays.host import as_operand
from lanewise.arrays.numpy_types import PYTHON_NUMBERS
from lanewise.lang.types import Type
from lanewise.runtimes import load
from lanewise.runtimes.queues import Queue


def apply_on_device(call: Call) -> Any:
    """At least one of the call's arrays is a DeviceArray."""
    operands = [x if type(x) is DeviceArray else as_operand(call.name, x) for x in call.operands]
    if any(isinstance(x, np.ma.MaskedArray) for x in operands):
        raise TypeError(f"{call.name} cannot mix masked and device arrays, which have no mask; pass x.filled(value)")
    mask = call.options.get("where", True)
    mask = mask if type(mask) is DeviceArray else as_operand(call.name, mask)
    given = [out for out in call.out if out is not None]
    arrays = [x for x in (*operands, mask) if not is_value(x)] + given
    queue = _common_queue(call, arrays)
    job = find_job(call, operands, queue.device)
    shape = common_shape(call.name, arrays, given)
    if call.out or call.options:
        _check_keywords(call, job, mask)
    if not given and 0 not in shape:
        run = _Plain(queue, job, shape, operands)
        if not call.options and all(type(x) in (DeviceArray, *PYTHON_NUMBERS) for x in call.operands):
            classes = tuple(map(type, operands))
            call.kernel.shortcuts[classes if len(classes) > 1 else classes[0]] = run.if_alike
        return run(operands)
    outs = [
        DeviceArray.empty(queue, type_, shape) if out is None else out
        for out, type_ in zip(call.out or [None] * len(job.result_types), job.result_types, strict=True)
    ]
    if 0 not in shape and (not is_value(mask) or mask):
        _fill(call, job, _inputs(job, operands), outs, None if is_value(mask) else mask)
    return returned(outs)


def _inputs(job: Job, operands: Sequence[Any]) -> list[Any]:
    return [x if type(x) is DeviceArray else job.value(place, x) for place, x in enumerate(operands)]


def _likeness(operands: Sequence[Any]) -> list[Any]:
    return [(x.queue, x.type, x.shape) if type(x) is DeviceArray else None for x in operands]


class _Plain:
    """A call that has passed its checks and makes its own results. The next one with like operands skips the checks."""

    def __init__(self, queue: Queue, job: Job, shape: tuple[int, ...], operands: Sequence[Any]) -> None:
        self._queue, self._job, self._shape, self._likeness = queue, job, shape, _likeness(operands)

    def __call__(self, operands: Sequence[Any]) -> Any:
        results = [DeviceArray.empty(self._queue, type_, self._shape) for type_ in self._job.result_types]
        self._job.run(self._queue, _inputs(self._job, operands), results)
        return returned(results)

    def if_alike(self, *operands: Any) -> Any:
        return self(operands) if _likeness(operands) == self._likeness else None


def _common_queue(call: Call, arrays: Sequence[Any]) -> Queue:
    queue = next(x.queue for x in arrays if type(x) is DeviceArray)
    for array in arrays:
        if type(array) is not DeviceArray or array.queue is not queue:
            other = array.queue.device if type(array) is DeviceArray else "the host"
            raise ValueError(
                f"{call.name} has arrays on two devices, {queue.device} and {other}; "
                "move them to one with lanewise.to_device(x, backend) or np.asarray(x)"
            )
    if call.backend not in (None, queue.device.backend):
        load(call.backend)  # a misspelt name has its own message
        raise ValueError(
            f"{call.name} was asked for backend={call.backend!r}, but its arrays are on {queue.device}; "
            "leave out backend=, or move them with lanewise.to_device(x, backend) or np.asarray(x)"
        )
    return queue


def _check_keywords(call: Call, job: Job, mask: Any) -> None:
    check_outputs(call, job.result_types)
    if not is_value(mask) and mask.type is not Type.BOOL:
        raise TypeError(f"{call.name} takes booleans for `where`, not {mask.type}")
    if call.options.get("order") not in (None, "K", "A", "C"):
        raise ValueError(f"{call.name} lays out a result on a device in C order only")


def _fill(call: Call, job: Job, inputs: Sequence[Any], outs: Sequence[DeviceArray], mask: DeviceArray | None) -> None:
    """Results that need a mask or a cast take a second launch."""
    queue, shape = outs[0].queue, outs[0].shape
    results = [
        out if mask is None and out.type is type_ else DeviceArray.empty(queue, type_, shape)
        for out, type_ in zip(outs, job.result_types, strict=True)
    ]
    _overwrite(call, job, inputs, results)
    for result, out in zip(results, outs, strict=True):
        if result is not out:
            store = store_job(call.kernel, queue.device, result.type, out.type, masked=mask is not None)
            _overwrite(call, store, [result] if mask is None else [result, mask, out], [out])


def _overwrite(call: Call, job: Job, inputs: Sequence[Any], outs: Sequence[DeviceArray]) -> None:
    """Runs a job whose results may share buffers with its inputs."""
    queue = outs[0].queue

    def shares(x: Any, out: DeviceArray) -> bool:
        return type(x) is DeviceArray and x.lease.buffer == out.lease.buffer

    def unless_overlapped(x: Any) -> Any:
        if not any(shares(x, out) and x.place != out.place for out in outs):
            return x
        copy = DeviceArray.empty(queue, x.type, x.shape)
        store_job(call.kernel, queue.device, x.type, x.type, masked=False).run(queue, [x], [copy])
        return copy

    if queue.device.works_in_place:
        job.run(queue, [unless_overlapped(x) for x in inputs], outs)
        return
    # Such a device has no views, so an array can simply move to another buffer.
    targets = [
        DeviceArray.empty(queue, out.type, out.shape) if any(shares(x, out) for x in (*inputs, *outs[:place])) else out
        for place, out in enumerate(outs)
    ]
    job.run(queue, inputs, targets)
    for out, target in zip(outs, targets, strict=True):
        out.lease = target.lease
