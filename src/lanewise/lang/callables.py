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


def unwrapped(function: Any) -> Any:
    """What a partial calls, and gets its name and its docstring from."""
    return function.func if isinstance(function, functools.partial) else function


def positional_signature(arity: int) -> Signature:
    return Signature([Parameter(f"x{place}", Parameter.POSITIONAL_ONLY) for place in range(arity)])


def _own_signature(function: Any) -> Signature:
    """That of a ufunc or a kernel has only the operands that a call needs or fills in, and so no `out`."""
    if isinstance(function, np.ufunc):
        return positional_signature(function.nin)
    try:
        own = inspect.signature(function)
    except ValueError:
        raise TypeError(f"{function!r} does not tell its arguments: wrap it in a lambda") from None
    if names := getattr(getattr(function, "definition", None), "names", None):
        return Signature([own.parameters[name] for name in names if own.parameters[name].default is not None])
    return own


def _signature(function: Any) -> Signature:
    own = _own_signature(unwrapped(function))
    if not isinstance(function, functools.partial):
        return own
    # What a partial has bound stays a Python constant, as it would in a closure.
    bound = {*own.bind_partial(*function.args).arguments, *function.keywords}
    free: list[Parameter] = []
    kind: Any = Parameter.POSITIONAL_ONLY
    for parameter in own.parameters.values():
        if parameter.name not in bound:
            free.append(parameter.replace(kind=max(parameter.kind, kind)))
        elif parameter.name in function.keywords:
            kind = Parameter.KEYWORD_ONLY  # those after it can no longer be reached by position
    return Signature(free)


def described(function: Any, optional: Container[str]) -> dict[str, Any]:
    """Keywords for `Definition`. The `optional` arguments may default to None."""
    if not callable(function):
        raise TypeError(f"a kernel is made from a function, not from {function!r}")
    inner = unwrapped(function)
    name, signature = getattr(inner, "__name__", type(inner).__name__), _signature(function)
    for parameter in signature.parameters.values():
        default = parameter.default
        if not (default is Parameter.empty or _can_be_an_operand(default) or parameter.name in optional):
            raise TypeError(
                f"{name} has {parameter.name}={default!r}, but a kernel's arguments are numbers and arrays: "
                f"give it a number, or fix it with functools.partial(..., {parameter.name}=...)"
            )
    return {"name": name, "signature": signature}
