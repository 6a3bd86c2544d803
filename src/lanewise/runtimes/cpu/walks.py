"""Runs a loop over whole arrays, in ranges that threads share and that Ctrl-C can come between."""

from __future__ import annotations

import ctypes
import functools
import itertools
import math
import struct
import time
from ctypes import c_int64, c_void_p
from typing import Any, NamedTuple

from lanewise.runtimes.cpu import teams
from lanewise.runtimes.cpu.c_api import call_python
from lanewise.runtimes.cpu.loops import GRAIN_SECONDS, GRAINS_A_ROUND, Loop
from lanewise.runtimes.cpu.machine import MachineCode, host_instruction_set
from lanewise.runtimes.cpu.threads import MOST_THREADS, get_num_threads
from lanewise.runtimes.layouts import Layout
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.driver import MOST_OPERANDS
from lanewise.targets.llvm.walker import LONG_ROW, Heading, print_walker, room_for_rows

_UNLOCK_FROM = 2048  # elements; a shorter loop is over before another thread could use the interpreter
_WORTH_WAKING = 90e-6  # seconds of work
_FEWEST_GRAINS = 4  # that repay a call of the pool
CALLEE_BYTES = 32
_COUNT_AND_GRAIN = struct.Struct("2q")
_Task = ctypes.CFUNCTYPE(None, c_int64, c_int64, c_void_p)


def _words(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}q", *numbers)


class Route(NamedTuple):
    """A walk, but for its addresses."""

    start: bytes

    def through(self, addresses: list[int]) -> bytes:
        return self.start + _words(*addresses)


def _room(layout: Layout) -> int:
    """Rows are joined if they are short, or if that takes no copying but of one row that repeats."""
    (*outer, row), room = layout.shape, room_for_rows(len(layout.strides))
    is_free = len(outer) == 1 and 2 * row <= room and all(pitch in (0, row * step) for pitch, step in layout.strides)
    return room if outer and (row < LONG_ROW or is_free) else 0


def route(loop: Loop, layout: Layout) -> Route | None:
    """None, if even the two innermost axes together are short."""
    if layout.shape[2:] and math.prod(layout.shape[-2:]) < LONG_ROW:
        return None
    shape, arrays = layout.shape, len(loop.types)
    heading = Heading(math.prod(shape), loop.grain, loop.function, loop.data, arrays, len(shape), _room(layout))
    axes = reversed(list(zip(layout.shape, *layout.strides, strict=True)))
    return Route(_words(*heading, *itertools.chain(*axes)))


@functools.cache
def _task() -> tuple[int, Any, MachineCode]:
    """`void task(int64 begin, int64 end, int64 *walk)`: its address, a way to call it, and its owner."""
    module = Module()
    print_walker(module)
    code = MachineCode(module, host_instruction_set())
    return code.address("task"), _Task(code.address("task")), code


class Pool:
    """Whose threads a call uses: by default, the team's. Calling it runs a walk."""

    parallel_for = staticmethod(teams.parallel_for)
    _streak_began = _last_ended = -math.inf

    def threads_for(self, seconds: float) -> int:
        """A brief call would lose more by waking the team than it could gain, unless it is one of a streak."""
        if (now := time.perf_counter()) > self._last_ended + teams.AWAKE_SECONDS:
            self._streak_began = now
        return get_num_threads() if now + seconds >= self._streak_began + _WORTH_WAKING else 1

    def __call__(self, walk: bytes) -> None:
        (count, grain), (address, task, _) = _COUNT_AND_GRAIN.unpack_from(walk), _task()
        threads = min(self.threads_for(count / grain * GRAIN_SECONDS), count // grain) or 1
        step = threads * grain * GRAINS_A_ROUND
        for begin in range(0, count, step):
            end = min(begin + step, count)
            if threads > 1:
                self.parallel_for(begin, end, threads, grain, address, walk)
            else:
                task(begin, end, walk)
        self._last_ended = time.perf_counter()


OWN_POOL = Pool()


def flat_callee(loop: Loop, pool: Pool) -> bytes:
    """What `print_flat_call` is to run. The caller keeps both alive."""
    return _words(loop.function, loop.data, loop.grain, id(pool))


def print_flat_call(
    f: Function, callee: Operand, arrays: Operand, pointers: Operand, strides: Operand, length: Operand
) -> Operand:
    """Runs a loop along one axis: at once, or through its pool if it is long. False means that Python has an error."""
    function, data, grain, pool = (f.load("i64", callee, place) for place in range(CALLEE_BYTES // 8))
    count, most_threads = f.load("i64", length), f.cast("inttoptr", i64(ctypes.addressof(MOST_THREADS)), "ptr")
    grains = f.select(f.compare("eq", f.load("i64", most_threads), 1), i64(GRAINS_A_ROUND), i64(_FEWEST_GRAINS))
    is_long = f.compare("sge", count, f.binary("mul", grain, grains))
    with f.when(f.binary("xor", is_long, 1)):
        unlocks = f.compare("sge", count, _UNLOCK_FROM)
        with f.when(unlocks, i64(0)) as thread:
            thread[0] = call_python(f, "i64", "PyEval_SaveThread")
        f.call_address("void", function, pointers, length, strides, data)
        with f.when(unlocks):
            call_python(f, "void", "PyEval_RestoreThread", thread[0])
    with f.when(is_long, i64(1), unlikely=True) as outcome:
        fixed = (*Heading(count, grain, function, data, arrays, i64(1), i64(0)), count)
        words = f.stack(8 * (len(fixed) + 2 * MOST_OPERANDS))
        for position, word in enumerate(fixed):
            f.store(word, words, position)
        rest = f.offset(words, len(fixed), "i64")
        with f.count(i64(0), arrays) as place:
            f.store(f.load("i64", strides, place), rest, place)
            f.store(f.load("i64", pointers, place), rest, f.binary("add", place, arrays))
        size = f.binary("add", f.binary("mul", arrays, 16), 8 * len(fixed))
        walk = call_python(f, "i64", "PyBytes_FromStringAndSize", words, size)
        with f.when(f.compare("ne", walk, 0), walk) as result:
            result[0] = call_python(f, "i64", "PyObject_CallOneArg", pool, walk)
        for reference in walk, result[0]:
            call_python(f, "void", "Py_DecRef", reference)
        outcome[:] = result
    return f.compare("ne", outcome[0], 0)
