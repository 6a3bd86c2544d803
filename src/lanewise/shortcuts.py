"""Makes each kernel a `__call__` with its own parameters, which reaches a known loop in one look-up.

A general `*args, **kwargs` would cost more than the loop does on a small array.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Container, Iterable, Mapping
from inspect import Parameter, Signature
from types import FunctionType
from typing import Any

import numpy as np

from lanewise.arrays.calls import layout_key


def _parameters(name: str, own: Signature, optional: Container[str], options: str) -> Signature:
    """A function's parameters, with `out` and NumPy's other keywords. `optional` ones at the end default to None."""
    parameters = [parameter.replace(annotation=Parameter.empty) for parameter in own.parameters.values()]
    for place, parameter in reversed(list(enumerate(parameters))):
        if parameter.name in optional:
            parameters[place] = parameter.replace(default=None)
        elif parameter.default is Parameter.empty:
            break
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


def call_signature(
    name: str, own: Signature, optional: Container[str], variants: Mapping[str, Iterable[str]]
) -> Signature:
    """For `inspect` and `help`. It names the keywords that are not NumPy's."""
    *parameters, options = _parameters(name, own, optional, "options").parameters.values()
    keywords = {keyword: next(iter(choices)) for keyword, choices in variants.items()} | {"backend": None}
    named = [
        Parameter(key, Parameter.KEYWORD_ONLY, default=x) for key, x in keywords.items() if key not in own.parameters
    ]
    return Signature([*parameters, *named, options])


@functools.lru_cache(maxsize=64)
def _templates(parameters: str, names: tuple[str, ...], may_omit_last: bool) -> tuple[FunctionType, FunctionType]:
    def key(x: str) -> str:
        small = f"{x}.size < _lw_self.large"
        if len(names) > 1:  # a column and a row broadcast to far more than they hold
            small += f" and ({x}.ndim < 2 or 1 not in {x}.shape[1:])"
        return f"{x}.dtype if _lw_type({x}) is _lw_array and {small} else _lw_type({x})"

    operands = ", ".join(names)
    omitting = f"""
        if {names[-1]} is None and (_lw_loop := _lw_self.without[{names[-1]!r}].direct) is not None:
            if (_lw_result := _lw_loop({", ".join(names[:-1])}, out)) is not None:
                return _lw_result"""
    namespace: dict[str, Any] = {"_lw_type": type, "_lw_array": np.ndarray, "_lw_layout_key": layout_key}
    # The names are safe to paste: inspect.Parameter takes only identifiers.
    source = f"""
def __call__(_lw_self, {parameters}):
    if not _lw_options:{omitting * may_omit_last}
        _lw_loop = _lw_self.direct
        if _lw_loop is not None and (_lw_result := _lw_loop({operands}, out)) is not None:
            return _lw_result
        _lw_loop = _lw_self.shortcuts.get(({", ".join(map(key, names))}))
        if _lw_loop is not None:
            if out is None:
                if (_lw_result := _lw_loop({operands})) is not None:
                    return _lw_result
            elif _lw_type(out) is _lw_array and out.size < _lw_self.large:
                if (_lw_result := _lw_loop({operands}, out)) is not None:
                    return _lw_result
        if _lw_self.layouts:
            _lw_given = ({operands},) if out is None else ({operands}, out)
            _lw_loop = _lw_self.layouts.get(_lw_layout_key(*_lw_given))
            if _lw_loop is not None and (_lw_result := _lw_loop(*_lw_given)) is not None:
                return _lw_result
    return _lw_self._dispatch(({operands},), out, _lw_options)

def long_way(_lw_self, {parameters}):
    return _lw_self._dispatch(({operands},), out, _lw_options)
"""
    exec(compile(source, "<lanewise call>", "exec"), namespace)
    return namespace["__call__"], namespace["long_way"]


def make_call(
    name: str, own: Signature, optional: Container[str], variants: Mapping[str, Iterable[str]]
) -> Callable[..., Any]:
    parameters = _parameters(name, own, optional, "_lw_options").parameters.values()
    bare = Signature([parameter.replace(default=Parameter.empty) for parameter in parameters])
    defaults = [parameter for parameter in parameters if parameter.default is not Parameter.empty]

    def with_defaults(template: FunctionType) -> Any:
        # Code of its own, which Python specialises for this kernel's operands, and tracebacks name.
        made = FunctionType(template.__code__.replace(co_qualname=name), template.__globals__)
        made.__defaults__ = tuple(p.default for p in defaults if p.kind is not Parameter.KEYWORD_ONLY)
        made.__kwdefaults__ = {p.name: p.default for p in defaults if p.kind is Parameter.KEYWORD_ONLY}
        return made

    names = tuple(own.parameters)
    call, long_way = map(with_defaults, _templates(str(bare)[1:-1], names, names[-1] in optional))
    shown = call_signature(name, own, optional, variants).parameters
    call.__signature__ = Signature(
        [Parameter("_self" if "self" in shown else "self", Parameter.POSITIONAL_ONLY), *shown.values()]
    )
    # torch.compile follows this instead. If it saw the shortcuts, it would compile again whenever they changed.
    call._torchdynamo_inline = long_way
    return call
