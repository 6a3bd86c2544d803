"""The exact group: types, signed zeros, NaN, and PyTorch's derivatives at kinks."""

import itertools
from math import inf, nan

import numpy as np
import pytest
import torch

import lanewise as lw
from tests.support import assert_same_bits

FLOATS = ["float16", "float32", "float64"]
INTEGERS = [f"{sign}int{width}" for sign in ("", "u") for width in (8, 16, 32, 64)]
ARITIES = {
    **dict.fromkeys(["abs", "sign", "floor", "ceil", "trunc", "round", "isnan", "isinf", "isfinite"], 1),
    **dict.fromkeys(["minimum", "maximum", "fmin", "fmax"], 2),
    "clip": 3,
    "where": 3,
}


def combinations(values, arity, dtype):
    return list(np.array(list(itertools.product(values, repeat=arity)), dtype).T.copy())


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("name", ARITIES)
def test_integers_stay_exact(name, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    operands = combinations([low, low + 1, 0, 1, 2, high // 2, high // 2 + 1, high - 1, high], ARITIES[name], dtype)
    wanted = operands[0] if name in ("floor", "ceil", "trunc") else getattr(np, name)(*operands)
    assert_same_bits(getattr(lw, name)(*operands), wanted)


@pytest.mark.parametrize("name", ARITIES)
def test_booleans_stay_booleans(name):
    operands = combinations([False, True], ARITIES[name], bool)
    wanted = getattr(np, name)(*(x.astype(np.uint8) for x in operands)) != 0
    assert_same_bits(getattr(lw, name)(*operands), wanted)


UNARY = {
    "floor": [-inf, -3, -1, -0.0, 0.0, 0.0, 1, 2, inf, nan],
    "ceil": [-inf, -2, -0.0, -0.0, 0.0, 1, 2, 3, inf, nan],
    "trunc": [-inf, -2, -0.0, -0.0, 0.0, 0.0, 1, 2, inf, nan],
    "round": [-inf, -2, -0.0, -0.0, 0.0, 0.0, 2, 2, inf, nan],
    "abs": [inf, 2.5, 0.5, 0.0, 0.0, 0.5, 1.5, 2.5, inf, nan],
    "sign": [-1, -1, -1, -0.0, 0.0, 1, 1, 1, 1, nan],
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", UNARY)
def test_ties_zeros_and_nan(name, dtype):
    x = np.array([-inf, -2.5, -0.5, -0.0, 0.0, 0.5, 1.5, 2.5, inf, nan], dtype)
    assert_same_bits(getattr(lw, name)(x), np.array(UNARY[name], dtype))


BINARY = {
    "minimum": [-0.0, -0.0, nan, nan, nan, -inf],
    "maximum": [0.0, 0.0, nan, nan, nan, 3],
    "fmin": [-0.0, -0.0, 1, -2, nan, -inf],
    "fmax": [0.0, 0.0, 1, -2, nan, 3],
    "copysign": [-0.0, 0.0, -1, nan, nan, -3],
}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", BINARY)
def test_pairs_of_zeros_and_nan(name, dtype):
    a, b = np.array([[0.0, -0.0, 1, nan, nan, 3], [-0.0, 0.0, -nan, -2, nan, -inf]], dtype)
    assert_same_bits(getattr(lw, name)(a, b), np.array(BINARY[name], dtype))


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("name", ["isnan", "isinf", "isfinite"])
def test_predicates_give_booleans(name, dtype):
    x = np.array([nan, -nan, inf, -inf, 0, np.finfo(dtype).max, np.finfo(dtype).smallest_subnormal], dtype)
    assert_same_bits(getattr(lw, name)(x), getattr(np, name)(x))


def test_reductions_pass_over_nan():
    x = np.full(1000, nan)
    x[[3, 500, 998]] = 2, -7, 5
    assert (lw.fmin.reduce(x), lw.fmax.reduce(x)) == (-7, 5)


def test_in_clip_nan_wins_and_then_the_upper_limit():
    x, low, high = np.array([[nan, 1, 1, 0, 9, -0.0], [0, nan, 0, 3, 3, 0.0], [2, 2, nan, 2, 2, 1]])
    assert_same_bits(lw.clip(x, low, high), np.array([nan, nan, nan, 2, 2, 0.0]))


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32"])
def test_clip_takes_either_limit_alone(dtype):
    x = np.array([-5, 0, 5], dtype)
    assert_same_bits(lw.clip(x, -1), np.array([-1, 0, 5], dtype))
    assert_same_bits(lw.clip(x, max=1), np.array([-5, 0, 1], dtype))
    assert_same_bits(lw.clip(x, None, None), x)


def test_a_condition_has_no_say_in_the_type():
    assert_same_bits(lw.where(np.array([0.0, 1e-300, nan]), np.int8(1), np.int8([7, 8, 9])), np.int8([7, 1, 1]))


def test_the_side_not_taken_adds_no_nan_to_the_derivative():
    safe_log = lw.kernel(lambda x: lw.where(x > 0, lw.log(x), x))
    assert lw.grad(safe_log)(np.array([0.0, 2.0])).tolist() == [1, 0.5]


def gradients(function, operands):
    tensors = [torch.tensor(x, requires_grad=True) for x in operands]
    return [x.tolist() for x in torch.autograd.grad(function(*tensors).sum(), tensors, materialize_grads=True)]


@pytest.mark.parametrize(
    "name", ["abs", "sign", "floor", "ceil", "trunc", "round", "minimum", "maximum", "fmin", "fmax", "clip", "copysign"]
)
def test_derivatives_at_kinks_and_ties_are_pytorchs(name):
    operands = combinations([-1, -0.0, 0, 0.5, 1], ARITIES.get(name, 2), float)
    assert gradients(getattr(lw, name), operands) == gradients(getattr(torch, name), operands)


@pytest.mark.parametrize("limit", ["min", "max"])
def test_derivatives_of_clip_with_one_limit_are_pytorchs(limit):
    operands = combinations([-1, 0, 1], 2, float)
    ours, theirs = (gradients(lambda x, y, f=f: f(x, **{limit: y}), operands) for f in (lw.clip, torch.clip))
    assert ours == theirs
