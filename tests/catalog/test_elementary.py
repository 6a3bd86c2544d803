"""The elementary functions: exact values, special values, the limits of overflow, and agreement with peers."""

import itertools
from math import inf, nan

import gmpy2
import numpy as np
import pytest
import scipy.special

import lanewise as lw
from lanewise.accuracy.errors import against_mpfr
from lanewise.accuracy.inputs import special_values
from lanewise.accuracy.subjects import Subject
from lanewise.catalog.elementary.exponential_parts import exp_parts
from lanewise.catalog.elementary.logarithm_parts import finest_log_pair, log_pair, precise_log_pair
from lanewise.lang import nearest, scale
from lanewise.lang.types import TYPES
from tests.support import assert_same_bits

NAMES = [name for name, kernel in lw.functions().items() if ".elementary." in kernel.__module__]

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])

LOGARITHM = [(0.0, -inf), (-0.0, -inf), (1, 0.0), (inf, inf), (-1, nan), (-inf, nan)]
ODD_AND_UNBOUNDED = [(0.0, 0.0), (-0.0, -0.0), (inf, inf), (-inf, -inf)]
SPECIAL_VALUES = {
    "exp": [(0.0, 1), (-0.0, 1), (inf, inf), (-inf, 0.0), (1e3, inf), (-1e3, 0.0)],
    "exp2": [(-0.0, 1), (inf, inf), (-inf, 0.0), (1e4, inf), (-1e4, 0.0)],
    "expm1": [(0.0, 0.0), (-0.0, -0.0), (1e-30, 1e-30), (inf, inf), (-inf, -1), (-1e3, -1)],
    "log": LOGARITHM,
    "log2": LOGARITHM,
    "log10": LOGARITHM,
    "log1p": [(0.0, 0.0), (-0.0, -0.0), (1e-30, 1e-30), (-1, -inf), (inf, inf), (-2, nan), (-inf, nan)],
    "sqrt": [(0.0, 0.0), (-0.0, -0.0), (inf, inf), (-1, nan)],
    "rsqrt": [(0.0, inf), (-0.0, -inf), (4, 0.5), (inf, 0.0), (-1, nan), (-inf, nan)],
    "cbrt": ODD_AND_UNBOUNDED,
    "sinh": [*ODD_AND_UNBOUNDED, (-1e3, -inf)],
    "cosh": [(-0.0, 1), (-inf, inf), (1e3, inf)],
    "tanh": [(0.0, 0.0), (-0.0, -0.0), (1e-30, 1e-30), (20, 1), (inf, 1), (-inf, -1)],
    "asinh": ODD_AND_UNBOUNDED,
    "acosh": [(1, 0.0), (inf, inf), (0.999, nan), (-inf, nan)],
    "atanh": [(0.0, 0.0), (-0.0, -0.0), (1, inf), (-1, -inf), (1.001, nan), (-inf, nan)],
    "entr": [(0.0, 0.0), (-0.0, 0.0), (1, -0.0), (-1e-30, -inf), (inf, -inf), (-inf, -inf)],
    "hypot": [(-0.0, -0.0, 0.0), (-3, 0, 3), (inf, nan, inf), (nan, -inf, inf), (nan, 1, nan), (1, nan, nan)],
    "logaddexp": [(-inf, -inf, -inf), (inf, inf, inf), (inf, -inf, inf), (-inf, 3, 3), (inf, nan, nan), (nan, 0, nan)],
    "xlogy": [(0, 0, 0.0), (-0.0, inf, 0.0), (0, -1, 0.0), (0, nan, nan), (2, 0, -inf), (2, -1, nan), (inf, 1, nan)],
    "xlog1py": [(0, -1, 0.0), (-0.0, inf, 0.0), (0, -2, 0.0), (0, nan, nan), (2, -1, -inf), (2, -2, nan)],
    "pow": [
        *[(nan, 0, 1), (1, nan, 1), (-1, inf, 1), (-1, -inf, 1), (-2, 0.5, nan), (-inf, 0.5, inf)],
        *[(-0.0, -3, -inf), (-0.0, -2, inf), (-0.0, 3, -0.0), (-0.0, 0.5, 0.0), (-inf, 3, -inf), (-inf, -3, -0.0)],
        *[(0.5, inf, 0.0), (0.5, -inf, inf), (-2, inf, inf), (-2, -inf, 0.0), (-1, 1e30, 1)],
    ],
}
# A function, the argument that it is differentiated by, the arguments, and the derivative.
SPECIAL_SLOPES = [
    ("pow", 0, (0, 0), 0.0), ("pow", 0, (0, 1), 1), ("pow", 0, (0, 0.5), inf), ("pow", 0, (-2, 2), -4),
    ("pow", 0, (inf, 1), 1), ("pow", 0, (0.5, inf), 0.0), ("pow", 1, (0, 0), 0.0), ("pow", 1, (0, -1), -inf),
    ("pow", 1, (-2, 2), nan), ("pow", 1, (inf, -1), 0.0), ("hypot", 0, (-inf, 1), -1), ("hypot", 1, (inf, 1), 0.0),
    ("hypot", 0, (0, 0), nan), ("logaddexp", 0, (7, 7), 0.5), ("logaddexp", 1, (-inf, 7), 1),
    ("xlogy", 1, (0, 0), 0.0), ("xlog1py", 1, (0, -1), 0.0), ("cbrt", 0, (-0.0,), inf), ("tanh", 0, (-inf,), 0.0),
]  # fmt: skip


