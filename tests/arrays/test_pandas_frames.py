import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_extension_array_equal, assert_frame_equal, assert_index_equal, assert_series_equal

import lanewise as lw

AFFINE = lw.kernel(lambda x, a, b: x * a + b)
BOTH = lw.kernel(lambda x: (x / 2, x > 1))


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("float32", "float32"),
        ("float64", "float64"),
        ("Float32", "Float32"),
        ("Int8", "Float64"),
        ("float32[pyarrow]", "float32[pyarrow]"),
        ("int64[pyarrow]", "float64[pyarrow]"),
    ],
)
def test_a_series_keeps_its_labels_type_and_missing_values(given, wanted):
    series = pd.Series([4, None, 9], index=list("abc"), name=("n", 1), dtype=given)
    series.attrs["unit"] = "m"
    got = lw.sqrt(series)
    assert_series_equal(got, pd.Series([2, None, 3], index=list("abc"), name=("n", 1), dtype=wanted))
    assert got.attrs == {"unit": "m"}
    assert series.isna().tolist() == [False, True, False]


@pytest.mark.parametrize(("integer", "truth"), [("Int64", "boolean"), ("int64[pyarrow]", "bool[pyarrow]")])
def test_nullable_integers_stay_exact_and_truths_nullable(integer, truth):
    series = pd.Series([2**60 + 1, None, -3], dtype=integer)
    assert_series_equal(lw.maximum(series, 0), pd.Series([2**60 + 1, None, 0], dtype=integer), check_exact=True)
    assert_series_equal(BOTH(series)[1], pd.Series([True, None, False], dtype=truth))
    assert_series_equal(lw.where(series > 0, 1, 2), pd.Series([1, None, 2], dtype=integer))


def test_a_nan_result_is_missing_if_pandas_says_so():
    series = pd.Series([-1, 1], dtype="Float64")
    with np.errstate(invalid="ignore"):
        assert_series_equal(lw.log(series), np.log(series))


def test_series_align_as_in_operators():
    x = pd.Series([1.0, 2, 3], index=list("abc"), name="x")
    a = pd.Series([4, 5, None], index=list("cbd"), name="a", dtype="Int32")
    b = pd.Series([6.0, 7, 8], index=list("ecb"), name="x")
    assert_series_equal(AFFINE(x, a, b), x * a + b)
    assert_series_equal(AFFINE(x, np.arange(3), b=x), x * np.arange(3) + x)
    with pytest.raises(ValueError, match="no one order"):
        AFFINE(x, np.arange(3), x[::-1])


def test_columns_with_repeated_labels_stay_side_by_side():
    frame = pd.DataFrame({"x": [1.0, 2, 3], "y": [10.0, 20, 30]}, index=list("baa"))
    by_label = pd.Series([100.0, 200, 300], index=list("abc"))
    assert_series_equal(AFFINE(frame.x, frame.y, by_label), frame.x * frame.y + by_label)
    assert_series_equal(AFFINE(by_label, frame.x, frame.y).dropna(), pd.Series([220.0, 330, 210], list("aab")))


def test_a_level_of_an_index_aligns():
    x = pd.Series([1.0, 2, 3, 4], pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["u", "v"]))
    by_level = pd.Series([10.0, 20], pd.Index(["b", "a"], name="u"))
    assert_series_equal(AFFINE(x, x, by_level), x * x + by_level)


def test_frames_align_on_both_axes_and_a_series_lies_along_the_columns():
    x = pd.DataFrame(np.arange(6.0).reshape(3, 2), index=list("abc"), columns=["u", "v"])
    a = pd.DataFrame(np.arange(6.0).reshape(2, 3), index=list("cb"), columns=["w", "v", "u"])
    b = pd.Series([10.0, 20], index=["v", "z"])
    assert_frame_equal(AFFINE(x, a, b), x * a + b)
    assert_frame_equal(AFFINE(b, x, [[1], [2], [3]]), b * x + np.array([[1], [2], [3]]))


def test_each_column_keeps_its_own_type():
    columns = {"a": np.float32([1, 2]), "b": pd.array([3, None], "Int16"), "c": [5.0, 6]}
    frame = pd.DataFrame(columns, index=[7, 7]).set_axis(pd.Index(["a", "b", "a"], name="twice"), axis=1)
    halves, truths = BOTH(frame)
    assert_frame_equal(halves, frame / 2)
    assert_frame_equal(truths, frame > 1)
    row = pd.Series([1, 2, None], index=frame.columns, dtype="Float64")
    assert AFFINE(frame, row, np.array([[10], [20]])).fillna(0).to_numpy().tolist() == [[11, 16, 0], [22, 0, 0]]


@pytest.mark.parametrize("frame", [pd.DataFrame(index=[1, 2]), pd.DataFrame({"a": np.float32([])})])
def test_empty_frames(frame):
    assert_frame_equal(lw.erf(frame), frame)


def test_indexes_and_bare_arrays():
    assert_index_equal(lw.sqrt(pd.Index([4, 9], name="n")), pd.Index([2.0, 3], name="n"))
    assert_index_equal(lw.abs(pd.RangeIndex(-1, 1)), pd.Index([1, 0]))
    assert_extension_array_equal(lw.sqrt(pd.array([4, None])), pd.array([2.0, None], "Float64"))
    assert_extension_array_equal(lw.sqrt(pd.Series([4.0]).array), pd.Series([2.0]).array)


@pytest.mark.parametrize(
    "operand",
    [
        pd.Series(["a"]),
        pd.Series([1], dtype="category"),
        pd.Series([1.0], dtype="Sparse[float]"),
        pd.Series(pd.to_datetime([0])),
        pd.Series([1.0], dtype=object),
        pd.DataFrame({"a": [1.0], "b": ["text"]}),
        pd.NA,
    ],
    ids=lambda x: str(getattr(x, "dtype", type(x).__name__)),
)
def test_other_types_raise(operand):
    with pytest.raises(TypeError, match="erf does not take"):
        lw.erf(operand)


def test_no_out_and_no_second_axis():
    series = pd.Series([1.0, 2])
    with pytest.raises(TypeError, match="no `out`"):
        lw.erf(series, out=series)
    with pytest.raises(ValueError, match="cannot hold"):
        lw.hypot(series, np.ones((3, 1)))


def test_a_mask_makes_missing_values_in_columns_of_any_type():
    frame, masked = pd.DataFrame({"a": [3.0, 3], "b": [3, 3]}), np.ma.array([[4.0], [4]], mask=[[0], [1]])
    assert_frame_equal(lw.hypot(frame, masked), pd.DataFrame({"a": [5, np.nan], "b": [5, np.nan]}))
    for wrong in (np.ones(3), np.ones((3, 2)), pd.array([1, 2, 3])):
        with pytest.raises(ValueError, match="cannot broadcast"):
            lw.hypot(frame, wrong)


def test_subclasses_come_back():
    class Column(pd.Series):
        _constructor = property(type)

    class Table(pd.DataFrame):
        _constructor = property(type)

    assert (type(lw.erf(Column([1.0]))), type(lw.erf(Table({"a": [1.0], "b": [1]})))) == (Column, Table)


def test_a_condition_that_lacks_a_label_is_missing_there():
    result = lw.where(pd.Series([True, False], ["a", "b"]), pd.Series([1.0, 2, 3], ["a", "b", "c"]), 0.0)
    assert result.tolist() == [1, 0, pd.NA]
