import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

import lanewise as lw

BOTH = lw.kernel(lambda x, y: (x * y, x > y))
FRAME = pl.DataFrame({"a": pl.Series([4, None, 9], dtype=pl.Float32), "b": [1, 16, None]})
ROOTS = pl.DataFrame({"a": pl.Series([2, None, 3], dtype=pl.Float32), "b": [1.0, 4, None]})


def test_a_series_keeps_its_name_type_and_nulls_apart_from_nan():
    series = pl.concat([pl.Series("n", [4, None], pl.Float32), pl.Series("n", [-1], pl.Float32)], rechunk=False)
    assert_series_equal(lw.sqrt(series), pl.Series("n", [2, None, math.nan], pl.Float32))
    assert_series_equal(lw.sqrt(series[1:2]), series[1:2])
    assert_series_equal(lw.sqrt(series[:0]), series[:0])


def test_integers_stay_exact_and_truths_choose():
    assert_series_equal(lw.abs(pl.Series([-(2**60) - 1, None])), pl.Series([2**60 + 1, None]), check_exact=True)
    assert_series_equal(lw.where(pl.Series([True, None, False]), 1.0, np.arange(3)), pl.Series([1.0, None, 2]))


def test_several_operands_and_results():
    product, greater = BOTH(FRAME["a"], FRAME["b"])
    assert_series_equal(product, pl.Series("a", [4.0, None, None]))
    assert_series_equal(greater, pl.Series("a", [True, None, None]))


def test_frames_match_columns_by_name():
    assert_frame_equal(lw.sqrt(FRAME), ROOTS)
    assert_frame_equal(BOTH(ROOTS, ROOTS.select("b", "a"))[0], FRAME.cast({"b": pl.Float64}))
    assert BOTH(ROOTS, [1, 10])[0].rows() == [(2, 10), (None, 40), (3, None)]
    assert BOTH(pl.Series([1, 10, 100]), ROOTS)[0].rows() == [(2, 1), (None, 40), (300, None)]
    with pytest.raises(ValueError, match="same columns"):
        BOTH(FRAME, FRAME.select("a"))


def test_expressions_stay_lazy():
    query = FRAME.lazy().select(lw.sqrt(pl.all()))
    assert query.collect_schema() == ROOTS.schema
    assert_frame_equal(query.collect(), ROOTS)
    product, greater = BOTH(pl.col("a"), pl.col("b") + 1)
    got = FRAME.select(p=product, g=greater, scaled=BOTH(3, pl.col("a"))[0], literal=BOTH(pl.col("a"), pl.lit(2))[0])
    assert got.rows() == [(8, True, 12, 8), (None, None, None, None), (None, None, 27, 18)]


@pytest.mark.parametrize("operand", [pl.Series(["a"]), pl.Series([[1.0]]), pl.Series([1], dtype=pl.Date)])
def test_other_types_raise(operand):
    with pytest.raises(TypeError, match="erf does not take"):
        lw.erf(operand)


def test_a_lazy_frame_is_not_collected():
    with pytest.raises(TypeError, match=r"select\(erf\(pl.all"):
        lw.erf(FRAME.lazy())


def test_a_mask_makes_nulls():
    masked = np.ma.array([[2.0], [2], [2]], mask=[[1], [0], [0]])
    assert BOTH(ROOTS, masked)[0].rows() == [(None, None), (None, 8), (6, None)]


def test_an_array_beside_an_expression():
    assert_frame_equal(ROOTS.select(BOTH(np.arange(3), pl.col("b"))[0]), pl.DataFrame({"b": [0.0, 4, None]}))
    with pytest.raises(ValueError, match=r"shape \(3, 2\)"):
        BOTH(pl.col("b"), np.ones((3, 2)))
    with pytest.raises(TypeError, match="does not take strings"):
        BOTH(pl.col("b"), "a")
