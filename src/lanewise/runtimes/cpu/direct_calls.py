"""The quick way from Python to a loop, for numbers and for contiguous arrays of one shape.

Choosing a loop in Python, and then NumPy's ufunc machinery, take three times as long as all the rest of
a call on one element. So one generated function, shared by all kernels, looks the operands up in a
kernel's rows, makes the result and runs the loop. It returns None for anything else.
It takes the operands, and then perhaps `out` or None.
"""

from __future__ import annotations

import ctypes
import functools
import struct
from collections.abc import Sequence
from ctypes import c_int, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np

from lanewise.runtimes.cpu.c_api import ARRAY_API, NULL, OBJECT_HEADER, Method, bound_data, call_python, keep_for_ever
from lanewise.runtimes.cpu.call_slots import call_slot, print_call_slot
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.walks import CALLEE_BYTES, OWN_POOL, flat_callee, print_flat_call
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.driver import MOST_OPERANDS

_NEW_FROM_DESCR = 94
_C_CONTIGUOUS, _WRITEABLE, _WARNS_ON_WRITE = 1, 1 << 10, -1 << 31
_SERVED = {np.ndarray, float, np.float16, np.float32, np.float64}
_MOST_ROWS = 8  # they are tried in turn


class _ArrayFields(ctypes.Structure):
    """What follows the header, in the ABI of NumPy 2."""

    _fields_ = (
        ("data", c_void_p),
        ("ndim", c_int),
        *((name, c_void_p) for name in ("shape", "strides", "base", "dtype")),
        ("flags", c_int),
    )


def data_address(array: Any) -> int:
    """`array.ctypes.data`, in a fifth of the time."""
    return c_size_t.from_address(id(array) + OBJECT_HEADER).value


class _Entry(NamedTuple):
    """A row has one for each operand and one for the result, then a `flat_callee`."""

    class_: Any
    dtype: Any  # 0 for a number
    stride: Any
    narrows: Any  # a Python float, for a loop of float32


_START = struct.Struct("2q")  # before the rows: the arity, and what takes a call of one operand fewer, or 0
_ENTRY_BYTES = 8 * len(_Entry._fields)


