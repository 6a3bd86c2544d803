"""Decides how a launch walks its arrays.

Elements are numbered in the memory order of the last result. A thread takes a few packs of neighbouring
elements, and reads them all before it computes, since only many reads in flight keep the memory busy.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from lanewise.lang.ir import Program
from lanewise.runtimes.layouts import Strided, merge_axes

PACK_BYTES = 16  # the widest access
SMALL = 1 << 18  # fewer elements than a large GPU has threads
TABULATED = 1 << 22  # from here, a table repays its way into each multiprocessor
_WIDE = 1 << 31
_BYTES_IN_FLIGHT = 32  # for each thread
_MOST_UNROLLED = 1600  # operations; more take long to compile, and hide the memory's latency anyway

Access: TypeAlias = Literal["number", "dense", "packed", "adjacent", "repeated", "scattered"]
"""How a pack is reached.

number: it is no array, but comes by value.
dense: in one access, at the element's own number.
packed: in one access, by the strides.
adjacent: its elements are neighbours, but not aligned.
repeated: they are all one element.
scattered: each by the strides.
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
    unrolls: bool = True  # each pack has its own copy of the function
    sorts: bool = False  # a warp may sort its elements by the branch that they take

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
    if all(stride == math.prod(shape[axis + 1 :]) for axis, stride in enumerate(strides)):
        return "dense" if aligned else "adjacent"
    if lanes == 1 or (len(shape) > 1 and shape[-1] % lanes):  # a pack may run from one row into the next
        return "scattered"
    if strides[-1] == 1:
        return "packed" if aligned and not any(stride % lanes for stride in strides[:-1]) else "adjacent"
    return "scattered" if strides[-1] else "repeated"


def plan_walk(
    program: Program, shape: Sequence[int], views: Sequence[View | None], table: TablePlace | None = None
) -> Walk:
    """`views` are the operands, with None for a number, and then the results. The shape is not empty."""
    arrays = {place: view for place, view in enumerate(views) if view is not None}
    sizes = [type_.size for type_ in (*program.parameters, *program.result_types)]
    shape, merged = merge_axes(shape, [Strided(view.shape, view.strides) for view in arrays.values()])
    strides = dict(zip(arrays, merged, strict=True))
    count, operands = math.prod(shape), len(program.parameters)

    def accesses(lanes: int) -> tuple[Access, ...]:
        return tuple(
            "number" if view is None else _access(view.address, sizes[place], shape, strides[place], lanes)
            for place, view in enumerate(views)
        )

    widest = max(sizes[place] for place in arrays)
    affordable = 1 << max(_MOST_UNROLLED // (1 if table else len(program.ops)), 1).bit_length() - 1
    elements = 1 if count < SMALL else min(_BYTES_IN_FLIGHT // widest, affordable)
    lanes = min(PACK_BYTES // widest, elements)
    if not {"dense", "packed"}.issuperset(accesses(lanes)[operands:]):
        lanes = 1  # or each write would fill only a part of its cache lines
    reach = max(sum(abs(stride) * (length - 1) for length, stride in zip(shape, own, strict=True)) for own in merged)
    wide = max(count, reach) >= _WIDE
    divisors = [word for length in reversed(shape) for word in _divisor(length, 64 if wide else 32)]
    innermost_first = [stride for own in merged for stride in reversed(own)]
    plan = Plan(accesses(lanes), len(shape), lanes, elements // lanes, wide, table)
    return Walk(plan, (*divisors, *innermost_first))
