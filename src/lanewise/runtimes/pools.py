"""Keeps a device's dropped buffers for the next results, since making one can cost more than filling it."""

from __future__ import annotations

import threading
from collections import deque
from typing import NamedTuple

from lanewise.lang.types import Type
from lanewise.runtimes.devices import Buffer

_MOST_IDLE = 32
_IDLE_BYTES = 64 << 20  # and twice the bytes in use, so that the pool empties as the arrays go


class Lease:
    """A buffer that goes back to its pool, if it has one, when the last array on it is dropped."""

    __slots__ = ("_pool", "buffer")

    def __init__(self, buffer: Buffer, pool: Pool | None = None) -> None:
        self.buffer, self._pool = buffer, pool

    def __del__(self) -> None:
        if self._pool is not None:
            self._pool.give_back(self.buffer)


class _Entry(NamedTuple):
    buffer: Buffer
    type: Type
    size: int  # in bytes


class Pool:
    def __init__(self) -> None:
        self.used_bytes = 0
        self.idle_bytes = 0
        # Held here too, or a buffer in a cycle of garbage would be finalised along with its lease.
        self._leased: dict[int, _Entry] = {}
        self._idle: list[_Entry] = []  # the oldest first
        self._returned: deque[int] = deque()
        self._lock = threading.Lock()

    def reuse(self, count: int, type_: Type) -> Lease | None:
        size = count * type_.size
        with self._lock:
            self._settle()
            for place in reversed(range(len(self._idle))):
                if self._idle[place].size == size and self._idle[place].type is type_:
                    self.idle_bytes -= size
                    return self._lease(self._idle.pop(place))
        return None

    def adopt(self, buffer: Buffer, count: int, type_: Type) -> Lease:
        with self._lock:
            return self._lease(_Entry(buffer, type_, count * type_.size))

    def _lease(self, entry: _Entry) -> Lease:
        self._leased[id(entry.buffer)] = entry
        self.used_bytes += entry.size
        return Lease(entry.buffer, self)

    def give_back(self, buffer: Buffer) -> None:
        """Never waits, since the garbage collector may call it in the middle of another method."""
        self._returned.append(id(buffer))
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
            entry = self._leased.pop(self._returned.popleft())
            self._idle.append(entry)
            self.used_bytes -= entry.size
            self.idle_bytes += entry.size
        while self._idle and (len(self._idle) > _MOST_IDLE or self.idle_bytes > _IDLE_BYTES + 2 * self.used_bytes):
            self.idle_bytes -= self._idle.pop(0).size
