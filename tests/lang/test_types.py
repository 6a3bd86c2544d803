from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lanewise.lang.types import Type


@given(st.floats(allow_nan=False), st.sampled_from([Type.F16, Type.F32, Type.F64]))
def test_encoding_rounds_as_numpy_does(number, type_):
    with np.errstate(over="ignore"):
        rounded = np.array(number).astype(type_.label)
    assert type_.encode(number) == rounded.view(f"u{type_.size}")
    assert type_.decode(type_.encode(number)) == rounded


@given(st.floats(allow_nan=False, width=32))
def test_bfloat16(number):
    assert Type.BF16.encode(number) == np.float32(number).astype(ml_dtypes.bfloat16).view(np.uint16)


def test_a_fraction_is_rounded_once():
    just_past_a_tie = 1 + Fraction(1, 2**24) + Fraction(1, 2**80)
    assert Type.F32.round(just_past_a_tie) == 1 + 2**-23
    assert Type.F32.round(float(just_past_a_tie)) == 1


def test_integers_wrap_and_refuse_fractions():
    assert Type.I8.decode(Type.I8.encode(200)) == -56
    with pytest.raises(TypeError, match="int32"):
        Type.I32.encode(0.5)
