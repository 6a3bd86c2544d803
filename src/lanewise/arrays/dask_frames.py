"""Dask's frames, series and scalars, which stay lazy. Each task runs the kernel on one partition."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.dataframe.dask_expr._collection import Scalar
from dask.dataframe.dask_expr._expr import are_co_aligned

from lanewise.arrays.calls import Call, returned, unsupported_type
from lanewise.arrays.dask_arrays import Task, sample_results

_TABLES = (dd.DataFrame, dd.Series, pd.DataFrame, pd.Series)


def _check(name: str, operand: Any) -> None:
    if isinstance(operand, (*_TABLES, Scalar)):
        return
    if type(operand).__module__.startswith("dask") and not isinstance(operand, da.Array):
        raise unsupported_type(name, f"Dask's {type(operand).__name__}")
    if isinstance(operand, da.Array) or np.ndim(operand):
        raise TypeError(f"{name} cannot line an array up with a Dask frame's partitions: make it a column")


def _partitioned_alike(name: str, tables: Sequence[Any]) -> Sequence[Any]:
    """So that rows with one label meet in one task."""
    tables = [dd.from_pandas(x, npartitions=1) if isinstance(x, pd.DataFrame | pd.Series) else x for x in tables]
    divisions = {x.divisions for x in tables}
    if all(x.known_divisions for x in tables):
        edges = sorted(set().union(*divisions))
        return tables if len(divisions) == 1 else [x.repartition(divisions=edges, force=True) for x in tables]
    if all(x.npartitions == 1 for x in tables):
        return [x.clear_divisions() for x in tables]
    if len(divisions) > 1 or not are_co_aligned(*(x.expr for x in tables)):
        raise ValueError(
            f"{name} cannot line up Dask frames from different sources unless their divisions are known: "
            "call set_index on each, or join them into one frame"
        )
    return tables


def _as_row(series: Any, columns: pd.Index) -> tuple[Any, pd.Series]:
    """Beside a frame, a series lies along the columns, and each task needs all of it. With a sample of it."""
    whole = series.repartition(npartitions=1).clear_divisions()
    sample = series._meta_nonempty.take([0] * len(columns)).set_axis(columns)
    return whole.map_partitions(pd.Series.reindex, list(columns), meta=sample, enforce_metadata=False), sample


def apply(call: Call) -> Any:
    operands, samples = list(call.operands), [getattr(x, "_meta_nonempty", x) for x in call.operands]
    for operand in operands:
        _check(call.name, operand)
    frames = [x for x in operands if isinstance(x, dd.DataFrame | pd.DataFrame)]
    by_rows = [place for place, x in enumerate(operands) if isinstance(x, _TABLES) and (x.ndim == 2 or not frames)]
    if not by_rows:
        raise TypeError(f"{call.name} takes Dask's scalars only beside a series or a frame: compute them first")
    for place, table in zip(by_rows, _partitioned_alike(call.name, [operands[at] for at in by_rows]), strict=True):
        operands[place] = table
    for place, x in enumerate(operands):
        if frames and isinstance(x, dd.Series):
            operands[place], samples[place] = _as_row(x, frames[0].columns)
    metas = sample_results(call, samples)
    tasks = [Task(call.kernel, call.backend, call.options, result) for result in range(len(metas))]
    return returned([dd.map_partitions(task, *operands, meta=meta) for task, meta in zip(tasks, metas, strict=True)])
