"""Runs a ufunc's loop over a range of the elements of arrays of any rank, in memory order.

    void task(int64 begin, int64 end, int64 *walk)

A walk is a `Heading`; for each axis, innermost first, its length and each array's stride in bytes; and each array's
address. Long rows go to the loop one by one. Short ones are joined in a buffer, for the arrays that have gaps.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.copying import print_copy
from lanewise.targets.llvm.driver import MOST_OPERANDS, sizes_in_plan

LONG_ROW = 256
_CUT_AT = 64  # ranges of long rows end at multiples of this, so as to hold whole blocks
_JOINED = 8192  # elements
_BUFFER_BYTES = 8 * LONG_ROW * MOST_OPERANDS


class Heading(NamedTuple):
    elements: Any
    grain: Any
    function: Any
    data: Any
    arrays: Any
    axes: Any
    room: Any  # `room_for_rows`, or 0 if rows are not to be joined


def room_for_rows(arrays: int) -> int:
    """The most elements that are joined."""
    return min(_BUFFER_BYTES // 8 // arrays & -_CUT_AT, _JOINED)


class _Walker:
    def __init__(self, f: Function) -> None:
        self.f = f
        self.first, self.last, walk = f.parameters
        self.heading = heading = Heading(*(f.load("i64", walk, place) for place in range(len(Heading._fields))))
        self.axes, self.axis_words = f.offset(walk, len(heading), "i64"), f.binary("add", heading.arrays, 1)
        self.row = f.load("i64", self.axes)
        self.pointers = f.stack(8 * MOST_OPERANDS)

    def _axis(self, number: Operand) -> Operand:
        return self.f.offset(self.axes, self.f.binary("mul", number, self.axis_words), "i64")

    def _stride(self, axis: Operand, place: Operand) -> Operand:
        return self.f.load("i64", self.f.offset(self._axis(axis), 8), place)

    def _range(self, unit: Operand) -> tuple[Operand, Operand]:
        f = self.f
        begin, end = (f.binary("sub", x, f.binary("urem", x, unit)) for x in (self.first, self.last))
        return begin, f.select(f.compare("eq", self.last, self.heading.elements), self.last, end)

    def _point_at(self, element: Operand) -> None:
        f, arrays = self.f, self.heading.arrays
        with f.count(i64(0), arrays) as place:
            f.store(f.load("ptr", self._axis(self.heading.axes), place), self.pointers, place)
        with f.loop(self.heading.axes, i64(0), element) as state:
            axis, rest = state
            length = f.load("i64", self._axis(axis))
            index = f.binary("urem", rest, length)
            with f.count(i64(0), arrays) as place:
                step = f.binary("mul", index, self._stride(axis, place))
                f.store(f.offset(f.load("ptr", self.pointers, place), step), self.pointers, place)
            state[:] = f.binary("add", axis, 1), f.binary("udiv", rest, length)

    def _left(self, done: Operand, end: Operand, period: Operand) -> Operand:
        """Before the range ends, or the period does."""
        f = self.f
        return f.least(f.binary("sub", period, f.binary("urem", done, period)), f.binary("sub", end, done))

    def _run(self, pointers: Operand, count: Operand, strides: Operand) -> None:
        self.f.store(count, length := self.f.stack(8))
        self.f.call_address("void", self.heading.function, pointers, length, strides, self.heading.data)

    def _copy(self, target: list[Operand], source: list[Operand], rows: Operand, size: Operand) -> None:
        """Each side is a pointer, the step within a row, and the step between rows."""
        self.f.call("void", "@copy_rows", *target[:2], *source[:2], self.row, size, rows, target[2], source[2])

    def long_rows(self) -> None:
        f, (begin, end) = self.f, self._range(i64(_CUT_AT))
        with f.loop(end, begin) as done:
            self._point_at(done[0])
            self._run(self.pointers, count := self._left(done[0], end, self.row), f.offset(self.axes, 8))
            done[0] = f.binary("add", done[0], count)

    def short_rows(self) -> None:
        f, (begin, end), arrays = self.f, self._range(self.row), self.heading.arrays
        inputs, sizes = sizes_in_plan(f, f.cast("inttoptr", self.heading.data, "ptr"))
        buffer, joined, strides, held = f.stack(_BUFFER_BYTES), *(f.stack(8 * MOST_OPERANDS) for _ in range(3))
        room = self.heading.room
        most, plane = f.binary("udiv", room, self.row), f.binary("mul", self.row, f.load("i64", self._axis(i64(1))))

        def sides(place: Operand) -> tuple[list[Operand], list[Operand], Operand]:
            """The array's rows, its slot's, and whether its own do not follow on from each other."""
            size, step, pitch = f.load("i64", sizes, place), self._stride(i64(0), place), self._stride(i64(1), place)
            slot = f.offset(buffer, f.binary("mul", place, room), "i64")
            has_gaps = f.compare("ne", pitch, f.binary("mul", step, self.row))
            own = [f.load("ptr", self.pointers, place), step, pitch]
            return own, [slot, size, f.binary("mul", size, self.row)], has_gaps

        with f.count(i64(0), arrays) as place:
            f.store(i64(0), held, place)
        with f.loop(end, begin) as done:
            self._point_at(done[0])
            rows = f.least(f.binary("udiv", self._left(done[0], end, plane), self.row), most)
            with f.count(i64(0), arrays) as place:
                own, slot, has_gaps = sides(place)
                f.store(f.select(has_gaps, slot[0], own[0]), joined, place)
                f.store(f.select(has_gaps, slot[1], own[1]), strides, place)
                # A row that every row repeats fills its slot, and stays there.
                repeats = f.compare("eq", own[2], 0)
                is_stale = f.binary(
                    "or", f.compare("ne", f.load("ptr", held, place), own[0]), f.binary("xor", repeats, 1)
                )
                with f.when(f.binary("and", f.binary("and", has_gaps, is_stale), f.compare("slt", place, inputs))):
                    wanted = f.select(repeats, f.least(most, f.binary("udiv", plane, self.row)), rows)
                    self._copy(slot, own, wanted, slot[1])
                    f.store(own[0], held, place)
            self._run(joined, count := f.binary("mul", rows, self.row), strides)
            with f.count(inputs, arrays) as place:
                own, slot, has_gaps = sides(place)
                with f.when(has_gaps):
                    self._copy(own, slot, rows, slot[1])
            done[0] = f.binary("add", done[0], count)


def print_walker(module: Module) -> None:
    print_copy(module, "copy_rows", by_rows=True)
    for name in "long_rows", "short_rows":
        with module.function(name, "i64", "i64", "ptr", hasty=True) as f:
            getattr(_Walker(f), name)()
    with module.function("task", "i64", "i64", "ptr", hasty=True) as f:
        room = f.load("i64", f.parameters[2], Heading._fields.index("room"))
        are_short = f.compare("ne", room, 0)
        f.call(
            "void", f.select(are_short, Operand("ptr", "@short_rows"), Operand("ptr", "@long_rows")).name, *f.parameters
        )
