import pytest

import lanewise
from lanewise.fitting.files import fit_table
from lanewise.lang.tables import DECLARED
from tests.support import ROOT

lanewise.functions()  # their files declare the tables
BUILT_IN = {name: table for name, table in DECLARED.items() if lanewise.__path__[0] in str(table.path)}


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_fitter_reproduces_the_file(name):
    assert fit_table(BUILT_IN[name])[0] == BUILT_IN[name].path.read_text()


def test_every_file_has_a_recipe():
    assert {path.stem for path in (ROOT / "src").rglob("tables/*.json")} == BUILT_IN.keys()
