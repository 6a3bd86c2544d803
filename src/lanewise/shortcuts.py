"""Makes each kernel a `__call__` with its own parameters, which reaches a known loop in one look-up.

A general `*args, **kwargs` would cost more than the loop does on a small array.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Container
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any

import numpy as np

from lanewise.arrays.calls import TENSOR_MARK
from lanewise.runtimes.cpu.splitting import LARGE


def call_signature(name: str, own: Signature, optional: Container[str], options: str = "options") -> Signature:
    """A function's parameters, with `out` and NumPy's other keywords. The `optional` ones default to None."""
    parameters = [
        parameter.replace(annotation=Parameter.empty, default=None if parameter.name in optional else parameter.default)
        for parameter in own.parameters.values()
    ]
    for parameter in parameters:
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            raise TypeError(f"{name} has {parameter}: a kernel names each of its arguments")
        if parameter.name == "out":
            raise TypeError(f"{name} has an argument named `out`, which is where callers put the result")
    if not parameters:
        raise TypeError(f"{name} has no argument: a kernel needs at least one")
    while options in own.parameters:
        options += "_"
    parameters += (
        Parameter("out", Parameter.POSITIONAL_OR_KEYWORD, default=None),
        Parameter(options, Parameter.VAR_KEYWORD),
    )
    return Signature(sorted(parameters, key=lambda parameter: parameter.kind))


@functools.lru_cache(maxsize=64)
def _template(parameters: str, names: tuple[str, ...]) -> FunctionType:
    def key(x: str) -> str:
        small = f"{x}.size < {LARGE}"
        if len(names) > 1:  # a column and a row broadcast to far more than they hold
            small += f" and ({x}.ndim < 2 or 1 not in {x}.shape[1:])"
        return f"{x}.dtype if _lw_type({x}) is _lw_array and {small} else _lw_type({x})"

    operands = ", ".join(names)
    namespace: dict[str, Any] = {"_lw_type": type, "_lw_hasattr": hasattr, "_lw_array": np.ndarray, "_lw_sys": sys}
    any_tensor = " or ".join(f"(_lw_type({x}) is not _lw_array and _lw_hasattr({x}, {TENSOR_MARK!r}))" for x in names)
    # The names are safe to paste: inspect.Parameter takes only identifiers.
    source = f"""
def __call__(_lw_self, {parameters}):
    if {any_tensor}:
        # torch.compile must not see the shortcuts, or it would compile again whenever they changed.
        if not (_lw_options or _lw_sys.modules["torch"].compiler.is_dynamo_compiling()) and out is None:
            _lw_loop = _lw_self.shortcuts.get(({", ".join(f"_lw_type({x})" for x in names)}))
            if _lw_loop is not None and (_lw_result := _lw_loop({operands})) is not None:
                return _lw_result
    elif not _lw_options:
        _lw_loop = _lw_self.shortcuts.get(({", ".join(map(key, names))}))
        if _lw_loop is not None:
            if out is None:
                return _lw_loop({operands})
            if _lw_type(out) is _lw_array and out.size < {LARGE}:
                return _lw_loop({operands}, out)
    return _lw_self._dispatch(({operands},), out, _lw_options)
"""
    exec(compile(source, "<lanewise call>", "exec"), namespace)
    return namespace["__call__"]


def make_call(name: str, own: Signature, optional: Container[str]) -> Callable[..., Any]:
    parameters = call_signature(name, own, optional, "_lw_options").parameters.values()
    bare = Signature([parameter.replace(default=Parameter.empty) for parameter in parameters])
    template = _template(str(bare)[1:-1], tuple(own.parameters))
    # Code of its own, since torch.compile counts recompilations by code object.
    call = FunctionType(template.__code__.replace(co_qualname=name), template.__globals__)
    defaults = [parameter for parameter in parameters if parameter.default is not Parameter.empty]
    call.__defaults__ = tuple(p.default for p in defaults if p.kind is not Parameter.KEYWORD_ONLY)
    call.__kwdefaults__ = {p.name: p.default for p in defaults if p.kind is Parameter.KEYWORD_ONLY}
    return call
