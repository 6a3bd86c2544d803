"""Each test runs on the simulator and on a GPU. Whole allocations are compared, so a stray write shows."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import lanewise as lw
from lanewise.arrays.numpy_types import signature_of
from lanewise.lang.ir import Table
from lanewise.lang.primitives import bits, lookup
from lanewise.lang.types import Type
from lanewise.runtimes import BackendError
from lanewise.runtimes.cuda import View, launcher, plans
from lanewise.runtimes.devices import DeviceMemoryError
from tests.runtimes.cuda.simulator import CAPTURING

LARGE = plans.SMALL + 1024


def random(dtype, *shape):
    return np.random.default_rng(sum(shape)).uniform(-4, 4, shape).astype(dtype)


def run(device, kernel, operands, results, *, flat=False, stream=None):
    """Mirrors the arrays' allocations on the device, launches there, and holds that to the CPU's outcome."""
    owners = {id(owner): owner for x in (*operands, *results) if isinstance(x, np.ndarray) for owner in [base(x)]}
    buffers = {key: device.allocate(max(owner.nbytes, 1), Type.U8) for key, owner in owners.items()}
    for key, owner in owners.items():
        device.write(buffers[key], owner)

    def argument(x):
        if not isinstance(x, np.ndarray):
            return x
        address = buffers[id(base(x))].address + x.ctypes.data - base(x).ctypes.data
        return address if flat else View(address, x.shape, [stride // x.itemsize for stride in x.strides])

    numbers = tuple(not isinstance(x, np.ndarray) for x in operands)
    prepared = launcher(kernel, signature_of(kernel.definition, operands), numbers, 0)
    arguments = list(map(argument, (*operands, *results)))
    if flat:
        prepared.flat(stream or device.stream, results[0].size, *arguments)
    else:
        prepared.strided(stream or device.stream, results[0].shape, arguments)
    kernel(*operands, out=tuple(results))
    for key, expected in owners.items():
        device.read(buffers[key], found := np.empty_like(expected))
        unsigned = f"u{expected.itemsize}"
        with np.errstate(invalid="ignore"):
            assert ((found.view(unsigned) == expected.view(unsigned)) | (found != found) & (expected != expected)).all()
    return prepared


def base(x):
    return x if x.base is None else x.base


def plans_of(prepared):
    return list(prepared._modules)


@pytest.fixture
def unary():
    return lw.kernel(lambda x: lw.erf(x) * lw.exp(x))


@pytest.fixture
def binary():
    return lw.kernel(lambda a, b: lw.erf(a) - b)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16, np.float32, np.float64])
def test_dense_arrays_of_any_length(device, unary, dtype):
    for count in (1, 0, 2, 127, 129, plans.SMALL - 1, plans.SMALL, *range(LARGE + 1, LARGE + 8, 3)):
        prepared = run(device, unary, [random(dtype, count)], [random(dtype, count + 9)[:count]], flat=True)
    assert [plan.lanes * np.dtype(dtype).itemsize for plan in plans_of(prepared)] == [np.dtype(dtype).itemsize, 16]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_tables_of_every_length(device, dtype):
    kernel = lw.kernel(lambda x: lw.erf(x) + lw.gelu(4 * x) + lw.lgamma(9 * x))
    run(device, kernel, [random(dtype, 5000)], [np.zeros(5000, dtype)])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_long_formula_takes_fewer_elements_at_once(device, dtype):
    kernel = lw.kernel(lambda x: lw.lgamma(x) + lw.lgamma(2 * x) + lw.lgamma(3 * x))
    (plan,) = plans_of(run(device, kernel, [random(dtype, LARGE + 3)], [np.zeros(LARGE + 3, dtype)], flat=True))
    assert plan.lanes * plan.packs < 4


def test_a_table_with_short_entries(device):
    table = Table("short", Type.F64, tuple((Type.F64.encode(row), Type.F64.encode(row / 7)) for row in range(16)))
    kernel = lw.kernel(lambda x: sum(lookup(table, bits(x))))
    run(device, kernel, [random(np.float64, 100)], [np.zeros(100)])


def test_views_that_start_at_an_odd_element(device, binary):
    for starts in ((0, 0, 0), (1, 0, 0), (3, 4, 0), (2, 0, 1)):
        a, b, out = (random(np.float32, LARGE + 9 + place)[start:][: LARGE + 3] for place, start in enumerate(starts))
        run(device, binary, [a, b], [out], flat=True)


def test_in_place(device, unary):
    x = random(np.float32, LARGE + 3)
    run(device, unary, [x], [x], flat=True)


LAYOUTS = {
    "chunks": (lambda new: (*np.split(new(515, 1024), 2, -1), new(515, 512)), ("packed", "packed", "dense")),
    "row": (lambda new: (new(515, 512), new(512), new(515, 512)), ("dense", "packed", "dense")),
    "column": (lambda new: (new(515, 512), new(515, 1), new(515, 512)), ("dense", "repeated", "dense")),
    "odd row": (lambda new: (new(515, 511), new(511), new(515, 511)), ("dense", "scattered", "dense")),
    "odd pitch": (lambda new: (new(515, 513)[:, :512], new(), new(515, 512)), ("adjacent", "repeated", "dense")),
    "reversed": (lambda new: (new(LARGE)[::-1], new(2 * LARGE)[::2], new(LARGE)), ("spaced", "spaced", "dense")),
    "across": (
        lambda new: (new(3, 160, 576).transpose(0, 2, 1), new(160), new(3, 576, 160)),
        ("spaced", "packed", "packed"),
    ),
    "transposed": (lambda new: (new(515, 513).T, new(513, 515), new(515, 513).T), ("dense", "scattered", "dense")),
    "into a chunk": (lambda new: (new(515, 512), 0.5, new(515, 1024)[:, 512:]), ("dense", "number", "packed")),
    "into steps": (lambda new: (new(LARGE), 2, new(3 * LARGE)[::-3]), ("dense", "number", "scattered")),
    "four axes": (
        lambda new: (new(7, 33, 5, 256)[::-1], new(33, 1, 256), new(7, 33, 5, 256)),
        ("packed", "packed", "dense"),
    ),
    "small": (lambda new: (new(3, 1, 5), new(4, 1), new(3, 4, 5)), ("scattered", "scattered", "dense")),
    "no axes": (lambda new: (new(), new(), new()), ("scattered",) * 3),
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.float16, pytest.param(np.float64, marks=pytest.mark.gpu)])
def test_layouts(device, binary, name, dtype):
    make, accesses = LAYOUTS[name]
    *operands, out = make(lambda *shape: random(dtype, *shape))
    (plan,) = plans_of(run(device, binary, operands, [out]))
    assert plan.accesses == accesses


def test_an_empty_shape_compiles_nothing(device, binary):
    assert not plans_of(run(device, binary, [random("f4", 0, 3), random("f4", 3)], [random("f4", 0, 3)]))


def test_indices_of_64_bits(device, binary, monkeypatch):
    monkeypatch.setattr(plans, "_WIDE", 1 << 10)
    operands = [random("f4", 7, 33, 5, 255)[::-1], random("f4", 33, 1, 255)]
    (plan,) = plans_of(run(device, binary, operands, [random("f4", 7, 33, 5, 255)]))
    assert plan.wide


def test_mixed_types_and_several_results(device):
    kernel = lw.kernel(lambda a, b, c: (lw.where(c > 0, a, b), a < b))
    operands = [random(np.float16, LARGE + 1), random(np.float64, LARGE + 1) ** 2, random(np.int8, LARGE + 1)]
    run(device, kernel, operands, [np.zeros(LARGE + 1), np.zeros(LARGE + 1, bool)], flat=True)


def test_numbers_are_values_of_one_kernel(device, binary):
    for number in (1e-8, -0.0, 3, True, 1e-40, float("inf")):
        prepared = run(device, binary, [np.zeros(5, "f4"), number], [np.zeros(5, "f4")], flat=True)
    assert len(plans_of(prepared)) == 1


@pytest.mark.parametrize("dtype", [np.int8, np.uint64])
def test_integers_stay_exact(device, dtype):
    kernel = lw.kernel(integers=True)(lambda a, b: lw.minimum(a, b))
    limits = np.iinfo(dtype)
    x = np.array([limits.min, 1, limits.max], dtype)
    prepared = run(device, kernel, [x, limits.max - 1], [np.zeros_like(x)], flat=True)
    with pytest.raises(OverflowError, match="out of bounds"):
        prepared.flat(0, 3, 0, limits.max + 1, 0)


def every_value(dtype, count):
    return np.resize(np.random.default_rng(0).permutation(1 << 16).astype("u2"), count).view(dtype).copy()


@pytest.mark.parametrize(("dtype", "place"), [(np.float16, "shared"), (ml_dtypes.bfloat16, "cached")])
def test_large_16_bit_arrays_go_by_a_table(device, unary, dtype, place):
    x = every_value(dtype, plans.TABULATED + 12345)
    run(device, unary, [x], [np.zeros_like(x)], flat=True)
    prepared = run(device, unary, [x[1:]], [np.zeros_like(x[1:])], flat=True)
    assert [plan.table for plan in plans_of(prepared)] == [place, place]


def test_a_table_holds_for_one_set_of_numbers(device):
    kernel = lw.kernel(lambda scale, x: scale * lw.erf(x) * lw.exp(x))
    x = every_value(np.float16, plans.TABULATED)
    for scale in (0.0, -0.0, 3.0, 0.0):
        prepared = run(device, kernel, [scale, x], [np.zeros_like(x)], flat=True)
    assert [plan.table for plan in plans_of(prepared)] == ["shared", None]


def test_first_calls_from_many_fresh_threads(device, unary):
    together = threading.Barrier(8)

    def call(count):
        together.wait()
        return run(device, unary, [random("f4", count)], [np.zeros(count, "f4")], flat=True)

    with ThreadPoolExecutor(8) as pool:
        (prepared,) = set(pool.map(call, range(100, 108)))
    assert len(plans_of(prepared)) == 1


def test_code_is_freed_with_its_kernel(device):
    kernel = lw.kernel(lambda x: x + 1)
    module = weakref.ref(*run(device, kernel, [np.zeros(3)], [np.zeros(3)])._modules.values())
    assert module() is not None
    del kernel
    gc.collect()
    assert module() is None


@pytest.mark.parametrize("device", ["simulated"], indirect=True)
def test_only_a_graph_keeps_code_loaded(device, simulated):
    for stream in (device.stream, CAPTURING):
        run(device, lw.kernel(lambda x: x + 1), [np.zeros(3)], [np.zeros(3)], stream=stream)
        gc.collect()
        assert len(simulated.loaded) == (stream == CAPTURING)
    assert CAPTURING not in simulated.waits
    assert not simulated.contexts


def test_errors_name_their_cause(device, unary):
    with pytest.raises(DeviceMemoryError, match="OUT_OF_MEMORY"):
        device.allocate(1 << 45, Type.U8)
    with pytest.raises(BackendError, match="no CUDA device 99"):
        launcher(unary, signature_of(unary.definition, [1.0]), (False,), 99)
