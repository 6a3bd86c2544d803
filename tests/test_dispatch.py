import inspect
import pickle

import numpy as np
import pytest

import lanewise as lw

BARE = lw.kernel(lambda x: x * x)
SCALED = lw.kernel(without={"scale": BARE})(lambda x, scale: scale * x * x)


def test_an_argument_may_be_left_out():
    assert [SCALED(3.0), SCALED(3.0, None), SCALED(3.0, scale=2.0)] == [9, 9, 18]
    assert inspect.signature(SCALED).parameters["scale"].default is None
    assert lw.kernel(lambda x: SCALED(x) + SCALED(x, x))(3.0) == 36
    assert pickle.loads(pickle.dumps(SCALED))(3.0) == 9
    out = np.empty(1)
    assert SCALED(np.array([3.0]), out=out) is out


def test_derivatives_leave_arguments_out_too():
    assert [lw.grad(SCALED)(3.0), lw.grad(SCALED)(3.0, 2.0), lw.grad(SCALED, "scale")(3.0, 2.0)] == [6, 12, 9]
    assert [lw.grad(lw.clip, "max")(5.0, None, 2.0), lw.grad(lw.clip, "min")(5.0, 2.0)] == [1, 0]
    with pytest.raises(TypeError, match="scale"):
        lw.grad(SCALED, "scale")(3.0)


def test_a_variant_stands_in():
    assert lw.gelu(0.5, approximate="tanh") == lw.gelu_tanh(0.5) != lw.gelu(0.5, approximate="none")
    with pytest.raises(ValueError, match="approximate is one of"):
        lw.gelu(0.5, approximate="quick")
    with pytest.raises(TypeError, match="unexpected keyword argument 'approximate'"):
        lw.erf(0.5, approximate="tanh")
