import re
import subprocess

import numpy as np
import pytest

import lanewise as lw
from lanewise.lang import Type
from tests.export import shaders
from tests.export.native import C_COMPILERS, build_opencl, ptx, run_c, run_opencl
from tests.export.samples import GROUPS, NAMES, POINTS, assert_cpu_bits, assert_within_shader_bounds, call, stacked
from tests.support import assert_same_bits

C_TYPES = {Type.F32: "float", Type.F64: "double"}


def statements(names, function):
    """C for point `i` of each function, from `x` to `y`."""
    for row, name in enumerate(names):
        point = f"{row * POINTS} + i"
        yield f"y[{point}] = {call(function.format(name), name, lambda at: f'x[4 * ({point}) + {at}]', '{} != 0')};\n"  # noqa: B023


@pytest.mark.parametrize("compiler", C_COMPILERS)
@pytest.mark.parametrize("type_", C_TYPES)
def test_c_has_the_bits_of_the_cpu(type_, compiler):
    loops = "".join(f"for (int i = 0; i < {POINTS}; i++) {x}" for x in statements(NAMES, f"lw_{{}}_f{type_.bits}"))
    real, results = C_TYPES[type_], np.empty((len(NAMES), POINTS), type_.label)
    text = f"{lw.source(NAMES, 'c', dtype=type_.label)} void run(const {real} *x, {real} *y) {{ {loops} }}"
    run_c(text, [stacked(NAMES, type_), results], [compiler, "-O2", "-march=native"])
    assert_cpu_bits(NAMES, results, type_)


@lw.kernel
def shifted(x):
    return x + 1.5


@lw.kernel
def scaled(x):
    return x * 1.1


@lw.kernel
def quartered(x):
    return x / 4


@pytest.mark.parametrize(
    "command",
    [
        *(f"{x} -O2 -march=native" for x in C_COMPILERS),
        "gcc -O3 -march=native",
        "g++ -O2 -march=native",
        "gcc -O0 -std=c99 -pedantic",
    ],
)
def test_c_fuses_with_nothing_around_it(command):
    kernels = [shifted, scaled, quartered, lw.erf, lw.exp, lw.log]
    a, b = np.random.default_rng(0).uniform(0.1, 2, (2, 1024)).astype(np.float32)
    c = -(a * b)
    a[::2] *= np.float32(2e-38)  # where a quarter is inexact
    c[::2] *= np.float32(2e-38)
    loops = "".join(
        f"for (int i = 0; i < 1024; i++) y[{row} * 1024 + i] = lw_{k.__name__}_f32(a[i] * b[i]) + c[i];\n"
        for row, k in enumerate(kernels)
    )
    linkage = 'extern "C"' * ("++" in command)
    text = (
        f"{lw.source(kernels, 'c')} {linkage} void run(float *a, float *b, float *c, float *__restrict y) {{{loops}}}"
    )
    results = np.empty((len(kernels), 1024), np.float32)
    run_c(text, [a, b, c, results], command.split())
    assert_same_bits(results, [k(a * b) + c for k in kernels])


def test_cuda_compiles_to_instructions_that_round_exactly():
    body = "".join(statements(NAMES, "lw_{}"))
    kernels = (f"__global__ void run({real} *x, {real} *y, int i) {{ {body} }}" for real in C_TYPES.values())
    instructions = set(re.findall(r"\b\w+\.[\w.]*f(?:32|64)\b", ptx(lw.source(NAMES, "cuda") + "".join(kernels))))
    assert {"fma.rn.f32", "fma.rn.f64", "mul.rn.f32", "ld.global.nc.v4.f32"} <= instructions
    # The assembler fuses what names no rounding.
    assert not [x for x in instructions if re.search(r"^(add|sub|mul|div|sqrt)\.f|approx|ftz|full", x)]


def on_opencl(type_, options=""):
    real, results = C_TYPES[type_], np.empty((len(NAMES), POINTS), type_.label)
    text = lw.source(NAMES, "opencl", dtype=type_.label)
    body = f"int i = get_global_id(0); {''.join(statements(NAMES, 'lw_{}'))}"
    text += f"kernel void run(global {real} *x, global {real} *y) {{{body}}}"
    run_opencl(build_opencl(text, options).run, POINTS, stacked(NAMES, type_), results)
    return results


