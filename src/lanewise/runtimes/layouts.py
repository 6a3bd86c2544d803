"""Broadcasts strided operands against each other and merges their axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple


class Strided(NamedTuple):
    shape: Sequence[int]
    strides: Sequence[int]


class Layout(NamedTuple):
    """The fewest axes that walk all the arrays together, outermost first. There is at least one."""

    shape: tuple[int, ...]
    strides: tuple[tuple[int, ...], ...]  # for each array, in the unit that they were given in


def row_major_strides(shape: Sequence[int]) -> tuple[int, ...]:
    """In elements."""
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def broadcast_strides(array: Strided, shape: Sequence[int]) -> list[int]:
    own = [0 if length == 1 else stride for length, stride in zip(*array, strict=True)]
    return [0] * (len(shape) - len(own)) + own


def merge_axes(shape: Sequence[int], arrays: Sequence[Strided]) -> Layout:
    """The arrays broadcast to `shape`, and are walked in the memory order of the last: put a result there."""
    axes = zip(shape, zip(*(broadcast_strides(array, shape) for array in arrays), strict=True), strict=True)
    merged: list[tuple[int, tuple[int, ...]]] = []
    for length, strides in sorted((axis for axis in axes if axis[0] != 1), key=lambda axis: -abs(axis[1][-1])):
        if merged and merged[-1][1] == tuple(stride * length for stride in strides):
            length *= merged.pop()[0]
        merged.append((length, strides))
    lengths, by_axis = zip(*merged or [(1, (0,) * len(arrays))], strict=True)
    return Layout(lengths, tuple(zip(*by_axis, strict=True)))
