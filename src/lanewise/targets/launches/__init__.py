"""Whole kernels and shaders for the portable back ends: a program between the loads and stores of a launch."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Access: TypeAlias = Literal["value", "dense", "strided"]
"""One number for all elements; element i at a View's offset plus i; or by its offset and strides."""


class Form(NamedTuple):
    """What a launch's code depends on, beside the program."""

    rank: int
    accesses: tuple[Access, ...]  # the operands', then the results'
