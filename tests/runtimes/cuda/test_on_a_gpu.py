"""What only the real driver can show: equal bits, no waiting, graphs, and steadiness."""

import gc
import importlib

import numpy as np
import pytest
from cuda.bindings import driver

import lanewise as lw
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import subjects_of
from lanewise.arrays.numpy_types import to_dtype
from lanewise.lang.types import FLOATS
from lanewise.names import built_in_names
from lanewise.runtimes.cuda.plans import SMALL, TABULATED
from tests.support import assert_same_bits, run_python

pytestmark = pytest.mark.gpu


@pytest.fixture
def torch():
    return importlib.import_module("torch")


def fresh_kernel(offset=1):
    return lw.kernel(lambda x: lw.erf(x) * lw.exp(x) + offset)


@pytest.mark.parametrize("name", built_in_names())
def test_every_function_and_derivative_has_the_bits_of_the_cpu(name):
    for subject in subjects_of(name, derivatives=True):
        for type_ in FLOATS:
            if type_.bits == 16 and subject.arity == 1:
                inputs = [np.arange(1 << 16, dtype=np.uint16).view(to_dtype(type_))]
            else:
                inputs = hard_inputs(subject, type_, 1 << 14)
            count = TABULATED if type_.bits == 16 else SMALL
            large = [np.resize(x, count + 3) for x in inputs]
            found = subject.compute([lw.to_device(x, "cuda") for x in large], "cuda")
            assert_same_bits(found, np.resize(subject.compute(inputs), count + 3))


@pytest.mark.parametrize("dtype", [">f2", ">f4", ">f8", ">i2"])
def test_big_endian_host_arrays(dtype):
    x = np.linspace(-9, 9, 1001).astype(dtype)[::-1]
    assert_same_bits(lw.erf(x, backend="cuda"), lw.erf(x))


@pytest.mark.parametrize(("dtype", "count"), [("float32", 100), ("bfloat16", TABULATED)])
def test_a_call_does_not_wait_for_its_stream(torch, dtype, count):
    x, stream = torch.ones(count, dtype=getattr(torch, dtype), device="cuda"), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        lw.erf(x)
        torch.cuda._sleep(10**9)
        lw.erf(x)
    assert not stream.query()
    stream.synchronize()


@pytest.mark.parametrize(("dtype", "count"), [("float32", 100), ("bfloat16", TABULATED), ("float16", TABULATED)])
def test_a_graph_captures_a_first_call_and_outlives_the_kernel(torch, dtype, count):
    x, graph = torch.zeros(count, dtype=getattr(torch, dtype), device="cuda"), torch.cuda.CUDAGraph()
    gc.collect()  # PyTorch cannot drop an earlier graph while it captures
    (unrelated := fresh_kernel(2))(x)
    with torch.cuda.graph(graph):
        result = fresh_kernel()(x)
        del unrelated
        gc.collect()
    x.normal_()
    graph.replay()
    assert torch.equal(result.cpu(), fresh_kernel()(x.cpu()))


def test_a_kernel_may_be_dropped_while_its_launch_is_queued(torch):
    x, kernel = torch.randn(1000, device="cuda"), fresh_kernel()
    kernel(x)
    torch.cuda._sleep(10**9)
    result = kernel(x)
    del kernel
    gc.collect()
    fresh_kernel(2)(x)
    assert torch.equal(result.cpu(), fresh_kernel()(x.cpu()))


def test_dropped_kernels_are_unloaded(monkeypatch):
    statuses, unload = [], driver.cuModuleUnload
    monkeypatch.setattr(driver, "cuModuleUnload", lambda module: statuses.append(unload(module)[0].name))
    for offset in range(20):
        assert fresh_kernel(offset)(np.zeros(3), backend="cuda")[0] == offset
    gc.collect()
    assert statuses == ["CUDA_SUCCESS"] * 20


def test_it_needs_no_array_library_and_exits_with_arrays_alive():
    program = """
        import sys, numpy as np, lanewise as lw
        kept = lw.kernel(lambda x: x + 1)(lw.to_device(np.ones(1 << 20), "cuda"))
        print(np.asarray(kept)[-1], "torch" in sys.modules or "cupy" in sys.modules)
        kept = lw.erf(kept)
    """
    assert run_python(program) == "2.0 False"
