"""Every kind of operation, in every language, against the CPU. The exports' tests cover the catalogue."""

import itertools
import operator

import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.checks import count_other_bits
from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang import Type, at_least, at_most, rarely, select
from lanewise.lang.ir import Table
from lanewise.lang.primitives import bits, lookup
from lanewise.lang.types import TYPES
from lanewise.targets.c import C
from lanewise.targets.cuda import Cuda
from lanewise.targets.language import decimal
from lanewise.targets.printing import Source
from tests.export import shaders
from tests.export.native import C_COMPILERS, build_opencl, ptx, run_c, run_opencl

INTEGERS = [type_ for type_ in TYPES.values() if type_.is_integer]


@lw.kernel(integers=True)
def wrapping(a, b):
    chosen = rarely(a < b, rarely(a * b == 0, ~a, b << 3), at_least(a, 5))
    return a + b - 9, a * b, -a, abs(a), (a ^ b) >> 2, chosen, at_most(a, b) | 100, (a <= b) ^ (a + b < a)


def integer_pairs(type_):
    limits = np.iinfo(type_.label)
    values = [0, 1, 7, limits.min, limits.min + 1, limits.max // 2 + 1, limits.max - 1, limits.max]
    return [np.array(x, type_.label) for x in zip(*itertools.product(values, values), strict=True)]


@pytest.mark.parametrize("type_", INTEGERS)
def test_integers_wrap_in_c_without_undefined_behaviour(type_):
    source, (a, b) = Source(C()), integer_pairs(type_)
    source.function("f", specialise(wrapping.definition, Signature((type_, type_), type_)))
    wanted = np.array(wrapping(a, b))
    got = np.empty_like(wanted)
    stores = "".join(f"y[{row} * 64 + i] = f(a[i], b[i]).r{row};" for row in range(len(got)))
    text = (
        f"{source} void run({type_}_t *a, {type_}_t *b, {type_}_t *y) {{ for (int i = 0; i < 64; i++) {{{stores}}} }}"
    )
    run_c(text, [a, b, got], ["gcc", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"])
    np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("backend", ["opencl", "webgl", "webgpu"])
def test_integers_wrap_on_devices(backend):
    for type_ in INTEGERS:
        if type_.bits < 64 or backend == "opencl":
            a, b = integer_pairs(type_)
            np.testing.assert_array_equal(wrapping(a, b, backend=backend), wrapping(a, b), err_msg=str(type_))


@pytest.mark.parametrize("architecture", [75, 90])
def test_cuda_takes_every_type(architecture):
    source, calls = Source(Cuda(architecture)), []
    for type_ in TYPES.values():
        kernel, arity = (lw.erf, 1) if type_.is_float else (wrapping, 2)
        source.function(f"of_{type_}", specialise(kernel.definition, Signature((type_,) * arity, type_)))
        calls.append(f"*p += of_{type_}(*p)" if type_.is_float else f"*p += of_{type_}(p[0], p[1]).r6")
    code = ptx(f"{source} __global__ void run(int *p) {{ {';'.join(calls)}; }}", architecture)
    assert "cvt.rn.f16.f32" in code
    assert ("cvt.rn.bf16.f32" in code) == (architecture >= 80)


def run_export(target, kernels, x, compiler="gcc"):
    """Each kernel, at each of 64 float32 values."""
    text = lw.source({f"k{row}": k for row, k in enumerate(kernels)}, target, dtype="float32")
    if target in shaders.ON_MESA:
        whole, run = shaders.ON_MESA[target]
        operands = np.tile(x[:, None], (len(kernels), 1, 4))
        return run(whole(text, [f"lw_k{row}(x.x)" for row in range(len(kernels))]), operands)
    y = np.empty((len(kernels), 64), np.float32)
    if target == "c":
        loops = (f"for (int i = 0; i < 64; i++) y[{row} * 64 + i] = lw_k{row}_f32(x[i]);" for row in range(len(y)))
        run_c(f"{text} void run(float *x, float *y) {{ {''.join(loops)} }}", [x, y], [compiler, "-O2", "-march=native"])
    else:
        stores = (f"y[{row} * 64 + get_global_id(0)] = lw_k{row}(x[get_global_id(0)]);" for row in range(len(y)))
        run_opencl(
            build_opencl(f"{text} kernel void run(global float *x, global float *y) {{ {''.join(stores)} }}").run,
            64,
            x,
            y,
        )
    return y


EXPORTS = [*(("c", compiler) for compiler in C_COMPILERS), ("opencl", None), ("glsl", None), ("wgsl", None)]
SPECIAL = np.resize(np.float32([0, -0.0, 1, -1, np.nan, -np.nan, np.inf, -np.inf]), 64)


def with_constant(function, constant):
    return lw.kernel(lambda x: function(x, constant))


def assert_like_the_cpu(target, kernels, x, compiler):
    results = run_export(target, kernels, x, compiler)
    assert [row for row, k in enumerate(kernels) if count_other_bits(results[row], k(x))] == []


def choosing(compare, limit, zero):
    yield lw.kernel(lambda x: lw.where(compare(x, limit), zero, x))
    yield lw.kernel(lambda x: select(~compare(x, limit), zero, x))


@pytest.mark.parametrize(("target", "compiler"), EXPORTS)
def test_choices_keep_nan_and_the_sign_of_zero(target, compiler):
    comparisons, zeros = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne], [0.0, -0.0]
    kernels = [k for case in itertools.product(comparisons, zeros, zeros) for k in choosing(*case)]
    functions = [at_most, at_least, lw.minimum, lw.maximum, operator.add, operator.mul]
    kernels += (with_constant(*case) for case in itertools.product(functions, zeros))
    kernels += [lw.kernel(lambda x: rarely(x < 0, -0.0, x)), lw.kernel(lambda x: x - x), lw.kernel(lambda x: 0 - x)]
    assert_like_the_cpu(target, kernels, SPECIAL, compiler)


@pytest.mark.parametrize(("target", "compiler"), EXPORTS)
def test_constants_that_have_no_literal(target, compiler):
    numbers = [np.inf, -np.inf, np.nan, -0.0, Type.F32.largest, Type.F32.smallest_normal, 7.038531e-26, -(2.0**31)]
    table = Table("odd ones", Type.F32, tuple((Type.F32.encode(x),) for x in numbers))
    kernels = [with_constant(lambda x, constant: constant, number) for number in numbers]
    kernels += [lw.kernel(lambda x: x.like(1e30) * 1e30), lw.kernel(lambda x: lookup(table, bits(x) >> 20)[0])]
    x = np.linspace(1, 2, 64, dtype=np.float32)
    assert_like_the_cpu(target, kernels, x, compiler)


def test_decimals_read_back_exactly():
    for pattern in np.random.default_rng(0).integers(1 << 23, Type.F32.infinity_bits, 2000).tolist():
        assert np.float32(float(decimal(Type.F32, pattern))).view(np.uint32) == pattern


def test_a_long_chain_prints_without_recursion():
    @lw.kernel
    def long(x):
        for step in range(5000):
            x = x * 0.5 + step
        return x

    assert max(map(len, lw.source(long, "glsl").splitlines())) < 200
