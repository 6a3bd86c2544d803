import gc
import weakref

from lanewise.lang.types import Type
from lanewise.runtimes.pools import Pool

LARGE = 1 << 28


class Buffer:
    pass


def test_a_dropped_buffer_serves_the_next_array_of_its_size_and_type():
    pool, buffer = Pool(), Buffer()
    lease = pool.adopt(buffer, 10, Type.F32)
    assert pool.reuse(10, Type.F32) is None
    del lease
    assert pool.reuse(11, Type.F32) is None
    assert pool.reuse(20, Type.F16) is None
    assert pool.reuse(10, Type.F32).buffer is buffer


def test_large_buffers_idle_only_while_others_are_in_use():
    pool = Pool()
    kept = pool.adopt(Buffer(), LARGE, Type.U8)
    leases = [pool.adopt(Buffer(), LARGE, Type.U8) for _ in range(5)]
    alive = weakref.WeakSet(lease.buffer for lease in leases)
    leases.clear()
    assert len(alive) == 2
    del kept
    assert (len(alive), pool.used_bytes, pool.idle_bytes) == (0, 0, 0)


def test_few_small_buffers_idle():
    pool = Pool()
    for _ in range(1000):
        pool.adopt(Buffer(), 1, Type.U8)
    assert pool.idle_bytes == 32


def test_a_buffer_outlives_a_cycle_of_garbage_that_held_its_lease():
    pool, cycle = Pool(), []
    cycle += cycle, pool.adopt(Buffer(), 1, Type.F32)
    reference = weakref.ref(cycle[1].buffer)
    del cycle
    gc.collect()
    assert pool.reuse(1, Type.F32).buffer is reference()
