"""Threads that share a range of work without Python, whose own threads need 0.1 ms each to get going.

The members form a tree, with the caller at its root. Each invites its children, works, and then withdraws the
invitations that were not taken up, so nobody waits for a thread to wake. Each starts on a share of its own, which is
likely still in its cache, and goes on to what is left of the others'. Python's locks are the semaphores: they are the
same on every system, and need no interpreter.
"""

from __future__ import annotations

import ctypes
import functools
import os
import sys
import threading
from ctypes import c_int, c_int64, c_ulong, c_void_p

from lanewise.runtimes.cpu.c_api import call_python, keep_for_ever, python_api
from lanewise.runtimes.cpu.machine import MachineCode, host_instruction_set
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64

_MOST_MEMBERS = 1024
_IDLE_TRIES, AWAKE_SECONDS = 400, 100e-6  # they bridge the gap between one call and the next
_FINISHING_TRIES = 4096
_STEPS_A_SHARE = 64
_TRY, _WAIT = Operand("i32", "0"), Operand("i32", "1")

_new_lock = python_api("PyThread_allocate_lock", c_void_p)
_acquire = python_api("PyThread_acquire_lock", c_int, c_void_p, c_int)
_start_thread = python_api("PyThread_start_new_thread", c_ulong, c_void_p, c_void_p)
# Where the cores are all taken, an idle member may be on the very one that its caller needs.
_give_way = ctypes.CDLL("kernel32").SwitchToThread if sys.platform == "win32" else ctypes.CDLL(None).sched_yield
_ParallelFor = ctypes.CFUNCTYPE(None, *[c_int64] * 5, c_void_p)


class _Member(ctypes.Structure):
    _fields_ = (*((name, c_int64) for name in ("invited", "finished", "next", "end")), ("own_cache_line", c_int64 * 12))


class _State(ctypes.Structure):
    _fields_ = (
        ("members", _Member * _MOST_MEMBERS),
        *((name, c_int64) for name in ("is_busy", "task", "context", "size", "step")),
    )


