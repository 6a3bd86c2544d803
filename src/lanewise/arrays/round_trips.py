"""Host arrays on a device's back end: each piece is sent, computed and brought back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise.arrays.calls import Call
from lanewise.arrays.checks import check_outputs
from lanewise.arrays.device_arrays import DeviceArray
from lanewise.arrays.device_jobs import Job, find_job, is_value
from lanewise.arrays.host import as_mask, as_operand
from lanewise.arrays.numpy_types import to_dtype
from lanewise.arrays.subclasses import overrides_ufuncs, wrap
from lanewise.runtimes.queues import Queue, open_queue

_PIECE = 1 << 21
"""In elements. It fits the least texture and binding that the APIs allow, and Ctrl-C can come between two."""


def apply(call: Call) -> Any:
    assert call.backend is not None
    queue = open_queue(call.backend)
    operands = [as_operand(call.name, operand) for operand in call.operands]
    outs = call.out
    for array in (*operands, *outs):
        if overrides_ufuncs(array):
            raise TypeError(f"{call.name} does not take {type(array).__name__} on a device; pass np.asarray(x)")
    if not all(out is None or isinstance(out, np.ndarray) for out in outs):
        raise TypeError(f"{call.name} takes arrays for `out`")
    job = find_job(call, operands, queue.device)
    check_outputs(call, job.result_types)
    outs = outs or (None,) * len(job.result_types)
    return wrap(_compute(queue, job, operands, outs, call.options), operands, outs, call.options)


def _compute(
    queue: Queue, job: Job, operands: Sequence[Any], outs: Sequence[Any], options: dict[str, Any]
) -> list[NDArray[Any]]:
    """NumPy's iterator broadcasts, casts, allocates, and copies only what is not contiguous already."""
    typed = list(zip(operands, job.operand_types, strict=True))
    values = [job.value(place, x) if is_value(x) else None for place, x in enumerate(operands)]
    arrays = [(x, type_) for x, type_ in typed if not is_value(x)]
    mask = np.asarray(as_mask(job.program.name, options.get("where", True)))
    if mask.dtype != bool:
        raise TypeError(f"{job.program.name} takes booleans for `where`, not {mask.dtype}")
    is_masked = bool(mask.ndim or not mask)
    reading: Any = ["readonly", "contig", "aligned", "overlap_assume_elementwise"]
    writing: Any = ["readwrite" if is_masked else "writeonly", "allocate", "no_subtype", "no_broadcast", reading[-1]]
    iterator = np.nditer(
        [*(x for x, _ in arrays), mask, *outs],
        ["external_loop", "buffered", "delay_bufalloc", "zerosize_ok", "copy_if_overlap"],
        [reading] * len(arrays) + [["readonly"]] + [writing] * len(outs),
        [to_dtype(type_) for _, type_ in arrays]
        + [None]
        + [to_dtype(type_) if out is None else None for out, type_ in zip(outs, job.result_types, strict=True)],
        order=options.get("order") or "K",
        casting="unsafe",
        buffersize=_PIECE,
    )
    with iterator:
        iterator.reset()
        for pieces in iterator:
            shape = pieces[0].shape
            sent = (DeviceArray(queue, queue.upload(x, t), t, shape) for x, (_, t) in zip(pieces, arrays, strict=False))
            results = [DeviceArray.empty(queue, type_, shape) for type_ in job.result_types]
            job.run(queue, [next(sent) if value is None else value for value in values], results)
            for result, target in zip(results, pieces[len(arrays) + 1 :], strict=True):
                if is_masked or target.dtype != result.dtype or not target.flags.carray:
                    np.copyto(target, np.asarray(result), "unsafe", where=pieces[len(arrays)])
                else:
                    queue.read(result.lease.buffer, target)
        return list(iterator.operands[-len(outs) :])
