"""What several test files need."""

import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

from lanewise.accuracy.checks import count_other_bits

ROOT = Path(__file__).parent.parent


def assert_same_bits(got, wanted):
    """Any NaN equals any other."""
    got, wanted = np.asarray(got), np.asarray(wanted)
    assert (got.dtype, got.shape) == (wanted.dtype, wanted.shape)
    with np.errstate(invalid="ignore"):
        assert count_other_bits(got.ravel(), wanted.ravel()) == 0, f"{got} is not {wanted}"


def run_python(program, *, env=None, timeout=120):
    """What a program prints, in a fresh interpreter. It must exit cleanly."""
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)], capture_output=True, text=True, env=env, timeout=timeout
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()
