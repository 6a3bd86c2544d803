"""`kernel.ufunc` and its methods."""

import gc
import weakref

import ml_dtypes
import numpy as np
import pytest

import lanewise as lw
from tests.support import assert_same_bits, run_python

halve_and_add = lw.kernel(lambda total, x: total * 0.5 + x)


def sample(shape, dtype=np.float32):
    return np.random.default_rng(0).uniform(-100, 100, shape).astype(dtype)


def test_it_is_a_real_ufunc_with_the_same_results():
    assert isinstance(lw.erf.ufunc, np.ufunc)
    assert (lw.erf.ufunc.__name__, lw.erf.ufunc.nin) == ("erf", 1)
    for dtype in np.int8, np.float16, ml_dtypes.bfloat16, np.float32, np.float64:
        assert_same_bits(lw.erf.ufunc(sample(100, dtype)), lw.erf(sample(100, dtype)))
    assert lw.minimum.ufunc(sample(3), 0.5).dtype == np.float32
    with pytest.raises(TypeError, match="erf"):
        lw.erf.ufunc(np.ones(3, complex))


@pytest.mark.parametrize("dtype", [np.int8, np.int64, np.float16, np.float32, np.float64])
@pytest.mark.parametrize("axis", [0, 1, None, (0, 2)])
def test_reduce(axis, dtype):
    x = sample((7, 301, 3), dtype)
    for view in x, x.T, x[:, ::-2]:
        assert_same_bits(lw.minimum.reduce(view, axis=axis), np.minimum.reduce(view, axis=axis))


def test_reduce_sees_every_element():
    for place in range(300):
        x = np.zeros(300, np.float32)
        x[place] = -0.0
        assert np.signbit(lw.minimum.reduce(x))
        x[place] = np.nan
        assert np.isnan(lw.maximum.reduce(x))


@pytest.mark.parametrize("axis", [0, 1])
def test_accumulate(axis):
    x = sample((200, 150))
    assert_same_bits(lw.maximum.accumulate(x, axis=axis), np.maximum.accumulate(x, axis=axis))


def test_other_kernels_reduce_from_left_to_right():
    x = sample(500, np.float64)
    totals = np.frompyfunc(lambda total, item: total * 0.5 + item, 2, 1).accumulate(x).astype(np.float64)
    assert_same_bits(halve_and_add.accumulate(x), totals)
    assert halve_and_add.reduce(x) == totals[-1]


def test_outer_at_and_reduceat():
    x = sample(200)
    assert_same_bits(lw.minimum.outer(x, x[:9]), np.minimum.outer(x, x[:9]))
    assert_same_bits(lw.minimum.reduceat(x, [0, 5, 150]), np.minimum.reduceat(x, [0, 5, 150]))
    ours, theirs, places = x.copy(), x.copy(), np.arange(200) % 7
    lw.minimum.at(ours, places, x)
    np.minimum.at(theirs, places, x)
    assert_same_bits(ours, theirs)


def test_a_ufunc_outlives_its_kernel():
    kernel = lw.kernel(lambda x: x + 1)
    ufunc, alive = kernel.ufunc, weakref.ref(kernel)
    del kernel
    gc.collect()
    assert alive() is None
    assert ufunc(2.0) == 3


def test_bfloat16_may_be_imported_after_the_ufunc_is_made():
    program = """
        import sys, numpy as np, lanewise as lw
        ufunc = lw.maximum.ufunc
        assert "ml_dtypes" not in sys.modules
        from ml_dtypes import bfloat16
        x = np.array([1, 3, 2], bfloat16)
        print(ufunc.reduce(x).dtype, ufunc(x, 2.5).dtype, *ufunc(x, 2.5))
    """
    assert run_python(program) == "bfloat16 bfloat16 2.5 3 2.5"