class _Printer:
    def __init__(self, f: Function) -> None:
        self.f = f
        _, self.args, self.given = f.parameters
        self.data, self.none = bound_data(f), f.cast("inttoptr", i64(id(None)), "ptr")
        self.rows = call_python(f, "ptr", "PyBytes_AsString", self.data)
        self.arity = f.load("i64", self.rows)
        self.arrays = f.binary("add", self.arity, 1)
        with f.when(f.compare("eq", self.given, self.arrays), self.none) as out:
            out[0] = f.load("ptr", self.args, self.arity)
        self.out = out[0]
        self.has_out = f.compare("ne", self.out, self.none)
        self.pointers, self.strides, self.narrowed = (f.stack(8 * MOST_OPERANDS) for _ in range(3))
        self.length, self.model, self.fits = (f.stack(8) for _ in range(3))  # the model is any array operand

    def _field(self, array: Operand, name: str, type_: str = "i64") -> Operand:
        return self.f.load(type_, self.f.offset(array, OBJECT_HEADER + getattr(_ArrayFields, name).offset))

    def _entry(self, row: Operand, place: Operand) -> _Entry:
        start = self.f.offset(row, self.f.binary("mul", place, _ENTRY_BYTES))
        return _Entry(*(self.f.load("i64", start, field) for field in range(len(_Entry._fields))))

    def _require(self, condition: Operand) -> Operand:
        fits = self.f.binary("and", self.f.load("i1", self.fits), condition)
        self.f.store(fits, self.fits)
        return fits

    def run(self) -> Operand:
        f = self.f
        are_enough = f.compare("ule", f.binary("sub", self.given, self.arity), 1)
        size = f.select(are_enough, call_python(f, "i64", "PyBytes_Size", self.data), i64(0))
        row_bytes = f.binary("add", f.binary("mul", self.arrays, _ENTRY_BYTES), CALLEE_BYTES)
        with f.loop(size, i64(_START.size), self.none) as state:
            row = f.offset(self.rows, state[0])
            with f.when(self._matches(row), f.binary("add", state[0], row_bytes), state[1]) as found:
                found[:] = size, self._compute(row)
            result, state[:] = state[1], found
        shorter = f.load("i64", self.rows, 1)
        is_shorter = f.binary(
            "and", f.compare("ne", shorter, 0), f.compare("eq", f.binary("add", self.given, 1), self.arity)
        )
        with f.when(is_shorter, result) as outcome:
            outcome[0] = call_python(f, "ptr", "PyObject_Vectorcall", shorter, self.args, self.given, NULL)
        with f.when(f.compare("eq", outcome[0], self.none)):
            call_python(f, "void", "Py_IncRef", self.none)
        return outcome[0]

    def _matches(self, row: Operand) -> Operand:
        f = self.f
        f.store(Operand("i1", "true"), self.fits)
        f.store(NULL, self.model)
        f.store(i64(1), self.length)
        with f.count(i64(0), f.select(self.has_out, self.arrays, self.arity)) as place:
            entry, operand = self._entry(row, place), f.load("ptr", self.args, place)
            with f.when(
                self._require(f.compare("eq", f.load("i64", f.offset(operand, OBJECT_HEADER - 8)), entry.class_))
            ):
                f.store(entry.stride, self.strides, place)
                f.store(value := f.offset(operand, OBJECT_HEADER), self.pointers, place)
                with f.when(f.compare("ne", entry.narrows, 0)):
                    f.store(f.cast("fptrunc", f.load("double", value), "float"), self.narrowed, place)
                    f.store(f.offset(self.narrowed, place, "float"), self.pointers, place)
                with f.when(f.compare("ne", entry.dtype, 0)):
                    f.store(self._field(operand, "data"), self.pointers, place)
                    self._check_array(operand, entry)
        with f.when(f.binary("and", self.has_out, f.load("i1", self.fits))):
            self._check_out(self._entry(row, self.arity))
        return f.load("i1", self.fits)

    def _check_out(self, entry: _Entry) -> None:
        """It must be writeable, and either the very memory of an operand or apart from it."""
        f = self.f
        with f.when(self._require(f.compare("ne", entry.dtype, 0))):
            flags = f.binary("and", self._field(self.out, "flags", "i32"), _WRITEABLE | _WARNS_ON_WRITE)
            self._require(f.compare("eq", flags, _WRITEABLE))
        target, length = f.load("i64", self.pointers, self.arity), f.load("i64", self.length)
        with f.count(i64(0), self.arity) as place:
            source, stride = f.load("i64", self.pointers, place), f.load("i64", self.strides, place)
            is_before, is_after = (
                f.compare("ule", f.binary("add", first, f.binary("mul", length, step)), second)
                for first, step, second in ((source, stride, target), (target, entry.stride, source))
            )
            is_same = f.binary("and", f.compare("eq", source, target), f.compare("eq", stride, entry.stride))
            self._require(f.binary("or", is_same, f.binary("or", is_before, is_after)))

    def _check_array(self, array: Operand, entry: _Entry) -> None:
        f = self.f
        model = f.load("ptr", self.model)
        model = f.select(f.compare("eq", model, NULL), array, model)
        f.store(model, self.model)
        ndim = self._field(array, "ndim", "i32")
        self._require(f.compare("eq", self._field(array, "dtype"), entry.dtype))
        self._require(f.compare("ne", f.binary("and", self._field(array, "flags", "i32"), _C_CONTIGUOUS), 0))
        self._require(f.compare("ne", ndim, 0))  # NumPy returns a number for such an array
        with f.when(self._require(f.compare("eq", ndim, self._field(model, "ndim", "i32")))):
            f.store(i64(1), self.length)
            with f.count(i64(0), f.cast("zext", ndim, "i64")) as axis:
                own, wanted = (f.load("i64", self._field(x, "shape", "ptr"), axis) for x in (array, model))
                self._require(f.compare("eq", own, wanted))
                f.store(f.binary("mul", f.load("i64", self.length), own), self.length)

    def _compute(self, row: Operand) -> Operand:
        f, entry = self.f, self._entry(row, self.arity)
        model, is_array = f.load("ptr", self.model), f.compare("ne", entry.dtype, 0)
        with f.when(self.has_out):
            call_python(f, "void", "Py_IncRef", self.out)
        with f.when(f.binary("xor", is_array, self.has_out), self.out) as array:
            call_python(f, "void", "Py_IncRef", entry.dtype)
            shape = self._field(model, "ndim", "i32"), self._field(model, "shape")
            rest = NULL, NULL, Operand("i32", "0"), NULL
            array[0] = f.call_address("ptr", i64(ARRAY_API[_NEW_FROM_DESCR]), entry.class_, entry.dtype, *shape, *rest)
        with f.when(f.binary("xor", is_array, 1), *array) as made:
            made[0] = call_python(f, "ptr", "PyType_GenericAlloc", entry.class_, i64(0))
        with f.when(f.compare("ne", made[0], NULL), NULL) as result:
            with f.when(is_array, f.offset(made[0], OBJECT_HEADER)) as data:
                data[0] = self._field(made[0], "data", "ptr")
            f.store(data[0], self.pointers, self.arity)
            f.store(entry.stride, self.strides, self.arity)
            callee = f.offset(row, f.binary("mul", self.arrays, _ENTRY_BYTES))
            is_done = print_flat_call(f, callee, self.arrays, self.pointers, self.strides, self.length)
            with f.when(f.binary("xor", is_done, 1), unlikely=True):
                call_python(f, "void", "Py_DecRef", made[0])
            result[0] = f.select(is_done, made[0], NULL)
        return result[0]


