"""What all device back ends share. Most tests use exact functions, so that shaders too must give the CPU's bits."""

import copy
import pickle

import ml_dtypes
import numpy as np
import pytest

import lanewise as lw
from lanewise.lang.types import Type
from lanewise.runtimes.queues import open_queue
from tests.runtimes.backends import DEVICES, PORTABLE, SHADERS, numbers
from tests.support import assert_same_bits

every_device = pytest.mark.parametrize("backend", DEVICES)


@lw.kernel
def order(a, b):
    return lw.minimum(a, b), lw.maximum(a, b), a < b


def on_device(kernel, backend, *operands):
    return kernel(*(lw.to_device(x, backend) if isinstance(x, np.ndarray) else x for x in operands))


@every_device
@pytest.mark.parametrize(
    "shape", [(), (0,), (3, 0, 2), (1,), (2,), (3,), (5,), (17,), (1025,), (71194, 32), (4194241,)]
)
def test_any_shape(backend, shape):
    a, b = numbers(shape), numbers(shape, seed=1)
    result = on_device(lw.minimum, backend, a, b)
    assert (result.shape, result.dtype, result.backend) == (shape, np.float32, backend)
    assert_same_bits(result, lw.minimum(a, b))
    assert_same_bits(lw.minimum(a, b, backend=backend), lw.minimum(a, b))


@every_device
@pytest.mark.parametrize("shapes", [[(37, 1), (5,)], [(), (7,)], [(3, 1, 5, 1), (4, 1, 7)], [(301, 67), (67,)]])
@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_broadcasting(backend, shapes, dtype):
    a, b = numbers(shapes[0], dtype), numbers(shapes[1], dtype, seed=1)
    assert_same_bits(on_device(lw.minimum, backend, a, b), lw.minimum(a, b))
    assert_same_bits(lw.minimum(a, b, backend=backend), lw.minimum(a, b))


@every_device
@pytest.mark.parametrize("kernel", [lw.minimum, lw.maximum])
def test_extrema_keep_nan_and_the_sign_of_zero_in_every_lane(backend, kernel):
    special = np.array([np.nan, -0.0, 0.0, -np.inf, np.inf, 1, -1], np.float32)
    a, b = (np.tile(x.ravel(), 16) for x in np.meshgrid(special, special))  # 49 pairs, so each visits each lane
    assert_same_bits(on_device(kernel, backend, a, b), kernel(a, b))


@every_device
@pytest.mark.parametrize("dtype", [np.int32, np.uint32, np.int16, np.int8, np.uint8])
def test_integers_stay_exact(backend, dtype):
    limits = np.iinfo(dtype)
    a, b = np.random.default_rng(0).integers(limits.min, limits.max, (2, 41, 3), dtype, endpoint=True)
    assert_same_bits(on_device(lw.maximum, backend, a, b[0]), np.maximum(a, b[0]))


@every_device
def test_mixed_types_promote_as_on_the_cpu(backend):
    a, b = numbers(21, ml_dtypes.bfloat16), numbers(21, np.float16, seed=1)
    assert_same_bits(on_device(lw.minimum, backend, a, b), lw.minimum(a, b))
    assert_same_bits(on_device(lw.minimum, backend, a, 0.3), lw.minimum(a, 0.3))


@every_device
def test_conditions_and_several_results(backend):
    a, b = numbers((9, 7)), numbers((9, 7), seed=1)
    results = on_device(order, backend, a, b)
    for actual, round_trip, expected in zip(results, order(a, b, backend=backend), order(a, b), strict=True):
        assert_same_bits(actual, expected)
        assert_same_bits(round_trip, expected)
    assert_same_bits(lw.where(results[2], results[0], 7), np.where(a < b, a, np.float32(7)))
    assert_same_bits(on_device(lw.where, backend, a[0] < 0, a, b), np.where(a[0] < 0, a, b))
    assert_same_bits(on_device(lw.where, backend, False, a, b), b)
    assert_same_bits(lw.where(np.arange(7) << 40, a, b, backend=backend), np.where(np.arange(7), a, b))


@every_device
def test_a_new_scalar_compiles_nothing(backend, monkeypatch):
    x = numbers(10)
    there = lw.to_device(x, backend)
    lw.minimum(there, 0.5)
    monkeypatch.setattr(open_queue(backend).device, "compile", None)
    for scalar in (1, -2.5, True, np.float32(0.25), np.float16(3), np.array(2, ">f4"), -0.0, np.nan):
        assert_same_bits(lw.minimum(there, scalar), lw.minimum(x, scalar))


