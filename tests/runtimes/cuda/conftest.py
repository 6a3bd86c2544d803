import weakref
from types import SimpleNamespace

import pytest

from lanewise.compiler.halves import spell_out_halves
from lanewise.runtimes import devices
from lanewise.runtimes.cuda import buffers, gpus, modules
from lanewise.targets.cuda import Cuda
from tests.runtimes.cuda.simulator import Driver


@pytest.fixture
def simulated(monkeypatch, tmp_path):
    """Tests with this use kernels of their own, so that none is left with simulated code."""
    driver = Driver(tmp_path)
    for module in (buffers, gpus, modules):
        monkeypatch.setattr(module, "driver", driver)
    monkeypatch.setattr(modules, "compile_source", driver.compile_source)
    monkeypatch.setattr(modules, "_IN_GRAPHS", set())
    monkeypatch.setattr(Cuda, "lower", lambda self, program: spell_out_halves(program))  # the host has no PTX
    finalizers = []

    def finalize(*args):
        finalizers.append(finalizer := weakref.finalize(*args))
        return finalizer

    monkeypatch.setattr(gpus, "weakref", SimpleNamespace(finalize=finalize))
    gpus.find_gpu.cache_clear()
    yield driver
    gpus.find_gpu.cache_clear()
    for finalizer in finalizers:  # or they would reach the real driver
        finalizer()


@pytest.fixture(params=["simulated", pytest.param("real", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "real":
        return devices.open_device("cuda", 0)
    request.getfixturevalue("simulated")
    return buffers.CudaDevice(gpus.find_gpu(0))
