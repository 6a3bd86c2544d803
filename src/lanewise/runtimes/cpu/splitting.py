"""Cuts a ufunc call on large arrays into pieces, for threads to share and for Ctrl-C to come between.

Most become a walk. Those that need NumPy's buffers, for a cast, a mask or many short axes, are cut in Python.
"""

from __future__ import annotations

import contextvars
import functools
import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from lanewise.runtimes.cpu.direct_calls import data_address
from lanewise.runtimes.cpu.loops import GRAINS_A_ROUND, Loop
from lanewise.runtimes.cpu.ufuncs import DTypes, first_loop
from lanewise.runtimes.cpu.walks import Pool, Route, route
from lanewise.runtimes.layouts import Strided, merge_axes

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
LARGE = 1 << 19
"""From this many elements, even the cheapest kernel's call is worth cutting."""
_GRAINS_WORTH_A_CUT = 64
_BUFFERED = 1 << 15  # elements; with the default, a quarter of this, the changes between copying and computing show


def large_from(loop: Loop) -> int:
    """The fewest elements that repay Python's time to arrange a call, or to wake one of its threads."""
    return min(LARGE, _GRAINS_WORTH_A_CUT * loop.grain)


def _same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return (data_address(a), a.shape, a.strides, a.itemsize) == (data_address(b), b.shape, b.strides, b.itemsize)


def _apart_from(results: Sequence[NDArray[Any]], operand: NDArray[Any]) -> NDArray[Any]:
    overlaps = any(np.may_share_memory(operand, out) and not _same_view(operand, out) for out in results)
    return operand.copy() if overlaps else operand


def _pieces(shape: Sequence[int], size: int) -> Iterator[tuple[int | slice, ...]]:
    """Indices that cover an array in C order, each with about `size` elements."""
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= size)
    step = size // math.prod(shape[axis + 1 :])
    for outer in itertools.product(*map(range, shape[:axis])):
        for start in range(0, shape[axis], step):
            yield (*outer, slice(start, start + step))


def _new_results(inputs: Sequence[Any], outs: Sequence[Any], dtypes: DTypes, order: Any) -> list[NDArray[Any]]:
    """`outs`, with each None replaced by the array that NumPy would have made."""
    flags: Any = [["readonly"]] * len(inputs) + [["writeonly", "allocate", "no_broadcast", "no_subtype"]] * len(outs)
    wanted = [None] * len(inputs) + [dtype if out is None else None for out, dtype in zip(outs, dtypes, strict=True)]
    iterator = np.nditer([*inputs, *outs], ["refs_ok"], flags, wanted, order=order)
    return list(map(np.asarray, iterator.operands[len(inputs) :]))


@functools.cache
def _executor() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and most programs never get here

    return ThreadPoolExecutor(os.cpu_count(), "lanewise")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_executor.cache_clear)


def share_out(work: Callable[[T], object], tasks: Iterable[T], threads: int) -> None:
    """Does every task, on the caller's thread and `threads - 1` more. An error or Ctrl-C stops them all."""
    pending = list(tasks)[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    task = pending.pop()
                except IndexError:
                    return
                work(task)
        finally:
            pending.clear()

    helpers = []
    try:
        try:
            for _ in range(min(threads, len(pending)) - 1):
                helpers.append(_executor().submit(drain))
        except RuntimeError:  # the interpreter is exiting, or has no thread left: the caller does the work
            pass
        drain()
    finally:
        pending.clear()
        for helper in [helper for helper in helpers if not helper.cancel()]:
            helper.result()


def _through_numpy(ufunc: np.ufunc, arrays: Sequence[NDArray[Any]], options: dict[str, Any], threads: int) -> None:
    """`arrays` are the operands, the mask if `options` has one, and the results."""
    last, loop = arrays[-1], first_loop(ufunc)
    axes = sorted(range(last.ndim), key=lambda axis: -abs(last.strides[axis]))
    inputs = [np.broadcast_to(x, last.shape).transpose(axes) for x in arrays[: -ufunc.nout]]
    results = [x.transpose(axes) for x in arrays[-ufunc.nout :]]
    context = contextvars.copy_context()  # holds np.errstate, which governs NumPy's own casts
    context.run(np.setbufsize, _BUFFERED)

    def run(index: Any) -> None:
        where = {"where": inputs[-1][index]} if "where" in options else {}
        operands = (x[index] for x in inputs[: ufunc.nin])
        context.copy().run(ufunc, *operands, out=tuple(x[index] for x in results), **options | where)

    threads = min(threads, last.size // large_from(loop))
    count = threads * math.ceil(last.size / threads / (loop.grain * GRAINS_A_ROUND))
    share_out(run, _pieces(results[0].shape, math.ceil(last.size / count)), threads)


def route_through(ufunc: np.ufunc, dtypes: DTypes, arrays: Sequence[NDArray[Any]]) -> Route | None:
    """None, if they need NumPy's buffers."""
    if [x.dtype for x in arrays] != list(dtypes):
        return None
    return route(first_loop(ufunc), merge_axes(arrays[-1].shape, [Strided(x.shape, x.strides) for x in arrays]))


def call_in_pieces(
    ufunc: np.ufunc,
    dtypes: DTypes,
    operands: Sequence[Any],
    outs: Sequence[NDArray[Any] | None],
    options: dict[str, Any],
    pool: Pool,
) -> list[NDArray[Any]]:
    """A subclass counts as plain memory. `options` are NumPy's keywords, and `operands` have NumPy types."""
    inputs = [np.asarray(x) for x in (*operands, *([options["where"]] if "where" in options else []))]
    results = _new_results(inputs, outs, dtypes[ufunc.nin :], options.get("order") or "K")
    arrays = [*(_apart_from(results, x) for x in inputs), *results]
    if way := route_through(ufunc, dtypes, arrays):
        pool(way.through([*map(data_address, arrays)]))
    else:
        _through_numpy(ufunc, arrays, options, pool.threads_for(math.inf))
    return results
