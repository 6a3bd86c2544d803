"""pandas: Series, DataFrame, Index, and nullable or Arrow-backed arrays. Labels align as in pandas' operators."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lanewise.arrays.calls import Call, unsupported_type
from lanewise.arrays.columns import count_results, refuse_outputs, results_of, returned
from lanewise.arrays.host import as_operand

_NULLABLE = (pd.arrays.FloatingArray, pd.arrays.IntegerArray, pd.arrays.BooleanArray, pd.arrays.ArrowExtensionArray)
_COLUMNS = (pd.Series, pd.Index, pd.api.extensions.ExtensionArray)


def _values(name: str, operand: Any) -> Any:
    """A number, a NumPy array, or a nullable array."""
    if not isinstance(operand, _COLUMNS):
        return as_operand(name, operand)
    if isinstance(operand.dtype, np.dtype) or isinstance(operand, pd.arrays.NumpyExtensionArray):
        return operand.to_numpy()
    array = getattr(operand, "array", operand)
    if not isinstance(array, _NULLABLE) or getattr(array.dtype, "numpy_dtype", np.dtype(object)).kind not in "biuf":
        raise unsupported_type(name, operand.dtype)
    return array


def _filled(array: Any) -> Any:
    """With 1 for what is missing, which few functions find hard."""
    dtype = array.dtype.numpy_dtype
    return array.to_numpy(dtype, na_value=dtype.type(1).item())


def _nullable(values: Any, missing: Any, in_arrow: bool) -> Any:
    """pandas decides whether a NaN counts as missing."""
    array = pd.array(values.astype(np.float32) if values.dtype == np.float16 else values, copy=False)
    array[np.broadcast_to(missing, values.shape)] = pd.NA
    return array.astype(f"{array.dtype.numpy_dtype}[pyarrow]") if in_arrow else array


def _on_columns(call: Call, operands: Sequence[Any]) -> Sequence[Any]:
    """A result is missing wherever an operand is."""
    values = [_values(call.name, operand) for operand in operands]
    nullable = [x for x in values if isinstance(x, _NULLABLE)]
    filled = [_filled(x) if isinstance(x, _NULLABLE) else x for x in values]
    results = results_of(call, filled)
    if results[0].ndim != 1:
        raise ValueError(f"{call.name} has a result of shape {results[0].shape}, which a pandas column cannot hold")
    if not nullable:
        return results
    missing = functools.reduce(np.logical_or, (x.isna() for x in nullable))
    in_arrow = any(isinstance(x, pd.arrays.ArrowExtensionArray) for x in nullable)
    return [_nullable(result, missing, in_arrow) for result in results]


def _aligned(operands: Sequence[Any], kinds: Any) -> list[Any]:
    """The operands of these kinds, on the union of their labels. A Series lies along a DataFrame's columns."""
    operands = list(operands)
    first, *others = sorted(
        (place for place, x in enumerate(operands) if isinstance(x, kinds)), key=lambda place: -operands[place].ndim
    )
    for place in [*others, *others[:-1]]:  # the second round brings the earlier ones up to the whole union
        if operands[first].ndim == 1 and operands[first].index.is_(operands[place].index):
            continue  # columns of one frame: `align` would only copy them
        axis = 1 if operands[first].ndim > operands[place].ndim else None
        operands[first], operands[place] = operands[first].align(operands[place], axis=axis)
    return operands


def _shared_name(columns: Sequence[Any]) -> Any:
    return columns[0].name if len({column.name for column in columns}) == 1 else None


def _on_frames(call: Call) -> Sequence[Any]:
    operands = _aligned(call.operands, (pd.DataFrame, pd.Series))
    frames = [x for x in operands if isinstance(x, pd.DataFrame)]
    first = frames[0]
    operands = [x if isinstance(x, pd.DataFrame) else _values(call.name, x) for x in operands]
    dtypes = [set(frame.dtypes) for frame in frames]
    is_plain = all(len(kinds) == 1 and isinstance(*kinds, np.dtype) for kinds in dtypes)  # type: ignore[call-arg]
    if is_plain and not any(isinstance(x, _NULLABLE) for x in operands):
        blocks = results_of(call, [x.to_numpy() if isinstance(x, pd.DataFrame) else x for x in operands])
        results = [pd.DataFrame(block, first.index, first.columns, copy=False) for block in blocks]
    else:
        columns = [_on_columns(call, [_column(x, at, first.shape) for x in operands]) for at in range(first.shape[1])]
        results = [
            pd.DataFrame({at: column[which] for at, column in enumerate(columns)}, first.index, copy=False)
            for which in range(count_results(call))
        ]
    return [result.set_axis(first.columns, axis=1).__finalize__(first) for result in results]


def _column(operand: Any, at: int, shape: tuple[int, int]) -> Any:
    if isinstance(operand, pd.DataFrame):
        return operand.iloc[:, at]
    if isinstance(operand, _NULLABLE):
        return operand[at : at + 1]
    return np.broadcast_to(operand, shape)[:, at] if np.ndim(operand) else operand


def apply(call: Call) -> Any:
    refuse_outputs(call, "pandas objects")
    if any(isinstance(x, pd.DataFrame) for x in call.operands):
        return returned(_on_frames(call))
    if any(isinstance(x, pd.Series) for x in call.operands):
        operands = _aligned(call.operands, pd.Series)
        series = [x for x in operands if isinstance(x, pd.Series)]
        index, name = series[0].index, _shared_name(series)
        results = [pd.Series(x, index, copy=False).__finalize__(series[0]) for x in _on_columns(call, operands)]
        for result in results:
            result.name = name
        return returned(results)
    if indexes := [x for x in call.operands if isinstance(x, pd.Index)]:
        return returned([pd.Index(result, name=_shared_name(indexes)) for result in _on_columns(call, call.operands)])
    if not any(isinstance(x, _COLUMNS) for x in call.operands):
        foreign = next(x for x in call.operands if type(x).__module__.startswith("pandas"))
        raise unsupported_type(call.name, type(foreign).__name__)
    wrap = pd.arrays.NumpyExtensionArray
    return returned([wrap(x) if isinstance(x, np.ndarray) else x for x in _on_columns(call, call.operands)])
