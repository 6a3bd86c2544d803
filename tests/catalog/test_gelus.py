"""The forms of GELU: special values, names, and agreement with PyTorch."""

from functools import partial
from math import inf, nan

import mpmath
import numpy as np
import pytest
import torch

import lanewise as lw
from tests.support import assert_same_bits

TWINS = {
    "gelu": torch.nn.functional.gelu,
    "gelu_tanh": partial(torch.nn.functional.gelu, approximate="tanh"),
    "gelu_quick": lambda x: x * torch.sigmoid(1.702 * x),
}
each_form = pytest.mark.parametrize("name", TWINS)


@each_form
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_special_values(name, dtype):
    form, largest = getattr(lw, name), np.finfo(dtype).max
    x = np.array([-inf, -largest, -500, -0.0, 0.0, 256, largest, inf, nan], dtype)
    assert_same_bits(form(x), np.array([-0.0, -0.0, -0.0, -0.0, 0, 256, largest, inf, nan], dtype))
    assert_same_bits(lw.grad(form)(x), np.array([-0.0, -0.0, -0.0, 0.5, 0.5, 1, 1, 1, nan], dtype))


@each_form
def test_value_and_two_derivatives_agree_with_pytorch(name):
    x = torch.linspace(-10, 10, 1001, dtype=torch.float64, requires_grad=True)
    ours, theirs = getattr(lw, name), TWINS[name](x)
    for _ in range(2):
        np.testing.assert_allclose(ours(x.detach().numpy()), theirs.detach(), rtol=1e-14, atol=2e-14)
        ours, (theirs,) = lw.grad(ours), torch.autograd.grad(theirs.sum(), x, create_graph=True)
    np.testing.assert_allclose(ours(x.detach().numpy()), theirs.detach(), rtol=1e-13, atol=1e-12)


@each_form
def test_second_derivative_vanishes_in_the_tails(name):
    x = np.array([-inf, -1e30, 1e30, inf], np.float32)
    assert list(lw.grad(lw.grad(getattr(lw, name)))(x)) == [0, 0, 0, 0]


def test_the_tail_is_right_at_the_far_end_of_a_shortened_piece():
    x = np.linspace(-9.8437, -9.83, 500)
    with mpmath.workdps(30):
        errors = [abs(y - point * mpmath.ncdf(point)) / np.spacing(-y) for point, y in zip(x, lw.gelu(x), strict=True)]
    assert max(errors) < 1.6


def test_approximate_picks_the_form():
    assert lw.gelu(-3.0, approximate="tanh") == lw.gelu_tanh(-3.0) == pytest.approx(-0.003637392081773019, rel=1e-14)
    assert lw.gelu(-3.0, approximate="none") == lw.gelu_erf(-3.0) == pytest.approx(-0.004049694094890284, rel=1e-14)
    with pytest.raises(ValueError, match="approximate is one of"):
        lw.gelu(1.0, approximate="sigmoid")


@each_form
def test_gated_unit_and_its_slopes_agree_with_pytorch(name):
    unit = getattr(lw, name.replace("gelu", "geglu"))
    operands = np.random.default_rng(0).uniform(-4, 4, (2, 100))
    gate, value = (torch.tensor(operand, requires_grad=True) for operand in operands)
    theirs = TWINS[name](gate) * value
    expected = [theirs.detach(), *torch.autograd.grad(theirs.sum(), [gate, value])]
    ours = [kernel(*operands) for kernel in (unit, lw.grad(unit, "gate"), lw.grad(unit, "value"))]
    np.testing.assert_allclose(ours, expected, rtol=1e-14, atol=2e-14)
