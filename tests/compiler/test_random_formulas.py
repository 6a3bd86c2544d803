"""Every back end against a plain evaluation of the IR, on random formulas and on very large ones."""

import functools

import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.inputs import special_values
from lanewise.compiler import rewriting
from lanewise.compiler.signatures import Signature
from lanewise.lang.builder import MOST_INLINED, MOST_OPERATIONS, size_of
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.machine import available_instruction_sets
from lanewise.runtimes.cpu.ufuncs import make_ufunc
from tests.compiler.plain import TAME, WILD, evaluate, random_formula
from tests.export.native import run_c
from tests.runtimes.backends import SHADERS, numbers
from tests.support import assert_same_bits

POINTS = 101
CASES = pytest.mark.parametrize(("seed", "type_"), [(seed, WORKING_FLOATS[seed % 2]) for seed in range(12)], ids=str)


@functools.cache
def case(seed, type_):
    """The kernel, its inputs, and its true results. The last two are long enough to keep their calls."""
    kernel = random_formula(seed, TAME, 220) if seed >= 10 else random_formula(seed, WILD)
    assert (size_of(kernel.definition.program(type_)).inlined > MOST_INLINED) == (seed >= 10)
    generator = np.random.default_rng(seed)
    inputs = numbers((3, POINTS), type_.label, seed)
    inputs = np.where(
        generator.random(inputs.shape) < 0.3, generator.choice(special_values(type_), inputs.shape), inputs
    )
    return kernel, inputs, evaluate(kernel.definition.program(type_), inputs)


def run_on(instruction_set, kernel, inputs, type_):
    loop = Loop(kernel.definition, Signature((type_,) * len(inputs), type_), instruction_set)
    dtypes = [np.dtype(each.label) for each in loop.types]
    return make_ufunc("formula", "", [(dtypes, loop)])(*inputs)


@CASES
@pytest.mark.parametrize("instruction_set", available_instruction_sets(), ids=lambda each: each.name)
def test_each_instruction_set(instruction_set, seed, type_):
    kernel, inputs, wanted = case(seed, type_)
    assert len(np.unique(wanted)) > 10
    assert_same_bits(run_on(instruction_set, kernel, inputs, type_), wanted)


@CASES
@pytest.mark.parametrize("backend", ["opencl", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_exact_devices(backend, seed, type_):
    kernel, inputs, wanted = case(seed, type_)
    assert_same_bits(kernel(*inputs, backend=backend), wanted)


@CASES
def test_exported_c(seed, type_):
    kernel, inputs, wanted = case(seed, type_)
    real, results = "float" if type_ is Type.F32 else "double", np.empty((POINTS, 3), type_.label)
    call = f"lw_formula_f{type_.bits}(x[0][i], x[1][i], x[2][i])"
    loop = f"for (int i = 0; i < {POINTS}; i++) {{ __auto_type r = {call}; __builtin_memcpy(y[i], &r, sizeof r); }}"
    source = lw.source([kernel], "c", dtype=type_.label)
    run_c(f"{source} void run({real} x[3][{POINTS}], {real} y[][3]) {{ {loop} }}", [inputs, results])
    assert_same_bits(results.T, wanted)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("backend", SHADERS)
def test_shaders_come_near(backend, seed, monkeypatch):
    if seed % 2:  # keeps the calls of a formula that is short enough for Mesa to compile quickly
        monkeypatch.setattr(rewriting, "MOST_INLINED", 100)
    kernel, inputs = random_formula(seed, TAME, 12), numbers((3, POINTS), seed=seed)
    wanted = evaluate(kernel.definition.program(Type.F32), inputs)
    np.testing.assert_allclose(kernel(*inputs, backend=backend), wanted, rtol=2e-5, atol=2e-5)


def chain(x, m):
    return functools.reduce(lambda y, step: y * (1 + step * 1e-8) + 0.25, range(5000), x)


def terms_used_twice(x, m):
    terms = [x * (step + 0.5) for step in range(2500)]
    total = sum(terms)
    return sum(term * total for term in terms)


def choices(x, m):
    return functools.reduce(lambda y, step: m.where(x > step % 7 - 3, y + x, y), range(3333), x)


def calls(x, m):
    functions = [lw.tanh, lw.erf, lw.gelu, lw.sin, lw.softplus]
    return functools.reduce(lambda y, step: functions[step % 5](y) + x, range(5000), x)


@pytest.mark.parametrize("formula", [chain, terms_used_twice, choices, calls])
def test_ten_thousand_operations(formula):
    x, kernel = numbers(37, np.float64), lw.kernel(lambda x: formula(x, lw))
    assert_same_bits(kernel(x), formula(x, np))
    np.testing.assert_allclose(lw.grad(kernel)(x), (kernel(x + 1e-7) - kernel(x - 1e-7)) / 2e-7, rtol=1e-4, atol=1e-6)


def test_a_kernel_past_the_limit_is_refused_while_it_is_traced():
    def endless(x):
        while True:
            x = x * x

    with pytest.raises(ValueError, match=f"limit is {MOST_OPERATIONS:,} operations"):
        lw.kernel(endless)(1.0)


def test_kernels_that_double_in_size_are_refused_before_any_is_inlined():
    def twice(inner):
        return lw.kernel(lambda x: inner(inner(x)))

    with pytest.raises(ValueError, match="too large"):
        functools.reduce(lambda inner, _: twice(inner), range(40), lw.erf)(1.0)
