"""The wheel, and what importing it costs."""

import os
import subprocess
import sys
import zipfile

from tests.support import ROOT, run_python


def test_the_wheel_is_whole_and_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("lanewise-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        files = [path for path in (ROOT / "src").rglob("*") if path.is_file() and path.suffix != ".pyc"]
        assert {path.relative_to(ROOT / "src").as_posix() for path in files} <= set(archive.namelist())
    program = "import lanewise as lw; print(lw.gamma(5), lw.__file__)"
    said = run_python(program, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert said == f"24.0 {tmp_path / 'site' / 'lanewise' / '__init__.py'}"


def test_a_call_imports_no_other_library():
    program = """
        import sys
        before = set(sys.modules)
        import lanewise as lw
        lw.erf([0.5])
        packages = {name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names
        print(*sorted(name for name in packages if not name.startswith("_")))
    """
    assert run_python(program) == "lanewise llvmlite numpy"


def test_first_uses_from_many_threads_at_once():
    program = """
        import sys, threading, lanewise as lw
        from concurrent.futures import ThreadPoolExecutor
        sys.setswitchinterval(1e-5)
        names, together = "erf gamma kernel grad backends source sin to_device".split(), threading.Barrier(8)
        with ThreadPoolExecutor(8) as pool:
            print(*pool.map(lambda name: (together.wait(), getattr(lw, name).__name__)[1], names))
    """
    assert run_python(program) == "erf gamma kernel grad backends source sin to_device"
