"""Collects operations into a Program: shares repeated ones, and drops idle ones."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

from lanewise.lang.ir import Op, Program
from lanewise.lang.types import Type

MOST_OPERATIONS = 100_000
"""The limit on a kernel's `Size.compiled`."""
MOST_INLINED = 4000
"""In a larger program, functions up to this size are compiled once and called."""


class Size(NamedTuple):
    """Counts of operations."""

    inlined: int
    compiled: int  # with one for each call that can stay a call


_sizes: weakref.WeakKeyDictionary[Program, Size] = weakref.WeakKeyDictionary()
_FREE, _ONE = Size(0, 0), Size(1, 1)


def _size_of_operation(op: Op) -> Size:
    if op.kind != "call":
        return _FREE if op.kind in ("parameter", "constant", "item") else _ONE
    size = size_of(op.attribute)
    return size if size.inlined > MOST_INLINED else Size(size.inlined, 1)


def size_of(program: Program) -> Size:
    if program not in _sizes:
        _sizes[program] = Size(*map(sum, zip(*map(_size_of_operation, program.ops), strict=True)))
    return _sizes[program]


class Builder:
    def __init__(self, working: Type, parameters: Sequence[Type], limit: float = math.inf) -> None:
        self._room = limit
        self.working = working
        self.parameters = tuple(parameters)
        self.ops = [Op("parameter", type_, (), position) for position, type_ in enumerate(parameters)]
        self._places: dict[Op, int] = {}

    def add(self, op: Op) -> int:
        """The place of an operation with the value of `op`."""
        place = self._shortcut(op)
        if place is None:
            place = self._places.setdefault(op, len(self.ops))
            if place == len(self.ops):
                self.ops.append(op)
                self._room -= _size_of_operation(op).compiled
                if self._room < 0:
                    raise ValueError(
                        f"a kernel is too large: the limit is {MOST_OPERATIONS:,} operations, with its loops unrolled. "
                        "Split it into kernels that are called in turn"
                    )
        return place

    def _shortcut(self, op: Op) -> int | None:
        if not op.args:
            return None
        first = self.ops[op.args[0]]
        match op.kind, first.kind:
            case "bitcast" | "convert", _ if first.type is op.type:
                return op.args[0]
            case "bitcast", "bitcast":
                return self.add(op._replace(args=first.args))
            case "bitcast", "constant":
                return self.add(first._replace(type=op.type))
            case ("neg", "neg") | ("not", "not"):
                return first.args[0]
            case "select", "constant":
                return op.args[1 if first.attribute else 2]
            case "ne", "convert" if self.ops[op.args[1]] == Op("constant", first.type, (), 0):
                # A boolean operand, converted to a number on entry and now used as a condition.
                return first.args[0] if self.ops[first.args[0]].type is Type.BOOL else None
        return None

    def finish(self, name: str, results: Sequence[int], origin: Any = None) -> Program:
        needed = {*results, *range(len(self.parameters))}
        for place in reversed(range(len(self.ops))):
            if place in needed:
                needed.update(self.ops[place].args)
        moved = {old: new for new, old in enumerate(sorted(needed))}
        ops = tuple(self.ops[old]._replace(args=tuple(moved[a] for a in self.ops[old].args)) for old in moved)
        return Program(name, self.working, self.parameters, ops, tuple(moved[r] for r in results), origin)
