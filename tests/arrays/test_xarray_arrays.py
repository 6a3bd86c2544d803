import dask.array as da
import numpy as np
import pytest
import xarray as xr

import lanewise as lw

BOTH = lw.kernel(lambda a, b: (a * b, a > b))
A = xr.DataArray(np.float32([[1, 4, np.nan], [9, 16, 25]]), {"y": [1, 2], "x": [0, 1, 2]}, name="a", attrs={"u": "m"})
B = xr.DataArray(np.float32([2, 3, 20]), {"x": [3, 1, 2]})


def test_labels_and_type_are_kept():
    xr.testing.assert_identical(lw.sqrt(A), np.sqrt(A))
    xr.testing.assert_identical(lw.sqrt(A.variable), np.sqrt(A.variable))
    xr.testing.assert_identical(lw.sqrt(A[0, 1]), np.sqrt(A[0, 1]))
    assert lw.sqrt(A).dtype == lw.maximum(A, 0.5).dtype == np.float32


@pytest.mark.parametrize("join", ["inner", "outer"])
def test_operands_align_and_broadcast_by_name(join):
    with xr.set_options(arithmetic_join=join):
        product, greater = BOTH(A.T, B)
        xr.testing.assert_equal(product, A.T * B)
        xr.testing.assert_equal(greater, A.T > B)


def test_datasets():
    data = xr.Dataset({"a": A, "n": ("y", [4, 9])})
    xr.testing.assert_identical(lw.sqrt(data), np.sqrt(data))
    xr.testing.assert_equal(BOTH(data, B)[0], data * B)
    xr.testing.assert_equal(BOTH(data, data[["n"]])[1], data > data[["n"]])


def test_dask_inside_stays_lazy():
    product, _ = BOTH(A.chunk(x=2), B)
    assert isinstance(product.data, da.Array)
    xr.testing.assert_equal(product.compute(), A * B)


def test_no_out():
    with pytest.raises(TypeError, match="no `out`"):
        lw.erf(A, out=A.copy())


def test_another_librarys_labels_are_refused():
    with pytest.raises(TypeError, match="cannot line up pandas and xarray"):
        BOTH(B, B.to_series())
