"""Checks of a call's arrays that NumPy would make, for arrays that are not NumPy's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import Call
from lanewise.arrays.numpy_types import to_dtype
from lanewise.lang.types import Type


def common_shape(name: str, arrays: Sequence[Any], outs: Sequence[Any]) -> tuple[int, ...]:
    shapes = [x.shape for x in arrays]
    try:
        shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(f"{name} cannot broadcast shapes {', '.join(map(str, shapes))} together") from None
    for out in outs:
        if out.shape != shape:
            raise ValueError(f"{name} has a result of shape {shape}, but `out` has shape {out.shape}")
    return shape


def check_outputs(call: Call, types: Sequence[Type]) -> None:
    if call.out and len(call.out) != len(types):
        raise ValueError(f"{call.name} has {len(types)} result(s), but `out` has {len(call.out)}")
    casting = call.options.get("casting", "same_kind")
    for out, type_ in zip(call.out, types, strict=False):
        if out is not None and not np.can_cast(to_dtype(type_), out.dtype, casting):
            raise TypeError(f"{call.name} cannot cast its result from {type_} to {out.dtype} by the rule {casting!r}")
