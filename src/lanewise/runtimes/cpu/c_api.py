"""Python's and NumPy's C APIs, for ctypes and for generated code to call."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object
from typing import Any

from numpy._core import _multiarray_umath  # type: ignore[attr-defined]

from lanewise.runtimes.cpu.machine import MachineCode, host_instruction_set
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64

NULL = Operand("ptr", "null")
OBJECT_HEADER = object.__basicsize__  # it ends with the class, and a number's value follows it
_FASTCALL = 0x80


def python_api(name: str, *signature: Any) -> Any:
    # A prototype of our own: other libraries change the argtypes of the shared one.
    return PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


_capsule_pointer = python_api("PyCapsule_GetPointer", POINTER(c_void_p), py_object, c_char_p)
UFUNC_API = _capsule_pointer(_multiarray_umath._UFUNC_API, None)
ARRAY_API = _capsule_pointer(_multiarray_umath._ARRAY_API, None)
keep_for_ever = python_api("Py_IncRef", None, py_object)
_new_function = python_api("PyCFunction_NewEx", py_object, c_void_p, py_object, c_void_p)


def call_python(f: Function, type_: str, name: str, *args: Operand) -> Operand:
    return f.call_address(type_, i64(ctypes.cast(python_api(name, None), c_void_p).value or 0), *args)


class _MethodDef(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p))


class Method:
    """`PyObject *function(PyObject *self, PyObject **args, ssize_t count)`, as `print_body` writes it."""

    def __init__(self, print_body: Callable[[Function], Operand], module: Module) -> None:
        with module.function("method", "ptr", "ptr", "i64", hasty=True) as f:
            f.result = print_body(f)
        self.code = MachineCode(module, host_instruction_set())
        self._definition = _MethodDef(b"run", self.code.address("method"), _FASTCALL)

    def bound(self, data: bytes, *owned: object) -> Any:
        """A built-in function. Its `self` is a tuple that begins with `data`, and keeps the rest alive."""
        return _new_function(ctypes.addressof(self._definition), (data, *owned, self), None)


def bound_data(f: Function) -> Operand:
    return call_python(f, "ptr", "PyTuple_GetItem", f.parameters[0], i64(0))
