"""The error function and the normal distribution: special values, and agreement with SciPy and mpmath."""

from math import inf, nan, pi, sqrt

import mpmath
import numpy as np
import pytest
import scipy.special

import lanewise as lw
from tests.support import assert_same_bits

TYPES = [np.float32, np.float64]
ENDS = [-inf, -0.0, 0.0, inf, nan]
ROOT_PI = sqrt(pi)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("erf", ENDS, [-1, -0.0, 0, 1, nan]),
        ("erfc", [*ENDS, 28], [2, 1, 1, 0, nan, 0]),
        ("erfcx", [*ENDS, -27], [inf, 1, 1, 0, nan, inf]),
        ("ndtr", [*ENDS, -39], [0, 0.5, 0.5, 1, nan, 0]),
        ("log_ndtr", [-inf, 39, inf, nan], [-inf, -0.0, -0.0, nan]),
        ("erfinv", [*ENDS, -1, 1, 1.5], [nan, -0.0, 0, nan, nan, -inf, inf, nan]),
        ("erfcinv", [*ENDS, -1e-30, 1, 2, 2.5], [nan, inf, inf, nan, nan, nan, 0, -inf, nan]),
        ("ndtri", [*ENDS, -1e-30, 0.5, 1, 1.5], [nan, -inf, -inf, nan, nan, nan, 0, inf, nan]),
    ],
)
def test_special_values(name, inputs, expected, dtype):
    assert_same_bits(getattr(lw, name)(np.array(inputs, dtype)), np.array(expected, dtype))


@pytest.mark.parametrize(
    ("name", "inputs", "expected"),
    [
        ("erf", [-inf, 0, inf], [0, 2 / ROOT_PI, 0]),
        ("erfc", [-inf, 0, inf], [0, -2 / ROOT_PI, 0]),
        ("erfcx", [-inf, 0, 1e10, inf], [-inf, -2 / ROOT_PI, -1e-20 / ROOT_PI, 0]),
        ("ndtr", [-inf, 0, inf], [0, 1 / sqrt(2 * pi), 0]),
        ("log_ndtr", [-inf, -1e300, 0, inf], [inf, 1e300, sqrt(2 / pi), 0]),
        ("erfinv", [-1, 0, 1, 2], [inf, ROOT_PI / 2, inf, nan]),
        ("erfcinv", [-1, -0.0, 1, 2], [nan, -inf, -ROOT_PI / 2, -inf]),
        ("ndtri", [-1, -0.0, 0.5, 1], [nan, inf, sqrt(2 * pi), inf]),
    ],
)
def test_slopes_at_the_ends_and_the_middle(name, inputs, expected):
    np.testing.assert_allclose(lw.grad(getattr(lw, name))(inputs), expected, rtol=1e-15)


@pytest.mark.parametrize(
    ("name", "inputs"),
    [
        ("erf", np.linspace(-6, 6, 999)),
        ("erfc", np.linspace(-6, 26, 999)),
        ("erfcx", np.r_[np.linspace(-26, 30, 999), np.geomspace(30, 1e300, 99)]),
        ("ndtr", np.linspace(-37, 9, 999)),
        ("log_ndtr", np.r_[np.linspace(-40, 37, 999), -np.geomspace(40, 1e150, 99)]),
        ("erfinv", np.r_[np.linspace(-1, 1, 999), 1 - np.geomspace(1e-16, 1e-2, 99)]),
        ("erfcinv", np.r_[np.linspace(0, 2, 998), np.geomspace(1e-300, 1e-2, 99)]),
        ("ndtri", np.r_[np.linspace(0, 1, 999), np.geomspace(1e-300, 1e-2, 99)]),
    ],
)
def test_agrees_with_scipy(name, inputs):
    # SciPy rounds the square in exp(-x²), which costs it up to a thousand ULP.
    np.testing.assert_allclose(getattr(lw, name)(inputs), getattr(scipy.special, name)(inputs), rtol=5e-13)


@pytest.mark.parametrize(
    ("name", "exact", "inputs"),
    [
        ("erf", mpmath.erf, [-3, 0.5, 5]),
        ("erfc", mpmath.erfc, [-3, 0.5, 20]),
        ("erfcx", lambda x: mpmath.exp(x * x) * mpmath.erfc(x), [-5, 0, 3, 20]),
        ("ndtr", mpmath.ncdf, [-30, -1, 2]),
        ("log_ndtr", lambda x: mpmath.log(mpmath.ncdf(x)), [-1e6, -20, -3, 0, 5]),
        ("erfinv", mpmath.erfinv, [-0.9, 0.25, 1 - 1e-9]),
        ("erfcinv", lambda x: mpmath.erfinv(1 - x), [1e-9, 0.75, 1.5]),
        ("ndtri", lambda p: mpmath.sqrt(2) * mpmath.erfinv(2 * p - 1), [1e-9, 0.25, 0.9]),
    ],
)
def test_second_derivatives(name, exact, inputs):
    with mpmath.workdps(40):
        expected = [float(mpmath.diff(exact, x, 2)) for x in inputs]
    np.testing.assert_allclose(lw.grad(lw.grad(getattr(lw, name)))(np.array(inputs, float)), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("name", "limits"), [("erf", [0, 0]), ("erfcx", [inf, 0]), ("ndtr", [0, 0]), ("log_ndtr", [-1, 0])]
)
def test_second_derivatives_reach_their_limits(name, limits):
    assert list(lw.grad(lw.grad(getattr(lw, name)))([-inf, inf])) == limits


@pytest.mark.parametrize("dtype", TYPES)
def test_the_smallest_probability_has_a_quantile(dtype):
    least = np.finfo(dtype).smallest_subnormal
    assert lw.ndtr(lw.ndtri(least)) == least
    assert lw.erfc(lw.erfcinv(least)) == least
