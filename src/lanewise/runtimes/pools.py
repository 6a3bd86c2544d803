"""Keeps a device's dropped buffers for the next results, since making one can cost more than filling it."""

from __future__ import annotations

import threading
from collections import deque

from lanewise.lang.types import Type
from lanewise.runtimes.devices import Buffer

_MOST_IDLE = 32
_IDLE_BYTES = 64 << 20  # and twice the bytes in use, so that the pool empties as the arrays go


class Pool:
    def __init__(self) -> None:
        self.used_bytes = 0
        self.idle_bytes = 0
        self._idle: list[tuple[tuple[int, Type], Buffer]] = []  # the oldest first
        self._returned: deque[tuple[tuple[int, Type], Buffer]] = deque()
        self._lock = threading.Lock()

    def take(self, count: int, type_: Type) -> Buffer | None:
        with self._lock:
            self._settle()
            for place in reversed(range(len(self._idle))):
                if self._idle[place][0] == (count, type_):
                    self.idle_bytes -= count * type_.size
                    self.used_bytes += count * type_.size
                    return self._idle.pop(place)[1]
        return None

    def count_new(self, count: int, type_: Type) -> None:
        with self._lock:
            self.used_bytes += count * type_.size

    def give_back(self, count: int, type_: Type, buffer: Buffer) -> None:
        """Never waits, since the garbage collector may call it in the middle of another method."""
        self._returned.append(((count, type_), buffer))
        if self._lock.acquire(blocking=False):
            try:
                self._settle()
            finally:
                self._lock.release()

    def clear(self) -> None:
        with self._lock:
            self._settle()
            self._idle.clear()
            self.idle_bytes = 0

    def _settle(self) -> None:
        while self._returned:
            self._idle.append(self._returned.popleft())
            count, type_ = self._idle[-1][0]
            self.used_bytes -= count * type_.size
            self.idle_bytes += count * type_.size
        while self._idle and (len(self._idle) > _MOST_IDLE or self.idle_bytes > _IDLE_BYTES + 2 * self.used_bytes):
            count, type_ = self._idle.pop(0)[0]
            self.idle_bytes -= count * type_.size


class Lease:
    """A buffer that goes back to its pool, if it has one, when the last array on it is dropped."""

    __slots__ = ("_count", "_pool", "_type", "buffer")

    def __init__(self, buffer: Buffer, pool: Pool | None = None, count: int = 0, type_: Type = Type.U8) -> None:
        self.buffer, self._pool, self._count, self._type = buffer, pool, count, type_

    def __del__(self) -> None:
        if self._pool is not None:
            self._pool.give_back(self._count, self._type, self.buffer)
