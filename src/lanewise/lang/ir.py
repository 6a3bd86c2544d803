"""The IR: a flat list of typed operations, each defined exactly, for every input, by IEEE 754.

An operation names its arguments by their place in the list, and they all come before it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from lanewise.lang.types import Type

Kind = Literal[
    "parameter",  # attribute: its position
    "constant",  # attribute: its bits
    # Rounded once. Integers wrap, and have no div or sqrt.
    "add",
    "sub",
    "mul",
    "div",
    "sqrt",
    "neg",
    "abs",
    "fma",  # a·b + c, where the algorithm needs the product to be exact
    "mad",  # the same, but a target with no fused instruction may round the product
    "floor",
    "ceil",
    "trunc",
    "round",  # ties to even
    "lesser",  # a < b ? a : b
    "greater",  # a > b ? a : b
    # Of the comparisons, only ne holds for a NaN.
    "lt",
    "le",
    "eq",
    "ne",
    "select",  # condition ? a : b
    # On integers and booleans.
    "and",
    "or",
    "xor",
    "not",
    "shl",  # attribute: the distance
    "shr",  # attribute: the distance; copies the sign of a signed type
    "bitcast",
    "convert",  # to a float from anything, or to an integer from an integer or a boolean
    "lookup",  # attribute: (Table, column); the index is taken modulo the number of rows
    # These two have several results, which `item` picks from.
    "call",  # attribute: the Program
    "rarely",  # (condition, *rare, *usual): selects, but `rare` may be skipped if no lane wants it
    "item",  # attribute: the position
]


class Op(NamedTuple):
    kind: Kind
    type: Type
    args: tuple[int, ...] = ()
    attribute: Any = None


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of constants, as bits. The number of rows is a power of two."""

    name: str
    type: Type
    rows: tuple[tuple[int, ...], ...]

    def column(self, position: int) -> list[int]:
        return [row[position] for row in self.rows]


@dataclass(frozen=True, eq=False)
class Program:
    """A function of lanes. Its first operations are its parameters, in order."""

    name: str
    working: Type
    parameters: tuple[Type, ...]
    ops: tuple[Op, ...]
    results: tuple[int, ...]
    origin: Any = None  # the Definition that it was traced from, if any

    @property
    def result_types(self) -> tuple[Type, ...]:
        return tuple(self.ops[result].type for result in self.results)


def split_rarely(op: Op) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
    """The condition, the rare values and the usual values of a `rarely`."""
    middle = 1 + len(op.args) // 2
    return op.args[0], op.args[1:middle], op.args[middle:]
