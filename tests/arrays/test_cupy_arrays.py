import importlib

import ml_dtypes
import numpy as np
import pytest

import lanewise as lw
from tests.support import assert_same_bits

pytestmark = pytest.mark.gpu


@pytest.fixture
def cupy():
    return importlib.import_module("cupy")


def random(*shape, dtype=np.float32):
    return np.random.default_rng(sum(shape)).uniform(-4, 4, shape).astype(dtype)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64, np.int32, bool])
@pytest.mark.parametrize("shape", [(), (0, 3), (100,), (1023, 517)])
def test_results_are_cupy_arrays_with_the_bits_of_the_cpu(cupy, dtype, shape):
    x = random(*shape, dtype=dtype)
    for _ in range(2):  # the second call takes the shortcut
        result = lw.erf(cupy.asarray(x))
        assert type(result) is cupy.ndarray
        assert_same_bits(result.get(), lw.erf(x))


def test_subnormals_survive(cupy):
    x = np.float32([1e-40, -1e-44])
    assert_same_bits(lw.erf(cupy.asarray(x)).get(), lw.erf(x))


@pytest.mark.parametrize(
    "view", [lambda x: x.T, lambda x: x[::-1, ::2], lambda x: x.ravel()[1:], lambda x: x.transpose(0, 2, 1)[:, 8:]]
)
def test_views_and_the_layout_of_their_results(cupy, view):
    x = random(70, 64, 80)
    lw.erf(cupy.asarray(x))
    result, expected = lw.erf(view(cupy.asarray(x))), np.negative(view(x))
    assert_same_bits(result.get(), lw.erf(view(x)))
    assert result.strides == expected.strides


@pytest.mark.parametrize("other", [0.5, 1, np.float64(0.1), np.float16(0.1), np.array(2.5), random(5), random(4, 1)])
def test_numbers_and_broadcasting(cupy, other):
    x = random(4, 5)
    for _ in range(2):
        result = lw.minimum(cupy.asarray(x), cupy.asarray(other) if np.ndim(other) else other)
        assert_same_bits(result.get(), lw.minimum(x, other))


def test_numpy_keywords(cupy):
    x, mask = random(6, 7), random(7) > 0
    for dtype, where in ((np.float32, True), (np.float64, True), (np.float32, mask), (np.float32, False)):
        out = cupy.zeros(x.shape, dtype)
        assert lw.erf(cupy.asarray(x), out=out, where=cupy.asarray(mask) if where is mask else where) is out
        assert_same_bits(out.get(), lw.erf(x, out=np.zeros(x.shape, dtype), where=where))
    assert_same_bits(lw.erf(cupy.asarray(x), dtype=np.float64).get(), lw.erf(x, dtype=np.float64))
    assert lw.erf(cupy.asarray(x), order="F").flags.f_contiguous


@pytest.mark.parametrize("part", [slice(None, -1), slice(1, None), slice(None, 0, -1)])
def test_out_may_overlap_an_operand(cupy, part):
    x = random(1_000_001)
    on_device = cupy.asarray(x)
    lw.erf(on_device[:-1], out=on_device[part])
    lw.erf(x[:-1], out=x[part])
    assert_same_bits(on_device.get(), x)


def test_several_results(cupy):
    kernel, x = lw.kernel(lambda x: (lw.erf(x), x > 0)), random(9)
    for result, expected in zip(kernel(cupy.asarray(x)), kernel(x), strict=True):
        assert_same_bits(result.get(), expected)


def test_a_first_call_is_captured_from_the_current_stream(cupy):
    x, stream = cupy.zeros(1000, np.float32), cupy.cuda.Stream(non_blocking=True)
    out = cupy.zeros_like(x)
    cupy.cuda.Device().synchronize()
    with stream:
        stream.begin_capture()
        lw.kernel(lambda x: lw.erf(x) + 1)(x, out=out)
        graph = stream.end_capture()
        assert not out.any()
        x.set(random(1000))
        graph.launch()
        assert_same_bits(out.get(), lw.erf(random(1000)) + 1)


def test_more_than_two_billion_elements(cupy):
    x = cupy.zeros(2**31 + 1027, np.float16)
    x[-1000:] = cupy.asarray(last := random(1000, dtype=np.float16))
    assert_same_bits(lw.erf(x)[-1000:].get(), lw.erf(last))
    rows = x[3:].reshape(-1, 1024)
    assert_same_bits(lw.minimum(rows, rows[-1, ::-1])[-1].get(), lw.minimum(rows[-1].get(), rows[-1].get()[::-1]))


def test_mistakes_name_their_cause(cupy):
    x = cupy.zeros(3)
    lw.erf(x)
    for error, message, call in [
        (TypeError, "cupy.asarray", lambda: lw.minimum(x, np.zeros(3))),
        (TypeError, "cupy.asarray", lambda: lw.erf(x, out=np.zeros(3))),
        (TypeError, "erf does not take complex", lambda: lw.erf(x.astype(complex))),
        (TypeError, "cannot cast", lambda: lw.erf(x, out=cupy.zeros(3, int))),
        (TypeError, "booleans", lambda: lw.erf(x, out=x, where=x)),
        (ValueError, "cannot broadcast", lambda: lw.minimum(x, cupy.zeros(4))),
        (ValueError, "`out` has shape", lambda: lw.erf(x, out=cupy.zeros(1))),
        (ValueError, "not cpu", lambda: lw.erf(x, backend="cpu")),
        (OverflowError, "out of bounds", lambda: lw.minimum(x.astype(np.int8), 300)),
    ]:
        with pytest.raises(error, match=message):
            call()
