"""`grad`, which makes a kernel of a kernel's derivative."""

from __future__ import annotations

import operator
from typing import Any

from lanewise.compiler.differentiating import derivative
from lanewise.dispatch import Kernel
from lanewise.lang.types import Type


class _Derivative(Kernel):
    source: tuple[Kernel, int]

    def __reduce__(self) -> tuple[Any, ...]:
        return grad, self.source


def _position(kernel: Kernel, argument: int | str) -> int:
    names = kernel.definition.names
    try:
        return names.index(argument if isinstance(argument, str) else names[operator.index(argument)])
    except (ValueError, IndexError):
        raise ValueError(f"{kernel.__name__} has no argument {argument!r}: it takes {', '.join(names)}") from None


def grad(kernel: Kernel, argument: int | str = 0) -> Kernel:
    """The element-wise derivative of each of a kernel's results by one argument, given by position or by name.

    It is a kernel with the same arguments. If there is no derivative, this raises TypeError.
    """
    if not isinstance(kernel, Kernel):
        raise TypeError(f"grad takes a kernel, not {kernel!r}: decorate a function with @lanewise.kernel")
    position = _position(kernel, argument)
    key = ("grad", position)
    if key not in kernel.compiled:
        definition = derivative(kernel.definition, position)
        definition.program(Type.F32)  # so that a missing derivative raises here, and not at the first call
        variants = {
            keyword: {choice: variant and grad(variant, position) for choice, variant in choices.items()}
            for keyword, choices in kernel.variants.items()
        }
        without = {
            name: grad(rest, position - (place < position))
            for place, name in enumerate(definition.names)
            if place != position and (rest := kernel.without.get(name))
        }
        made = _Derivative(definition, variants, without)
        made.source = kernel, position
        kernel.compiled.setdefault(key, made)
    return kernel.compiled[key]
