"""The name and the parameters that a kernel gets from any of Python's kinds of callable."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Container
from inspect import Parameter, Signature
from typing import Any

import numpy as np


def _can_be_an_operand(default: Any) -> bool:
    return isinstance(default, int | float | list | tuple) or (hasattr(default, "shape") and not callable(default))


def _signature(function: Any) -> Signature:
    if isinstance(function, np.ufunc):
        return Signature([Parameter(f"x{place}", Parameter.POSITIONAL_ONLY) for place in range(function.nin)])
    try:
        own = inspect.signature(function)
    except ValueError:
        raise TypeError(f"{function!r} does not tell its arguments: wrap it in a lambda") from None
    # What a partial has bound stays a Python constant, as it would in a closure.
    bound = function.keywords if isinstance(function, functools.partial) else ()
    return own.replace(parameters=[parameter for parameter in own.parameters.values() if parameter.name not in bound])


def described(function: Any, optional: Container[str]) -> dict[str, Any]:
    """Keywords for `Definition`. The `optional` arguments may default to None."""
    if not callable(function):
        raise TypeError(f"a kernel is made from a function, not from {function!r}")
    inner = function.func if isinstance(function, functools.partial) else function
    name, signature = getattr(inner, "__name__", type(inner).__name__), _signature(function)
    for parameter in signature.parameters.values():
        default = parameter.default
        if not (default is Parameter.empty or _can_be_an_operand(default) or parameter.name in optional):
            raise TypeError(
                f"{name} has {parameter.name}={default!r}, but a kernel's arguments are numbers and arrays: "
                f"give it a number, or fix it with functools.partial(..., {parameter.name}=...)"
            )
    return {"name": name, "signature": signature}
