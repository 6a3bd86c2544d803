"""A device as calls share it: one thread at a time, buffers reused, and a bounded backlog of work."""

from __future__ import annotations

import atexit
import math
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lanewise.lang.ir import Program
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError
from lanewise.runtimes.devices import Buffer, Device, DeviceMemoryError, Form, Launch, View, open_device
from lanewise.runtimes.pools import Lease, Pool

# Queued work holds memory and cannot be interrupted, so the host runs only this far ahead.
_MOST_LAUNCHES = 256
_MOST_NEW_BYTES = 1 << 28
_MOST_ELEMENTS_ON_GPU, _MOST_ELEMENTS_ON_CPU = 1 << 35, 1 << 27


class Queue:
    """Without `reuses`, buffers are left to the device's own allocator."""

    def __init__(self, device: Device, *, reuses: bool = True) -> None:
        self.device = device
        self.pool = Pool() if reuses else None
        self._lock = threading.RLock()
        self._process = os.getpid()
        self._most_elements = _MOST_ELEMENTS_ON_GPU if device.is_gpu else _MOST_ELEMENTS_ON_CPU
        self._backlog = 0.0  # 1 when any of the limits is reached
        atexit.register(self._drain)

    def _drain(self) -> None:
        """A driver that is unloaded in the middle of its work may crash."""
        if self._backlog and os.getpid() == self._process:
            self.finish()

    def turn(self) -> threading.RLock:
        """The lock that gives a thread the device."""
        if os.getpid() != self._process:
            raise BackendError(
                f"{self.device} was opened before this process forked, and its driver does not survive that; "
                "start processes with multiprocessing's 'spawn' method"
            )
        return self._lock

    def allocate(self, count: int, type_: Type) -> Lease:
        with self.turn():
            if self.pool is None:
                return Lease(self._new_buffer(count, type_))
            lease = self.pool.reuse(count, type_)
            if lease is None:
                lease = self.pool.adopt(self._new_buffer(count, type_), count, type_)
                self._backlog += count * type_.size / _MOST_NEW_BYTES
            return lease

    def _new_buffer(self, count: int, type_: Type) -> Buffer:
        device = self.device
        advice = f"leave large arrays on the host and pass backend={device.backend!r}, which works in pieces"
        if count > (most := device.most_elements(type_)):
            raise DeviceMemoryError(f"an array on {device} holds up to {most:,} {type_}, not {count:,}; {advice}")
        try:
            return device.allocate(count, type_)
        except MemoryError:
            if self.pool:
                self.pool.clear()
            self.finish()
        try:
            return device.allocate(count, type_)
        except MemoryError as error:
            raise DeviceMemoryError(
                f"{device} has no memory left for {count * type_.size:,} bytes; delete some device arrays, or {advice}"
            ) from error

    def upload(self, source: NDArray[Any], type_: Type) -> Lease:
        """`source` is flat, contiguous and not empty."""
        lease = self.allocate(source.size, type_)
        with self.turn():
            self.device.write(lease.buffer, source)
            self._add_to_backlog(source.nbytes / _MOST_NEW_BYTES)
        return lease

    def read(self, buffer: Buffer, target: NDArray[Any]) -> None:
        with self.turn():
            self.device.read(buffer, target)
            self._backlog = 0

    def compile(self, program: Program, form: Form) -> Launch:
        with self.turn():
            return self.device.compile(program, form)

    def launch(self, launch: Launch, shape: tuple[int, ...], arguments: Sequence[View | np.generic]) -> None:
        with self.turn():
            launch(shape, arguments)
            self._add_to_backlog(math.prod(shape) / self._most_elements)

    def _add_to_backlog(self, share: float) -> None:
        self._backlog += max(share, 1 / _MOST_LAUNCHES)
        if self._backlog >= 1:
            self.finish()

    def finish(self) -> None:
        with self.turn():
            self.device.finish()
            self._backlog = 0


_QUEUES: dict[Device, Queue] = {}


def open_queue(backend: str, choice: int | str | None = None) -> Queue:
    """The one queue of the device that `open_device` gives."""
    device = open_device(backend, choice)
    return _QUEUES.get(device) or _QUEUES.setdefault(device, Queue(device))
