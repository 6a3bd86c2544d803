"""pandas: Series, DataFrame, Index, and nullable or Arrow-backed arrays. Labels align as in pandas' operators."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lanewise.arrays.calls import Call, returned, unsupported_type
from lanewise.arrays.columns import column_of, count_results, refuse_outputs, results_of
from lanewise.arrays.host import as_operand

_NULLABLE = (pd.arrays.FloatingArray, pd.arrays.IntegerArray, pd.arrays.BooleanArray, pd.arrays.ArrowExtensionArray)
_LABELLED = (pd.Series, pd.DataFrame)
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


def _joined(indexes: Sequence[pd.Index]) -> tuple[pd.Index, list[Any]]:
    """The union of the labels, and where each index has each of them, or -1.

    Equal indexes stay side by side: joined to each other, they would multiply their repeated labels.
    """
    models = [next(at for at, other in enumerate(indexes) if other.equals(index)) for index in indexes]
    labels, places = indexes[0], {0: np.arange(len(indexes[0]))}
    for model in sorted(set(models) - {0}):
        labels, earlier, own = labels.join(indexes[model], how="outer", return_indexers=True)
        if earlier is not None:
            places = {at: np.append(known, -1)[earlier] for at, known in places.items()}
        places[model] = np.arange(len(labels)) if own is None else own
    return labels, [places[model] for model in models]


def _aligned(call: Call) -> list[Any]:
    """The operands, on the union of their labels. Axes count from the last, so a Series lies along the columns."""
    operands = list(call.operands)
    if len(operands) == 1:
        return operands
    for axis in (-1, -2):
        indexes = {at: x.axes[axis] for at, x in enumerate(operands) if isinstance(x, _LABELLED) and x.ndim >= -axis}
        if all(a.equals(b) for a, b in itertools.pairwise(indexes.values())):
            continue
        shapes = [np.shape(x) for x in operands if not isinstance(x, _LABELLED)]
        if any(len(shape) >= -axis and shape[axis] > 1 for shape in shapes):
            raise ValueError(
                f"{call.name} has operands with different labels, so an array without any has no one order to go by: "
                "make it a Series or a DataFrame"
            )
        labels, positions = _joined(list(indexes.values()))
        for at, own in zip(indexes, positions, strict=True):
            along = operands[at].ndim + axis
            numbered = operands[at].set_axis(range(len(indexes[at])), axis=along)
            if (own < 0).any():  # NumPy's booleans would become objects
                numbered = numbered.convert_dtypes(infer_objects=False, convert_integer=False, convert_floating=False)
            operands[at] = numbered.reindex(own, axis=along).set_axis(labels, axis=along)
    return operands


def _shared_name(columns: Sequence[Any]) -> Any:
    return columns[0].name if len({column.name for column in columns}) == 1 else None


def _on_frames(call: Call) -> Sequence[Any]:
    operands = _aligned(call)
    frames = [x for x in operands if isinstance(x, pd.DataFrame)]
    first = frames[0]
    operands = [x if isinstance(x, pd.DataFrame) else _values(call.name, x) for x in operands]
    dtypes = [set(frame.dtypes) for frame in frames]
    is_plain = all(len(kinds) == 1 and isinstance(*kinds, np.dtype) for kinds in dtypes)  # type: ignore[call-arg]
    if is_plain and not any(isinstance(x, _NULLABLE) for x in operands):
        blocks = results_of(call, [x.to_numpy() if isinstance(x, pd.DataFrame) else x for x in operands])
        results = [first._constructor(block, index=first.index, columns=first.columns, copy=False) for block in blocks]
    else:
        parts = ([_column(call.name, x, at, first.shape) for x in operands] for at in range(first.shape[1]))
        columns = [_on_columns(call, part) for part in parts]
        results = [
            first._constructor({at: column[which] for at, column in enumerate(columns)}, index=first.index, copy=False)
            for which in range(count_results(call))
        ]
    return [result.set_axis(first.columns, axis=1).__finalize__(first) for result in results]


def _column(name: str, operand: Any, at: int, shape: tuple[int, int]) -> Any:
    if isinstance(operand, pd.DataFrame):
        return operand.iloc[:, at]
    if isinstance(operand, _NULLABLE):
        return operand.take(column_of(name, np.arange(len(operand)), at, shape))
    return column_of(name, operand, at, shape)


def apply(call: Call) -> Any:
    refuse_outputs(call, "pandas objects")
    if any(isinstance(x, pd.DataFrame) for x in call.operands):
        return returned(_on_frames(call))
    if any(isinstance(x, pd.Series) for x in call.operands):
        operands = _aligned(call)
        series = [x for x in operands if isinstance(x, pd.Series)]
        first, name = series[0], _shared_name(series)
        results = [first._constructor(x, index=first.index, copy=False) for x in _on_columns(call, operands)]
        for result in results:
            result.__finalize__(first).name = name
        return returned(results)
    if indexes := [x for x in call.operands if isinstance(x, pd.Index)]:
        return returned([pd.Index(result, name=_shared_name(indexes)) for result in _on_columns(call, call.operands)])
    if not any(isinstance(x, _COLUMNS) for x in call.operands):
        foreign = next(x for x in call.operands if type(x).__module__.startswith("pandas"))
        raise unsupported_type(call.name, type(foreign).__name__)
    wrap = pd.arrays.NumpyExtensionArray
    return returned([wrap(x) if isinstance(x, np.ndarray) else x for x in _on_columns(call, call.operands)])
