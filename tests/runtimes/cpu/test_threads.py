import gc
import os
import signal
import threading

import numpy as np
import pytest

import lanewise as lw
from lanewise.runtimes.cpu import threads
from tests.support import assert_same_bits, run_python


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch):
    monkeypatch.setattr(threads, "_cores", lambda: 8)
    monkeypatch.setattr(threads, "_requested", None)
    for variable in "LANEWISE_NUM_THREADS", "OMP_NUM_THREADS":
        monkeypatch.delenv(variable, raising=False)


def test_each_setting_overrides_the_one_before(monkeypatch):
    assert lw.get_num_threads() == 8
    monkeypatch.setenv("OMP_NUM_THREADS", "4,2")
    assert lw.get_num_threads() == 4
    monkeypatch.setenv("LANEWISE_NUM_THREADS", " 3 ")
    assert lw.get_num_threads() == 3
    lw.set_num_threads(100)
    assert lw.get_num_threads() == 8


def test_bad_counts_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="at least 1"):
        lw.set_num_threads(0)
    monkeypatch.setenv("LANEWISE_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="LANEWISE_NUM_THREADS"):
        lw.get_num_threads()


def test_the_number_of_threads_changes_no_bit():
    x = np.random.default_rng(0).normal(size=(1201, 2003))
    results = []
    for count in 1, 3, 8:
        lw.set_num_threads(count)
        results.append(lw.erf(x))
        assert_same_bits(results[-1], lw.erf.ufunc(x))


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no affinity on this system")
def test_threads_stay_within_the_affinity():
    program = """
        import os, threading, numpy as np, lanewise as lw
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        lw.erf(np.ones(1 << 23))
        print(threading.active_count())
    """
    assert run_python(program) == "1"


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


def test_an_error_in_one_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.share_out(lambda task: 1 / (task - 5), range(100), 4)
