"""Subclasses of ndarray (masked arrays, matrices, memory maps), in calls that NumPy does not see whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lanewise.arrays.calls import returned


class _Ufunc(NamedTuple):
    """As much of one as a masked array's `__array_wrap__` looks at."""

    nin: int


def overrides_ufuncs(array: Any) -> bool:
    """Whether it wants to see a call before it is made, as an array with units does."""
    return getattr(type(array), "__array_ufunc__", None) not in (None, np.ndarray.__array_ufunc__)


def wrap(results: Sequence[Any], operands: Sequence[Any], outs: Sequence[Any], options: dict[str, Any]) -> Any:
    """What a ufunc would return, with its subclass and so its mask. `results` are new arrays, or views of `outs`."""
    subclasses = [x for x in operands if isinstance(x, np.ndarray) and type(x) is not np.ndarray]
    model: Any = (
        max(subclasses, key=lambda x: x.__array_priority__, default=None) if options.get("subok", True) else None
    )

    def wrapped(place: int) -> Any:
        out = outs[place]
        result, wrapper = (results[place], model) if out is None else (out, out)
        is_scalar = out is None and not result.ndim
        if wrapper is None or type(wrapper) is np.ndarray:
            return result[()] if is_scalar else result
        return wrapper.__array_wrap__(result, (_Ufunc(len(operands)), tuple(operands), place), is_scalar)

    return returned([wrapped(place) for place in range(len(outs))])
