import functools
import math
import os
import pickle
import subprocess
import sys

import mpmath
import numpy as np
import pytest
import scipy.special

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.subjects import Subject
from lanewise.fitting import approximation
from lanewise.lang.types import FLOATS
from tests.export.native import run_c
from tests.support import assert_same_bits

CASES = {
    "smooth": (mpmath.ellipk, (0, 0.9), {}),
    "next to a pole": (mpmath.ellipk, (-1, 1 - 1e-12), {}),
    "many binades, and underflow": (mpmath.e1, (1e-10, 110), {}),
    "overflow": (lambda x: -mpmath.exp(x), (80, 95), {}),
    "a singular end": (mpmath.acos, (-1, 0.1), {"ulp": 1}),
    "beyond float32": (mpmath.log, (1e30, 1e45), {}),
    "a narrow peak": (lambda x: 1 / (1e-8 + (x - 0.3) ** 2), (-1, 1), {}),
    "roots": (mpmath.j0, (-10, 10), {"atol": 1e-9}),
    "a loose bound": (mpmath.exp, (-3, 3), {"ulp": 1000}),
    "a constant": (lambda x: 3, (-1, 1), {}),
}


@functools.cache
def fitted(case):
    f, on, options = CASES[case]
    return lw.approximate(f, on, **options, progress=False)


@pytest.mark.parametrize("case", CASES)
def test_the_bound_holds_in_every_type(case):
    for type_ in FLOATS:
        verdict = Check(Subject(fitted(case)), type_, points=100_000 if type_.bits == 32 else 3000).run()
        assert verdict.passed, f"{type_}: {verdict.worst} ULP at {verdict.at}"
        assert verdict.check.bound <= CASES[case][2].get("ulp", 2)


def test_against_scipy_and_nan_outside():
    kernel, x = fitted("smooth"), np.linspace(0, 0.9, 1001)
    np.testing.assert_allclose(kernel(x), scipy.special.ellipk(x), rtol=1e-15)
    outside = [-5e-324, np.nextafter(0.9, 1), math.inf, -math.inf, math.nan]
    assert np.isnan([kernel(outside), lw.grad(kernel)(outside)]).all()
    assert kernel(-0.0) == math.pi / 2


def test_an_end_that_float32_rounds_outwards_is_inside_unless_it_is_a_pole():
    assert fitted("a singular end")(np.float32(0.1)) == pytest.approx(math.acos(0.1))
    assert np.isnan(fitted("next to a pole")(np.float32(1)))


@pytest.mark.parametrize("on", [(1e39, 2e39), (1e-60, 1e-50)])
def test_a_range_that_holds_no_float32(on):
    kernel = lw.approximate(mpmath.log, on, progress=False)
    assert kernel(on[0]) == pytest.approx(math.log(on[0]), rel=1e-15)
    x = np.float32([0, 1e-45, 3.4028235e38, np.inf])
    assert np.isnan([kernel(x), lw.grad(kernel)(x)]).all()


@pytest.mark.parametrize("atol", [0, 1e-15])
@pytest.mark.parametrize(
    "f", [lambda x: x / (mpmath.exp(x) - 1), lambda x: 6 * (x - mpmath.sin(x)) / x**3], ids=["linear", "cubic"]
)
def test_terms_may_cancel_at_zero(f, atol):
    kernel = lw.approximate(lambda x: f(x) if x else 1, (-1, 1), atol=atol, progress=False)
    np.testing.assert_allclose(kernel([-5e-324, -1e-200, -1e-30, 0, 1e-20]), 1, rtol=1e-14)


def test_it_reports_what_it_measured(capsys):
    kernel = lw.approximate(mpmath.ellipk, (0, 0.5))
    for label, report in kernel.reports.items():
        x = np.dtype(label).type(report.at)
        with mpmath.workprec(100):
            error = abs(float(kernel(x)) - mpmath.ellipk(report.at)) / float(np.spacing(kernel(x)))
        assert 0.4 < report.ulp == pytest.approx(float(error))
        assert f"{report.ulp:.2f} ULP in {label}" in repr(kernel)
    printed = capsys.readouterr()
    assert (printed.out, "approximating ellipk: float64, piece 1" in printed.err) == ("", True)
    assert 0 < fitted("roots").reports["float64"].absolute <= 1e-9


