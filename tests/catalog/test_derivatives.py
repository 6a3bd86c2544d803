"""First and second derivatives of every built-in function, through `lw.grad`."""

import inspect
import itertools

import numpy as np
import pytest
import torch

import lanewise as lw
from lanewise.names import built_in_names, find

each_function = pytest.mark.parametrize("name", built_in_names())

STEP = 1e-6
KINKS = [-3.0, -1.0, -0.0, 0.0, 1.0, 3.0, 6.0]
TWINS = {
    name: getattr(home, name)
    for home in (torch.special, torch, torch.nn.functional)
    for name in built_in_names()
    if hasattr(home, name) and name not in ("isfinite", "isinf", "isnan")
}
TAILS = [sign * size for sign in (1, -1) for size in (50.25, 800.25, 1e10 + 0.25)]


def positions(kernel):
    return [place for place in range(kernel.definition.arity) if place not in kernel.definition.conditions]


def with_defaults(kernel, operands):
    parameters = list(kernel.definition.signature.parameters.values())[len(operands) :]
    assert all(parameter.default is not inspect.Parameter.empty for parameter in parameters)
    return [*operands, *(np.full_like(operands[0], parameter.default) for parameter in parameters)]


def grid(kernel, values):
    points = itertools.product(values, repeat=len(kernel.definition.facts.usual))
    return [np.array(column) for column in zip(*points, strict=True)]


def assert_is_slope(derivative, function, operands, position):
    """Wherever the differences to the left and to the right agree, which they do not at a kink or a pole."""

    def shifted(step):
        return function(*(x + step * (place == position) for place, x in enumerate(operands))).astype(float)

    with np.errstate(all="ignore"):
        here = shifted(0)
        left, right = (here - shifted(-STEP)) / STEP, (shifted(STEP) - here) / STEP
        noise = 1e-5 + 1e-8 * abs(here)
        smooth = np.isfinite(left + right) & (abs(left - right) <= noise + 1e-3 * abs(left))
        wrong = smooth & ~(abs(derivative(*operands) - (left + right) / 2) <= noise + 1e-3 * abs(left))
    wrong &= abs(left) < 1e-2 / STEP  # a jump
    assert smooth.mean() > 0.5 or not np.isfinite(operands[position]).all()
    assert not wrong.any(), f"{derivative.__name__} is wrong at {[x[wrong][0] for x in operands]}"


@each_function
def test_derivatives_match_differences(name):
    kernel, generator = find(name), np.random.default_rng(0)
    ranges = kernel.definition.facts.usual
    usual = [generator.uniform(low, high, 200) for low, high in ranges]
    # 0 is where a rule written in |x| goes wrong.
    operands = with_defaults(kernel, [np.append(x, 0.0) if x is usual[0] else np.append(x, x[0]) for x in usual])
    for first in positions(kernel):
        assert_is_slope(lw.grad(kernel, first), kernel, operands, first)
        for second in positions(kernel):
            assert_is_slope(lw.grad(lw.grad(kernel, first), second), lw.grad(kernel, first), operands, second)


@each_function
def test_grad_is_the_functions_own_rule(name):
    kernel = find(name)
    for position in positions(kernel):
        assert kernel.definition.slope(position) in (None, lw.grad(kernel, position).definition)


@each_function
def test_second_derivatives_are_numbers_in_the_tails(name):
    kernel = find(name)
    operands, position = with_defaults(kernel, grid(kernel, TAILS)), positions(kernel)[0]
    first = lw.grad(kernel, position)
    false_nan = np.isnan(lw.grad(first, position)(*operands))
    false_nan &= np.isfinite(first(*operands)) & np.isfinite(kernel(*operands))
    assert not false_nan.any(), f"NaN at {[x[false_nan] for x in operands]}"


@pytest.mark.parametrize("name", TWINS)
def test_kinks_and_ties_are_pytorchs(name):
    kernel = find(name)
    operands = grid(kernel, KINKS)
    tensors = [torch.tensor(x, requires_grad=True) for x in operands]
    given = [x != 0 if place in kernel.definition.conditions else x for place, x in enumerate(tensors)]
    result = TWINS[name](*given)
    for position, wanted in enumerate(torch.autograd.grad(result.sum(), tensors, materialize_grads=True)):
        kept = (wanted.isfinite() & result.isfinite()).numpy()
        np.testing.assert_allclose(lw.grad(kernel, position)(*operands)[kept], wanted[kept], rtol=1e-7, atol=1e-12)
