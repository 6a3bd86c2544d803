"""How many threads a call may use, and the pool that they come from."""

from __future__ import annotations

import contextlib
import contextvars
import functools
import operator
import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
_requested: int | None = None
_in_a_task = contextvars.ContextVar("in_a_task", default=False)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def set_num_threads(count: int) -> None:
    """Sets the most threads that one call uses. It overrides LANEWISE_NUM_THREADS and OMP_NUM_THREADS."""
    global _requested
    if operator.index(count) < 1:
        raise ValueError(f"the number of threads must be at least 1, not {count}")
    _requested = operator.index(count)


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
    cores = 1 if _in_a_task.get() else _cores()
    return min(_requested or _from_environment() or cores, cores)


@functools.cache
def _pool() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and most programs never get here

    return ThreadPoolExecutor(os.cpu_count(), "lanewise")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def share_out(work: Callable[[T], object], tasks: Iterable[T], threads: int) -> None:
    """Does every task, on the caller's thread and `threads - 1` more. An error or Ctrl-C stops them all."""
    pending = list(tasks)[::-1]

    def drain() -> None:
        try:
            while True:
                try:
                    task = pending.pop()
                except IndexError:
                    return
                work(task)
        finally:
            pending.clear()

    helpers = []
    try:
        try:
            for _ in range(min(threads, len(pending)) - 1):
                helpers.append(_pool().submit(drain))
        except RuntimeError:  # the interpreter is exiting, or has no thread left: the caller does the work
            pass
        drain()
    finally:
        pending.clear()
        for helper in [helper for helper in helpers if not helper.cancel()]:
            helper.result()
