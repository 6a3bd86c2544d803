"""Times rivals in turns, so that a change in the machine's speed falls on all alike."""

from __future__ import annotations

import os
import time
import timeit
from collections.abc import Callable, Mapping

_BURST = 300e-6  # seconds: long enough to warm the caches, and short enough to fit between interruptions


def use_one_core() -> None:
    """Call this before the peers are imported, since they size their pools then."""
    os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1"))
    os.environ["XLA_FLAGS"] = os.environ.get("XLA_FLAGS", "") + " --xla_cpu_multi_thread_eigen=false"
    os.environ["JAX_CPU_ENABLE_ASYNC_DISPATCH"] = "0"
    if hasattr(os, "sched_setaffinity"):
        cores = sorted(os.sched_getaffinity(0))
        os.sched_setaffinity(0, [cores[os.getpid() % len(cores)]])


def best_times(rivals: Mapping[str, Callable[[], object]], seconds: float = 0.15) -> dict[str, float]:
    """Each one's least time for a call, over at least three turns and about `seconds` in all."""
    timers = {name: timeit.Timer(call) for name, call in rivals.items()}
    best = {name: min(timer.repeat(2, 1)) for name, timer in timers.items()}
    deadline, turns = time.perf_counter() + seconds, 0
    while turns < 3 or time.perf_counter() < deadline:
        turns += 1
        for name, timer in timers.items():
            if turns <= 3 or best[name] < 4 * min(best.values()) + _BURST:  # the far behind need no finer time
                calls = max(1, int(_BURST / best[name]))
                best[name] = min(best[name], *(taken / calls for taken in timer.repeat(2, calls)))
    return best
