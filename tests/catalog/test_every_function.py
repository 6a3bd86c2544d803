"""What each built-in function's Facts promise."""

import pickle

import gmpy2
import numpy as np
import pytest

import lanewise as lw
from lanewise.accuracy.checks import MILLION, Check
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.records import fingerprint_of, read_records
from lanewise.accuracy.subjects import Subject, subjects_of
from lanewise.lang.types import FLOATS, WORKING_FLOATS, Type
from lanewise.names import built_in_names, find
from tests.support import ROOT, assert_same_bits

NAMES = built_in_names()
FUNCTIONS = list(map(Subject, NAMES))
SLOPES = [subject for name in NAMES for subject in subjects_of(name, derivatives=True)[1:]]


@pytest.mark.parametrize("type_", FLOATS, ids=str)
@pytest.mark.parametrize("subject", FUNCTIONS + SLOPES, ids=str)
def test_bound(subject, type_):
    """All 65,536 inputs of the 16-bit types, and a sample of the others."""
    by_mpfr = type_ is Type.F64 or subject.arity > 1
    verdict = Check(subject, type_, points=1000 if by_mpfr else 20_000).run()
    assert verdict.passed, f"{verdict.worst} ULP at {verdict.at}"


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize("subject", FUNCTIONS + SLOPES, ids=str)
def test_the_full_check_is_of_this_very_kernel(subject, type_):
    name, points = subject.source, MILLION if subject.derivative is None else MILLION // 10
    wanted = {
        "function": str(subject),
        "dtype": type_.label,
        "backend": "cpu",
        "fingerprint": fingerprint_of(subject, type_),
    }
    found = [record for record in read_records(ROOT / "verified", name) if record.items() >= wanted.items()]
    assert found, f"run `lanewise verify {name} --exhaustive --derivatives --record verified`"
    assert found[0]["passed"]
    assert found[0]["inputs"] >= (1 << 32 if type_ is Type.F32 and subject.arity == 1 else points)


@pytest.mark.parametrize("type_", WORKING_FLOATS, ids=str)
@pytest.mark.parametrize("name", [name for name in NAMES if find(name).definition.facts.symmetry])
def test_symmetry(name, type_):
    kernel, (x,) = find(name), hard_inputs(Subject(name), type_, 20_000)
    assert_same_bits(kernel(-x), -kernel(x) if kernel.definition.facts.symmetry == "odd" else kernel(x))


@pytest.mark.parametrize("subject", SLOPES, ids=str)
def test_the_true_slope_is_that_of_the_true_value(subject):
    facts, generator = subject.parent.definition.facts, np.random.default_rng(0)
    if subject.derivative in subject.parent.definition.conditions:
        return
    for _ in range(8):
        with gmpy2.context(precision=200):
            point = [*(generator.uniform(*span) for span in facts.usual), *subject.defaults(Type.F64)]
            ahead, behind = ([gmpy2.mpfr(x) for x in point] for _ in range(2))
            slope = facts.slopes[subject.derivative](gmpy2, *ahead)
            step = gmpy2.mpfr(2) ** -32
            ahead[subject.derivative] += step
            behind[subject.derivative] -= step
            rise = facts.exact(gmpy2, *ahead) - facts.exact(gmpy2, *behind)
            noise = abs(float(facts.exact(gmpy2, *ahead))) * 1e-15
            assert float(slope) == pytest.approx(float(rise / (2 * step)), rel=1e-9, abs=noise, nan_ok=True)


@pytest.mark.parametrize("name", lw.functions())
def test_it_is_public_documented_and_pickled_by_name(name):
    kernel = getattr(lw, name)
    assert kernel.__doc__
    assert pickle.loads(pickle.dumps(kernel)) is kernel
