"""Dask's arrays, which stay lazy. Each task runs the kernel on one chunk, on one thread."""

from __future__ import annotations

import functools
import importlib
import operator
import pickle
from collections.abc import Sequence
from typing import Any

import dask.array as da
import numpy as np
from dask.array.utils import meta_from_array

from lanewise.arrays.calls import Call, Callee, returned, unsupported_type
from lanewise.arrays.columns import refuse_outputs, results_of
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


def _task_in_worker(pickled: bytes, *rest: Any) -> Task:
    return Task(_arrived(pickled), *rest)


class Task:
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


def sample_results(call: Call, operands: Sequence[Any]) -> tuple[Any, ...]:
    """They show the results' types, and a mistake raises now. The back end may be on the workers only."""
    return results_of(call._replace(backend=None), operands)


def _on_arrays(call: Call) -> list[da.Array]:
    operands = [x if isinstance(x, da.Array) else as_operand(call.name, x) for x in call.operands]
    operands = [da.from_array(x) if isinstance(x, np.ndarray) else x for x in operands]
    arrays = [x for x in operands if isinstance(x, da.Array)]
    axes = tuple(reversed(range(len(da.core.broadcast_shapes(*(x.shape for x in arrays))))))
    metas = sample_results(call, [meta_from_array(x, 1) if isinstance(x, da.Array) else x for x in operands])
    metas = tuple(meta_from_array(meta, len(axes)) for meta in metas)
    indexed = [part for x in operands for part in (x, axes[len(axes) - x.ndim :] if isinstance(x, da.Array) else None)]
    task = Task(call.kernel, call.backend, call.options, 0 if len(metas) == 1 else None)
    whole = da.blockwise(task, axes, *indexed, meta=metas[0])
    if len(metas) == 1:
        return [whole]
    return [da.blockwise(operator.getitem, axes, whole, axes, at, None, meta=meta) for at, meta in enumerate(metas)]


def apply(call: Call) -> Any:
    refuse_outputs(call, "Dask collections")
    if any(type(x).__module__.startswith("dask.dataframe") for x in call.operands):
        return importlib.import_module("lanewise.arrays.dask_frames").apply(call)  # it needs pandas
    for operand in call.operands:
        if type(operand).__module__.startswith("dask") and not isinstance(operand, da.Array):
            raise unsupported_type(call.name, f"Dask's {type(operand).__name__}")
    return returned(_on_arrays(call))
