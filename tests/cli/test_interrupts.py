"""Ctrl-C, as a terminal sends it to the whole group of processes, at the moments when it is least welcome."""

import os
import signal
import subprocess
import sys

import pytest

from lanewise import get_num_threads
from tests.support import run_python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals to a group of processes")
with_workers = pytest.mark.skipif(get_num_threads() < 2, reason="one core gets no workers")

# In short naps: Python sees a signal that comes just as a sleep begins only when that sleep is over.
STALL = "print('stalling', file=sys.stderr, flush=True); [time.sleep(0.01) for _ in range(30_000)]"
IN_AN_IMPORT = """
import sys, time
def hook(event, arguments):
    if event == "import" and arguments[0] == {module!r} and ("--multiprocessing-fork" in sys.argv) == {in_worker}:
        {stall}
sys.addaudithook(hook)
"""
ENDLESS = f"""
import sys, time, lanewise as lw
from lanewise.lang import SPECIAL, Facts
def exact(m, x):
    {STALL}
kernel = lw.kernel(Facts(exact, SPECIAL, [(0, 1)]))(lambda x: x)
"""


def stop(line, folder, send):
    """The status, and what is printed after the stall. That ends only when no process of the command is left."""
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), *sys.path]), "LANEWISE_NUM_THREADS": "2"}
    command = [sys.executable, "-m", "lanewise", *line.split()]
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, bufsize=0, start_new_session=True) as process:
        try:
            assert b"stalling" in process.stderr.readline()
            send(process.pid)
            said = process.communicate(timeout=60)[1]
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return process.returncode, said.replace(b"stalling", b"").strip()


def ctrl_c(group):
    os.killpg(group, signal.SIGINT)


@pytest.mark.parametrize(
    ("line", "module"),
    [("list", "numpy"), ("eval erf 1", "llvmlite"), ("backends", "wgpu"), ("verify erf", "gmpy2"), ("-h", "typer")],
)
def test_while_the_command_loads(line, module, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(IN_AN_IMPORT.format(module=module, in_worker=False, stall=STALL))
    assert stop(line, tmp_path, ctrl_c) == (-signal.SIGINT, b"")


@with_workers
def test_while_the_workers_load(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(IN_AN_IMPORT.format(module="signal", in_worker=True, stall=STALL))
    assert stop("verify erf", tmp_path, ctrl_c) == (130, b"")


@pytest.mark.parametrize("points", [10, pytest.param(10**6, marks=with_workers)], ids=["alone", "with workers"])
def test_in_the_middle_of_a_long_part(points, tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    assert stop(f"verify endless:kernel --dtype float64 --points {points}", tmp_path, ctrl_c) == (130, b"")


@with_workers
def test_no_worker_outlives_a_command_that_is_killed(tmp_path):
    (tmp_path / "endless.py").write_text(ENDLESS)
    status, _ = stop("verify endless:kernel --dtype float64", tmp_path, lambda pid: os.kill(pid, signal.SIGKILL))
    assert status == -signal.SIGKILL


def test_nothing_slow_loads_before_the_command_is_in_charge():
    assert run_python("import sys, lanewise.cli; print({'numpy', 'llvmlite', 'typer'} & {*sys.modules})") == "set()"
