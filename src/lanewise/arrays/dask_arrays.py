"""Dask's arrays and frames, which stay lazy. Each task runs the kernel on one chunk, on one thread."""

from __future__ import annotations

import functools
import operator
import pickle
import sys
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from lanewise.arrays.calls import Call, Callee, unsupported_type
from lanewise.arrays.columns import count_results, refuse_outputs, results_of, returned
from lanewise.arrays.host import as_operand
from lanewise.runtimes.cpu.threads import one_thread


@functools.lru_cache(maxsize=32)
def _arrived(pickled: bytes) -> Callee:
    """So that a worker compiles a kernel once, and not for each chunk."""
    return pickle.loads(pickled)


def _pickled(kernel: Callee) -> bytes:
    if ("dask",) not in kernel.compiled:
        kernel.compiled["dask",] = pickle.dumps(kernel)
    return kernel.compiled["dask",]


def _task_in_worker(pickled: bytes, *rest: Any) -> _Task:
    return _Task(_arrived(pickled), *rest)


class _Task:
    """A call, but for its operands. It gives one result, or all as a tuple if `result` is None."""

    def __init__(self, kernel: Callee, backend: str | None, options: dict[str, Any], result: int | None) -> None:
        self._call, self._result = Call(kernel, (), (), backend, options), result
        self.__name__ = kernel.definition.name

    def __reduce__(self) -> tuple[Any, ...]:
        return _task_in_worker, (_pickled(self._call.kernel), self._call.backend, self._call.options, self._result)

    def __dask_tokenize__(self) -> Any:
        return self.__reduce__()[1]

    def __call__(self, *chunks: Any) -> Any:
        with one_thread():
            results = results_of(self._call, chunks)
        return results if self._result is None else results[self._result]


def _empty_results(call: Call, operands: Sequence[Any]) -> tuple[Any, ...]:
    """They show the results' types, and a mistake raises now. The back end may be on the workers only."""
    return results_of(call._replace(backend=None), operands)


def _on_arrays(call: Call) -> list[da.Array]:
    operands = [x if isinstance(x, da.Array) else as_operand(call.name, x) for x in call.operands]
    operands = [da.from_array(x) if isinstance(x, np.ndarray) else x for x in operands]
    arrays = [x for x in operands if isinstance(x, da.Array)]
    axes = tuple(reversed(range(len(da.core.broadcast_shapes(*(x.shape for x in arrays))))))
    metas = _empty_results(call, [meta_from_array(x, 1) if isinstance(x, da.Array) else x for x in operands])
    metas = tuple(meta_from_array(meta, len(axes)) for meta in metas)
    indexed = [part for x in operands for part in (x, axes[len(axes) - x.ndim :] if isinstance(x, da.Array) else None)]
    task = _Task(call.kernel, call.backend, call.options, 0 if len(metas) == 1 else None)
    whole = da.blockwise(task, axes, *indexed, meta=metas[0])
    if len(metas) == 1:
        return [whole]
    return [da.blockwise(operator.getitem, axes, whole, axes, at, None, meta=meta) for at, meta in enumerate(metas)]


def _on_frames(call: Call, frames: Any) -> list[Any]:
    metas = _empty_results(call, [getattr(x, "_meta_nonempty", x) for x in call.operands])
    tasks = [_Task(call.kernel, call.backend, call.options, result) for result in range(count_results(call))]
    return [frames.map_partitions(task, *call.operands, meta=meta) for task, meta in zip(tasks, metas, strict=True)]


def apply(call: Call) -> Any:
    refuse_outputs(call, "Dask collections")
    frames = sys.modules.get("dask.dataframe")
    others = [x for x in call.operands if type(x).__module__.startswith("dask") and not isinstance(x, da.Array)]
    for operand in others:
        if not (frames and isinstance(operand, frames.DataFrame | frames.Series)):
            raise unsupported_type(call.name, f"Dask's {type(operand).__name__}")
    if others and any(isinstance(x, np.ndarray | da.Array | list | tuple) and np.ndim(x) for x in call.operands):
        raise TypeError(f"{call.name} cannot line an array up with a Dask frame's partitions: make it a column")
    return returned(_on_frames(call, frames) if others else _on_arrays(call))
