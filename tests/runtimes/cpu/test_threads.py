import copy
import gc
import itertools
import math
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import lanewise as lw
from lanewise.arrays import host
from lanewise.compiler.signatures import Signature
from lanewise.lang.types import Type
from lanewise.runtimes.cpu import splitting, teams, threads, walks
from lanewise.runtimes.cpu.ufuncs import first_loop
from lanewise.runtimes.layouts import Strided, merge_axes
from tests.support import assert_same_bits, run_python

MIXED = lw.kernel(lambda a, b, c, d: (a + 100 * b + 1e4 * c + 1e6 * d, a + b < c + d))
pytestmark = pytest.mark.usefixtures("shares")


def test_each_setting_overrides_the_one_before(monkeypatch):
    assert lw.get_num_threads() == 8
    for variable, text, count in ("OMP_NUM_THREADS", "4,2", 4), ("LANEWISE_NUM_THREADS", " 3 ", 3):
        monkeypatch.setenv(variable, text)
        threads.MOST_THREADS.value = 0
        assert lw.get_num_threads() == count
    lw.set_num_threads(100)
    assert lw.get_num_threads() == 8


def test_bad_counts_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="at least 1"):
        lw.set_num_threads(0)
    monkeypatch.setenv("LANEWISE_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="LANEWISE_NUM_THREADS"):
        lw.get_num_threads()


LAYOUTS = {
    "contiguous": lambda x: (x, x + 1),
    "a number": lambda x: (x, 0.5),
    "a row": lambda x: (x, x[0, 0]),
    "a column": lambda x: (x[::-1, :, :0:-1], x[:, :1, :1]),
    "transposed": lambda x: (x.T, x.T[::-1]),
    "crossed": lambda x: (x[:, :, :130], x[:, :, :130].swapaxes(1, 2)[:, :, :1].swapaxes(1, 2)),
    "short rows": lambda x: (x[..., :120], x[0, 0, :120]),
    "rows of 3": lambda x: (x.reshape(-1)[: 4 * 10**5].reshape(-1, 4)[:, :3], x[0, 0, :3]),
    "a short row for each plane": lambda x: (x[..., :200], x[:, :1, 200:0:-1]),
    "many short axes": lambda x: (x.reshape(-1)[: 10**6].reshape(-1, 10, 10)[:, :7, :8], x[0, 0, :8]),
    "big-endian": lambda x: (x.astype(">f8"), x),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 3, 8])
def test_the_number_of_threads_changes_no_bit(layout, count, shares):
    operands = LAYOUTS[layout](np.random.default_rng(0).normal(size=(263, 17, 251)))
    lw.set_num_threads(count)
    for _ in range(3):  # later calls take shortcuts
        assert_same_bits(lw.geglu(*operands), lw.geglu.ufunc(*operands))
    assert (max(shares, default=1) > 1) == (count > 1)
    assert max(shares, default=1) <= count


@pytest.mark.parametrize("seed", range(40))
def test_any_walk_gives_numpys_results_and_writes_nothing_else(seed):
    generator = np.random.default_rng(seed)
    shape = [*generator.integers(1, 5, seed % 3), generator.integers(1, 900), generator.choice([2, 11, 13, 255, 300])]

    def view(dtype, may_repeat=False):
        """Of a larger array, and that array."""
        own = [1 if may_repeat and generator.random() < 0.4 else length for length in shape]
        steps = generator.choice([1, 1, 1, -1, 2], len(own))
        whole = generator.integers(0, 50, own * abs(steps) + generator.integers(0, 2, len(own))).astype(dtype)
        index = tuple(slice(None, None, step) for step in steps), tuple(map(slice, own))
        return whole, lambda array: array[index[0]][index[1]]

    ufunc, dtypes = host.single_loop(MIXED, Signature((Type.F64, Type.I8, Type.F16, Type.F32), Type.F64))
    operands = [pick(whole) for whole, pick in (view(dtype, True) for dtype in dtypes[:4])]
    wholes, picks = zip(*map(view, dtypes[4:]), strict=True)
    wanted = [whole.copy() for whole in wholes]
    ufunc(*operands, *(pick(whole) for whole, pick in zip(wanted, picks, strict=True)))
    arrays = [*operands, *(pick(whole) for whole, pick in zip(wholes, picks, strict=True))]
    loop = copy.copy(first_loop(ufunc))
    loop.grain = int(generator.choice([64, 1000, 10**6]))
    layout = merge_axes(shape, [Strided(x.shape, x.strides) for x in arrays])
    if way := walks.route(loop, layout):
        walks.OWN_POOL(way.through([x.ctypes.data for x in arrays]))
        for got, right in zip(wholes, wanted, strict=True):
            assert_same_bits(got, right)
    else:
        assert math.prod(layout.shape[-2:]) < 256


