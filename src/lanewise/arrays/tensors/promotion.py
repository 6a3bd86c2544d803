"""The type rules, in PyTorch's terms."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from lanewise.arrays.calls import unsupported_type
from lanewise.arrays.numpy_types import asked_type
from lanewise.compiler.signatures import resolve
from lanewise.lang.definition import Definition
from lanewise.lang.types import Type

DTYPES: dict[Type, torch.dtype] = {type_: getattr(torch, type_.label) for type_ in Type}
TYPES = {dtype: type_ for type_, dtype in DTYPES.items()}

# The functions whose PyTorch twins run in float32 under CUDA's autocast. The CPU's leaves all of ours alone.
_WIDENED = frozenset(
    {"acos", "asin", "cosh", "erfinv", "exp", "expm1", "log", "log10", "log1p", "log2", "pow", "rsqrt", "sinh"}
    | {"softplus", "tan"}
)


def to_type(name: str, dtype: Any) -> Type:
    """`name` is the function's, for the error."""
    if dtype not in TYPES:
        raise unsupported_type(name, dtype)
    return TYPES[dtype]


def _category(dtype: torch.dtype) -> int:
    return 2 if dtype.is_floating_point else int(dtype is not torch.bool)


def _number_dtype(number: Any) -> torch.dtype:
    if isinstance(number, bool | torch.SymBool):
        return torch.bool
    return torch.int64 if isinstance(number, int | torch.SymInt) else torch.get_default_dtype()


def _promote(operands: Sequence[Any]) -> torch.dtype:
    """0-d tensors, and after them numbers, count only if they are of a higher category."""
    groups = (
        [x.dtype for x in operands if isinstance(x, Tensor) and x.dim()],
        [x.dtype for x in operands if isinstance(x, Tensor) and not x.dim()],
        [_number_dtype(x) for x in operands if not isinstance(x, Tensor)],
    )
    return max((functools.reduce(torch.promote_types, group) for group in groups if group), key=_category)


def autocast_widens(definition: Definition, result: Type, device: torch.device) -> bool:
    """Whether the result would be float32 instead, under autocast."""
    narrow = result in (Type.F16, Type.BF16)
    return narrow and device.type == "cuda" and definition.name in _WIDENED and definition.is_built_in


def result_type(definition: Definition, operands: Sequence[Any], dtype: Any = None) -> Type:
    """The type of the results that are not truths. `dtype` overrides the promotion."""
    promoted = TYPES[_promote([x for place, x in enumerate(operands) if place not in definition.conditions])]
    if dtype is not None:
        if not isinstance(dtype, torch.dtype):
            raise TypeError(f"{definition.name} of tensors takes a torch.dtype for `dtype`, not {dtype!r}")
        promoted = asked_type(definition, promoted, to_type(definition.name, dtype))
    return resolve(definition, (), promoted, TYPES[torch.get_default_dtype()]).result