def test_a_call_like_the_last_but_for_its_device_type_or_shape():
    for backend, dtype, shape in [
        ("opencl", np.float32, 6),
        ("opencl", np.float32, 6),
        ("opencl", np.float32, (2, 3)),
        ("opencl", np.float16, (2, 3)),
        ("webgpu", np.float16, (2, 3)),
    ]:
        x = numbers(shape, dtype)
        result = on_device(lw.minimum, backend, x, 0.5)
        assert result.backend == backend
        assert_same_bits(result, lw.minimum(x, 0.5))


@every_device
def test_results_stay_on_the_device(backend, monkeypatch):
    x = numbers(100)
    there = lw.to_device(x, backend)
    assert lw.to_device(there, backend) is there
    with monkeypatch.context() as patch:
        for method in ("read", "write"):
            patch.setattr(open_queue(backend).device, method, None)
        result = lw.erf(lw.erf(there))
    np.testing.assert_allclose(np.asarray(result), lw.erf(lw.erf(x)), rtol=1e-6)


@every_device
def test_an_upload_is_a_copy(backend):
    x = numbers((6, 5))
    there, expected = lw.to_device(x.T, backend), x.T.copy()
    x[:] = 0
    for each in (
        there,
        copy.copy(there),
        pickle.loads(pickle.dumps(there)),
        lw.to_device(expected.astype(">f4"), backend),
    ):
        assert_same_bits(each, expected)


@every_device
def test_out_and_where_on_the_device(backend):
    a, b = numbers((5, 7)), numbers((5, 7), seed=1)
    there, other = lw.to_device(a, backend), lw.to_device(b, backend)
    out = lw.to_device(np.zeros_like(a), backend)
    assert lw.minimum(there, other, out=out) is out
    assert_same_bits(out, lw.minimum(a, b))
    assert lw.minimum(there, other, out=there) is there
    assert_same_bits(there, lw.minimum(a, b))

    halves, mask = np.full(a.shape, 9, np.float16), a[0] > 0
    out = lw.to_device(halves, backend)
    lw.minimum(other, 1.0, out=out, where=False)
    lw.minimum(other, 1.0, out=out, where=lw.to_device(mask, backend))
    assert_same_bits(out, lw.minimum(b, 1.0, out=halves, where=mask))


@every_device
def test_host_arrays_of_any_layout(backend):
    x = numbers((12, 10))
    unaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1)
    for view in (x.T, x[::-1, ::3], x.astype(">f4"), unaligned, np.broadcast_to(x[0], (3, 10))):
        result, expected = lw.minimum(view, 0.5, backend=backend), lw.minimum(view, 0.5)
        assert_same_bits(result, expected)
        assert result.strides == expected.strides
    assert_same_bits(lw.minimum([1, 2.5], 2, dtype=np.float32, backend=backend), np.float32([1, 2]))
    assert type(lw.minimum(np.float32(1), 2, backend=backend)) is np.float32


@every_device
def test_out_and_where_on_the_host(backend):
    x = numbers(50)
    for out in (np.full(100, 0.1)[::2], np.ones(50, ">f4"), np.ones((2, 50), np.float32)):
        for where in (True, x > 0):
            expected = lw.minimum(x, 0.5, out=out.copy(), where=where)
            assert lw.minimum(x, 0.5, out=out, where=where, backend=backend) is out
            assert_same_bits(out, expected)
            out[...] = 0.1


@every_device
def test_an_out_that_overlaps_across_pieces(backend):
    x = numbers(5_000_000)
    expected = lw.minimum(x[:-1], 0.5)
    lw.minimum(x[:-1], 0.5, out=x[1:], backend=backend)
    assert_same_bits(x[1:], expected)


@every_device
def test_masked_arrays_keep_their_masks(backend):
    a, b = np.ma.masked_less(numbers((4, 6)), -2), np.ma.masked_greater(numbers(6, seed=1), 2)
    result, expected = lw.minimum(a, b, backend=backend), lw.minimum(a, b)
    assert expected.mask.any()
    assert_same_bits(result.mask, expected.mask)
    assert_same_bits(result.filled(0), expected.filled(0))
    with pytest.raises(TypeError, match="has no mask"):
        lw.to_device(a, backend)


