"""The trigonometric functions: exact values, special values, and the hardest angles."""

import itertools
from math import inf, nan, pi

import gmpy2
import numpy as np
import pytest

import lanewise as lw
from lanewise.catalog.trigonometry.quadrants import hard_angles
from lanewise.lang.types import TYPES
from tests.support import assert_same_bits

pytestmark = pytest.mark.parametrize("dtype", ["float32", "float64"])

NUMPY_NAMES = {"sin": "sin", "cos": "cos", "tan": "tan", "asin": "arcsin", "acos": "arccos", "atan": "arctan"}
SPECIAL_VALUES = {
    "sin": [(0.0, 0.0), (-0.0, -0.0), (inf, nan), (-inf, nan)],
    "cos": [(0.0, 1), (-0.0, 1), (inf, nan), (-inf, nan)],
    "tan": [(0.0, 0.0), (-0.0, -0.0), (inf, nan), (-inf, nan)],
    "asin": [(-0.0, -0.0), (1, pi / 2), (-1, -pi / 2), (1.0000002, nan), (-inf, nan)],
    "acos": [(1, 0.0), (0, pi / 2), (-1, pi), (-1.0000002, nan), (inf, nan)],
    "atan": [(-0.0, -0.0), (1, pi / 4), (inf, pi / 2), (-inf, -pi / 2)],
    "sinpi": [(-0.0, -0.0), (1, 0.0), (-1, -0.0), (2, 0.0), (-2, -0.0), (1e30, 0.0), (-1e30, -0.0), (inf, nan)],
    "cospi": [(-0.0, 1), (0.5, 0.0), (-0.5, 0.0), (1.5, 0.0), (-1.5, 0.0), (1e30, 1), (inf, nan)],
}


@pytest.mark.parametrize("name", SPECIAL_VALUES)
def test_special_values(name, dtype):
    x, wanted = np.array([*SPECIAL_VALUES[name], (nan, nan)], dtype).T
    assert_same_bits(getattr(lw, name)(x), wanted)


def test_multiples_of_a_half_are_exact_up_to_the_last(dtype):
    top = 2 ** (np.finfo(dtype).nmant + 1)
    halves = np.array([*range(16), *range(top // 2 - 4, top // 2 + 4), *range(top - 8, top), top + 2, 2 * top - 2])
    x = (halves / 2).astype(dtype)
    assert_same_bits(lw.sinpi(x), np.array([0, 1, 0, -1], dtype)[halves % 4])
    assert_same_bits(lw.cospi(x), np.array([1, 0, -1, 0], dtype)[halves % 4])


def test_atan2_on_the_axes_and_at_infinity(dtype):
    x = np.array([-inf, -1, -0.0, 0.0, 1, inf, nan], dtype)
    y = np.array([[0], [1], [inf]], dtype)
    eighths = np.array([[4, 4, 4, 0, 0, 0, nan], [4, 3, 2, 2, 1, 0, nan], [3, 2, 2, 2, 2, 1, nan]])
    assert_same_bits(lw.atan2(y, x), (eighths * pi / 4).astype(dtype))
    assert_same_bits(lw.atan2(-y, x), (-eighths * pi / 4).astype(dtype))
    assert np.isnan(lw.atan2(nan, x)).all()


def test_atan2_does_not_depend_on_the_distance(dtype):
    limits = np.finfo(dtype)
    scales = np.ldexp(np.ones(1, dtype), np.arange(limits.minexp - limits.nmant, limits.maxexp - 3))
    for y, x in itertools.product([1, 3, 7], [-7, -1, 2, 5]):
        assert_same_bits(lw.atan2(y * scales, x * scales), np.full_like(scales, lw.atan2(y, x, dtype=dtype)))


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_the_angle_closest_to_a_multiple_of_a_right_angle(name, dtype):
    angle = {"float32": 16367173 * 2.0**72, "float64": 6381956970095103 * 2.0**797}[dtype]
    assert angle in hard_angles(np.random.default_rng(0), 50_000, TYPES[dtype])[0]
    with gmpy2.context(precision=100):
        wanted = float(getattr(gmpy2, name)(angle))
    assert getattr(lw, name)(angle, dtype=dtype) == pytest.approx(wanted, rel=float(np.finfo(dtype).eps), abs=0)


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_a_huge_angle_leaves_its_neighbours_alone(name, dtype):
    x = np.linspace(-100, 100, 256, dtype=dtype)
    mixed = x.copy()
    mixed[::4], mixed[2::8] = 1e30, inf
    assert_same_bits(getattr(lw, name)(mixed)[1::2], getattr(lw, name)(x)[1::2])


@pytest.mark.parametrize("name", NUMPY_NAMES)
def test_agreement_with_numpy(name, dtype):
    x = (np.linspace(-1, 1, 1001) * (1 if name in ("asin", "acos") else 50)).astype(dtype)
    wanted = getattr(np, NUMPY_NAMES[name])(x.astype(np.float64)).astype(dtype)
    np.testing.assert_array_max_ulp(getattr(lw, name)(x), wanted, 2)


def test_the_derivatives_of_arctangents_outlast_the_square(dtype):
    far = np.ldexp(np.ones(1, dtype), np.finfo(dtype).maxexp // 2 + 4)
    assert_same_bits(lw.grad(lw.atan)(far), 1 / far / far)
    assert_same_bits(lw.grad(lw.atan2, 0)(far, far), 0.5 / far)
    assert_same_bits(lw.grad(lw.atan2, 1)(1 / far, 1 / far), -0.5 * far)
    assert lw.grad(lw.atan2, 0)(0 * far, 0 * far) == 0
