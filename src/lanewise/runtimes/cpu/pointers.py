"""Calls a loop on raw addresses, through a built-in function of Python's. ctypes would take five times as long."""

from __future__ import annotations

import array
import functools
from collections.abc import Callable, Sequence

from lanewise.runtimes.cpu.c_api import Method, bound_data, call_loop, call_python
from lanewise.runtimes.cpu.loops import Loop
from lanewise.targets.llvm.assembly import Function, Operand, i64
from lanewise.targets.llvm.driver import MOST_OPERANDS


def _print_entry(f: Function) -> Operand:
    """The bound data is a row of int64: the loop's function and data, then the strides."""
    _, arguments, count = f.parameters
    row = call_python(f, "ptr", "PyBytes_AsString", bound_data(f))
    strides, pointers, length = f.offset(row, 2, "i64"), f.stack(8 * MOST_OPERANDS), f.stack(8)
    f.store(call_python(f, "i64", "PyLong_AsSsize_t", f.load("ptr", arguments)), length)
    with f.count(i64(0), f.binary("sub", count, 1)) as place:
        argument, stride = f.load("ptr", arguments, f.binary("add", place, 1)), f.load("i64", strides, place)
        for predicate, reader in (("eq", "PyBytes_AsString"), ("ne", "PyLong_AsVoidPtr")):
            with f.when(f.compare(predicate, stride, 0)):
                f.store(call_python(f, "ptr", reader, argument), pointers, place)
    call_loop(f, row, pointers, length, strides)
    return call_python(f, "ptr", "Py_NewRef", i64(id(None)))


@functools.cache
def _entry() -> Method:
    return Method(_print_entry)


def on_addresses(loop: Loop, numbers: Sequence[bool]) -> Callable[..., None]:
    """`run(count, *operands, *results)`, which checks nothing.

    Each is the address of `count` contiguous elements; or where `numbers` says so, the bytes of a single one.
    """
    strides = [0 if place < loop.inputs and numbers[place] else type_.size for place, type_ in enumerate(loop.types)]
    return _entry().bound(array.array("q", [loop.function, loop.data, *strides]).tobytes(), loop)
