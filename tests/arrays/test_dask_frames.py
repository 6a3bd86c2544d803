import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.dataframe.utils import assert_eq

import lanewise as lw
from tests.arrays.test_dask_arrays import BOTH, refuse_to_compute

FRAME = pd.DataFrame({"b": pd.array([1, None] * 5, "Int32"), "a": np.arange(10, dtype=np.float32)})
PLAIN = FRAME.fillna(7).astype(float)


def lazy(table, partitions=3):
    return dd.from_pandas(table, npartitions=partitions)


@pytest.mark.parametrize(
    "operands",
    [
        lambda: (lazy(FRAME), 0.5),
        lambda: (lazy(FRAME).a, lazy(FRAME).b),
        lambda: (lazy(FRAME).a, lazy(FRAME, 4).b),
        lambda: (lazy(FRAME, 1).a, lazy(FRAME[3:]).b),
        lambda: (FRAME.b[::-1], lazy(FRAME).a),
        lambda: (lazy(FRAME), FRAME),
        lambda: (lazy(FRAME).a.max(), lazy(FRAME).a),
        lambda: (lazy(PLAIN), lazy(PLAIN).mean()),
        lambda: (lazy(PLAIN, 1).mean(), lazy(PLAIN, 1)),
        lambda: (lazy(PLAIN), PLAIN.mean()),
        lambda: (lazy(FRAME).clear_divisions().a, lw.abs(lazy(FRAME).clear_divisions().b)),
        lambda: (lazy(FRAME, 1).clear_divisions().a, FRAME.b[3:]),
    ],
)
def test_frames_stay_lazy_and_align_as_in_pandas(operands):
    operands = operands()
    with dask.config.set(scheduler=refuse_to_compute):
        results = BOTH(*operands)
    for got, wanted in zip(results, BOTH(*dask.compute(*operands)), strict=True):
        assert_eq(got, wanted)  # the divisions and the declared types too


def test_a_series_may_list_the_columns_in_another_order():
    assert_eq(lw.hypot(lazy(PLAIN), lazy(PLAIN[["a", "b"]]).mean()), lw.hypot(PLAIN, PLAIN.mean()))


def test_what_cannot_be_lined_up_raises():
    series = lazy(FRAME).a
    with pytest.raises(ValueError, match="divisions are known"):
        BOTH(series.clear_divisions(), lazy(FRAME[1:]).clear_divisions().a)
    for other in (np.ones(10), da.ones(10), da.ones(())):
        with pytest.raises(TypeError, match="make it a column"):
            BOTH(series, other)
    with pytest.raises(TypeError, match="compute them first"):
        lw.erf(series.sum())
