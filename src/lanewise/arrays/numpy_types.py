"""The type rules, in NumPy's terms."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from lanewise.arrays.calls import unsupported_type
from lanewise.compiler.signatures import Signature, resolve
from lanewise.lang.definition import Definition
from lanewise.lang.types import TYPES, Type

PYTHON_NUMBERS = (bool, int, float)


@functools.cache
def to_dtype(type_: Type) -> np.dtype[Any]:
    try:
        return np.dtype(importlib.import_module("ml_dtypes").bfloat16 if type_ is Type.BF16 else type_.label)
    except ImportError as error:
        raise TypeError("NumPy has bfloat16 only after `pip install ml_dtypes`") from error


def to_type(name: str, dtype: np.dtype[Any]) -> Type:
    """`name` is the function's, for the error."""
    type_ = _known_type(dtype)
    if type_ is None:
        raise unsupported_type(name, "strings" if dtype.kind in "SUT" else dtype)
    return type_


@functools.lru_cache(maxsize=256)
def _known_type(dtype: np.dtype[Any]) -> Type | None:
    return TYPES.get(dtype.name)  # NumPy works the name out in Python, each time


def _promote(name: str, dtypes: Sequence[np.dtype[Any]], numbers: Sequence[Any]) -> Type:
    if not dtypes:
        return Type.F64 if float in map(type, numbers) else Type.I64 if int in map(type, numbers) else Type.BOOL
    try:
        common = to_type(name, np.result_type(*dtypes))
    except np.exceptions.DTypePromotionError:  # bfloat16, beside float16 or a wide integer
        widened = (np.float32 if to_type(name, dtype) is Type.BF16 else dtype for dtype in dtypes)
        common = to_type(name, np.result_type(*widened))
    if common.is_float:
        return common
    return to_type(name, np.result_type(to_dtype(common), *(type(number)() for number in numbers)))


def asked_type(definition: Definition, promoted: Type, asked: Type) -> Type:
    """What takes the place of the operands' common type, in a call with `dtype`."""
    if asked is Type.BOOL and set(definition.program(Type.F32).result_types) == {Type.BOOL}:
        return promoted
    if not (asked.is_float or (definition.integers and not promoted.is_float)):
        raise TypeError(f"{definition.name} cannot compute in {asked} here: its result is a float")
    return asked


def signature_of(
    definition: Definition, operands: Sequence[Any], dtype: Any = None, casting: Any = "same_kind"
) -> Signature:
    """An operand is a Python number, or has a NumPy `dtype`. The argument `dtype` overrides the promotion."""
    name = definition.name
    types = [None if type(x) in PYTHON_NUMBERS else to_type(name, x.dtype) for x in operands]
    voters = [x for place, x in enumerate(operands) if place not in definition.conditions]
    numbers = [x for x in voters if type(x) in PYTHON_NUMBERS]
    promoted = _promote(name, [x.dtype for x in voters if type(x) not in PYTHON_NUMBERS], numbers)
    if dtype is not None:
        promoted = asked_type(definition, promoted, to_type(name, np.dtype(dtype)))
    signature = resolve(definition, types, promoted)
    # A loop converts its own operands, so NumPy does not see these casts.
    if casting != "same_kind" or (dtype is not None and not signature.result.is_float):
        for x in voters:
            if type(x) not in PYTHON_NUMBERS and not np.can_cast(x.dtype, to_dtype(signature.result), casting):
                raise TypeError(f"{name} cannot cast from {x.dtype} to {signature.result} by the rule {casting!r}")
    return signature


def typed_number(definition: Definition, place: int, number: Any, dtype: np.dtype[Any]) -> np.generic:
    """An operand as it enters a loop. As in `numpy.clip`, a limit beyond an integer type's range is no limit."""
    try:
        return dtype.type(number)
    except OverflowError:
        end, argument = "max" if number > 0 else "min", definition.names[place]
        if argument == end and dtype.kind in "iu" and definition.is_built_in:
            return dtype.type(getattr(np.iinfo(dtype), end))
        raise OverflowError(f"{definition.name} was given an integer {argument} that {dtype} cannot hold") from None