def test_every_element_is_computed_once():
    """In place, where twice would show."""
    kernel, memory, generator = lw.kernel(lambda x: x + 1), np.zeros(1 << 21, np.float32), np.random.default_rng(0)
    steps = np.zeros(len(memory) + 1)
    for _ in range(1000):
        lw.set_num_threads(generator.integers(1, 9))
        start, end = sorted(generator.integers(0, len(memory), 2))
        kernel(memory[start:end], out=memory[start:end])
        steps[start] += 1
        steps[end] -= 1
    assert np.array_equal(memory, steps.cumsum()[:-1])


def test_callers_that_find_the_team_busy_work_alone():
    x = np.linspace(0.1, 9, 1 << 19)
    wanted = lw.gamma.ufunc(x)
    with ThreadPoolExecutor(6) as callers:
        assert all(callers.map(lambda _: np.array_equal(lw.gamma(x), wanted), range(100)))


def test_only_a_run_of_brief_calls_wakes_the_team(monkeypatch, shares):
    x, clock = np.ones(1 << 16), itertools.count(step=1.0)
    monkeypatch.setattr(walks.OWN_POOL, "_last_ended", -1.0)
    monkeypatch.setattr(walks, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    for _ in range(20):
        lw.exp(x)
    assert not shares
    clock = itertools.count(100, 1e-5)
    for _ in range(20):
        lw.exp(x)
    assert len(shares) > 10


def test_an_idle_team_sleeps_and_lets_the_process_end():
    program = """
        import time, numpy as np, lanewise as lw
        x = np.ones(1 << 22)
        lw.gamma(x)
        time.sleep(0.3)
        start = time.process_time()
        time.sleep(0.3)
        print(time.process_time() - start < 0.1)
        lw.gamma(x)
    """
    assert run_python(program) == "True"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_threads_stay_within_the_affinity():
    program = """
        import os, numpy as np, lanewise as lw
        before = len(os.listdir("/proc/self/task"))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        lw.erf(np.ones(1 << 23))
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert run_python(program) == "0"


def test_first_calls_from_many_threads_at_once():
    kernel, x = lw.kernel(lambda x: lw.erf(x) + x), np.linspace(-3, 3, 1000)
    barrier, results = threading.Barrier(8), {}

    def call(which):
        barrier.wait()
        results[which] = kernel(x.astype("fd"[which % 2]))

    callers = [threading.Thread(target=call, args=[which]) for which in range(8)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    for which in range(8):
        typed = x.astype("fd"[which % 2])
        assert_same_bits(results[which], lw.erf(typed) + typed)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork on this system")
def test_a_fork_after_a_threaded_call():
    program = """
        import os, warnings, numpy as np, lanewise as lw
        warnings.simplefilter("ignore", DeprecationWarning)
        x = np.linspace(0, 3, 1 << 22)
        before = lw.erf(x)
        if not (child := os.fork()):
            os._exit(7 if (lw.erf(x) == before).all() and lw.exp(0) == 1 else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert run_python(program) == "7"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork on this system")
def test_a_fork_while_another_thread_is_inside_llvm():
    program = """
        import os, signal, threading, time, warnings, llvmlite.binding as llvm, lanewise as lw
        warnings.simplefilter("ignore", DeprecationWarning)
        lw.erf(0.5)
        inside = threading.Event()
        def free_some_code():
            with llvm.ffi.lib._lock:
                inside.set()
                time.sleep(0.3)
        threading.Thread(target=free_some_code).start()
        inside.wait()
        if not (child := os.fork()):
            signal.alarm(20)
            os._exit(7 if lw.exp(0.0) == 1 else 1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    """
    assert run_python(program) == "7"


def test_ctrl_c_stops_a_long_call():
    rounds = 20_000
    out = np.lib.stride_tricks.as_strided(np.zeros(1 << 20), (rounds, 1 << 20), (0, 8))
    x = np.broadcast_to(np.full(rounds, 2.0)[:, None], out.shape)
    lw.log(np.ones(1))
    gc.collect()  # an interrupt that falls in a finaliser is lost
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        lw.log(x, out=out)
    assert out[0].min() == 0
    assert (lw.log(np.ones(1 << 22)) == 0).all()


def test_ctrl_c_stops_a_direct_call(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    x = np.ones(1 << 20)
    lw.gamma(x)
    before = sys.getrefcount(x)
    with monkeypatch.context() as patch:
        patch.setattr(teams, "_team", interrupt)
        with pytest.raises(KeyboardInterrupt):
            lw.gamma.direct(x, x)
    gc.collect()
    assert sys.getrefcount(x) == before
    assert (lw.gamma(x) == 1).all()


def test_an_error_in_one_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        splitting.share_out(lambda task: 1 / (task - 5), range(100), 4)
