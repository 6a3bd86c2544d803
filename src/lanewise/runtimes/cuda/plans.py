"""Decides how a launch walks its arrays.

Elements are numbered in the memory order of the last result. A thread takes a few packs of neighbouring
elements, and reads them all before it computes, since only many reads in flight keep the memory busy.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from lanewise.lang.ir import Program
from lanewise.runtimes.layouts import Layout, Strided, merge_axes, row_major_strides

PACK_BYTES = 16  # the widest access
SMALL = 1 << 18  # fewer elements than a large GPU has threads
TABULATED = 1 << 22  # from here, a table repays its way into each multiprocessor
_WIDE = 1 << 31
_BYTES_IN_FLIGHT = 32  # for each thread and operand
_MANY_OPERANDS = 3  # one pack from each of this many is enough
_LINE_BYTES, _SECTOR_BYTES = 128, 32
_MOST_UNROLLED = 2000  # operations; more take long to compile, and hide the memory's latency anyway

Access: TypeAlias = Literal["number", "dense", "packed", "adjacent", "repeated", "spaced", "scattered"]
"""How a pack is reached.

number: it is no array, but comes by value.
dense: in one access, at the element's own number.
packed: in one access, by the strides.
adjacent: its elements are neighbours, but not aligned.
repeated: they are all one element.
spaced: they are one stride apart.
scattered: each by the strides, since a pack may run from one row into the next.
"""

TablePlace: TypeAlias = Literal["cached", "shared"]
"""Where a 16-bit function's 65,536 results are looked up.

Usual bfloat16 values lie close together, so the cache serves them. Those of float16 spread over eight times as
many lines, and are quicker from a copy in shared memory.
"""


class View(NamedTuple):
    address: int
    shape: Sequence[int]
    strides: Sequence[int]  # in elements


class Plan(NamedTuple):
    """What a kernel's code depends on, beside its program."""

    accesses: tuple[Access, ...]  # the operands', then the results'
    rank: int = 1
    lanes: int = 1  # elements in a pack
    packs: int = 1  # for each thread
    wide: bool = False  # indices have 64 bits
    table: TablePlace | None = None

    @property
    def threads(self) -> int:
        """In a block. Only one shared table fits in a multiprocessor, so its block is the largest."""
        return 1024 if self.table == "shared" else 128

    @property
    def tile(self) -> int:
        """The elements that a block takes at once."""
        return self.threads * self.packs * self.lanes


class Walk(NamedTuple):
    plan: Plan
    geometry: tuple[int, ...]  # the kernel's last arguments: its divisors, then each array's strides


def _divisor(length: int, bits: int) -> tuple[int, int, int]:
    """With these, n // length is (n + (n·multiplier >> bits)) >> shift for n below 2^(bits - 1)."""
    shift = (length - 1).bit_length()
    return length, (((1 << shift) - length) << bits) // length + 1, shift


def _access(address: int, size: int, shape: Sequence[int], strides: Sequence[int], lanes: int) -> Access:
    aligned = address % (size * lanes) == 0
    if tuple(strides) == row_major_strides(shape):
        return "dense" if aligned else "adjacent"
    if lanes == 1 or (len(shape) > 1 and shape[-1] % lanes):
        return "scattered"
    if strides[-1] == 1:
        return "packed" if aligned and not any(stride % lanes for stride in strides[:-1]) else "adjacent"
    return "spaced" if strides[-1] else "repeated"


def _in_patches(layout: Layout, sizes: Sequence[int]) -> Layout:
    """If an operand runs across the results, splits both axes, so that a block uses whole lines of either."""
    shape, strides = layout
    for own, size in zip(strides, sizes, strict=True):
        if abs(own[-1]) > 1 and 1 in own and strides[-1][-1] == 1:
            across = own.index(1)
            height, width = math.gcd(shape[across], _LINE_BYTES // size), math.gcd(shape[-1], _LINE_BYTES // sizes[-1])
            if min(height * size, width * sizes[-1]) >= _SECTOR_BYTES:
                steps = [height if axis == across else 1 for axis in range(len(shape) - 1)] + [width]
                lengths = (*map(operator.floordiv, shape, steps), height, width)
                return Layout(lengths, tuple((*map(operator.mul, x, steps), x[across], x[-1]) for x in strides))
    return layout


def _is_wide(layout: Layout) -> bool:
    shape, strides = layout
    reach = max(sum(abs(stride) * (length - 1) for length, stride in zip(shape, own, strict=True)) for own in strides)
    return max(math.prod(shape), reach) >= _WIDE


def plan_walk(
    program: Program, shape: Sequence[int], views: Sequence[View | None], table: TablePlace | None = None
) -> Walk:
    """`views` are the operands, with None for a number, and then the results. The shape is not empty."""
    arrays = {place: view for place, view in enumerate(views) if view is not None}
    types = (*program.parameters, *program.result_types)
    sizes, is_small = [types[place].size for place in arrays], math.prod(shape) < SMALL
    layout = merge_axes(shape, [Strided(view.shape, view.strides) for view in arrays.values()])
    layout = layout if is_small else _in_patches(layout, sizes)

    def accesses(lanes: int) -> tuple[Access, ...]:
        found = {
            place: _access(arrays[place].address, size, layout.shape, strides, lanes)
            for place, size, strides in zip(arrays, sizes, layout.strides, strict=True)
        }
        return tuple(found.get(place, "number") for place in range(len(views)))

    copies = max(_MOST_UNROLLED // (1 if table else len(program.ops)), 1)
    in_flight = PACK_BYTES if len(arrays) - len(program.results) >= _MANY_OPERANDS else _BYTES_IN_FLIGHT
    elements = 1 if is_small else min(in_flight // max(sizes), 1 << copies.bit_length() - 1)
    lanes = min(PACK_BYTES // max(sizes), elements)
    if not {"dense", "packed"}.issuperset(accesses(lanes)[len(program.parameters) :]):
        lanes = 1  # or each write would fill only a part of its sectors
    plan = Plan(accesses(lanes), len(layout.shape), lanes, elements // lanes, _is_wide(layout), table)
    divisors = [word for length in reversed(layout.shape) for word in _divisor(length, 64 if plan.wide else 32)]
    return Walk(plan, (*divisors, *(stride for own in layout.strides for stride in reversed(own))))
