import json
import sys
from pathlib import Path

import pytest

from lanewise.arrays.numpy_types import to_dtype

KERNELS = """
import lanewise as lw
from lanewise.lang import SPECIAL, Facts
import my_helpers

borrowed = lw.kernel(my_helpers.halve)

@lw.kernel
def both(a, b, shift=1):
    return a + b + shift, a * b

@lw.kernel(Facts(lambda m, x: m.exp(x), SPECIAL, [(-1, 1)]))
def sloppy(x):
    return lw.exp(x) * 1.000001

@lw.kernel
def scaled(x, /, *, by):
    return x * by

@lw.kernel
def misspelt(x):
    return x * tow
"""


@pytest.fixture(autouse=True)
def _my_kernels(tmp_path):
    (tmp_path / "my_kernels.py").write_text(KERNELS)
    (tmp_path / "my_helpers.py").write_text("def halve(x): return x / tow")
    yield
    for module in ("my_kernels", "my_helpers"):
        sys.modules.pop(module, None)


def test_eval_takes_numbers_as_people_type_them(run):
    typed = "-3.5 -inf 1E-7 0x1p-3 -0x1.8p1 +Infinity -0 NaN 1_000 −2 .5, -1e999"
    printed = "-3.5 -inf 1e-07 0.125 -3.0 inf -0.0 nan 1000.0 -2.0 0.5 -inf"
    assert run("eval minimum " + " ".join(f"{x} {x}" for x in typed.split())).split() == printed.split()


def test_eval_in_other_types(run):
    assert run("eval exp 1 --dtype float32") == run("eval --dtype=FP32 EXP 1") == "2.7182817\n"
    assert run("eval exp 1 --dtype bfloat16") == "2.71875\n"
    assert run("eval maximum 9007199254740993 -1 --dtype int64") == "9007199254740993\n"


def test_eval_of_a_users_kernel(run):
    assert run("eval my_kernels:both 2 3 4 5") == "6.0 6.0\n10.0 20.0\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("eval minimun 1 2", "did you mean minimum?"),
        ("eval erf one", "'one' is not a number"),
        ("eval erf 1 --dtipe float32", "not an option"),
        ("eval minimum 1 2 3", "groups of 2"),
        ("eval minimum 1 300 --dtype int8", "300 is not a value of int8"),
        ("eval erf 1 --dtype complex", "no type 'complex'"),
        ("eval erf 1 --backend metal", "no back end 'metal'"),
        ("eval nowhere:f 1", "cannot load nowhere:f"),
        ("eval my_kernels:lw 1", "not a kernel"),
        ("verify erf --plot errors.txt", "name of a plot"),
        ("verify erf --plot missing/errors.png", "no folder missing"),
        ("verify erf --dtype int32", "float types only"),
    ],
)
def test_a_mistake_gets_one_line(run, line, message):
    (said,) = run(line, status=2).splitlines()
    assert message in said


def test_list(run):
    entries = {entry["name"]: entry for entry in json.loads(run("list --json"))}
    assert entries["erf"]["bounds_ulp"] == {"float32": 1, "float64": 2, "sixteen_bit": 0.501, "shader": 4}
    assert "int32" in entries["minimum"]["types"] and "int32" not in entries["erf"]["types"]
    assert "erf(x)" in run("list")


def test_backends(run):
    assert list(json.loads(run("backends --json"))) == ["cpu", "cuda", "opencl", "webgl", "webgpu"]
    assert "threads" in run("backends")


def test_verify_reports_plots_and_records(run, tmp_path):
    lines = run("verify erf --points 2000 --plot errors.png --record kept").splitlines()
    assert [line.split()[:3] for line in lines] == [["ok", "erf", "float32"], ["ok", "erf", "float64"]]
    assert (tmp_path / "errors.png").read_bytes().startswith(b"\x89PNG")
    kept = (tmp_path / "kept" / "erf.jsonl").read_text()
    run("verify erf --points 100 --record kept")
    assert (tmp_path / "kept" / "erf.jsonl").read_text() == kept


def test_a_failed_write_leaves_the_records(run, tmp_path, monkeypatch):
    def write_nothing(path, *_, **__):
        path.write_bytes(b"")
        raise OSError("No space left on device")

    run("verify erf --dtype float32 --points 100 --record .")
    kept = Path("erf.jsonl").read_text()
    monkeypatch.setattr(Path, "write_text", write_nothing)
    assert "cannot write erf.jsonl" in run("verify erf --dtype float32 --points 200 --record .", 2)
    assert Path("erf.jsonl").read_text() == kept


def test_verify_fails_past_the_bound(run):
    (record,) = json.loads(run("verify my_kernels:sloppy --dtype float32 --points 2000 --json", status=1))
    assert record["worst_ulp"] > 8 and not record["passed"]


def test_a_sweep_tries_every_float32(run):
    (record,) = json.loads(run("verify abs --dtype float32 --exhaustive --json"))
    assert (record["inputs"], record["worst_ulp"]) == (1 << 32, 0)


@pytest.mark.parametrize(
    ("line", "printed"),
    [
        ("leaky_relu -2 3 --negative-slope 0.25", "-0.5 3.0"),
        ("logit --eps=1e-8 0 --dtype float16", "-18.42"),
        ("clip -5 5 --max 2", "-5.0 2.0"),
        ("clip -5 5 --min -1 --max 2 --dtype int8", "-1 2"),
        ("leaky_relu -2 --negative-slope 0.25 --dtype int8", "-0.5"),
        ("pow 3 4 --x1 2", "8.0 16.0"),
        ("my_kernels:scaled 2 3", "6.0"),
        ("my_kernels:scaled 2 3 --by 2", "4.0 6.0"),
        ("abs -0x20000000000003 --dtype int64", str(0x20000000000003)),
        ("abs 0x1.00000100000000001p0 --dtype float32", "1.0000001"),
    ],
)
def test_eval_takes_arguments_by_name_and_rounds_once(run, line, printed):
    assert run(f"eval {line}").split() == printed.split()


def test_eval_takes_a_variant(run):
    assert run("eval gelu 1 --approximate tanh") == run("eval gelu_tanh 1") != run("eval gelu 1")


@pytest.mark.parametrize(
    ("source", "line", "told"),
    [
        ("def f(:", "eval unparsed:f 1", "unparsed.py, line 1"),
        ("\n1 / 0", "export failing:f --target c", "failing.py, line 2: ZeroDivisionError"),
        ("", "eval my_kernels:misspelt 1", "NameError: name 'tow'"),
        ("", "eval my_kernels:borrowed 1", "my_helpers.py, line 1: NameError"),
        ("", "eval pow --x1 2 --x2 3", "leave one"),
        ("", "eval ./my_kernels.py:both 1 2", "write module:attribute"),
        ("", "eval logit 1 --esp 1", "--eps"),
        ("", "eval logit --eps 1", "but got 0"),
    ],
)
def test_a_mistake_in_a_users_module_or_keyword_is_one_line(run, tmp_path, source, line, told):
    if source:
        (tmp_path / f"{line.split()[1].partition(':')[0]}.py").write_text(source)
    (message,) = run(line, 2).splitlines()
    assert told in message


def test_bfloat16_without_its_package_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "ml_dtypes", None)
    to_dtype.cache_clear()
    assert "pip install ml_dtypes" in run("eval erf 1 --dtype bfloat16", 2)
