"""The device back ends under load. `benchmarks/endurance.py` runs the long versions."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lanewise as lw
from benchmarks.endurance import calls, growth
from tests.runtimes.backends import DEVICES, PORTABLE, numbers, run_on_devices
from tests.support import assert_same_bits


def test_eight_threads_on_mixed_kernels_and_back_ends():
    kernels = [lw.minimum, lw.maximum, lw.kernel(lambda a, b: lw.where(a < b, -a, b))]
    backends = ["cpu", *PORTABLE]

    def work(seed):
        for step in range(seed, seed + 48):
            kernel, backend = kernels[step % 3], backends[step % 4]
            a, b = numbers(100 + step % 5, seed=step), np.float32(seed - 4)
            there = a if backend == "cpu" or step % 5 == 0 else lw.to_device(a, backend)
            assert_same_bits(kernel(kernel(there, b, backend=backend), b, backend=backend), kernel(kernel(a, b), b))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.parametrize("backend", DEVICES)
def test_compiled_code_goes_with_its_kernel(backend):
    kernel = lw.kernel(lambda x: -x)
    result = kernel(lw.to_device(numbers(5), backend))
    jobs = weakref.WeakSet(kernel.compiled.values())
    assert len(jobs) == 1
    del kernel
    gc.collect()
    assert not jobs
    assert_same_bits(result, -numbers(5))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("backend", PORTABLE)
def test_dropped_arrays_give_their_memory_back(backend):
    row = lw.to_device(numbers(4096), backend)

    def step(index):
        lw.minimum(lw.to_device(numbers((1024 + index, 1)), backend), row)  # 16 MB, and never the same size

    # A leak is 16 MB a step. Queued work, idle buffers and malloc's free lists level off, at up to 400 MB in all.
    assert growth(step, 48) < 12 << 20


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("backend", PORTABLE)
def test_small_calls_hold_no_memory(backend):
    assert growth(calls(backend), 4000) < 400


def test_a_clean_exit_with_arrays_alive_and_work_queued():
    printed = run_on_devices(f"""
        import atexit, numpy as np, lanewise as lw
        atexit.register(lambda: print(*(np.asarray(x)[0] for x in arrays), len([lw.erf(x) for x in arrays])))
        arrays = [lw.to_device(np.ones(1 << 20, np.float32), backend) for backend in {PORTABLE}]
        results = [lw.erf(x) for x in arrays * 5]
    """)
    assert printed == "1.0 1.0 1.0 3"


@pytest.mark.parametrize("backend", PORTABLE)
def test_ctrl_c_stops_a_long_call_and_leaves_the_device_usable(backend):
    printed = run_on_devices(f"""
        import _thread, threading, numpy as np, lanewise as lw
        x = np.float32([1, 2, 3])
        lw.minimum(x, 2, backend={backend!r})
        threading.Timer(0.2, _thread.interrupt_main).start()
        endless = np.broadcast_to(x[0], 1 << 40)
        try:
            lw.minimum(endless, 2, out=np.lib.stride_tricks.as_strided(x, endless.shape, (0,)), backend={backend!r})
        except KeyboardInterrupt:
            print(lw.minimum(np.float32([1, 2, 3]), 2, backend={backend!r}))
    """)
    assert printed == "[1. 2. 2.]"
