"""Names, types and headings, in every target."""

import re
import subprocess

import numpy as np
import pytest

import lanewise as lw
from lanewise.export import TARGETS
from tests.export import shaders
from tests.export.native import build_opencl, ptx, run_c


def renamed(name, function):
    function.__name__ = name
    return lw.kernel(function)


@lw.kernel
def γ(σ, _σ, gl_Position):
    return σ + _σ * gl_Position


@lw.kernel
def float(int, fn, __):
    return γ(int, fn, __), lw.exp(fn)


@lw.kernel
def main(v1, v1_, INFINITY=2):
    return float(v1, v1_, INFINITY)[1]


ODD = [
    γ,
    float,
    main,
    lw.kernel(lambda x: -x),
    lw.kernel(lambda x: lw.exp(x) + 1),
    renamed("exp", lambda x: lw.exp(-x)),
    lw.exp,
    renamed("exp_vec2", lambda x: x),
    renamed("exp_4", lambda x: 2),
    renamed("1 */ `${x}` \\\n#error", lambda x: x),
    renamed("__proto__", lambda x: x),
]


def check_javascript(text):
    subprocess.run(["node", "--input-type=module"], input=text, text=True, check=True)


ONE_POINT = np.zeros((1, 64, 4), np.float32)
COMPILERS = {
    "c": lambda text: run_c(text + "void run(void) {}", []),
    "cuda": ptx,
    "opencl": build_opencl,
    "ggml": build_opencl,
    "glsl": lambda text: shaders.run_fragment(shaders.fragment(text, ["x.x"]), ONE_POINT),
    "wgsl": lambda text: shaders.run_compute(shaders.compute(text, ["x.x"]), ONE_POINT),
    "tfjs": check_javascript,
}


@pytest.mark.parametrize("target", TARGETS)
def test_any_name_makes_valid_source(target):
    text = lw.source(ODD[3:] if target == "ggml" else ODD, target)
    assert text.isascii()
    COMPILERS[target](text)


@pytest.mark.parametrize("target", sorted(TARGETS.keys() - {"tfjs"}))
def test_exports_with_the_same_helpers_share_a_program(target):
    softer = renamed("softer", lambda x: lw.log(1 + lw.exp(x)))
    orders = [([lw.exp], None), ([lw.log, softer], None), ([lw.exp], "other_")]
    COMPILERS[target]("".join(lw.source(kernels, target, prefix=prefix) for kernels, prefix in orders))


def test_a_c_header_may_be_included_twice_and_beside_its_other_type():
    single, double = (lw.source(lw.erf, "c", dtype=dtype) for dtype in (np.float32, "float64"))
    assert ("double" in single, "lw_erf_f32" in double) == (False, False)
    x = np.zeros(1)
    run_c(single + double + single + "void run(double *x) { *x = lw_erf_f32(9) + lw_erf_f64(9); }", [x])
    assert x == 2


def test_only_what_is_needed_is_there_and_calls_stay_calls():
    twice = renamed("twice", lambda x: lw.erf(lw.erf(x)))
    functions = re.findall(r"fn (\w+)", lw.source([twice, twice], "wgsl"))
    assert [re.sub("^lw[0-9a-f]{6}", "", name) for name in functions] == [
        *["_erf_f32", "_twice_f32"],
        *["lw_twice", "lw_twice_vec2", "lw_twice_vec3", "lw_twice_vec4"],
    ]


def test_the_heading_states_each_bound():
    assert "// lw_erf(x): within 1 ULP in float32, 2 ULP in float64\n" in lw.source("erf", "c")
    text = lw.source({"phi": lw.erf, "least": lw.minimum, "mine": main}, "glsl", prefix="my")
    assert "// myphi(x): within 4 ULP in float32\n// myleast(x1, x2): exact\n" in text
    assert "// mymine(v1, v1, INFINITY = 2): evaluated as written" in text


@pytest.mark.parametrize(
    ("arguments", "options", "error", "message"),
    [
        ((lw.erf, "metal"), {}, ValueError, "no target 'metal'; choose from c, cuda"),
        (([], "c"), {}, ValueError, "nothing to export"),
        (([np.exp], "c"), {}, TypeError, "takes kernels"),
        ((lw.erf, "wgsl"), {"dtype": "float64"}, TypeError, "erf in float64: the wgsl target has float32"),
        ((lw.erf, "c"), {"dtype": complex}, TypeError, "erf in complex128"),
        *(((lw.erf, "c"), {"prefix": x}, ValueError, "no prefix") for x in ["", "1", "gl_", "a__", "a;", "é", "a\n"]),
    ],
)
def test_mistakes_are_named(arguments, options, error, message):
    with pytest.raises(error, match=message):
        lw.source(*arguments, **options)


def test_only_a_number_is_a_default_there():
    weighted = renamed("weighted", lambda x, weights=(1, 2), gain=0.123456789: x * weights * gain)
    assert "// lw_weighted(x, weights, gain = 0.123456789):" in lw.source(weighted, "glsl")
