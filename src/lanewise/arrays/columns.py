"""What the kinds that wrap NumPy arrays share: frames, labelled arrays and Dask's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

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


def returned(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else tuple(results)
