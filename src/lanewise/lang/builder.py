"""Collects operations into a Program: shares repeated ones, and drops idle ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lanewise.lang.ir import Op, Program
from lanewise.lang.types import Type


class Builder:
    def __init__(self, working: Type, parameters: Sequence[Type]) -> None:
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
