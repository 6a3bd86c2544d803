"""What is generated from the kernels is up to date, and a type checker understands it."""

import re

import mypy.api
import pytest

from scripts.describe_functions import FILES
from tests.support import ROOT

PROGRAM = """\
import lanewise as lw

lw.gelu(1.0, approximate="tanh", backend="cpu")
lw.softplus([1.0], beta=2)
lw.gelu(1.0, approximate="cubic")
lw.betaln(1.0)
lw.erf(1.0, were=True)
lw.erff(1.0)
"""


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_is_up_to_date(path):
    assert path.read_text(encoding="utf-8") == FILES[path](), "run `python scripts/describe_functions.py`"


def test_mypy_finds_wrong_calls_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setenv("MYPYPATH", str(ROOT / "src"))
    (tmp_path / "program.py").write_text(PROGRAM)
    report = mypy.api.run([str(tmp_path / "program.py"), "--follow-imports=silent"])[0]
    assert re.findall(r":(\d+): error:", report) == ["5", "6", "7", "8"]
