import os
import stat
from pathlib import Path

import pytest

import lanewise as lw
from tests.support import run_python


@pytest.fixture
def export(run):
    return lambda line, status=0: run(f"export {line}", status)


def test_it_prints_what_source_returns(export):
    wanted = lw.source([lw.erf, lw.lgamma], "c", dtype="float32", prefix="my_")
    assert export("erf gammaln lgamma --target C --dtype f32 --prefix my_") == wanted


def test_a_lambda_goes_by_its_attribute(export):
    Path("own_kernels.py").write_text("import lanewise as lw\ndouble = lw.kernel(lambda x: 2 * x)")
    assert "fn lw_double(" in export("own_kernels:double --target wgsl")


def test_what_a_module_prints_stays_out_of_the_source(export):
    Path("talkative.py").write_text("from lanewise import erf\nprint(erf(1))")
    assert export("talkative:erf --target c") == lw.source(lw.erf, "c")


def test_a_file_keeps_its_mode_and_its_links(export):
    Path("real.glsl").touch(0o640)
    Path("link.glsl").symlink_to("real.glsl")
    assert export("erf --target glsl -o link.glsl") == ""
    assert Path("real.glsl").read_text() == lw.source(lw.erf, "glsl")
    assert (stat.S_IMODE(os.stat("real.glsl").st_mode), Path("link.glsl").is_symlink()) == (0o640, True)
    assert sorted(os.listdir()) == ["link.glsl", "real.glsl"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("erf gama --target c", "did you mean gamma"),
        ("erf --target hlsl", "no target 'hlsl'"),
        ("erf --target glsl --dtype float64", "erf in float64"),
        ("erf minimum --target ggml", "minimum for ggml"),
        ("erf --target c --prefix 9", "no prefix"),
    ],
)
def test_a_mistake_leaves_the_file_as_it_was(export, line, message):
    Path("kept").write_text("old")
    assert message in export(f"{line} -o kept", status=2)
    assert (os.listdir(), Path("kept").read_text()) == (["kept"], "old")


def test_a_full_disk_leaves_the_file_as_it_was(export, monkeypatch):
    def write_half(path, text, **_):
        path.write_bytes(text[:100].encode())
        raise OSError("No space left on device")

    Path("kept").write_text("old")
    monkeypatch.setattr(Path, "write_text", write_half)
    assert "No space" in export("erf --target c -o kept", status=2)
    assert (os.listdir(), Path("kept").read_text()) == (["kept"], "old")


def test_a_place_that_cannot_hold_a_file_is_named(export):
    assert "there is no folder" in export("erf --target c -o missing/erf.h", status=2)
    assert "directory" in export("erf --target c -o .", status=2)


def test_other_commands_start_without_the_printers():
    assert run_python("import sys, lanewise.cli.commands; print('lanewise.targets.printing' in sys.modules)") == "False"
