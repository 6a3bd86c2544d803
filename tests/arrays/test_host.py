"""Calls on NumPy arrays, lists and numbers."""

import math
import tracemalloc

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanewise as lw
from lanewise.runtimes.cpu.splitting import LARGE
from tests.support import assert_same_bits

FLOATS = [np.float16, ml_dtypes.bfloat16, np.float32, np.float64]
INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]
SIZES = [1000, LARGE + 1000]  # the larger goes to threads


def sample(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).uniform(-4, 4, shape).astype(dtype)


def plain_erf(x):
    """On a fresh, contiguous, native copy."""
    return lw.erf(np.array(x, x.dtype.newbyteorder("="), order="C").ravel()).reshape(x.shape)


@pytest.mark.parametrize("dtype", FLOATS)
def test_every_length_and_offset_gives_the_same_bits(dtype):
    x = sample(3000, dtype)
    whole = lw.erf(x)
    np.testing.assert_allclose(
        whole.astype(float), list(map(math.erf, x.astype(float))), atol=ml_dtypes.finfo(dtype).eps
    )
    for start in range(0, 20, 3):
        for length in [*range(140), 2047, 2048, 2500]:
            out = np.full(start + length + 70, 7, dtype)
            lw.erf(x[start : start + length], out=out[start : start + length])
            assert_same_bits(out[start : start + length], whole[start : start + length])
            assert (out[:start] == 7).all() and (out[start + length :] == 7).all()


VIEWS = {
    "strided": lambda x: x[::3],
    "reversed": lambda x: x[::-1],
    "transposed": lambda x: x.reshape(8, -1).T,
    "short inner axis": lambda x: x.reshape(-1, 8)[:, :3],
    "broadcast": lambda x: np.broadcast_to(x[:100, None], (100, len(x) // 100)),
    "unaligned": lambda x: np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1),
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "field": lambda x: np.rec.fromarrays([x.astype(np.int8), x], names="a,b").view(np.ndarray)["b"],
}


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("size", [1000, 3 * LARGE + 24])
@pytest.mark.parametrize("view", VIEWS)
def test_layouts(view, size, dtype):
    x = VIEWS[view](sample(size, dtype))
    assert_same_bits(lw.erf(x), plain_erf(x))
    assert lw.erf(x).strides == np.negative(x).strides


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("view", ["strided", "reversed", "transposed", "short inner axis", "big-endian", "field"])
def test_out_of_any_layout(view, size):
    out = VIEWS[view](np.zeros(size, np.float32))
    x = sample(out.shape)
    assert lw.erf(x, out=out) is out
    assert_same_bits(out.astype(np.float32), plain_erf(x))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("source", "target"),
    [
        (np.s_[:], np.s_[:]),
        (np.s_[1:], np.s_[:-1]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[::-1], np.s_[:]),
        (np.s_[:1], np.s_[:]),
    ],
)
def test_out_may_overlap_an_input(source, target, size):
    x = sample(size)
    wanted = np.broadcast_to(plain_erf(x[source]), x[target].shape)
    lw.erf(x[source], out=x[target])
    assert_same_bits(x[target], wanted)


@pytest.mark.parametrize("size", SIZES)
def test_where_leaves_the_other_elements(size):
    x, out = sample(size), np.full(size, 7, np.float32)
    lw.erf(x, out=out, where=x > 1)
    assert_same_bits(out, np.where(x > 1, lw.erf(x), 7))


@pytest.mark.parametrize("size", SIZES)
def test_masked_arrays_keep_their_mask(size):
    x = np.ma.masked_greater(sample(size), 1)
    result = lw.erf(x)
    assert np.array_equal(result.mask, x.mask)
    assert_same_bits(result.compressed(), lw.erf(x.compressed()))


def test_empty_and_zero_dimensional():
    assert lw.erf(np.empty((0, 3), np.float32)).shape == (0, 3)
    assert lw.minimum(np.empty((0, 1)), np.ones(5)).shape == (0, 5)
    assert_same_bits(lw.erf(np.array(0.5, np.float32)), lw.erf(np.float32([0.5]))[0])


@pytest.mark.parametrize("shapes", [((30, 1), (70,)), ((1000, 1), (1000,)), ((5, 1, 3), (4, 1)), ((), (LARGE,))])
def test_broadcasting(shapes):
    a, b = sample(shapes[0]), sample(shapes[1], seed=1)
    assert_same_bits(lw.minimum(a, b), np.minimum(a, b))