def peer(name):
    if name == "rsqrt":
        return lambda x: 1 / np.sqrt(x)
    return getattr(np, name, None) or getattr(scipy.special, name)


def usual_inputs(name, count, dtype):
    generator = np.random.default_rng(0)
    return [generator.uniform(*span, count).astype(dtype) for span in getattr(lw, name).definition.facts.usual]


def all_exponents(dtype):
    return np.arange(np.finfo(dtype).minexp - np.finfo(dtype).nmant, np.finfo(dtype).maxexp)


@pytest.mark.parametrize("name", NAMES)
def test_special_values(name, dtype):
    rows = SPECIAL_VALUES[name]
    *inputs, wanted = np.array([*rows, [nan] * len(rows[0])], dtype).T
    assert_same_bits(getattr(lw, name)(*inputs), wanted)


def test_special_derivatives(dtype):
    got = [lw.grad(getattr(lw, name), position)(*np.array(point, dtype)) for name, position, point, _ in SPECIAL_SLOPES]
    assert_same_bits(got, np.array([row[-1] for row in SPECIAL_SLOPES], dtype))


@pytest.mark.parametrize("name", NAMES)
def test_it_agrees_with_numpy_or_scipy(name, dtype):
    usual = usual_inputs(name, 200, dtype)
    special = np.array(list(itertools.product(special_values(TYPES[dtype]), repeat=len(usual)))).T
    inputs = np.concatenate([usual, special], axis=1)
    with np.errstate(all="ignore"):
        wanted = peer(name)(*inputs.astype(np.float64)).astype(dtype)
    info = np.finfo(dtype)
    cancelled = 4 * info.eps if name == "logaddexp" else 2 * info.smallest_subnormal
    np.testing.assert_allclose(getattr(lw, name)(*inputs), wanted, rtol=4 * info.eps, atol=cancelled)


def test_powers_of_two_are_exact(dtype):
    exponents = all_exponents(dtype)
    powers = np.ldexp(np.ones((), dtype), exponents)
    assert_same_bits(lw.exp2(exponents.astype(dtype)), powers)
    assert_same_bits(lw.pow(2, exponents.astype(dtype)), powers)
    assert_same_bits(lw.log2(powers), exponents.astype(dtype))


