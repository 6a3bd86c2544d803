"""The back ends as pytest's parameters, and data for them."""

import numpy as np
import pytest

SHADERS = ["webgl", "webgpu"]
PORTABLE = ["opencl", *SHADERS]
DEVICES = [*PORTABLE, pytest.param("cuda", marks=pytest.mark.gpu)]


def numbers(shape, dtype=np.float32, seed=0):
    return np.random.default_rng(seed).uniform(-4, 4, shape).astype(dtype)
