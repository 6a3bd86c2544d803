import math

import mpmath
import numpy as np
import pytest
import scipy.special

import lanewise as lw
from lanewise.accuracy.errors import against_mpfr, true_values
from lanewise.accuracy.subjects import Subject
from lanewise.lang.types import TYPES, Type

INF, NAN = math.inf, math.nan
both_types = pytest.mark.parametrize("dtype", ["float32", "float64"])


def assert_same(actual, expected):
    """Zeros of different signs differ."""
    assert [str(float(x)) for x in actual] == [str(float(x)) for x in expected]


def neighbours(points, dtype, reach):
    patterns = np.array(points, dtype).view(f"i{np.dtype(dtype).itemsize}")
    return (patterns[:, None] + np.arange(-reach, reach + 1, dtype=patterns.dtype)).view(dtype).ravel()


def assert_within_bound(name, x):
    subject, type_ = Subject(name), TYPES[x.dtype.name]
    assert against_mpfr(subject, type_, False, [x], subject.compute([x])).max() <= subject.facts(type_).bound.of(type_)


def test_other_names():
    assert (lw.tgamma, lw.gammaln, lw.psi) == (lw.gamma, lw.lgamma, lw.digamma)


@pytest.mark.parametrize(("dtype", "last"), [("float16", 9), ("float32", 14), ("float64", 23)])
def test_factorials_are_exact(dtype, last):
    assert lw.gamma(np.arange(1, last + 1, dtype=dtype)).tolist() == [math.factorial(n) for n in range(last)]


@both_types
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (lw.gamma, [NAN, NAN, NAN, NAN, -INF, INF, INF, NAN]),
        (lw.rgamma, [0, 0, 0, 0, -0.0, 0, 0, NAN]),
        (lw.gammasgn, [NAN, NAN, NAN, NAN, -1, 1, 1, NAN]),
        (lw.lgamma, [INF, INF, INF, INF, INF, INF, INF, NAN]),
        (lw.digamma, [NAN, NAN, NAN, NAN, INF, -INF, INF, NAN]),
        (lw.trigamma, [INF, INF, INF, INF, INF, INF, 0, NAN]),
    ],
)
def test_poles_and_infinities(function, expected, dtype):
    assert_same(function(np.array([-INF, -1e30, -2, -1, -0.0, 0, INF, NAN], dtype)), expected)


@both_types
def test_exact_zeros_and_ones(dtype):
    assert_same(lw.lgamma(np.array([1, 2], dtype)), [0, 0])
    assert_same(lw.rgamma(np.array([1, 2, 3], dtype)), [1, 1, 0.5])
    assert_same(lw.betaln(np.array([1, 1, -1], dtype), np.array([1, -1, 1], dtype)), [0, 0, 0])


@both_types
def test_the_sign_survives_underflow_and_overflow(dtype):
    x = np.array([-200.5, -201.5, -1000000.5], dtype)
    assert_same(lw.gamma(x), [-0.0, 0, -0.0])
    assert_same(lw.rgamma(x), [-INF, INF, -INF])
    assert_same(lw.gammasgn(x), [-1, 1, -1])


@both_types
def test_lgamma_beside_every_negative_root(dtype):
    with mpmath.workdps(40):
        roots = [
            mpmath.findroot(lambda x: abs(mpmath.rgamma(x)) - 1, (-n, -n + side * 0.48), "illinois")
            for n in range(3, 18)
            for side in (-1, 1)
        ]
    assert len(set(roots)) == 30
    assert_within_bound("lgamma", neighbours([-2.4570247382208006, *map(float, roots)], dtype, 40))


@both_types
def test_digamma_beside_its_positive_root(dtype):
    assert_within_bound("digamma", neighbours([1.4616321449683622], dtype, 200))


@pytest.mark.parametrize("name", ["gamma", "rgamma", "gammasgn", "lgamma", "digamma", "trigamma", "betaln"])
def test_the_true_values_are_scipys(name):
    twins = {"lgamma": scipy.special.gammaln, "trigamma": lambda x: scipy.special.polygamma(1, x)}
    subject = Subject(name)
    inputs = list(np.random.default_rng(0).uniform(-20, 30, (subject.arity, 300)))
    expected = (twins.get(name) or getattr(scipy.special, name))(*inputs)
    np.testing.assert_allclose(true_values(subject, Type.F64, inputs)[0], expected, rtol=1e-9)


@both_types
def test_betaln_has_scipys_poles(dtype):
    values = np.array([-INF, -3, -2.5, -1, -0.0, 0, 0.5, 1, 2, 2.5, 3, 4, INF], dtype)
    a, b = values[:-1, None], values
    np.testing.assert_allclose(lw.betaln(a, b), scipy.special.betaln(a, b), rtol=1e-6, atol=1e-6)
    assert lw.betaln(values[-1], values[-1]) == -INF  # the limit; SciPy gives NaN


@both_types
def test_betaln_with_a_huge_argument(dtype):
    huge = np.array([1e8, 1e20, np.finfo(dtype).max], dtype)
    log, tolerance = np.log(huge.astype(float)), 4 * np.finfo(dtype).eps
    np.testing.assert_allclose(lw.betaln(1, huge), -log, rtol=tolerance)
    np.testing.assert_allclose(lw.betaln(huge, 2), -log - np.log1p(huge.astype(float)), rtol=tolerance)
    np.testing.assert_allclose(lw.betaln(huge / 2, huge / 2)[1:], -math.log(2) * huge[1:], rtol=tolerance)


@both_types
def test_betalns_slope_is_relatively_accurate_for_a_small_negative_b(dtype):
    generator = np.random.default_rng(0)
    a = (2 ** generator.uniform(-30, 60, 300)).astype(dtype)
    b = (-a * 2 ** generator.uniform(-40, -0.01, 300)).astype(dtype)
    expected = true_values(Subject("betaln", 0), Type.F64, [a, b])[0]
    np.testing.assert_allclose(lw.grad(lw.betaln, 0)(a, b), expected, rtol=2 * np.finfo(dtype).eps)


@both_types
def test_rgammas_slope_at_its_roots(dtype):
    assert lw.grad(lw.rgamma)(np.array([0, -1, -2, -3, -4], dtype)).tolist() == pytest.approx([1, -1, 2, -6, 24], 3e-7)


@pytest.mark.parametrize(
    ("function", "twin", "points"),
    [
        (lw.gamma, mpmath.gamma, [-7.3, -0.4, 0.2, 1.5, 25]),
        (lw.rgamma, mpmath.rgamma, [-7.3, -3, 0, 1e-9, 0.2, 1.5, 25]),
        (lw.trigamma, lambda x: mpmath.psi(1, x), [-7.3, -0.4, 0.2, 1.5, 25, 300]),
        (lw.kernel(lambda x: lw.betaln(x, 3 * x + 1)), lambda x: mpmath.log(mpmath.beta(x, 3 * x + 1)), [0.2, 25]),
    ],
)
def test_second_derivatives(function, twin, points):
    with mpmath.workdps(30):
        expected = [float(mpmath.diff(twin, x, 2)) for x in points]
    np.testing.assert_allclose(lw.grad(lw.grad(function))(np.array(points, float)), expected, rtol=1e-12)


def test_rgammas_slope_overflows_where_digamma_cancels_to_zero():
    x = np.float32(-66.795906)
    assert lw.grad(lw.rgamma)(x) == -INF
    assert lw.grad(lw.rgamma)(float(x)) < -1e80
