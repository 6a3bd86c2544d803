"""The manual's code runs, and its links lead somewhere."""

import math
import re
import runpy

import pytest

import lanewise as lw
from lanewise.accuracy.checks import Check
from lanewise.accuracy.subjects import Subject
from lanewise.fitting.files import fit_table
from lanewise.lang.types import WORKING_FLOATS
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def samples(page, marks):
    found = re.findall(r"^```python( gpu)?\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [code for mark, code in found if mark in marks]


def run_samples(page, marks, folder):
    script = folder / "sample.py"
    script.write_text("\n".join(samples(page, marks)), encoding="utf-8")
    return runpy.run_path(str(script))


@pytest.mark.parametrize("page", [page for page in PAGES if samples(page, [""])], ids=lambda page: page.name)
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_samples(page, [""], tmp_path)


@pytest.mark.gpu
@pytest.mark.parametrize("page", [page for page in PAGES if samples(page, [" gpu"])], ids=lambda page: page.name)
def test_samples_for_a_gpu_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_samples(page, ["", " gpu"], tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            assert f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_the_model_of_a_new_function_passes_its_check(tmp_path):
    made = run_samples(ROOT / "docs" / "extending.md", [""], tmp_path)
    kernel, table = made["small_sinc"], made["CURVE"].table
    with pytest.raises(FileNotFoundError, match=r"python -m lanewise\.fitting sinc_curve"):
        kernel(0.5)
    table.path.parent.mkdir()
    table.path.write_text(fit_table(table)[0])
    assert [Check(Subject(kernel), type_, points=5000).run().passed for type_ in WORKING_FLOATS] == [True, True]


def test_the_first_example(capsys):
    runpy.run_path(str(ROOT / "examples" / "first_look.py"))
    _, ours, textbook, true = map(float, capsys.readouterr().out.splitlines()[-1].split())
    assert ours == pytest.approx(true, rel=1e-5, abs=0)
    assert textbook == 0


def test_the_differences_from_scipy_are_as_listed():
    page = (ROOT / "docs" / "scipy.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)\((.*?)\)` \| (\S+) \|", page, re.MULTILINE)
    assert len(rows) > 5
    for name, arguments, listed in rows:
        got = getattr(lw, name)(*map(float, arguments.split(",")))
        assert got == pytest.approx(float(listed), rel=0.01, abs=0, nan_ok=True)
        assert math.isnan(got) or math.copysign(1, got) == math.copysign(1, float(listed))
