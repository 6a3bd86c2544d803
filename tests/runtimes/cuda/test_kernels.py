"""NVRTC needs no GPU, so every kernel is compiled for one here."""

import pytest

import lanewise as lw
from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang.types import FLOATS, Type
from lanewise.names import built_in_names, find
from lanewise.runtimes import BackendError
from lanewise.runtimes.cuda.kernels import print_kernel
from lanewise.runtimes.cuda.nvrtc import compile_source
from lanewise.runtimes.cuda.plans import TABULATED, View, plan_walk

ELF = b"\x7fELF"


def source_of(kernel, type_, count, architecture=90, *, table=None):
    program = specialise(kernel.definition, Signature((type_,) * kernel.definition.arity, type_))
    views = [View(0, [count], [1])] * (len(program.parameters) + len(program.results))
    return print_kernel(program, plan_walk(program, [count], views, table).plan, architecture)


@pytest.mark.parametrize("name", built_in_names())
def test_every_kernel_compiles(name):
    for type_ in FLOATS:
        assert compile_source(source_of(find(name), type_, 100), 90).startswith(ELF)


@pytest.mark.parametrize("architecture", [75, 90, 120])
@pytest.mark.parametrize(("count", "table"), [(TABULATED, "cached"), (TABULATED, "shared"), (1 << 33, None)])
def test_every_kind_of_walk_compiles(architecture, count, table):
    source = source_of(lw.erf, Type.BF16, count, architecture, table=table)
    assert compile_source(source, architecture).startswith(ELF)


def test_a_newer_gpu_gets_ptx_with_wide_accesses_and_no_liberties():
    kernel = lw.kernel(lambda x: lw.erf(x * x + x) / x)
    ptx = compile_source(source_of(kernel, Type.F32, 1 << 24), 999).decode()
    assert all(wanted in ptx for wanted in ("ld.global.v4", "st.global.v4", "mul.rn.f32", "add.rn.f32", "div.rn.f32"))
    assert not any(liberty in ptx for liberty in (".ftz", ".approx", ".local"))


@pytest.mark.parametrize("name", ["compute", "naïve θ", "a*/ b;\n#error", "int"])
def test_any_name_compiles(name):
    def function(given, θ):
        return given + θ

    function.__name__ = name
    assert compile_source(source_of(lw.kernel(function), Type.F32, 100), 90).startswith(ELF)


def test_a_failed_compile_raises():
    with pytest.raises(BackendError, match="nonsense"):
        compile_source("__global__ void f() { nonsense; }", 90)
    with pytest.raises(BackendError, match=r"this GPU has 6\.1"):
        compile_source("", 61)
