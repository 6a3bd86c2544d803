"""Every built-in function on every portable back end: the CPU's bits on OpenCL, and its bound in a shader."""

import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.lang.definition import positional
from lanewise.lang.types import Type
from lanewise.names import built_in_names, find
from lanewise.runtimes.devices import open_device
from lanewise.targets.launches.opencl import Style
from tests.runtimes.backends import SHADERS, run_on_devices
from tests.support import assert_same_bits

NAMES = built_in_names()
_GROUP = 8  # functions that share a kernel, since PoCL takes a while over each kernel
GROUPS = [NAMES[start : start + _GROUP] for start in range(0, len(NAMES), _GROUP)]


def inputs_for(subject, type_):
    """As many for each subject. For one argument, they include every float16."""
    sweeps = type_ is Type.F16 and subject.arity == 1
    inputs = [np.arange(1 << 16, dtype=np.uint16).view(np.float16)] if sweeps else hard_inputs(subject, type_, 3000)
    return [np.resize(x, (1 << 16) + 1) for x in inputs]


def assert_the_cpus_bits(names, type_):
    subjects = [Subject(name) for name in names]
    inputs = [inputs_for(subject, type_) for subject in subjects]

    def side_by_side(*operands):
        remaining = iter(operands)
        return [find(name)(*(next(remaining) for _ in own)) for name, own in zip(names, inputs, strict=True)]

    operands = [x for own in inputs for x in own]
    results = lw.Kernel(positional(side_by_side, len(operands), "side_by_side"))(*operands, backend="opencl")
    for subject, own, result in zip(subjects, inputs, results if len(names) > 1 else [results], strict=True):
        assert_same_bits(result, subject.compute(own))


@pytest.mark.parametrize("type_", [Type.F16, Type.F32, Type.F64], ids=str)
@pytest.mark.parametrize("names", GROUPS, ids="-".join)
def test_opencl_gives_the_cpus_bits(names, type_):
    assert_the_cpus_bits(names, type_)


@pytest.mark.parametrize("type_", [Type.F16, Type.F32, Type.F64], ids=str)
@pytest.mark.parametrize("style", [Style(4, in_vectors=False), Style(2, in_vectors=True)], ids=["scalar", "narrow"])
def test_so_do_the_kernels_of_other_opencl_devices(style, type_, monkeypatch):
    monkeypatch.setattr(open_device("opencl"), "style", lambda _: style)
    assert_the_cpus_bits(["erf", "gamma", "isnan", "where"], type_)


def test_an_opencl_device_without_subnormals_keeps_the_shaders_bound():
    printed = run_on_devices("""
        import os
        os.environ["POCL_EXTRA_BUILD_FLAGS"] = "-cl-denorms-are-zero"
        import numpy as np, lanewise as lw
        from lanewise.accuracy.checks import Check, Subject, Type
        from lanewise.runtimes.devices import open_device
        open_device("opencl").is_exact = False
        print(lw.erf(np.float32(1e-40), backend="opencl"))
        print(Check(Subject("erf"), Type.F32, "opencl", points=10_000).run().passed)
    """)
    assert printed.split() == ["0.0", "True"]


@pytest.mark.parametrize("backend", SHADERS)
@pytest.mark.parametrize("name", NAMES)
def test_shaders_keep_the_bound(name, backend):
    subject = Subject(name)
    verdict = Check(subject, Type.F32, backend, points=10_000 if subject.arity == 1 else 500).run()
    assert verdict.passed, f"{verdict.worst} ULP at {verdict.at}"


@pytest.mark.parametrize("backend", SHADERS)
@pytest.mark.parametrize("name", [name for name in NAMES if Subject(name).arity == 1])
def test_shaders_keep_the_bound_for_every_float16(name, backend):
    verdict = Check(Subject(name), Type.F16, backend).run()
    assert verdict.passed, f"{verdict.worst} ULP at {verdict.at}"


@pytest.mark.parametrize("name", ["erf", "gamma"])
def test_webgl_reads_tables_as_it_would_on_a_gpu(name, monkeypatch):
    (x,) = hard_inputs(Subject(name), Type.F32, 10_000)
    expected = find(name)(x, backend="webgl")
    monkeypatch.setattr(open_device("webgl"), "is_gpu", True)
    assert_same_bits(lw.Kernel(find(name).definition)(x, backend="webgl"), expected)
