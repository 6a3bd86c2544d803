import math

import gmpy2
import numpy as np
import pytest
import scipy.special
import torch
import torch.nn.functional as F

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject, subjects_of
from lanewise.lang.types import WORKING_FLOATS
from tests.support import assert_same_bits

INF = math.inf
SAME_NAMES = "silu", "mish", "elu", "selu", "relu", "relu6", "leaky_relu", "hardsigmoid", "hardswish"
TWINS = {
    "sigmoid": torch.sigmoid,
    "log_sigmoid": F.logsigmoid,
    "softplus": lambda x, beta=1: F.softplus(x, beta, threshold=1000),
    **{name: getattr(F, name) for name in SAME_NAMES},
    "logit": torch.logit,
}
PARAMETERS = [("softplus", 3.3), ("softplus", -0.01), ("elu", 0.7), ("elu", 1.9), ("leaky_relu", 0.2), ("logit", 0.01)]


@pytest.mark.parametrize(("name", "parameters"), [(name, ()) for name in TWINS] + [(n, (p,)) for n, p in PARAMETERS])
def test_values_and_slopes_are_pytorchs_at_kinks_too(name, parameters):
    x = np.arange(-64, 65) / (32 if name == "logit" else 8)
    tensor = torch.tensor(x, requires_grad=True)
    wanted = TWINS[name](tensor, *parameters)
    wanted.sum().backward()
    np.testing.assert_allclose(getattr(lw, name)(x, *parameters), wanted.detach(), rtol=1e-13)
    # PyTorch's slope of hardsigmoid is a float32.
    np.testing.assert_allclose(lw.grad(getattr(lw, name))(x, *parameters), tensor.grad, rtol=1e-7)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize(("name", "parameter"), PARAMETERS)
def test_the_bound_holds_for_other_parameters(name, parameter, type_):
    definition = getattr(lw, name).definition
    other = lw.kernel(definition.facts, derivative=definition.derivatives)(
        lambda x, p=parameter: definition.function(x, p)
    )
    for subject in subjects_of(other, derivatives=True):
        verdict = Check(subject, type_, points=4000).run()
        assert verdict.passed, (str(subject), verdict.worst, verdict.at)


def test_the_slope_of_softplus_by_beta():
    with gmpy2.context(precision=200):
        for x in -30, -1, 0, 2.5, 30:
            step, exact = gmpy2.mpfr(1e-20), lw.softplus.definition.facts.exact
            wanted = (exact(gmpy2, x, 1.5 + step) - exact(gmpy2, x, 1.5 - step)) / (2 * step)
            assert lw.grad(lw.softplus, "beta")(x, 1.5) == pytest.approx(float(wanted), rel=1e-14, abs=0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    ("name", "below", "above"),
    [
        ("sigmoid", 0.0, 1),
        ("log_sigmoid", -INF, -0.0),
        ("softplus", 0.0, INF),
        ("elu", -1, INF),
        ("leaky_relu", -INF, INF),
        ("relu6", 0.0, 6),
        ("hardsigmoid", 0.0, 1),
        *((name, -0.0, INF) for name in ("silu", "mish", "hardswish")),
    ],
)
def test_limits(name, below, above, dtype):
    assert_same_bits(getattr(lw, name)(dtype([-INF, INF, np.nan])), dtype([below, above, np.nan]))


def test_a_flat_leaky_relu_has_a_limit():
    assert_same_bits(lw.leaky_relu(-INF, 0.0), -0.0)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
def test_logit_without_eps(type_):
    (x,) = hard_inputs(Subject("logit"), type_, 5000)
    assert_same_bits(lw.logit(x), lw.logit(x, -1.0))
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(lw.logit(x), scipy.special.logit(x.astype(float)), rtol=3e-7)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize(
    ("unit", "activation"),
    [("reglu", "relu"), ("swiglu", "silu"), *((f"geglu{form}", f"gelu{form}") for form in ("", "_tanh", "_quick"))],
)
@np.errstate(all="ignore")
def test_a_gated_unit_is_the_activation_times_the_value(unit, activation, type_):
    gate, value = hard_inputs(Subject(unit), type_, 5000)
    assert_same_bits(getattr(lw, unit)(gate, value), getattr(lw, activation)(gate) * value)
