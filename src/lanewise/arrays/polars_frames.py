"""Polars: Series, DataFrame and expressions. A result is null wherever an operand is."""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from lanewise.arrays.calls import Call, returned, unsupported_type
from lanewise.arrays.columns import column_of, count_results, refuse_outputs, results_of
from lanewise.arrays.host import as_operand
from lanewise.arrays.numpy_types import PYTHON_NUMBERS, to_type
from lanewise.runtimes.cpu.threads import one_thread


def _values(name: str, operand: Any) -> Any:
    if not isinstance(operand, pl.Series):
        return as_operand(name, operand)
    dtype = operand.dtype
    if not (dtype.is_float() or dtype.is_integer() or dtype == pl.Boolean) or str(dtype).endswith("128"):
        raise unsupported_type(name, dtype)
    return (operand.fill_null(strategy="one") if operand.has_nulls() else operand).to_numpy()


def _on_series(call: Call, operands: Sequence[Any]) -> list[pl.Series]:
    series = [x for x in operands if isinstance(x, pl.Series)]
    arrays = results_of(call, [_values(call.name, operand) for operand in operands])
    if arrays[0].ndim != 1:
        raise ValueError(f"{call.name} has a result of shape {arrays[0].shape}, which a Polars column cannot hold")
    results = [pl.Series(series[0].name, array) for array in arrays]
    if present := [x.is_not_null() for x in series if x.has_nulls()]:
        kept = pl.when(functools.reduce(operator.and_, present))
        return [pl.select(kept.then(result)).to_series() for result in results]
    return results


def _on_frames(call: Call, frames: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Columns are matched by name. A Series goes with each column, as in Polars' operators."""
    names, shape = frames[0].columns, frames[0].shape
    for frame in frames:
        if set(frame.columns) != set(names):
            raise ValueError(f"{call.name} takes frames with the same columns, not {names} and {frame.columns}")

    def column(operand: Any, at: int) -> Any:
        if isinstance(operand, pl.DataFrame):
            return operand[names[at]]
        if isinstance(operand, pl.Series):
            return operand
        return column_of(call.name, as_operand(call.name, operand), at, shape)

    columns = {name: _on_series(call, [column(x, at) for x in call.operands]) for at, name in enumerate(names)}
    return [pl.DataFrame({name: columns[name][which] for name in names}) for which in range(count_results(call))]


def _on_expressions(call: Call) -> list[pl.Expr]:
    """Polars runs these in batches, on threads of its own. Series and arrays become columns."""
    lazy = {place: x for place, x in enumerate(call.operands) if isinstance(x, pl.Expr)}  # the first names the result
    for place, x in enumerate(call.operands):
        if place not in lazy:
            values = np.asarray(_values(call.name, x))
            # Now, since Polars puts a message of its own in place of an error from `batch`.
            if values.ndim > 1:
                raise ValueError(f"{call.name} cannot make a Polars column of an array of shape {values.shape}")
            if type(x) not in PYTHON_NUMBERS:
                to_type(call.name, values.dtype)
            if values.ndim:
                lazy[place] = pl.lit(pl.Series(x))

    def batch(which: int, series: Sequence[pl.Series]) -> pl.Series:
        given = dict(zip(lazy, series, strict=True))
        with one_thread():
            return _on_series(call, [given.get(place, x) for place, x in enumerate(call.operands)])[which]

    batches = [functools.partial(batch, which) for which in range(count_results(call))]
    if len(lazy) == 1:  # this form takes an expression of several columns, such as pl.all(), a column at a time
        (only,) = lazy.values()
        return [only.map_batches(lambda x, run=run: run([x]), is_elementwise=True) for run in batches]  # type: ignore[misc]
    return [pl.map_batches(list(lazy.values()), run, is_elementwise=True) for run in batches]


def apply(call: Call) -> Any:
    refuse_outputs(call, "Polars objects")
    for operand in call.operands:
        if isinstance(operand, pl.LazyFrame):
            raise TypeError(f"{call.name} takes no LazyFrame: write frame.select({call.name}(pl.all()))")
    if any(isinstance(x, pl.Expr) for x in call.operands):
        return returned(_on_expressions(call))
    if frames := [x for x in call.operands if isinstance(x, pl.DataFrame)]:
        return returned(_on_frames(call, frames))
    return returned(_on_series(call, call.operands))
