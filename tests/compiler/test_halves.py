import numpy as np
import pytest

import lanewise as lw
from lanewise.arrays.numpy_types import to_dtype
from lanewise.compiler.halves import narrow, widen
from lanewise.lang import Type, bits, from_bits
from tests.support import assert_same_bits

PATTERNS = np.arange(1 << 16, dtype=np.uint16)


@pytest.mark.parametrize("half", [Type.F16, Type.BF16], ids=str)
@np.errstate(all="ignore")
def test_widening_every_value_and_narrowing_round_every_tie(half):
    wide = PATTERNS.view(to_dtype(half)).astype(np.float32)
    assert_same_bits(lw.kernel(lambda x: widen(bits(x), half))(PATTERNS.astype(np.int32).view(np.float32)), wide)
    ties = (wide[:-1] / 2 + wide[1:] / 2).view(np.int32)
    x = np.concatenate([wide, *((ties + step).view(np.float32) for step in (-1, 0, 1)), np.float32([65520, 3.4e38])])
    narrowed = lw.kernel(lambda x: from_bits(narrow(x, half)))(x).view(np.int32).astype(np.uint16)
    assert_same_bits(narrowed.view(to_dtype(half)), x.astype(to_dtype(half)))
