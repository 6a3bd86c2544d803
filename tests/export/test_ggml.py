import numpy as np
import pytest

import lanewise as lw
from lanewise.lang import Type
from tests.export.native import build_opencl, run_opencl
from tests.export.samples import POINTS, operands
from tests.support import assert_same_bits

GELUS = {"kernel_gelu": "gelu_tanh", "kernel_gelu_erf": "gelu", "kernel_gelu_quick": "gelu_quick"}


@pytest.fixture(scope="module")
def gelu_file():
    return {
        k.function_name: k for k in build_opencl(lw.source(["gelu", "gelu_tanh", "gelu_quick"], "ggml")).all_kernels()
    }


def test_the_gelus_make_its_six_kernels(gelu_file):
    assert set(gelu_file) == {name + ending for name in GELUS for ending in ("", "_4")}


@pytest.mark.parametrize("theirs", GELUS)
@pytest.mark.parametrize(("ending", "width"), [("", 1), ("_4", 4)])
def test_offsets_are_in_bytes_and_a_kernel_may_run_in_place(gelu_file, theirs, ending, width):
    kernel, x, count = gelu_file[theirs + ending], operands(GELUS[theirs], Type.F32)[:, 0].copy(), POINTS - 64
    first, second = 3 * width, 5 * width
    computed = lw.functions()[GELUS[theirs]](x[first:][:count])

    y, wanted = np.full((2, POINTS), 7, np.float32)
    wanted[second:][:count] = computed
    run_opencl(kernel, count // width, x, np.uint64(4 * first), y, np.uint64(4 * second))
    assert_same_bits(y, wanted)

    wanted = x.copy()
    wanted[first:][:count] = computed
    run_opencl(kernel, count // width, x, np.uint64(4 * first), x, np.uint64(4 * first))
    assert_same_bits(x, wanted)


def test_other_functions_come_out_the_same_way():
    @lw.kernel
    def gelu(x, slope=0.25):
        return x * slope

    program = build_opencl(lw.source([lw.erf, lw.isnan, gelu], "ggml"))
    x = np.float32([1, np.nan, -2, 0])
    for name, wanted in {"erf": lw.erf(x), "isnan": np.float32([0, 1, 0, 0]), "gelu": x / 4}.items():
        y = np.empty_like(x)
        run_opencl(getattr(program, f"kernel_{name}_4"), 1, x, np.uint64(0), y, np.uint64(0))
        assert_same_bits(y, wanted)


def test_two_arguments_are_refused():
    with pytest.raises(ValueError, match="minimum for ggml"):
        lw.source(lw.minimum, "ggml")
