"""The judge itself, on results whose error is known."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.errors import against_float64, against_mpfr
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject, subjects_of
from lanewise.lang import SPECIAL, Facts, Type, select

INF, NAN = math.inf, math.nan
LARGEST = Type.F32.largest
product = Subject(lw.kernel(Facts(lambda m, a, b: a * b, SPECIAL, [(-4, 4)] * 2))(lambda a, b: a * b))


def error(subject, inputs, result, *, flush=False):
    arrays, results = [np.float32([x]) for x in inputs], np.float32([result])
    by_mpfr, by_float64 = (
        measure(subject, Type.F32, flush, arrays, results)[0] for measure in (against_mpfr, against_float64)
    )
    assert by_float64 == pytest.approx(by_mpfr, abs=1e-9)
    return by_mpfr


@pytest.mark.parametrize(
    ("a", "b", "result", "wanted"),
    [
        (3, 1, 3, 0),
        (3, 1, 3 + 2**-21, 2),
        (-3, 1, -3 + 2**-22, 1),
        (2**-149, 0.25, 0, 0.25),
        (2**-149, 0.25, -0.0, INF),
        (0, 1, 2**-149, INF),
        (-0.0, 1, 0.0, INF),
        (3, 1, NAN, INF),
        (NAN, 1, NAN, 0),
        (NAN, 1, 3, INF),
        (INF, -1, -INF, 0),
        (INF, -1, INF, INF),
        (LARGEST, 1, INF, INF),
        (LARGEST, 2, INF, 0),
        (2**127, 2, LARGEST, INF),
    ],
)
def test_known_errors(a, b, result, wanted):
    assert error(product, (a, b), result) == wanted


@given(st.floats(-1e150, 1e150), st.floats(-1e150, 1e150), st.integers(0, 3))
def test_float64_errors_agree_with_rational_arithmetic(a, b, steps):
    exact, result = Fraction(a) * Fraction(b), a * b
    for _ in range(steps if exact else 0):
        result = math.nextafter(result, math.copysign(INF, result))
    nearest = abs(float(exact))
    spacing = math.ulp(math.nextafter(nearest, 0) if abs(exact) < nearest else nearest)
    (got,) = against_mpfr(product, Type.F64, False, [np.array([a]), np.array([b])], np.array([result]))
    assert got == pytest.approx(float(abs(Fraction(result) - exact) / Fraction(spacing)), abs=1e-9)


@pytest.mark.parametrize(
    ("steps", "result", "wanted"),
    [(0, INF, INF), (0.25, INF, 0.75), (0.75, Type.F64.largest, 0.75), (1, Type.F64.largest, INF), (1, INF, 0)],
)
def test_float64_may_round_either_way_just_past_its_largest(steps, result, wanted):
    total = Subject(lw.kernel(Facts(lambda m, a, b: a + b, SPECIAL, [(-4, 4)] * 2))(lambda a, b: a + b))
    inputs = [np.array([Type.F64.largest]), np.array([steps * 2.0**971])]
    assert against_mpfr(total, Type.F64, False, inputs, np.array([result]))[0] == pytest.approx(wanted)


def test_a_result_outside_the_range_is_wrong():
    assert error(Subject("erf"), [10], 1 + 2**-23) == INF


def test_only_shaders_may_flush():
    for inputs, result in [((2**-130, 1), 0), ((3 * 2**-130, 2**100), 0), ((2**-100, -(2**-30)), -0.0)]:
        assert error(product, inputs, result) > 1000
        assert error(product, inputs, result, flush=True) == 0
    assert error(product, (3 * 2**-100, 2**-20), 0, flush=True) > 1000


def test_a_sample_finds_a_fault_a_few_floats_wide():
    @lw.kernel(Facts(lambda m, x: x, SPECIAL, [(-4, 4)]))
    def seam(x):
        return x * (select(x < 1.2345, 1, 0) + select(x > 1.2345 + 1e-15, 1, 0))

    verdict = Check(Subject(seam), Type.F64, points=5000).run()
    assert not verdict.passed
    assert verdict.at == [pytest.approx(1.2345)]


def test_samples_crowd_round_the_overflow_and_underflow_limits():
    (x,) = hard_inputs(Subject("exp"), Type.F64, 20_000)
    for limit in 709.782712893384, -745.1332191019411:
        assert np.count_nonzero((limit - 1e-9 < x) & (x < limit + 1e-9)) > 10


def test_a_users_formula_is_measured_but_has_no_bound():
    cancelling, harmless = subjects_of(lw.kernel(lambda x: (lw.exp(x) - 1, 2 * x)))
    verdict = Check(cancelling, Type.F64, points=500).run()
    assert verdict.passed and verdict.worst > 1000
    assert Check(harmless, Type.F64, points=500).run().worst == 0


@pytest.mark.parametrize(
    "formula",
    [lambda x, gain=3.0, *, y: x * y, lambda x=1.0, y=3.0: x * y, lambda x, y=(1, 2): x * y],
    ids=["keyword", "all defaults", "array"],
)
def test_a_formula_and_its_derivatives_are_measured_whatever_its_defaults(formula):
    own, *slopes = subjects_of(lw.kernel(formula), derivatives=True)
    assert 0.4 < Check(own, Type.F32, points=200).run().worst <= 0.5
    assert [Check(slope, Type.F64, points=200).run().worst for slope in slopes] == [0] * own.arity
