"""The process's memory stays flat. `benchmarks/endurance.py` runs more kernels."""

import sys

import pytest

from tests.support import ROOT, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize(("load", "count", "most_bytes"), [("calls", 10**6, 1), ("kernels", 400, 5000)])
def test_no_memory_is_kept(load, count, most_bytes):
    """In a new process, which has no freed memory to hide a leak in."""
    printed = run_python(f"""
        import sys
        sys.path.append({str(ROOT)!r})
        from benchmarks import endurance
        print(endurance.growth(endurance.{load}("cpu"), {count}))
    """)
    assert float(printed) < most_bytes
