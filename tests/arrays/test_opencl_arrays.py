import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest

import lanewise as lw
from lanewise.runtimes.devices import open_device
from tests.runtimes.backends import numbers
from tests.support import assert_same_bits


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.Context([open_device("opencl").device]))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arrays_in_and_out(queue, dtype):
    x = numbers((13, 21), dtype)
    for host, there in [(x, cla.to_device(queue, x)), (x[:0], cla.empty(queue, (0, 21), dtype))]:
        result = lw.erf(there)
        assert (type(result), result.queue) == (cla.Array, queue)
        assert_same_bits(result.get(), lw.erf(host))


@pytest.mark.parametrize(
    "index", [np.s_[1:], np.s_[3, 5:], np.s_[2, 7], np.s_[1::2, 3:20], np.s_[::-1, ::-3], np.s_[:, 4]]
)
def test_views(queue, index):
    x = numbers((13, 21))
    there = cla.to_device(queue, x)
    assert_same_bits(lw.erf(there[index]).get(), lw.erf(x[index]))
    assert_same_bits(lw.erf(there.T).get(), lw.erf(x.T))


@pytest.mark.parametrize(
    ("source", "target"),
    [(np.s_[1:], np.s_[1:]), (np.s_[:-1], np.s_[1:]), (np.s_[::-1], np.s_[:]), (np.s_[::2], np.s_[1::2])],
)
def test_out_writes_only_its_view_even_where_it_overlaps(queue, source, target):
    x = numbers(50_002)
    there = cla.to_device(queue, x)
    out = there[target]
    assert lw.erf(there[source], out=out) is out
    lw.erf(x[source], out=x[target])
    assert_same_bits(there.get(), x)


def test_results_come_from_the_operands_allocator(queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    x = numbers(100)
    there = cla.to_device(queue, x, allocator=pool)
    result = lw.erf(there)
    assert (result.allocator, pool.active_blocks) == (pool, 2)
    assert_same_bits(result.get(), lw.erf(x))


def test_a_call_follows_its_operands_events_and_leaves_its_own(queue):
    x = numbers(100)
    there, other_queue, gate = (
        cla.zeros(queue, 100, np.float32),
        cl.CommandQueue(queue.context),
        cl.UserEvent(queue.context),
    )
    lw.erf(there).finish()
    there.add_event(cl.enqueue_copy(other_queue, there.data, x, is_blocking=False, wait_for=[gate]))
    try:
        result = lw.erf(there)
        assert result.events[-1].command_execution_status != cl.command_execution_status.COMPLETE
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert_same_bits(result.get(other_queue), lw.erf(x))


def test_mistakes_name_their_cause(queue):
    x = numbers(4)
    there = cla.to_device(queue, x)
    elsewhere = cla.to_device(cl.CommandQueue(cl.Context([queue.device])), x)
    for other in (elsewhere, x, lw.to_device(x, "webgl")):
        with pytest.raises(ValueError, match="two devices"):
            lw.minimum(there, other)
    with pytest.raises(TypeError, match="as it is"):
        lw.to_device(there, "webgl")
    with pytest.raises(ValueError, match="with_queue"):
        lw.erf(there.with_queue(None))
    with pytest.raises(ValueError, match="byte order"):
        lw.erf(cla.to_device(queue, x.astype(">f4")))
