"""pyopencl's arrays. A call works on their queue and with their allocator, and follows their events."""

from __future__ import annotations

from typing import Any

from pyopencl.array import Array

from lanewise.arrays.calls import Call, returned
from lanewise.arrays.device_arrays import DeviceArray, Place
from lanewise.arrays.numpy_types import to_type
from lanewise.arrays.resident import apply_on_device
from lanewise.runtimes.opencl import OpenCLDevice
from lanewise.runtimes.pools import Lease
from lanewise.runtimes.queues import Queue

_QUEUES: dict[tuple[Any, Any], Queue] = {}


def _queue_for(context: Any, device: Any) -> Queue:
    """One for all of a context's queues, so that they share compiled kernels."""
    key = context, device
    return _QUEUES.get(key) or _QUEUES.setdefault(key, Queue(OpenCLDevice(context, device), reuses=False))


def _unwrap(name: str, array: Any, queue: Queue, context: Any) -> DeviceArray:
    if array.context != context:
        raise ValueError(f"{name} has pyopencl arrays on two devices or contexts; copy them to one")
    size = array.dtype.itemsize
    if not array.dtype.isnative or any(step % size for step in (array.offset, *array.strides)):
        raise ValueError(f"{name} takes pyopencl arrays that are aligned and in native byte order; copy this one")
    view = DeviceArray(queue, Lease(array.base_data), to_type(name, array.dtype), array.shape)
    view.place = Place(array.shape, tuple(stride // size for stride in array.strides), array.offset // size)
    return view


def apply(call: Call) -> Any:
    mask = call.options.get("where")
    arrays = [x for x in (*call.operands, *call.out, mask) if isinstance(x, Array)]
    first: Any = next((x for x in arrays if x.queue is not None), None)
    if first is None:
        raise ValueError(f"{call.name} needs a pyopencl array with a queue; pass x.with_queue(queue)")
    queue = _queue_for(first.context, first.queue.device)
    assert isinstance(queue.device, OpenCLDevice)

    def unwrap(x: Any) -> Any:
        return _unwrap(call.name, x, queue, first.context) if isinstance(x, Array) else x

    unwrapped = call._replace(
        operands=tuple(map(unwrap, call.operands)),
        out=tuple(map(unwrap, call.out)),
        options={keyword: unwrap(value) for keyword, value in call.options.items()},
    )
    events = [event for array in arrays for event in array.events]
    with queue.turn(), queue.device.borrowing(first.queue, first.allocator, events):
        computed = apply_on_device(unwrapped)
    results = computed if isinstance(computed, tuple) else (computed,)
    outs = [
        Array(first.queue, result.shape, result.dtype, allocator=first.allocator, data=result.lease.buffer)
        if out is None
        else out
        for result, out in zip(results, call.out or [None] * len(results), strict=True)
    ]
    for out in outs:
        for event in events:
            out.add_event(event)
    return returned(outs)
