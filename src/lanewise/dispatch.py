"""Kernel, the object that users call, and the decorator that makes one."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack, overload

import numpy as np

from lanewise import arrays
from lanewise.arrays import host
from lanewise.arrays.calls import Call, new_token, returned
from lanewise.arrays.full_ufuncs import full_ufunc
from lanewise.lang.callables import described
from lanewise.lang.definition import Definition, Rule
from lanewise.lang.facts import Facts
from lanewise.lang.values import Value
from lanewise.runtimes.cpu.splitting import LARGE
from lanewise.shortcuts import call_signature, make_call

_KEYWORDS = ("backend", "where", "dtype", "casting", "order", "subok")
_ON_HOST = (np.ndarray, np.generic)

Choices: TypeAlias = Mapping[str, "Kernel | None"]


def _ufunc_method(name: str) -> Any:
    return property(lambda self: getattr(self.ufunc, name), doc=f"`numpy.ufunc.{name}`, for NumPy arrays.")


class Kernel:
    """An element-wise function, compiled on first use for each type and back end.

    It takes `out`, NumPy's other ufunc keywords, and `backend`.
    """

    def __new__(
        cls, definition: Definition, variants: Mapping[str, Choices] = {}, without: Mapping[str, Kernel] = {}
    ) -> Kernel:
        call = make_call(definition.name, definition.signature, without, variants)
        return super().__new__(type("Kernel", (cls,), {"__call__": call, "__doc__": definition.doc}))

    def __init__(
        self, definition: Definition, variants: Mapping[str, Choices] = {}, without: Mapping[str, Kernel] = {}
    ) -> None:
        self.definition = definition
        self.variants = variants
        self.without = without
        self.token = new_token(self)
        self.compiled: dict[Hashable, Any] = {}
        self.direct: Callable[..., Any] | None = None
        self.shortcuts: dict[Hashable, Callable[..., Any]] = {}
        self.large = LARGE
        self.layouts: dict[Hashable, Callable[..., Any]] = {}
        self.__name__ = self.__qualname__ = definition.name
        self.__module__ = getattr(definition.function, "__module__", __name__)

    if TYPE_CHECKING:

        def __call__(self, *operands: Any, **options: Any) -> Any: ...

    def __repr__(self) -> str:
        return f"<lanewise kernel {self.__name__}>"

    def __reduce__(self) -> str | tuple[Any, ...]:
        if self.definition.is_built_in:
            return self.__name__
        return Kernel, (self.definition, self.variants, self.without)

    @property
    def __signature__(self) -> inspect.Signature:
        return call_signature(self.__name__, self.definition.signature, self.without, self.variants)

    @functools.cached_property
    def ufunc(self) -> np.ufunc:
        """A real `numpy.ufunc` with a loop for each type. It runs on one thread."""
        return full_ufunc(self.definition)

    reduce = _ufunc_method("reduce")
    accumulate = _ufunc_method("accumulate")
    reduceat = _ufunc_method("reduceat")
    outer = _ufunc_method("outer")
    at = _ufunc_method("at")

    def _dispatch(self, operands: tuple[Any, ...], out: Any, options: dict[str, Any]) -> Any:
        if self.without:
            for place, name in enumerate(self.definition.names):
                if operands[place] is None and name in self.without:
                    result = self.without[name](*operands[:place], *operands[place + 1 :], out=out, **options)
                    if place == len(operands) - 1 and isinstance(result, _ON_HOST):
                        host.remember_stand_in(self, self.without[name])
                    return result
        if options:
            for keyword, choices in self.variants.items():
                choice = options.pop(keyword, next(iter(choices)))
                if choice not in choices:
                    raise ValueError(f"{self.__name__}: {keyword} is one of {list(choices)}, not {choice!r}")
                if (variant := choices[choice]) is not None:
                    return variant(*operands, out=out, **options)
            if unknown := [keyword for keyword in options if keyword not in _KEYWORDS]:
                raise TypeError(f"{self.__name__}() got an unexpected keyword argument {unknown[0]!r}")
        if any(isinstance(operand, Value) for operand in operands):
            if out is not None or options:
                raise TypeError(f"inside a kernel, {self.__name__} takes only its operands")
            results = self.definition.call(operands)
            return returned(results)
        backend = options.pop("backend", None)
        outs = () if out is None else out if isinstance(out, tuple) else (out,)
        return arrays.apply(Call(self, operands, outs, backend, options))


class _Traits(TypedDict, total=False):
    derivative: Rule | Sequence[Rule | None] | None
    integers: bool
    name: str
    picks: bool
    conditions: Sequence[int]
    near_zero: str | Rule
    variants: Mapping[str, Choices]
    without: Mapping[str, Kernel]


@overload
def kernel(function: Callable[..., Any], /, **traits: Unpack[_Traits]) -> Kernel: ...
@overload
def kernel(facts: Facts | None = None, /, **traits: Unpack[_Traits]) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(first: Any = None, /, **traits: Any) -> Any:
    """Makes a Python function of numbers into a Kernel.

    Write `@kernel`, or `@kernel(Facts(...), ...)` with the keywords of `Definition`. `variants` maps a keyword
    to its choices, and each choice to the kernel that then stands in; the first is the default, and is None.
    `without` maps an argument that may be None, or left out, to the kernel of the others that then stands in.
    """
    if unknown := traits.keys() - _Traits.__annotations__.keys():
        raise TypeError(f"kernel() has no keyword {min(unknown)!r}: it has {', '.join(_Traits.__annotations__)}")
    variants, without = traits.pop("variants", {}), traits.pop("without", {})

    def decorate(function: Any, facts: Facts | None) -> Kernel:
        return Kernel(Definition(function, facts=facts, **described(function, without) | traits), variants, without)

    if first is None or isinstance(first, Facts):
        return lambda function: decorate(function, first)
    return decorate(first, None)