@functools.cache
def _method() -> Method:
    module = Module()
    with module.function("call_slot", "ptr", "ptr", "ptr", hasty=True) as f:
        print_call_slot(f)
    method = Method(lambda f: _Printer(f).run(), module)
    keep_for_ever(method)  # a class cannot own the code in its slot
    return method


def try_direct_first(class_: type) -> None:
    """Calls of its instances then reach their `direct` without a Python frame, which is half the time for a number.

    Only the slot changes, so `inspect` and torch.compile still see the class's `__call__`.
    """
    call_slot(class_).value = _method().code.address("call_slot")


def _row_entry(class_: type, dtype: np.dtype[Any]) -> bytes:
    if class_ is np.ndarray:
        return struct.pack("4q", *_Entry(id(class_), id(dtype), dtype.itemsize, False))
    return struct.pack("4q", *_Entry(id(class_), 0, 0, class_ is float and dtype.itemsize == 4))


def with_direct_call(known: Any, operands: Sequence[Any], dtypes: Sequence[Any], loop: Loop) -> Any:
    """`known`, extended to operands like these if it can be. `dtypes` are the loop's."""
    classes = [*map(type, operands), np.ndarray if np.ndarray in map(type, operands) else dtypes[-1].type]
    has_one_result = len(dtypes) == len(classes)
    needs_no_cast = all(getattr(x, "dtype", dtype) is dtype for x, dtype in zip(operands, dtypes, strict=False))
    # The rows hold bare addresses, so the classes and dtypes must be ones that live for ever.
    are_lasting = {*classes} <= _SERVED and all(dtype.isbuiltin == 1 for dtype in dtypes)
    if not (has_one_result and needs_no_cast and are_lasting):
        return known
    row = b"".join(map(_row_entry, classes, dtypes)) + flat_callee(loop, OWN_POOL)
    rows, *loops = getattr(known, "__self__", [_START.pack(len(operands), 0)])
    if row in rows or len(rows) >= _MOST_ROWS * len(row):
        return known
    return _method().bound(rows + row, loop, *loops)


def with_shorter_call(known: Any, arity: int, stand_in: object) -> Any:
    """`known`, which now hands `stand_in` any call that leaves out the last operand."""
    rows, *owned = getattr(known, "__self__", [b""])
    start = _START.pack(arity, id(stand_in))
    return known if rows.startswith(start) else _method().bound(start + rows[len(start) :], stand_in, *owned)
