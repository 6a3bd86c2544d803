"""Repeats a walk for other arrays that are laid out alike. Planning one takes ten times as long."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise.runtimes.cpu.direct_calls import data_address
from lanewise.runtimes.cpu.splitting import route_through
from lanewise.runtimes.cpu.ufuncs import DTypes
from lanewise.runtimes.cpu.walks import OWN_POOL


def repeater(
    ufunc: np.ufunc, dtypes: DTypes, operands: Sequence[Any], results: Sequence[NDArray[Any]]
) -> Callable[..., Any] | None:
    """A function of plain arrays and numbers, which makes its own results. None, if the call was no walk."""
    way = route_through(ufunc, dtypes, [*map(np.asarray, operands), *results])
    if way is None:
        return None
    models = [(x.shape, x.dtype, None, 0, x.strides) for x in results]

    def repeat(*given: Any) -> Any:
        inputs = [x if type(x) is np.ndarray else np.array(x, dtype) for x, dtype in zip(given, dtypes, strict=False)]
        made = [np.ndarray(*model) for model in models]
        OWN_POOL(way.through([*map(data_address, inputs + made)]))
        return made[0] if ufunc.nout == 1 else tuple(made)

    return repeat