@pytest.mark.parametrize("rows", [3, 700])
def test_a_layout_met_before_gives_the_same_results(rows, monkeypatch):
    kernel = lw.kernel(lambda a, b, c: (a - b * c, a < b))

    def cases(seed):
        x, other = sample((rows, 700), seed=seed), sample((rows, 1400), np.float64, seed)
        pairs = [(x, x[0]), (x.T, x.T), (x[:, :1], x[0]), (x[::-1], other[:, ::2]), (x[:, :200], x[0, :200])]
        return [(a, b, c) for a, b in pairs for c in (seed + 0.5, seed + 2, np.float32(seed))]

    for operands in [*cases(0), *cases(0)]:
        kernel(*operands)
    monkeypatch.setattr(kernel, "_dispatch", None)
    for a, b, c in cases(1):
        for got, wanted in zip(kernel(a, b, c), (a - b * c, a < b), strict=True):
            assert_same_bits(got, wanted)
            assert (got.strides, got.flags.owndata) == (wanted.strides, True)


def test_more_than_two_to_the_31_elements():
    out = np.zeros((1 << 31) + 100, np.int8)
    out[-1] = -5
    for minimum in lw.minimum, lw.minimum.ufunc:
        out[-2] = 9
        minimum(out, 3, out=out)
        assert out[-3:].tolist() == [0, 3, -5]


@pytest.mark.parametrize("view", ["strided", "big-endian", "transposed", "unaligned"])
def test_a_call_allocates_little_but_its_result(view):
    x = VIEWS[view](sample(1 << 22))
    lw.minimum(x, np.float64(1))
    tracemalloc.start()
    result = lw.minimum(x, np.float64(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < result.nbytes + 10**6 * lw.get_num_threads() / 2


@pytest.mark.parametrize("dtype", [bool, *INTEGERS])
def test_integers_give_float64(dtype):
    assert_same_bits(lw.exp(np.ones(3, dtype)), lw.exp(np.ones(3)))


@given(
    st.sampled_from([bool, *INTEGERS, np.float16, np.float32, np.float64]),
    st.sampled_from([bool, *INTEGERS, np.float32]),
)
def test_mixed_types_promote_as_in_numpy(first, second):
    a, b = (np.random.default_rng(seed).integers(-100, 100, 200).astype(t) for seed, t in enumerate([first, second]))
    assert_same_bits(lw.minimum(a, b), np.minimum(a, b))
    assert_same_bits(lw.maximum.ufunc(a, b), np.maximum(a, b))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_extreme_integers_stay_exact(dtype):
    a = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max - 1], dtype)
    assert_same_bits(lw.minimum(a[:, None], a), np.minimum(a[:, None], a))
    assert_same_bits(lw.maximum(a[:, None], a), np.maximum(a[:, None], a))


@pytest.mark.parametrize("dtype", FLOATS)
def test_python_numbers_never_widen(dtype):
    for _ in range(2):  # the second call takes the shortcut
        assert lw.minimum(np.ones(3, dtype), 0.5).dtype == lw.minimum(2, np.ones(3, dtype)).dtype == dtype


def test_python_numbers_enter_in_the_working_type():
    scaled = lw.kernel(lambda x, small: (x * small) * 1e8)
    assert scaled(np.float16([2]), 1e-8) == 2


def test_lists_give_arrays_and_numbers_give_scalars():
    for _ in range(2):
        assert_same_bits(lw.erf([0, 1]), lw.erf(np.array([0.0, 1.0])))
        assert type(lw.erf(1)) is type(lw.erf(1.0)) is type(lw.erf(True)) is np.float64
        assert type(lw.erf(np.float32(1))) is np.float32
        assert type(lw.minimum(1, 2)) is np.int64
        assert lw.erf(10**30) == 1


def test_dtype_chooses_the_type_to_compute_in():
    x = sample(100)
    assert_same_bits(lw.erf(x, dtype=np.float64), lw.erf(x.astype(np.float64)))
    with pytest.raises(TypeError, match="erf cannot compute in int32"):
        lw.erf(x, dtype=np.int32)


@pytest.mark.parametrize(
    ("x", "named"),
    [(1j, "complex128"), (np.ones(2, np.complex64), "complex64"), ("1.5", "strings"), ([None], "object")]
    + [(np.ones(2, np.longdouble), np.dtype(np.longdouble).name)] * (np.dtype(np.longdouble).itemsize > 8),
)
def test_other_types_are_refused(x, named):
    with pytest.raises(TypeError, match=f"erf does not take {named}"):
        lw.erf(x)


@pytest.mark.parametrize("size", SIZES)
def test_a_wrong_out_is_refused_and_left_alone(size):
    x, out = sample(size), np.zeros(size, np.int32)
    with pytest.raises(TypeError, match="cast"):
        lw.erf(x, out=out)
    assert not out.any()
    with pytest.raises(ValueError, match="broadcast"):
        lw.erf(x, out=np.zeros(size + 1, np.float32))
    with pytest.raises(ValueError, match="read-only"):
        lw.erf(x, out=np.frombuffer(x.tobytes(), np.float32))