@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("float64", 1e-12)])
def test_the_derivative(dtype, tolerance):
    x = np.geomspace(1.1e-10, 50, 5000).astype(dtype)
    slope = lw.grad(fitted("many binades, and underflow"))
    np.testing.assert_allclose(slope(x), -np.exp(-x.astype(float)) / x, rtol=tolerance)


def test_it_pickles_exports_and_runs_on_devices():
    kernel, x = fitted("next to a pole"), np.float32(1.05 - np.geomspace(0.01, 2.2, 999))
    copy = pickle.loads(pickle.dumps(kernel))
    assert (copy.reports, copy.__doc__) == (kernel.reports, kernel.__doc__)
    assert_same_bits([copy(x), lw.grad(copy)(x)], [kernel(x), lw.grad(kernel)(x)])
    assert_same_bits(kernel(x, backend="opencl"), kernel(x))
    for backend in ("webgl", "webgpu"):
        np.testing.assert_allclose(kernel(x, backend=backend), kernel(x), rtol=4e-7)
    y, loop = np.empty_like(x), "for (int i = 0; i < 999; i++) y[i] = lw_ellipk_f32(x[i]);"
    run_c(f"{lw.source([kernel], 'c')} void run(float *x, float *y) {{ {loop} }}", [x, y])
    assert_same_bits(y, kernel(x))


def test_the_verify_command(tmp_path):
    (tmp_path / "mine.py").write_text("import lanewise, mpmath\nk = lanewise.approximate(mpmath.exp, (0, 0.1))")
    command = [sys.executable, "-m", "lanewise", "verify", "mine:k", "--points", "2000"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    lines = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [(line.split()[0], "bound 2;" in line) for line in lines] == [("ok", True)] * 2


@pytest.mark.parametrize(
    ("f", "on", "message"),
    [
        (mpmath.sin, (1, 4), r"sin at x = 3\.14159.*root.*atol="),
        (mpmath.erf, (-1, 2), "x = 0: it has a root"),
        (lambda x: mpmath.sin(x) ** 2, (1, 4), r"3\.14159.*root"),
        (mpmath.tan, (1, 2), r"1\.5707.*pole"),
        (mpmath.ellipk, (0, 1), "x = 1: it has a pole"),
        (lambda x: 1 / x, (-1, 2), "x = 0: it raises ZeroDivisionError"),
        (lambda x: 1 + (x > 0.3), (0, 1), r"x = 0\.(3|29999).*jump"),
        (mpmath.sqrt, (-1, 1), "x = -1: .* complex"),
        (lambda x: mpmath.nan, (0, 1), "NaN"),
        (math.exp, (0, 1), "mpmath"),
        (mpmath.exp, (1, 0), "low below high"),
        (mpmath.exp, (0, math.inf), "finite"),
        (mpmath.exp, (0, math.nan), "finite"),
    ],
)
def test_a_failure_says_where_and_why(f, on, message):
    with pytest.raises(ValueError, match=message):
        lw.approximate(f, on, progress=False)


def test_too_many_pieces(monkeypatch):
    monkeypatch.setattr(approximation, "MOST_PIECES", 20)
    with pytest.raises(ValueError, match="20 pieces reach only this far"):
        lw.approximate(mpmath.exp, (0, 500), progress=False)


def test_bad_arguments():
    for options in ({"ulp": 0.5}, {"ulp": math.nan}, {"atol": -1}):
        with pytest.raises(ValueError, match=min(options)):
            lw.approximate(mpmath.exp, (0, 1), **options)
    for f, on in [(mpmath.exp, 1), (mpmath.exp, (0, 1, 2)), ("exp", (0, 1)), (lambda x: None, (0, 1))]:
        with pytest.raises(TypeError):
            lw.approximate(f, on)
    with pytest.raises(TypeError, match="exp must take one mpmath number"):
        lw.approximate(np.exp, (0, 1))
