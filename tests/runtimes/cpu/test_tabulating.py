import ml_dtypes
import numpy as np
import pytest

import lanewise as lw
from lanewise.compiler.signatures import Signature, specialise
from lanewise.lang.types import Type
from lanewise.runtimes.cpu.machine import available_instruction_sets
from lanewise.runtimes.cpu.tabulating import suits_table
from tests.support import assert_same_bits


@pytest.mark.parametrize("instruction_set", available_instruction_sets(), ids=lambda each: each.name)
def test_only_costly_functions_of_16_bits_are_looked_up(instruction_set):
    def suits(kernel, type_):
        return suits_table(specialise(kernel.definition, Signature((type_,), type_)), instruction_set)

    assert [suits(lw.gelu, Type.BF16), suits(lw.gelu, Type.F32), suits(lw.abs, Type.BF16)] == [True, False, False]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_the_table_holds_the_computed_values(dtype):
    x = np.arange(1 << 16, dtype=np.uint16).view(dtype)
    wanted, _ = lw.kernel(lambda x: (lw.gelu(x), x))(x)  # two results are never looked up
    assert_same_bits(lw.gelu(x), wanted)
    assert_same_bits(lw.gelu(x[::-7]), wanted[::-7])
    assert_same_bits(lw.gelu(x[5:-3], out=x[5:-3]), wanted[5:-3])


@pytest.mark.parametrize("gap", [0, 32, 2048 + 32, 8192 + 32, 8192 + 1000, -32, -2048 + 32, -8192 + 32])
def test_a_result_at_any_distance_from_its_operand(gap):
    memory = np.random.default_rng(0).normal(size=30_000).astype(np.float16)
    x, out = memory[10_000:][:5003], memory[10_000 + gap :][:5003]
    wanted = lw.lgamma(x.astype(np.float32)).astype(np.float16)
    assert_same_bits(lw.lgamma(x, out=out), wanted)
