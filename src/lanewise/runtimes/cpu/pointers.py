"""Calls a loop on raw addresses, through a built-in function of Python's. ctypes would take five times as long."""

from __future__ import annotations

import array
import functools
from collections.abc import Callable, Sequence

from lanewise.runtimes.cpu.c_api import NULL, Method, bound_data, call_python
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.walks import CALLEE_BYTES, Pool, flat_callee, print_flat_call
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.driver import MOST_OPERANDS


def _print_entry(f: Function) -> Operand:
    """The bound data is a `flat_callee`, then the strides."""
    _, arguments, count = f.parameters
    row = call_python(f, "ptr", "PyBytes_AsString", bound_data(f))
    strides, pointers, length = f.offset(row, CALLEE_BYTES), f.stack(8 * MOST_OPERANDS), f.stack(8)
    f.store(call_python(f, "i64", "PyLong_AsSsize_t", f.load("ptr", arguments)), length)
    with f.count(i64(0), arrays := f.binary("sub", count, 1)) as place:
        argument, stride = f.load("ptr", arguments, f.binary("add", place, 1)), f.load("i64", strides, place)
        for predicate, reader in (("eq", "PyBytes_AsString"), ("ne", "PyLong_AsVoidPtr")):
            with f.when(f.compare(predicate, stride, 0)):
                f.store(call_python(f, "ptr", reader, argument), pointers, place)
    with f.when(print_flat_call(f, row, arrays, pointers, strides, length), NULL) as result:
        result[0] = call_python(f, "ptr", "Py_NewRef", i64(id(None)))
    return result[0]


@functools.cache
def _entry() -> Method:
    return Method(_print_entry, Module())


def on_addresses(loop: Loop, numbers: Sequence[bool], pool: Pool) -> Callable[..., None]:
    """`run(count, *operands, *results)`, which checks nothing.

    Each is the address of `count` contiguous elements; or where `numbers` says so, the bytes of a single one.
    """
    strides = [0 if place < loop.inputs and numbers[place] else type_.size for place, type_ in enumerate(loop.types)]
    return _entry().bound(flat_callee(loop, pool) + array.array("q", strides).tobytes(), loop, pool)