def test_a_host_array_larger_than_a_binding():
    most = open_queue("webgpu", "llvmpipe").device.most_elements(Type.F32)
    x = np.resize(numbers(1001), most + 5)
    assert np.array_equal(lw.minimum(x, 0.5, backend="webgpu"), np.minimum(x, 0.5))
    with pytest.raises(MemoryError, match="backend='webgpu', which works in pieces"):
        lw.to_device(x, "webgpu", "llvmpipe")


@pytest.mark.parametrize("backend", SHADERS)
def test_shaders_refuse_float64(backend):
    for call in (
        lambda: lw.erf(np.zeros(3), backend=backend),
        lambda: lw.erf(np.zeros(0), backend=backend),
        lambda: lw.erf(0.5, backend=backend),
        lambda: lw.erf(lw.to_device(np.int32([1]), backend)),
    ):
        with pytest.raises(TypeError, match=f"erf cannot use float64 on {backend}.*convert to float32"):
            call()
    with pytest.raises(TypeError, match="float64"):
        lw.to_device(np.zeros(3), backend)


@pytest.mark.parametrize("backend", PORTABLE)
def test_mistakes_name_their_cause(backend):
    x = numbers(4)
    there, elsewhere = lw.to_device(x, backend), lw.to_device(x, PORTABLE[PORTABLE.index(backend) - 1])
    for error, message, call in [
        (ValueError, "two devices.*to_device", lambda: lw.minimum(there, elsewhere)),
        (ValueError, "two devices.*the host", lambda: lw.minimum(x, there)),
        (ValueError, "two devices.*the host", lambda: lw.erf(there, out=x)),
        (ValueError, "two devices.*the host", lambda: lw.erf(x, out=there)),
        (ValueError, f"its arrays are on {backend}", lambda: lw.erf(there, backend="cpu")),
        (ValueError, "no back end 'metal'", lambda: lw.erf(there, backend="metal")),
        (ValueError, "no back end 'metal'", lambda: lw.to_device(x, "metal")),
        (ValueError, "cannot broadcast", lambda: lw.minimum(there, lw.to_device(x[:3], backend))),
        (ValueError, "broadcast", lambda: lw.minimum(x, x[:3], backend=backend)),
        (ValueError, "`out` has shape", lambda: lw.erf(there, out=lw.to_device(x[:1], backend))),
        (ValueError, "`out` has 2", lambda: lw.erf(there, out=(there, there))),
        (ValueError, "read-only", lambda: lw.erf(x, out=np.broadcast_to(x, 4), backend=backend)),
        (TypeError, "cannot cast", lambda: lw.erf(there, out=lw.to_device(np.int32(x), backend))),
        (TypeError, "cannot cast", lambda: lw.erf(x, out=np.int32(x), backend=backend)),
        (TypeError, "booleans for `where`", lambda: lw.erf(there, out=there, where=there)),
        (TypeError, "booleans for `where`", lambda: lw.erf(x, where=x, backend=backend)),
        (TypeError, "erf does not take complex64", lambda: lw.erf(x * 1j, backend=backend)),
        (TypeError, "does not take strings", lambda: lw.to_device(["a"], backend)),
        (TypeError, "not Kernel", lambda: lw.erf(lw.erf)),
        (TypeError, "does not support ufuncs", lambda: np.exp(there)),
        (OverflowError, "int32", lambda: lw.minimum(lw.to_device(np.int32(x), backend), 1 << 40)),
    ]:
        with pytest.raises(error, match=message):
            call()
    assert_same_bits(there, x)


@every_device
def test_a_limit_beyond_an_integer_type_is_no_limit(backend):
    x = np.int32([-(2**31), 5, 2**31 - 1])
    for _ in range(2):  # the second call finds a shortcut
        assert_same_bits(on_device(lw.clip, backend, x, -(2**40), 2**40), x)
    assert_same_bits(lw.clip(x, 0, 2**40, backend=backend), np.maximum(x, 0))


@every_device
def test_casting_governs_the_operands(backend):
    x = numbers(3, np.float64)
    lw.abs(x, dtype=np.float32, backend=backend)
    with pytest.raises(TypeError, match="from float64 to float32 by the rule 'safe'"):
        lw.abs(x, dtype=np.float32, casting="safe", backend=backend)


@every_device
def test_a_masked_number_beside_a_device_array_is_refused(backend):
    with pytest.raises(TypeError, match="masked"):
        lw.minimum(lw.to_device(numbers(3), backend), np.ma.array(np.float32(0), mask=True))