@pytest.mark.parametrize("type_", C_TYPES)
def test_opencl_has_the_bits_of_the_cpu(type_):
    assert_cpu_bits(NAMES, on_opencl(type_), type_)


def test_opencl_holds_the_shader_bounds_without_subnormals():
    results = on_opencl(Type.F32, "-cl-denorms-are-zero")
    is_subnormal = abs(results) < Type.F32.smallest_normal
    assert_within_shader_bounds(NAMES, np.where(is_subnormal, np.copysign(0, results), results))


@lw.kernel
def split(x, limit=0.5):
    return lw.where(x < limit, x * 3, -x), x < limit


@pytest.mark.parametrize("type_", C_TYPES)
def test_opencl_takes_every_vector(type_):
    real, widths = C_TYPES[type_], (2, 3, 4, 8, 16)
    lines = (
        f"""{{ {real}{n} v = vload{n}(0, x); lw_split_{real}{n}_results both = lw_split(v);
        vstore{n}(lw_where(both.r1, both.r0, lw_maximum(v, -v)), 0, y + {16 * row});
        vstore{n}(convert_{real}{n}(lw_split(v, -v).r1), 0, z + {16 * row}); }}"""
        for row, n in enumerate(widths)
    )
    text = lw.source([split, lw.where, lw.maximum], "opencl")
    text += f"kernel void run(global {real} *x, global {real} *y, global {real} *z) {{ {''.join(lines)} }}"
    x = np.random.default_rng(1).uniform(-2, 2, 16).astype(type_.label)
    y, z = np.zeros((2, len(widths), 16), type_.label)
    run_opencl(build_opencl(text).run, 1, x, y, z)
    for row, n in enumerate(widths):
        assert_same_bits(y[row, :n], np.where(x < 0.5, x * 3, abs(x))[:n])
        assert z[row, :n].tolist() == (-1 * (x < 0))[:n].tolist()


def test_opencl_leaves_the_code_around_it_alone():
    """PoCL contracts by default, and a device without float64 never sees it."""
    text = lw.source(lw.erf, "opencl") + "kernel void run(global float *x) { x[0] = x[1] * x[1] - x[2]; }"
    x = np.float32([0, 1 + 2**-12, 1 + 2**-11])
    run_opencl(build_opencl(text).run, 1, x)
    assert x[0] == 2**-24
    assert "double" not in re.sub("(?s)#if defined.cl_khr_fp64.*#endif", "", text)


def test_glsl_is_valid_and_names_every_precision():
    text = lw.source([*NAMES, split], "glsl")
    assert not re.search(r"(?m)^\s*(#|precision|uniform)", text)
    shader = f"#version 300 es\n{text}\nvoid main() {{}}"  # a fragment shader's floats have no default precision
    done = subprocess.run(["glslangValidator", "--stdin", "-S", "frag"], input=shader, text=True, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert not re.search(r"(?<!highp )\b(u?int|[iu]vec\d) \w", re.sub("//.*", "", text))


@pytest.mark.parametrize(
    ("target", "names"),
    # Both languages end in the same compiler there, which takes long over WGSL's tables.
    [*(("glsl", names) for names in GROUPS), ("wgsl", ["erf", "gelu", "gamma", "log", "sin", "minimum"])],
    ids=lambda x: x if isinstance(x, str) else x[0],
)
def test_shaders_hold_their_bounds_on_mesa(names, target):
    _, run = shaders.ON_MESA[target]
    assert_within_shader_bounds(names, run(shaders.of_catalogue(names, target), stacked(names)))


@pytest.mark.parametrize("target", shaders.ON_MESA)
def test_shaders_take_vectors(target):
    whole, run = shaders.ON_MESA[target]
    expressions, wanted = [], []
    x = np.random.default_rng(2).uniform(-2, 2, (64, 4)).astype(np.float32)
    for n in (2, 3, 4):
        v, ending = f"x.{'xyzw'[:n]}", f"_vec{n}" * (target == "wgsl")
        both = f"lw_split{ending}({v}, -{v})"
        expressions += (f"lw_where{ending}({both}.r1, {both}.r0, {v})[{lane}]" for lane in range(n))
        wanted += list(np.where(x < 0, x * 3, x).T[:n])
    shader = whole(lw.source([split, lw.where], target), expressions)
    assert_same_bits(run(shader, np.stack([x] * len(wanted))), wanted)
