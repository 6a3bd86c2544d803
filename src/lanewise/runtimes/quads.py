"""What the two shader back ends share at run time."""

from __future__ import annotations

import math
import struct
import sys
from collections.abc import Sequence

import numpy as np

from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import Device, View
from lanewise.targets.launches import Form


def pack_numbers(form: Form, shape: Sequence[int], arguments: Sequence[View | np.generic]) -> bytes:
    """The uniform that `targets.launches.quads.count_numbers` describes."""
    numbers = [math.prod(shape) - 1, 0, *shape]
    for access, argument in zip(form.accesses, arguments, strict=True):
        if not isinstance(argument, View):
            numbers.append(int.from_bytes(argument.tobytes(), sys.byteorder))
        elif access == "strided":
            numbers += argument.strides
    return struct.pack(f"{len(numbers)}I{-len(numbers) % 4 * 4}x", *numbers)


def fuses(device: Device) -> bool:
    """Whether the driver is known to fuse a product into the sum that uses it. No shader language promises that."""
    return "NVIDIA" in device.name


def check_limit(device: Device, name: str, what: str, count: int, most: int) -> None:
    if count > most:
        raise BackendError(f"{name} has {count} {what}, and {device} allows {most}; split it into smaller kernels")
