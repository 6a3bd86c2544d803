"""A function of one 16-bit number has 65,536 values, and all but the simplest are quicker to look up than to compute.

The table is filled by the computing loop, so the bits are the same. It is read by scalar loads: a gather takes
twice as long.
"""

from __future__ import annotations

import ctypes

import numpy as np

from lanewise.compiler.scheduling import usual_operations
from lanewise.lang.ir import Program
from lanewise.runtimes.cpu.machine import MachineCode
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.instruction_sets import InstructionSet

_LANES, _VECTORS = 8, 2
_PAGE, _STORES_IN_FLIGHT = 4096, 256  # bytes
_WORTH_A_TABLE = 27  # operations on 512-bit vectors; fewer on narrower ones
_Drive = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)


def suits_table(program: Program, instruction_set: InstructionSet) -> bool:
    is_narrow = [type_.bits for type_ in (*program.parameters, *program.result_types)] == [16, 16]
    return is_narrow and usual_operations(program) * 512 > _WORTH_A_TABLE * instruction_set.register_bits


def _stores_would_stall_loads(f: Function, source: Operand, target: Operand, blocks: Operand) -> Operand:
    """A load waits for a recent store at the same place in another page. Walking backwards avoids that, but only
    arrays that do not overlap allow it. Allocators often put a result just so: a cache line on from its operand.
    """
    gap = f.binary("sub", *(f.cast("ptrtoint", pointer, "i64") for pointer in (target, source)))
    size = f.binary("mul", blocks, 2 * _LANES * _VECTORS)
    are_apart = f.compare("sge", f.intrinsic("i64", "abs.i64", gap, Operand("i1", "false")), size)
    return f.binary("and", are_apart, f.compare("ult", f.binary("and", gap, _PAGE - 1), _STORES_IN_FLIGHT))


def _print_body(f: Function, address: int) -> None:
    """It is called as the bodies of targets.llvm.bodies are."""
    pointers, advances, blocks = f.parameters
    table, vector_type = f.cast("inttoptr", i64(address), "ptr"), f"<{_LANES} x i16>"
    starts, strides = (
        [f.load(type_, row, place) for place in range(2)] for type_, row in (("ptr", pointers), ("i64", advances))
    )
    with f.when(_stores_would_stall_loads(f, starts[0], starts[1], blocks), *starts, *strides) as walk:
        walk[:2] = [
            f.offset(start, f.binary("mul", f.binary("sub", blocks, 1), stride))
            for start, stride in zip(starts, strides, strict=True)
        ]
        walk[2:] = [f.binary("sub", i64(0), stride) for stride in strides]
    starts, strides = walk[:2], walk[2:]
    with f.loop(blocks, i64(0), *starts) as state:
        done, source, target = state
        for which in range(_VECTORS):
            vector = Operand(vector_type, "poison")
            for first in range(0, _LANES, 2):  # loads are what limits the speed, so one fetches two operands
                pair = f.cast("zext", f.load("i32", source, (which * _LANES + first) // 2), "i64")
                for lane, index in enumerate((f.binary("and", pair, 0xFFFF), f.binary("lshr", pair, 16)), first):
                    vector = f.let(vector_type, f"insertelement {vector}, {f.load('i16', table, index)}, i32 {lane}")
            f.store(vector, target, which)
        state[:] = [f.binary("add", done, 1), *map(f.offset, (source, target), strides)]


class Tabulated:
    """A body that does what the loop with this function and data does, for blocks of `block` elements."""

    block = _LANES * _VECTORS
    nanoseconds = 0.25  # an element

    def __init__(self, function: int, data: int, instruction_set: InstructionSet) -> None:
        self._table = np.arange(1 << 16, dtype=np.uint16)
        address, row = self._table.ctypes.data, ctypes.c_int64 * 2
        _Drive(function)(row(address, address), row(self._table.size), row(2, 2), data)
        module = Module()
        with module.function("body", "ptr", "ptr", "i64") as f:
            _print_body(f, address)
        self._code = MachineCode(module, instruction_set)
        self.body = self._code.address("body")
