"""The back ends as pytest's parameters, and data for them."""

import os

import numpy as np
import pytest

from tests.support import run_python

SHADERS = ["webgl", "webgpu"]
PORTABLE = ["opencl", *SHADERS]
DEVICES = [*PORTABLE, pytest.param("cuda", marks=pytest.mark.gpu)]


def numbers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).uniform(-4, 4, shape).astype(dtype)


def run_on_devices(program):
    """As on a server, where Mesa's search for a display is apt to complain on stderr."""
    return run_python(program, env={key: value for key, value in os.environ.items() if key != "XDG_RUNTIME_DIR"})
