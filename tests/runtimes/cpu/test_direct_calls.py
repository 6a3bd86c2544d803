"""A kernel's first call on each kind of operand takes the long way, and later ones may take the direct one."""

import itertools
import sys

import numpy as np
import pytest

import lanewise as lw
from lanewise.runtimes.cpu.walks import OWN_POOL
from tests.support import assert_same_bits

GRID = np.arange(1.0, 13).reshape(3, 4)
OPERANDS = [
    *(0.1, 3, True, np.float32(0.1), np.float64(0.1), np.float16(0.1), np.array(0.1), np.empty((0, 1))),
    *(GRID, GRID[0], GRID[:1], GRID[:, :1], np.asfortranarray(GRID), GRID[::-1], np.ma.masked_less(GRID, 3)),
    *(GRID.astype(dtype) for dtype in ("f2", "f4", ">f8", "i4", "i8", "q", "?")),
]


@pytest.mark.parametrize("first", OPERANDS, ids=lambda x: f"{type(x).__name__}-{np.asarray(x).dtype}")
def test_every_way_gives_the_same_result(first):
    kernel = lw.kernel(lambda a, b: a - 3 * b)
    partners = [x for x in OPERANDS if 0 not in np.shape(x) + np.shape(first) or 3 not in np.shape(x) + np.shape(first)]
    for second in itertools.chain(partners, reversed(partners)):
        got, wanted = kernel(first, second), kernel(first, second, order="K")
        assert (type(got), got.flags.c_contiguous) == (type(wanted), wanted.flags.c_contiguous)
        assert_same_bits(got, wanted)


def test_it_serves_what_it_has_met_and_nothing_else():
    kernel = lw.kernel(lambda x, shift=0.1: x + shift)
    kernel(np.float32([1]))
    long = np.ones((100, 50), np.float32)
    assert_same_bits(kernel.direct(long, 0.2, None), long + np.float32(0.2))
    for operands in (long[:, :3], 0.2), (GRID, 0.2), (long, 1):
        assert kernel.direct(*operands, None) is None


def test_out_is_served_only_where_a_loop_may_write_to_it_as_it_is():
    kernel, memory = lw.kernel(lambda x: x + 1), np.arange(400.0)
    x, locked = memory[100:200], np.broadcast_to(np.zeros(100), 100)
    kernel(x), kernel(0.5)
    for out in memory[:100], memory[200:300], x:
        wanted = x + 1
        assert kernel.direct(x, out) is out
        assert_same_bits(out, wanted)
    others = [memory[1:101], memory[199:299], memory[200::2], np.zeros(99), np.zeros((1, 100)), np.zeros(100, "f")]
    for out in [*others, locked, np.ma.zeros(100), (memory[:100],), np.array(0.0), np.float64(0)]:
        assert kernel.direct(x, out) is None
        assert kernel.direct(0.5, out) is None


def test_out_on_an_operand_of_another_width_is_left_to_numpy():
    x = np.full(1000, np.nan)
    lw.isnan(x)
    assert lw.isnan.direct(x, x.view(bool)[:1000]) is None


def test_truths_and_several_results():
    for _ in range(2):
        assert lw.isnan(np.nan) is np.True_
        assert lw.isnan(GRID).dtype == bool
    both = lw.kernel(lambda x: (x, -x))
    assert both(1.0) == both(1.0) == (1, -1)


def test_no_reference_is_leaked_or_lost():
    long = np.ones(1 << 16)
    watched = GRID, GRID.dtype, np.float64, long, OWN_POOL
    lw.erf(GRID), lw.erf(0.5)
    before = list(map(sys.getrefcount, watched))
    for _ in range(1000):
        lw.erf(GRID), lw.erf(0.5), lw.erf(GRID.T), lw.erf(long, out=long)
    assert list(map(sys.getrefcount, watched)) == before


def test_a_call_that_the_slot_cannot_serve_is_made_as_written():
    scaled, shifted = lw.kernel(lambda x, gain=2.0: x * gain), lw.kernel(lambda x, *, shift=1.0: x + shift)
    x, out = np.ones(3), np.zeros(3)
    for _ in range(3):
        assert [scaled(3.0), scaled(3.0, 4.0), scaled(3.0, gain=5.0), shifted(3.0)] == [6, 12, 15, 4]
        assert scaled(x, x, out) is out
        assert shifted(x, shift=out)[0] == 2
        assert shifted(x, out) is out
        for operands in (), (x, x, out, out):
            with pytest.raises(TypeError, match="argument"):
                scaled(*operands)


def test_a_number_of_a_known_type_needs_no_python_frame():
    kernel, events = lw.kernel(lambda x: x + 1), []
    kernel(1.0)
    sys.setprofile(lambda frame, event, _: events.append(event))
    try:
        result = kernel(2.0)
    finally:
        sys.setprofile(None)
    assert result == 3
    assert "call" not in events


def test_a_call_that_leaves_out_its_last_operand():
    kernel = lw.kernel(lambda x, y: x - y, without={"y": lw.kernel(lambda x: -x)})
    x, y = np.ones(3), np.full(3, 5.0)
    for _ in range(3):
        assert [kernel(2.0), kernel(2.0, None), kernel(2.0, 3.0), kernel([2])[0], kernel(x, y)[0]] == [
            -2,
            -2,
            -1,
            -2,
            -4,
        ]
    assert kernel.direct(7.0) == -7
    assert (y == 5).all()