class _Printer:
    def __init__(self, f: Function, state: _State) -> None:
        self.f = f
        self.state = f.cast("inttoptr", i64(ctypes.addressof(state)), "ptr")

    def _job(self, field: str) -> Operand:
        return self.f.offset(self.state, getattr(_State, field).offset)

    def _member(self, place: Operand, field: str) -> Operand:
        member = self.f.offset(self.state, self.f.binary("mul", place, ctypes.sizeof(_Member)))
        return self.f.offset(member, getattr(_Member, field).offset)

    def _lock(self, place: Operand, name: str) -> Operand:
        return self.f.load("ptr", self._member(place, name))

    def _release(self, lock: Operand) -> None:
        call_python(self.f, "void", "PyThread_release_lock", lock)

    def _misses(self, lock: Operand) -> Operand:
        return self.f.compare("eq", call_python(self.f, "i32", "PyThread_acquire_lock", lock, _TRY), 0)

    def _await(self, lock: Operand, tries: int, *, gives_way: bool) -> None:
        """Tries that many times before it sleeps."""
        f = self.f
        with f.loop(i64(tries), i64(0)) as tried:
            with f.when(self._misses(lock), i64(tries)) as following:
                following[0] = f.binary("add", tried[0], 1)
                if gives_way:
                    f.call_address("i32", i64(ctypes.cast(_give_way, c_void_p).value or 0))
                with f.when(f.compare("eq", following[0], tries)):
                    call_python(f, "i32", "PyThread_acquire_lock", lock, _WAIT)
            tried[:] = following

    def _atomic(self, operation: str, pointer: Operand, value: Operand) -> Operand:
        return self.f.let("i64", f"atomicrmw {operation} {pointer}, {value} acq_rel")

    def _work_off(self, owner: Operand) -> None:
        f = self.f
        task, context, step = (f.load("i64", self._job(field)) for field in ("task", "context", "step"))
        cursor, end = self._member(owner, "next"), f.load("i64", self._member(owner, "end"))
        with f.loop(end, self._atomic("add", cursor, step)) as begin:
            f.call_address("void", task, begin[0], f.least(f.binary("add", begin[0], step), end), context)
            begin[0] = self._atomic("add", cursor, step)

    def lead(self) -> None:
        f, (place,) = self.f, self.f.parameters
        size, twice = f.load("i64", self._job("size")), f.binary("add", place, place)
        # The root has one child: waking a thread costs the waker too.
        children = f.select(f.compare("eq", place, 0), i64(1), twice), f.least(f.binary("add", twice, 2), size)
        with f.count(*children) as child:
            self._release(self._lock(child, "invited"))
        with f.count(place, f.binary("add", place, size)) as turn:
            self._work_off(f.binary("urem", turn, size))
        with f.count(*children) as child, f.when(self._misses(self._lock(child, "invited"))):
            self._await(self._lock(child, "finished"), _FINISHING_TRIES, gives_way=False)

    def serve(self) -> None:
        f, (place,) = self.f, self.f.parameters
        with f.loop(i64(1), i64(0)):
            self._await(self._lock(place, "invited"), _IDLE_TRIES, gives_way=True)
            f.call("void", "@lead", place)
            self._release(self._lock(place, "finished"))

    def parallel_for(self) -> None:
        """While the team works for one caller, another does its work alone."""
        f, (begin, end, share, step, task, context) = self.f, self.f.parameters
        is_busy = f.compare("ne", self._atomic("xchg", self._job("is_busy"), i64(1)), 0)
        with f.when(is_busy):
            f.call_address("void", task, begin, end, context)
        with f.when(f.binary("xor", is_busy, 1)):
            size = f.binary("add", f.binary("udiv", f.binary("sub", f.binary("sub", end, begin), 1), share), 1)
            for field, value in {"task": task, "context": context, "size": size, "step": step}.items():
                f.store(value, self._job(field))
            with f.count(i64(0), size) as place:
                f.store(start := f.binary("add", begin, f.binary("mul", place, share)), self._member(place, "next"))
                f.store(f.least(f.binary("add", start, share), end), self._member(place, "end"))
            f.call("void", "@lead", i64(0))
            self._atomic("xchg", self._job("is_busy"), i64(0))


class _Team:
    def __init__(self) -> None:
        self._state, self._size, self._growing = _State(), 1, threading.Lock()
        module = Module()
        for name, count in {"lead": 1, "serve": 1, "parallel_for": 6}.items():
            with module.function(name, *["i64"] * count) as f:
                getattr(_Printer(f, self._state), name)()
        self._code = MachineCode(module, host_instruction_set())
        self._parallel_for = _ParallelFor(self._code.address("parallel_for"))
        keep_for_ever(self)  # its threads outlive the interpreter

    def _grow(self, size: int) -> None:
        """A thread that cannot be started never takes up an invitation, which does no harm."""
        with self._growing:
            for place in range(self._size, size):
                member = self._state.members[place]
                member.invited, member.finished = locks = _new_lock(), _new_lock()
                for lock in locks:
                    _acquire(lock, 0)
                self._size += 1
                _start_thread(self._code.address("serve"), place)

    def run(self, begin: int, end: int, threads: int, grain: int, task: int, context: bytes) -> None:
        if (threads := min(threads, _MOST_MEMBERS)) > self._size:
            self._grow(threads)
        share = -((begin - end) // threads)
        self._parallel_for(begin, end, share, max(grain // 2, share // _STEPS_A_SHARE), task, context)


_team = functools.cache(_Team)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_team.cache_clear)


def parallel_for(begin: int, end: int, threads: int, grain: int, task: int, context: bytes) -> None:
    """Calls `void task(int64 begin, int64 end, void *context)` on ranges that make up the whole."""
    _team().run(begin, end, threads, grain, task, context)
