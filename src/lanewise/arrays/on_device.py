"""Calls on device arrays, and on host arrays with a device's `backend=`."""

from __future__ import annotations

import importlib
from typing import Any

from lanewise.arrays import round_trips
from lanewise.arrays.calls import Call
from lanewise.arrays.device_arrays import DeviceArray
from lanewise.arrays.host import PLAIN
from lanewise.arrays.resident import apply_on_device

_OWN = PLAIN | {DeviceArray}


def apply(call: Call) -> Any:
    arrays = (*call.operands, *call.out, call.options.get("where"))
    classes = set(map(type, arrays))
    if any(base.__module__ == "pyopencl.array" for class_ in classes - _OWN for base in class_.__mro__):
        return importlib.import_module("lanewise.arrays.opencl_arrays").apply(call)
    if DeviceArray in classes:
        return apply_on_device(call)
    if call.backend in (None, "cpu"):
        strange = next(x for x in arrays if type(x).__module__.startswith(("lanewise", "pyopencl")))
        raise TypeError(f"{call.name} takes arrays and numbers, not {type(strange).__name__}")
    return round_trips.apply(call)
