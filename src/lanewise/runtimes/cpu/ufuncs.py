"""Real numpy.ufunc objects, made through NumPy's C API table."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from ctypes import POINTER, PYFUNCTYPE, c_char_p, c_int, c_void_p, py_object
from typing import Any, TypeAlias

import numpy as np

from lanewise.runtimes.cpu.c_api import UFUNC_API, keep_for_ever, python_api
from lanewise.runtimes.cpu.loops import Loop

DTypes: TypeAlias = Sequence[np.dtype[Any]]
TypedLoop: TypeAlias = tuple[DTypes, Loop]
Promoter: TypeAlias = Callable[[list[type | None], list[type | None]], TypedLoop | None]
"""From the DType classes of a call's operands, and those that the caller fixed, to a loop that it keeps alive."""


_new_capsule = python_api("PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
_from_func_and_data = PYFUNCTYPE(py_object, *[c_void_p] * 3, *[c_int] * 4, c_char_p, c_char_p, c_int)(UFUNC_API[1])
_register_loop_for_type = PYFUNCTYPE(c_int, py_object, c_int, *[c_void_p] * 3)(UFUNC_API[2])
_add_promoter = PYFUNCTYPE(c_int, py_object, py_object, py_object)(UFUNC_API[44])

_NO_IDENTITY, _NO_IDENTITY_ANY_ORDER = -1, -2
_FIRST_USER_TYPE = 256
_PROMOTER_CAPSULE = b"numpy._ufunc_promoter"


def _add_if_foreign(ufunc: Any, dtypes: DTypes, loop: Loop) -> None:
    """A loop for a type that is not NumPy's own can join a ufunc at any time."""
    numbers = [dtype.num for dtype in dtypes]
    if max(numbers) >= _FIRST_USER_TYPE:
        _register_loop_for_type(ufunc, max(numbers), loop.function, (c_int * len(numbers))(*numbers), loop.data)


@PYFUNCTYPE(c_int, py_object, POINTER(c_void_p), POINTER(c_void_p), POINTER(c_void_p))  # type: ignore[untyped-decorator]
def _promote(ufunc: Any, given: Any, fixed: Any, chosen: Any) -> int:
    def classes(pointers: Any) -> list[type | None]:
        return [pointer and ctypes.cast(pointer, py_object).value for pointer in pointers[: ufunc.nargs]]

    dtypes, loop = ufunc._promoter(classes(given), classes(fixed)) or (None, None)
    if dtypes and loop:
        _add_if_foreign(ufunc, dtypes, loop)
    # An exception cannot leave a callback. Changing nothing makes NumPy raise its own TypeError.
    for place, class_ in enumerate(map(type, dtypes) if dtypes else classes(given)):
        if class_ is not None:
            keep_for_ever(class_)
        chosen[place] = None if class_ is None else id(class_)
    return 0


def make_ufunc(
    name: str, doc: str, loops: Sequence[TypedLoop], promoter: Promoter | None = None, *, any_order: bool = False
) -> np.ufunc:
    """With no promoter, every call takes the first loop.

    The ufunc owns its code. The garbage collector cannot see into it, so it must be part of no cycle.
    """
    inputs, total = loops[0][1].inputs, len(loops[0][1].types)
    native = [(dtypes, loop) for dtypes, loop in loops if all(d.num < _FIRST_USER_TYPE for d in dtypes)]
    arrays = (
        (c_void_p * len(native))(*(loop.function for _, loop in native)),
        (c_void_p * len(native))(*(loop.data for _, loop in native)),
        bytes(dtype.num for dtypes, _ in native for dtype in dtypes),
    )
    texts = name.encode(errors="replace"), doc.encode(errors="replace")
    identity = _NO_IDENTITY_ANY_ORDER if any_order else _NO_IDENTITY
    ufunc = _from_func_and_data(*arrays, len(native), inputs, total - inputs, identity, *texts, 0)
    ufunc._owned, ufunc._promoter = (arrays, texts, loops), promoter or (lambda *_: loops[0])
    for dtypes, loop in loops:
        _add_if_foreign(ufunc, dtypes, loop)
    _add_promoter(ufunc, (None,) * total, _new_capsule(_promote, _PROMOTER_CAPSULE, None))
    return ufunc


def first_loop(ufunc: Any) -> Loop:
    return ufunc._owned[-1][0][1]
