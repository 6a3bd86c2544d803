"""What the kinds that wrap NumPy arrays share: frames, labelled arrays and Dask's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lanewise import arrays
from lanewise.arrays.calls import Call
from lanewise.lang.types import Type


def refuse_outputs(call: Call, kind: str) -> None:
    if call.out or "where" in call.options:
        raise TypeError(
            f"{call.name} takes no `out` or `where` with {kind}: assign its result, and choose with lw.where"
        )


def count_results(call: Call) -> int:
    return len(call.kernel.definition.program(Type.F64).results)


def results_of(call: Call, operands: Sequence[Any]) -> tuple[Any, ...]:
    """The same call on what the operands wrap."""
    direct = None if call.backend or call.options else call.kernel.direct
    if direct and (result := direct(*operands)) is not None:
        return (result,)
    results = arrays.apply(call._replace(operands=tuple(operands)))
    return results if isinstance(results, tuple) else (results,)


def column_of(name: str, operand: Any, at: int, shape: tuple[int, int]) -> Any:
    """What a number or a NumPy array has for one column of a frame. A mask is kept."""
    if not np.ndim(operand):
        return operand
    rows, columns = (table := np.atleast_2d(operand)).shape[-2:]
    if table.ndim > 2 or rows not in (1, shape[0]) or columns not in (1, shape[1]):
        raise ValueError(f"{name} cannot broadcast an array of shape {operand.shape} to a frame of shape {shape}")
    return table[:, at % columns]
