"""Arithmetic that Mesa would simplify, were it not guarded."""

import numpy as np
import pytest

import lanewise as lw
from lanewise.compiler.rewriting import inline
from lanewise.compiler.shaders import lower_for_shaders
from lanewise.lang import Type, exact_product, exact_sum, fma, mad, nearest, ordered_sum, polynomial, square_root
from tests.export import shaders
from tests.support import assert_same_bits

FRAGILE = {
    "two_sum": lambda a, b: exact_sum(a, b).lo,
    "ordered_sum": lambda a, b: ordered_sum(64, b).lo,
    "shifted": lambda a, b: nearest(a).value,
    "constants": lambda a, b: a + 1e4 + 0.3,
    "constant_first": lambda a, b: a - 1000 + b,
    "residual": lambda a, b: exact_product(a, b).lo,
    "residual_of_constant": lambda a, b: exact_product(a, 0.1).lo,
    "sum_of_product": lambda a, b: exact_sum(a * b, b).lo,
    "remainder": lambda a, b: fma(-(a / b), b, a),
    "root": lambda a, b: fma(-square_root(abs(a)), square_root(abs(a)), abs(a)),
    "two_steps": lambda a, b: mad(nearest(a).value, -(2.0**-13), mad(nearest(a).value, -0.75, b)),
    "scales": lambda a, b: a * 2.0**-100 * 2.0**120 * 2.0**100 * 2.0**-110 * 2.0**-100,
}
KERNELS = {name: lw.kernel(function) for name, function in FRAGILE.items()}
OPERANDS = np.random.default_rng(0).uniform(-20, 20, (1024, 4)).astype(np.float32)
A, B = OPERANDS.T[:2].copy()


def run(target, kernels, expressions, operands=OPERANDS):
    whole, on_mesa = shaders.ON_MESA[target]
    return on_mesa(whole(lw.source(kernels, target), expressions), np.stack([operands] * len(expressions)))


@pytest.mark.parametrize("target", shaders.ON_MESA)
def test_exports_compute_as_written(target):
    results = run(target, KERNELS, [f"lw_{name}(x.x, x.y)" for name in KERNELS])
    assert [name for name, got in zip(KERNELS, results, strict=True) if (got != KERNELS[name](A, B)).any()] == []


@pytest.mark.parametrize("backend", ["webgl", "webgpu"])
def test_back_ends_compute_as_written(backend):
    assert [name for name, k in KERNELS.items() if (k(A, B, backend=backend) != k(A, B)).any()] == []


@pytest.mark.parametrize("target", shaders.ON_MESA)
def test_a_caller_s_sums_and_constants_change_nothing(target):
    expressions = ["lw_two_sum(3.3, x.y)", "lw_two_sum(x.x, 3.3)", "lw_shifted(x.x + 0.25, x.y)"]
    two_sum, shifted = KERNELS["two_sum"], KERNELS["shifted"]
    assert_same_bits(run(target, KERNELS, expressions), [two_sum(3.3, B), two_sum(A, 3.3), shifted(A + 0.25, B)])


@pytest.mark.parametrize("target", shaders.ON_MESA)
def test_a_split_product_does_no_harm_at_the_ends_of_the_range(target):
    sizes = [0, 1.2345678e-37, 7.654321e-34, 0.987654, 1.2345678, 8.7654321e35, np.inf]
    pairs = [(a, sign * b, -0.0, 0) for a in sizes for b in sizes for sign in (1, -1)]
    operands, fused = np.resize(np.float32(pairs), (128, 4)), lw.kernel(lambda a, b, c: fma(a, b, c))
    (got,), wanted = run(target, {"fused": fused}, ["lw_fused(x.x, x.y, x.z)"], operands), fused(*operands.T[:3])
    np.testing.assert_allclose(got, wanted, rtol=2**-23, atol=0)
    assert (np.signbit(got) == np.signbit(wanted))[wanted == 0].all()


@pytest.mark.parametrize("target", shaders.ON_MESA)
def test_a_driver_that_compares_a_subnormal_as_zero_does_not_select_it(target):
    operands = np.tile(np.float32([1e-45, 0, 0, 0]), (64, 1))
    assert_same_bits(run(target, [lw.minimum], ["lw_minimum(x.x, x.y)"], operands), np.zeros((1, 64), np.float32))


def test_a_polynomial_needs_no_guard():
    program = inline(lw.kernel(lambda x: polynomial(x, [1, 2, 3, 4, 5])).definition.program(Type.F32))
    assert [op.kind for op in lower_for_shaders(program, given_zero=True).ops if op.args] == ["mad"] * 4


def test_float64_is_refused_by_name():
    with pytest.raises(TypeError, match="erf needs float64"):
        lower_for_shaders(lw.erf.definition.program(Type.F64))
