"""The functions of Python's and NumPy's C APIs, reached through ctypes."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_void_p, py_object
from typing import Any

from numpy._core import _multiarray_umath  # type: ignore[attr-defined]


def python_api(name: str, *signature: Any) -> Any:
    # A prototype of our own: other libraries change the argtypes of the shared one.
    return PYFUNCTYPE(*signature)((name, ctypes.pythonapi))


_capsule_pointer = python_api("PyCapsule_GetPointer", POINTER(c_void_p), py_object, c_char_p)
UFUNC_API = _capsule_pointer(_multiarray_umath._UFUNC_API, None)
ARRAY_API = _capsule_pointer(_multiarray_umath._ARRAY_API, None)
