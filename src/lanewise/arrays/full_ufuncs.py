"""The ufunc that users see as `kernel.ufunc`: a loop for each type, with `reduce` and `accumulate`."""

from __future__ import annotations

from typing import Any

import numpy as np

from lanewise.arrays.numpy_types import signature_of, to_dtype
from lanewise.compiler.signatures import Signature
from lanewise.lang.definition import Definition
from lanewise.lang.types import Type
from lanewise.runtimes.cpu.loops import Loop
from lanewise.runtimes.cpu.ufuncs import TypedLoop, make_ufunc

_NUMBER_CLASSES = {"_PyLongDType": 0, "_PyFloatDType": 0.0}  # NumPy's stand-ins for Python's numbers


def full_ufunc(definition: Definition) -> np.ufunc:
    types = [type_ for type_ in Type if type_.is_float or definition.integers]
    loops: dict[Type, Loop] = {}
    for type_ in types:
        operands = (Type.BOOL if place in definition.conditions else type_ for place in range(definition.arity))
        reduces = (definition.arity, len(definition.program(type_.working).results)) == (2, 1)
        loops[type_] = Loop(definition, Signature(tuple(operands), type_), reduces=reduces)
    # Without the function, which may lead back to the kernel and so to this ufunc.
    rules = Definition(
        print,
        name=definition.name,
        signature=definition.signature,
        integers=definition.integers,
        conditions=definition.conditions,
    )

    def promoter(given: list[type | None], fixed: list[type | None]) -> TypedLoop | None:
        try:
            classes = [class_ or given[1] for class_ in given[: rules.arity]]  # `reduce` leaves the first open
            samples = [_sample(class_) for class_ in classes]
            wanted = _sample(fixed[-1]).dtype if fixed[-1] and fixed[-1] is not np.dtypes.BoolDType else None
            return _typed(loops[signature_of(rules, samples, wanted).result])
        except Exception:  # NumPy then raises its own TypeError
            return None

    # ml_dtypes is slow to import, so the promoter brings in bfloat16 once it meets that.
    native = [_typed(loop) for type_, loop in loops.items() if type_ is not Type.BF16]
    return make_ufunc(definition.name, definition.doc or "", native, promoter, any_order=definition.picks)


def _typed(loop: Loop) -> TypedLoop:
    return [to_dtype(type_) for type_ in loop.types], loop


def _sample(class_: Any) -> Any:
    """A number of a DType class."""
    return _NUMBER_CLASSES[class_.__name__] if class_.__name__ in _NUMBER_CLASSES else class_.type(0)
