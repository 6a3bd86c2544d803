"""What Python runs to call an instance of a class, and a stand-in for that which needs no frame."""

from __future__ import annotations

import sys
from ctypes import c_void_p

from lanewise.runtimes.cpu.c_api import NULL, OBJECT_HEADER, call_python
from lanewise.targets.llvm.assembly import Function, i64

_DIRECT = sys.intern("direct")
_TP_CALL = OBJECT_HEADER + 14 * 8  # in PyTypeObject


class _CalledInPython:
    def __call__(self) -> None: ...


def call_slot(class_: type) -> c_void_p:
    return c_void_p.from_address(id(class_) + _TP_CALL)


def print_call_slot(f: Function) -> None:
    """Tries `self.direct(*args)`, and then does what Python would have done."""
    self, args, keywords = f.parameters
    none = i64(id(None))
    with f.when(f.compare("eq", keywords, NULL), none) as result:
        direct = call_python(f, "i64", "PyObject_GetAttr", self, i64(id(_DIRECT)))
        with f.when(f.compare("ne", direct, 0), direct) as called:
            called[0] = call_python(f, "i64", "PyObject_Call", direct, args, NULL)
            call_python(f, "void", "Py_DecRef", direct)
        with f.when(f.compare("eq", called[0], none)):
            call_python(f, "void", "Py_DecRef", none)
        result[:] = called
    with f.when(f.compare("eq", result[0], none), *result) as outcome:
        outcome[0] = f.call_address("i64", i64(call_slot(_CalledInPython).value or 0), self, args, keywords)
    f.result = outcome[0]