def test_the_logarithms_of_powers_of_ten_are_exact(dtype):
    exponents = range(np.finfo(dtype).maxexp * 3 // 10)
    assert_same_bits(lw.log10(np.array([float(10**n) for n in exponents], dtype)), np.array(exponents, dtype))


def test_whole_powers_are_exact(dtype):
    digits, top = np.finfo(dtype).nmant + 1, np.finfo(dtype).maxexp
    odd = [(base, n) for base in range(1, 5000, 2) for n in range(1, digits) if base**n < 2**digits]
    cases = [(-base << shift, n) for base, n in odd for shift in (0, 1, (top - digits) // n)]
    x, y, wanted = np.array([(float(base), n, float(base**n)) for base, n in cases], dtype).T
    assert_same_bits(lw.pow(x, y), wanted)
    assert_same_bits(lw.pow(-x, y), abs(wanted))


def test_cube_roots_of_cubes_are_exact(dtype):
    info = np.finfo(dtype)
    whole = np.arange(1, 2 ** ((info.nmant + 1) / 3)).astype(dtype)
    for shift in (0, 1, (info.minexp - info.nmant) // 3 + 1, (info.maxexp - info.nmant) // 3 - 1):
        assert_same_bits(lw.cbrt(-np.ldexp(whole * whole * whole, 3 * shift)), -np.ldexp(whole, shift))


def test_hypot_neither_overflows_nor_underflows_on_the_way(dtype):
    unit = np.ldexp(np.ones((), dtype), all_exponents(dtype)[:-2])
    assert_same_bits(lw.hypot(3 * unit, -4 * unit), 5 * unit)
    assert_same_bits(lw.grad(lw.hypot, 0)(3 * unit, -4 * unit), np.full_like(unit, 0.6))


def test_the_power_operator_is_pow(dtype):
    x, y = usual_inputs("pow", 100, dtype)
    assert_same_bits(lw.kernel(lambda x, y: (x**y, 3**y))(x, y), [lw.pow(x, y), lw.pow(3, y)])


def test_pow_overflows_only_where_it_should(dtype):
    """These bases have the least accurate logarithms."""
    x = np.random.default_rng(0).uniform(1.028, 1.036, 20_000).astype(dtype)
    with gmpy2.context(precision=96):
        y = np.array([np.finfo(dtype).maxexp / gmpy2.log2(base) for base in x.tolist()], dtype)
    assert against_mpfr(Subject("pow"), TYPES[dtype], False, [x, y], lw.pow(x, y)).max() < 0.7


@pytest.mark.parametrize("name", NAMES)
def test_second_derivatives_are_those_of_the_first(name, dtype):
    inputs, step = usual_inputs(name, 20, dtype), 2.0**-20
    for first, second in itertools.product(range(len(inputs)), repeat=2):
        slope = lw.grad(getattr(lw, name), first)
        ahead, behind = (np.array(inputs, np.float64) for _ in range(2))
        ahead[second] += step
        behind[second] -= step
        wanted = (slope(*ahead) - slope(*behind)) / (2 * step)
        np.testing.assert_allclose(lw.grad(slope, second)(*inputs), wanted, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize(("logarithm", "extra_bits"), [(log_pair, 4), (precise_log_pair, 9), (finest_log_pair, 11)])
def test_the_logarithm_in_parts(logarithm, extra_bits, dtype):
    x = np.random.default_rng(0).uniform(0.68, 1.45, 2000).astype(dtype)
    hi, lo = lw.kernel(lambda x: tuple(logarithm(x)))(x)
    with gmpy2.context(precision=96):
        parts = zip(x.tolist(), hi.tolist(), lo.tolist(), strict=True)
        worst = max(abs((gmpy2.mpfr(a) + b) / gmpy2.log(value) - 1) for value, a, b in parts)
    assert worst < np.finfo(dtype).eps / 2 / 2**extra_bits


def test_the_exponential_in_parts(dtype):
    x = np.random.default_rng(0).uniform(-60, 60, 2000).astype(dtype)
    hi, lo = lw.kernel(lambda x: tuple(exp_parts(x, octaves=-1).value_pair))(x)
    with gmpy2.context(precision=96):
        parts = zip(x.tolist(), hi.tolist(), lo.tolist(), strict=True)
        worst = max(abs((gmpy2.mpfr(a) + b) * 2 / gmpy2.exp(value) - 1) for value, a, b in parts)
    assert worst < 0.1 * np.finfo(dtype).eps


def test_scaling_rounds_subnormals_once(dtype):
    generator, limit = np.random.default_rng(0), 3 * np.finfo(dtype).maxexp // 2
    x, n = generator.uniform(-4, 4, 20_000).astype(dtype), generator.integers(-limit, limit, 20_000)
    with np.errstate(all="ignore"):
        assert_same_bits(lw.kernel(lambda x, n: scale(x, nearest(n).low_bits))(x, n.astype(dtype)), np.ldexp(x, n))