def test_unknown_keywords_and_back_ends_are_refused():
    with pytest.raises(TypeError, match="'were'"):
        lw.erf(1.0, were=True)
    with pytest.raises(ValueError, match="no back end 'metal'"):
        lw.erf(1.0, backend="metal")


@pytest.mark.parametrize("size", SIZES)
def test_subclasses_come_back_as_from_numpy(size, tmp_path):
    x = sample((size // 4, 4))
    mapped = np.memmap(tmp_path / "x", x.dtype, "w+", shape=x.shape)
    mapped[:] = x
    masked = np.ma.array(x, mask=x > 0)
    for a, b in [(mapped, 1), (x.view(np.matrix), x[0]), (mapped, masked), (masked[::-1], masked)]:
        for options in [{}, {"subok": False}]:
            got, wanted = lw.minimum(a, b, **options), np.minimum(a, b, **options)
            assert type(got) is type(wanted)
            assert_same_bits(got, wanted)
            assert np.array_equal(np.ma.getmaskarray(got), np.ma.getmaskarray(wanted))
    out = np.ma.zeros(x.shape)
    assert lw.erf(masked, out=out) is out
    assert np.array_equal(out.mask, x > 0)
    assert lw.erf(mapped, out=mapped) is mapped
    assert_same_bits(mapped, lw.erf(x))


def test_a_large_memory_map_is_shared_among_threads(tmp_path, shares):
    lw.gamma(np.memmap(tmp_path / "x", np.float64, "w+", shape=LARGE))
    assert shares == [8]


def test_where_with_a_cast_reads_no_uninitialised_memory():
    x, out = sample(LARGE, np.float64), np.zeros(LARGE, np.float32)
    for _ in range(3):
        freed = [np.full(1 << 13, 0x7F800001, np.int32) for _ in range(50)]  # signalling NaNs, for a cast to trip on
        del freed
        with np.errstate(all="raise"):
            lw.abs(x, out=out, where=x > 0)
    assert_same_bits(out, np.maximum(x, 0).astype(np.float32))


@pytest.mark.parametrize("size", SIZES)
def test_a_list_for_where_is_taken_for_its_truth(size):
    out = lw.abs(np.full((size // 2, 2), -1.0), out=np.zeros((size // 2, 2)), where=[0, 2])
    assert (out == [0, 1]).all()


def test_a_limit_beyond_an_integer_type_is_no_limit():
    x = np.uint8([0, 5, 255])
    for _ in range(2):  # the second call finds a shortcut
        assert_same_bits(lw.clip(x, -1, 300), x)
        assert_same_bits(lw.clip(x, 3, 10**30), np.uint8([3, 5, 255]))
        assert_same_bits(lw.clip(x, max=300), x)
        assert_same_bits(lw.clip(x, min=-300), x)
        assert_same_bits(lw.clip(5, -(10**30), 10**30), np.int64(5))
        for low, high, named in [(256, 300, "min"), (-5, -1, "max")]:
            with pytest.raises(OverflowError, match=f"clip .* {named} that uint8 cannot hold"):
                lw.clip(x, low, high)


def test_an_integer_that_does_not_fit_never_wraps():
    assert lw.abs(-3) == 3
    with pytest.raises(OverflowError, match=r"abs .* int64"):
        lw.abs(2**63)


@pytest.mark.parametrize("casting", ["no", "safe", "same_kind", "unsafe"])
@pytest.mark.parametrize(
    ("first", "second", "dtype"), [("f4", "f4", None), ("f4", "f8", None), ("f8", "f8", "f4"), ("i1", "i1", "u1")]
)
def test_casting_governs_the_operands_as_in_numpy(first, second, dtype, casting):
    a, b, options = np.ones(2, first), np.zeros(2, second), {"dtype": dtype, "casting": casting}
    try:
        wanted = np.minimum(a, b, **options)
    except TypeError:
        with pytest.raises(TypeError, match=f"minimum cannot cast .* '{casting}'"):
            lw.minimum(a, b, **options)
    else:
        assert_same_bits(lw.minimum(a, b, **options), wanted)


def test_a_predicate_takes_bool_for_dtype():
    assert lw.isinf([1e300, np.inf], dtype=bool).tolist() == [False, True]


def test_a_parameter_in_the_place_of_out_is_explained():
    with pytest.raises(TypeError, match=r"round\(x, out\) takes an array for `out`, not int"):
        lw.round(sample(3), 2)
    with pytest.raises(ValueError, match="one entry per ufunc output"):
        lw.erf(sample(LARGE), out=(None, None))
