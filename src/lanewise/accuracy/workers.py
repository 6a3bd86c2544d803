"""Runs many checks on all cores. Processes, since MPFR's Python numbers hold the interpreter's lock."""

from __future__ import annotations

import contextlib
import itertools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

from lanewise.accuracy.checks import Check, Findings, Verdict
from lanewise.runtimes.cpu.threads import get_num_threads, set_num_threads

_PARTS_FOR_A_WORKER = 4  # fewer do not repay its start


def _end_with_the_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    set_num_threads(1)


@contextlib.contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """Processes that start in here inherit that, and so are safe from it while they import."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _in_workers(parts: Sequence[Callable[[], Findings]], count: int) -> Generator[Findings]:
    others = set(multiprocessing.active_children())
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            with _ctrl_c_put_off():
                futures = [pool.submit(part) for part in parts]
            yield from (future.result() for future in futures)
        finally:  # a part may have long to go
            for worker in set(multiprocessing.active_children()) - others:
                worker.terminate()


def run_checks(checks: Sequence[Check], progress: Callable[[Check, int, int], object]) -> Generator[Verdict]:
    """`progress` hears of each part: its check, how many are done, and how many that check has."""
    parts = [check.parts() for check in checks]
    every_part = list(itertools.chain(*parts))
    workers = min(get_num_threads(), len(every_part) // _PARTS_FOR_A_WORKER)
    results = _in_workers(every_part, workers) if workers > 1 else (part() for part in every_part)
    with contextlib.closing(results):
        for check, own in zip(checks, parts, strict=True):
            findings = []
            for found in itertools.islice(results, len(own)):
                findings.append(found)
                progress(check, len(findings), len(own))
            yield check.conclude(findings)
