"""Cuts a ufunc call on large arrays into pieces, for threads to share and for Ctrl-C to come between."""

from __future__ import annotations

import contextvars
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise.runtimes.cpu.threads import share_out

LARGE = 1 << 19
"""Below this many elements, a call is never split."""

_SAMPLE = 1 << 13  # elements timed to learn the cost
_WORTH_A_THREAD = 150e-6  # seconds: about twice the time that waking one takes
_LONGEST_PIECE = 20e-3


def _same_view(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return (a.ctypes.data, a.shape, a.strides, a.itemsize) == (b.ctypes.data, b.shape, b.strides, b.itemsize)


def _pieces(shape: Sequence[int], size: int) -> Iterator[tuple[int | slice, ...]]:
    """Indices that cover an array in C order, each with about `size` elements."""
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= size)
    step = size // math.prod(shape[axis + 1 :])
    for outer in itertools.product(*map(range, shape[:axis])):
        for start in range(0, shape[axis], step):
            yield (*outer, slice(start, start + step))


def _new_results(operands: Sequence[Any], outs: Sequence[Any], dtypes: Sequence[Any], order: Any) -> list[Any]:
    """`outs`, with each None replaced by the array that NumPy would have made."""
    given = [operand for operand in operands if isinstance(operand, np.ndarray)]
    flags: Any = [["readonly"]] * len(given) + [["writeonly", "allocate", "no_broadcast", "no_subtype"]] * len(outs)
    wanted = [None] * len(given) + [dtype if out is None else None for out, dtype in zip(outs, dtypes, strict=True)]
    iterator = np.nditer([*given, *outs], ["refs_ok"], flags, wanted, order=order)
    return list(iterator.operands[len(given) :])


def is_brief(ufunc: np.ufunc, size: int, threads: int) -> bool:
    """Whether, at the pace of its last split call, this one would be over before splitting could pay."""
    return vars(ufunc).get("_pace", math.inf) * size < (2 * _WORTH_A_THREAD if threads > 1 else _LONGEST_PIECE)


def call_in_pieces(
    ufunc: np.ufunc,
    operands: Sequence[Any],
    outs: Sequence[NDArray[Any] | None],
    result_dtypes: Sequence[np.dtype[Any]],
    options: dict[str, Any],
    threads: int,
) -> list[NDArray[Any]]:
    """A subclass counts as plain memory. `options` are NumPy's keywords, with any `where` as an array."""
    inputs = [*operands, options.get("where", True)]
    results = [*map(np.asarray, _new_results(inputs, outs, result_dtypes, options.get("order") or "K"))]
    axes = sorted(range(results[0].ndim), key=lambda axis: -abs(results[0].strides[axis]))

    def arranged(operand: Any) -> Any:
        if not isinstance(operand, np.ndarray):
            return operand
        if any(np.may_share_memory(operand, out) and not _same_view(operand, out) for out in results):
            operand = np.array(operand)
        return np.broadcast_to(operand, results[0].shape).transpose(axes)

    arrays = [*map(arranged, inputs), *(result.transpose(axes) for result in results)]
    context = contextvars.copy_context()  # holds np.errstate, which governs NumPy's own casts

    paces: list[float] = []  # seconds an element

    def run(parts: Sequence[Any]) -> None:
        where = {"where": parts[len(operands)]}
        start = time.perf_counter()
        context.copy().run(ufunc, *parts[: len(operands)], out=tuple(parts[len(inputs) :]), **options | where)
        paces.append((time.perf_counter() - start) / parts[-1].size)

    def cut(index: Any) -> list[Any]:
        return [array[index] if isinstance(array, np.ndarray) else array for array in arrays]

    # The sample's results are thrown away, since `out` may be an input too. With `where`, NumPy casts them both ways.
    sample = cut(next(_pieces(arrays[-1].shape, _SAMPLE)))
    sample[len(inputs) :] = map(np.zeros_like, sample[len(inputs) :])
    run(sample)
    seconds = paces[0] * results[0].size
    threads = max(1, min(threads, int(seconds / _WORTH_A_THREAD)))
    count = threads * math.ceil(seconds / threads / _LONGEST_PIECE)
    size = max(_SAMPLE, math.ceil(results[0].size / max(count, 1)))
    share_out(lambda index: run(cut(index)), _pieces(arrays[-1].shape, size), threads)
    if inputs[-1] is True:  # a mask skips work
        vars(ufunc)["_pace"] = min(paces)
    return results
