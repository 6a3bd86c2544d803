"""Calls a loop on raw addresses, through a built-in function of Python's. ctypes would take five times as long."""

from __future__ import annotations

import array
import ctypes
import functools
from collections.abc import Callable, Sequence
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object

from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.machine import MachineCode, host_instruction_set
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.driver import MOST_OPERANDS

_METH_FASTCALL = 0x80
_UNLOCK_FROM = 2048  # elements; a shorter loop is over before another thread could use the interpreter

_new_function = PYFUNCTYPE(py_object, c_void_p, py_object, c_void_p)(("PyCFunction_NewEx", ctypes.pythonapi))


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


def _print_entry(f: Function) -> None:
    """`PyObject *enter(self, arguments, count)`. `self[0]` is a row of int64: the function, its data, the strides."""

    def python(type_: str, name: str, *args: Operand) -> Operand:
        address = ctypes.cast(getattr(ctypes.pythonapi, name), c_void_p).value
        return f.call_address(type_, i64(address or 0), *args)

    own, arguments, count = f.parameters
    row = python("ptr", "PyBytes_AsString", python("ptr", "PyTuple_GetItem", own, i64(0)))
    strides, pointers, length_at = f.offset(row, 2, "i64"), f.stack(8 * MOST_OPERANDS), f.stack(8)
    length = python("i64", "PyLong_AsSsize_t", f.load("ptr", arguments))
    f.store(length, length_at)
    with f.count(i64(0), f.binary("sub", count, 1)) as place:
        argument, stride = f.load("ptr", arguments, f.binary("add", place, 1)), f.load("i64", strides, place)
        for predicate, reader in (("eq", "PyBytes_AsString"), ("ne", "PyLong_AsVoidPtr")):
            with f.when(f.compare(predicate, stride, 0)):
                f.store(python("ptr", reader, argument), pointers, place)
    long = f.compare("sge", length, _UNLOCK_FROM)
    with f.when(long, Operand("ptr", "null")) as thread:
        thread[0] = python("ptr", "PyEval_SaveThread")
    f.call_address("void", f.load("i64", row), pointers, length_at, strides, f.load("ptr", row, 1))
    with f.when(long):
        python("void", "PyEval_RestoreThread", thread[0])
    f.result = python("ptr", "Py_NewRef", f.cast("inttoptr", i64(id(None)), "ptr"))


@functools.cache
def _entry() -> tuple[_MethodDef, MachineCode]:
    module = Module()
    with module.function("enter", "ptr", "ptr", "i64") as f:
        _print_entry(f)
    code = MachineCode(module, host_instruction_set())
    return _MethodDef(b"run", code.address("enter"), _METH_FASTCALL, None), code


def on_addresses(loop: Loop, numbers: Sequence[bool]) -> Callable[..., None]:
    """`run(count, *operands, *results)`, which checks nothing.

    Each is the address of `count` contiguous elements; or where `numbers` says so, the bytes of a single one.
    """
    strides = [0 if place < loop.inputs and numbers[place] else type_.size for place, type_ in enumerate(loop.types)]
    row, entry = array.array("q", [loop.function, loop.data, *strides]).tobytes(), _entry()
    return _new_function(ctypes.addressof(entry[0]), (row, loop, entry), None)
