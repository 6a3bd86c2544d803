"""Runs many checks on all cores. Processes, since MPFR's Python numbers hold the interpreter's lock."""

from __future__ import annotations

import itertools
import multiprocessing
import operator
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack

from lanewise.accuracy.checks import Check, Findings, Verdict
from lanewise.runtimes.cpu.threads import get_num_threads, set_num_threads


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    set_num_threads(1)


def run_checks(checks: Sequence[Check], progress: Callable[[Check, int, int], object]) -> Iterator[Verdict]:
    """`progress` hears of each part: its check, how many are done, and how many that check has."""
    parts = [check.parts() for check in checks]
    workers = min(get_num_threads(), sum(map(len, parts)) // 4)
    with ExitStack() as stack:
        results: Iterator[Findings] = map(operator.call, itertools.chain(*parts))
        if workers > 1:
            pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(operator.call, itertools.chain(*parts))
        for check, own in zip(checks, parts, strict=True):
            findings = []
            for found in itertools.islice(results, len(own)):
                findings.append(found)
                progress(check, len(findings), len(own))
            yield check.conclude(findings)
