import ctypes
import ctypes.util
import os
import sys

import numpy as np
import pytest
import torch

import lanewise as lw
from lanewise.runtimes.cpu import machine
from tests.support import assert_same_bits, run_python


@pytest.fixture
def flush_to_zero():
    assert torch.set_flush_denormal(True)
    yield
    torch.set_flush_denormal(False)


TINY = np.float32([1e-45, 3e-39])


def test_flush_to_zero_changes_nothing_and_stays_on(flush_to_zero):
    fresh = lw.kernel(lambda x: lw.erf(x) * 2 + 2**-149)
    assert fresh(TINY[:1]).view(np.int32) == 3
    assert (TINY * 2).view(np.int32).tolist() == [0, 0]


def test_the_rounding_mode_changes_nothing_and_stays():
    libm, x = ctypes.CDLL(ctypes.util.find_library("m")), np.linspace(-3, 3, 100)
    upward = {"x86_64": 0x800, "aarch64": 0x400000}[machine.host_instruction_set().architecture]
    wanted = lw.erf(x)
    libm.fesetround(upward)
    try:
        got, mode = lw.erf(x), libm.fegetround()
    finally:
        libm.fesetround(0)
    assert mode == upward
    assert_same_bits(got, wanted)


def test_no_floating_point_warning():
    with np.errstate(all="raise"):
        assert lw.exp([1000.0, -1000.0]).tolist() == [np.inf, 0]
        assert lw.log(0.0) == -np.inf and np.isnan(lw.log(-1.0))


def test_a_failed_compile_raises_and_can_be_tried_again(monkeypatch):
    def fail(*_):
        raise RuntimeError("no code")

    kernel = lw.kernel(lambda x: x + 1)
    with monkeypatch.context() as patch, pytest.raises(RuntimeError, match="no code"):
        patch.setattr(machine, "emit", fail)
        kernel(1.0)
    assert kernel(1.0) == 2


def test_the_environment_picks_the_instruction_set():
    program = "import lanewise.runtimes.cpu as cpu, lanewise as lw; print(cpu.describe(), lw.exp(0))"
    assert run_python(program, env=os.environ | {"LANEWISE_CPU": " Generic"}).startswith("generic")


def test_an_instruction_set_that_the_machine_lacks_is_refused(monkeypatch):
    monkeypatch.setenv("LANEWISE_CPU", "altivec")
    with pytest.raises(lw.BackendError, match="LANEWISE_CPU is 'altivec', but this machine has"):
        machine.host_instruction_set.__wrapped__()


@pytest.mark.parametrize("modules", ["numba, lanewise", "lanewise, numba"])
def test_beside_numba(modules):
    program = f"""
        import {modules}
        first = lanewise.exp(0.0)
        print(first, numba.njit(lambda x: x + 1)(1), lanewise.log(1.0))
    """
    assert run_python(program) == "1.0 2 0.0"


@pytest.mark.skipif(sys.platform != "linux", reason="it relies on where Linux places new mappings")
def test_code_reaches_its_constants_in_a_fragmented_address_space():
    program = """
        import ctypes, mmap, lanewise as lw
        lw.exp(0.0)
        libc, page = ctypes.CDLL(None), mmap.PAGESIZE
        libc.mmap.restype = ctypes.c_void_p
        def reserve(size):
            return libc.mmap(None, ctypes.c_size_t(size), 0, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS, -1, 0)
        start = reserve(100 << 30)
        while reserve(page) > start:
            pass
        for gap in range(1, 25):  # single free pages, 4 GiB apart
            libc.munmap(ctypes.c_void_p(start + (gap << 32)), page)
        print(*(lw.kernel(lambda x: lw.exp(x) + 0.5)(0.0) for _ in range(3)))
    """
    assert run_python(program) == "1.5 1.5 1.5"


def test_flush_to_zero_before_the_first_trace_changes_no_program():
    program = """
        import torch
        assert torch.set_flush_denormal(True)
        import lanewise as lw
        print(lw.source(["erf", "gelu", "gamma", "log"], "c"))
    """
    assert run_python(program) == lw.source(["erf", "gelu", "gamma", "log"], "c").strip()
