"""How many threads a call may use."""

from __future__ import annotations

import contextlib
import contextvars
import ctypes
import operator
import os
from collections.abc import Iterator

MOST_THREADS = ctypes.c_int64(0)
"""For generated code to read too. It is 0 until it is first needed."""

_requested: int | None = None
_in_a_task = contextvars.ContextVar("in_a_task", default=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _forget_count() -> None:
    MOST_THREADS.value = 0


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_count)


def set_num_threads(count: int) -> None:
    """Sets the most threads that one call uses. It overrides LANEWISE_NUM_THREADS and OMP_NUM_THREADS."""
    global _requested
    if operator.index(count) < 1:
        raise ValueError(f"the number of threads must be at least 1, not {count}")
    _requested = operator.index(count)
    _forget_count()


def _from_environment() -> int | None:
    if own := os.environ.get("LANEWISE_NUM_THREADS", "").strip():
        if not (own.isdecimal() and int(own)):
            raise ValueError(f"LANEWISE_NUM_THREADS must be a whole number from 1 up, not {own!r}")
        return int(own)
    outermost = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(outermost) if outermost.isdecimal() else None


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """For a task of another library's pool, which already keeps the cores busy."""
    token = _in_a_task.set(True)
    try:
        yield
    finally:
        _in_a_task.reset(token)


def get_num_threads() -> int:
    """The most threads that one call uses: never more than the cores that this process may run on."""
    if not (count := MOST_THREADS.value):
        count = MOST_THREADS.value = min(_requested or _from_environment() or _cores(), _cores())
    return 1 if _in_a_task.get() else count
