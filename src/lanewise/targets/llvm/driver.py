"""The one loop that NumPy calls for every kernel. It fits any strides and length to a body's blocks.

    void drive(char **pointers, int64 *length, int64 *strides, Plan *plan)

Strided operands and partial blocks go through a buffer on the stack, so one body serves every layout.
On x86, a run that raises the flag for a subnormal operand or an underflow hands the next ones to a careful body.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.copying import print_copy, print_fill
from lanewise.targets.llvm.instruction_sets import CACHE_LINE, InstructionSet
from lanewise.targets.llvm.modes import SUBNORMAL_FLAGS, default_modes, read_mxcsr, write_mxcsr

MOST_OPERANDS = 64  # NumPy's limit, results included
_BUFFER_BYTES = 32768
_ALIGN_FROM = 2048  # elements; below this, a partial first block costs more than split stores do
_WATCHED_FROM, _WATCHED_RUN = 256, 1 << 15  # elements
_CAREFUL_FOR = 1 << 23  # elements; a watched run that is a hundred times slower then costs little


class Care(ctypes.Structure):
    """Threads share it without a lock, since the two bodies give the same bits."""

    _fields_ = (
        ("compile", ctypes.c_void_p),  # `void compile(Care *)` sets the body; or null
        ("body", ctypes.c_void_p),
        ("elements_left", ctypes.c_int64),
    )


class _Plan(NamedTuple):
    """A row of int64, followed by the size in bytes of each operand and result."""

    body: Operand
    one_by_one: Operand  # a body of single elements, for reductions; or 0
    care: Operand  # a pointer, or 0
    picks: Operand
    block: Operand
    inputs: Operand
    operands: Operand
    slot_bytes: Operand  # each operand's share of the buffer
    slot_elements: Operand


def plan(
    body: int, one_by_one: int, care: int, picks: bool, block: int, inputs: int, sizes: Sequence[int]
) -> list[int]:
    slot_bytes = min(_BUFFER_BYTES // len(sizes) // CACHE_LINE * CACHE_LINE, 4096)
    slot_elements = slot_bytes // max(sizes) // block * block
    return [body, one_by_one, care, picks, block, inputs, len(sizes), slot_bytes, slot_elements, *sizes]


def sizes_in_plan(f: Function, row: Operand) -> tuple[Operand, Operand]:
    """The number of inputs, and a pointer to the sizes."""
    return f.load("i64", row, _Plan._fields.index("inputs")), f.offset(row, len(_Plan._fields), "i64")


class _Driver:
    def __init__(self, f: Function, instruction_set: InstructionSet) -> None:
        self.f = f
        self.has_mxcsr = instruction_set.architecture == "x86_64"
        self.pointers, length, self.strides, row = f.parameters
        self.length = f.load("i64", length)
        self.plan = _Plan(*(f.load("i64", row, place) for place in range(len(_Plan._fields))))
        _, self.sizes = sizes_in_plan(f, row)
        self.is_watched = f.binary(
            "and", f.compare("ne", self.plan.care, 0), f.compare("sge", self.length, _WATCHED_FROM)
        )
        self.buffer = f.stack(_BUFFER_BYTES)
        self.body_pointers, self.body_advances = f.stack(8 * MOST_OPERANDS), f.stack(8 * MOST_OPERANDS)

    def _operand(self, place: Operand | int) -> tuple[Operand, Operand, Operand]:
        f = self.f
        return (
            f.load("ptr", self.pointers, place),
            f.load("i64", self.strides, place),
            f.load("i64", self.sizes, place),
        )

    def _pass(self, place: Operand | int, pointer: Operand, advance: Operand) -> None:
        self.f.store(pointer, self.body_pointers, place)
        self.f.store(advance, self.body_advances, place)

    def _run(self, body: Operand, blocks: Operand) -> None:
        self.f.call_address("void", body, self.body_pointers, self.body_advances, blocks)

    def _run_with_care(self, blocks: Operand) -> None:
        f, care = self.f, self.f.cast("inttoptr", self.plan.care, "ptr")
        compile_, body, left = (f.offset(care, getattr(Care, name).offset) for name, *_ in Care._fields_)
        with f.when(self.is_watched, self.plan.body) as chosen:
            count, careful = f.load("i64", left), f.load("i64", body)
            with f.when(f.binary("and", f.compare("sgt", count, 0), f.compare("ne", careful, 0)), *chosen) as inner:
                f.store(f.binary("sub", count, f.binary("mul", blocks, self.plan.block)), left)
                inner[0] = careful
            chosen[:] = inner
        self._run(chosen[0], blocks)
        with f.when(self.is_watched), f.when(f.compare("ne", f.binary("and", read_mxcsr(f), SUBNORMAL_FLAGS), 0)):
            with f.when(f.compare("ne", compiler := f.load("i64", compile_), 0)):
                f.call_address("void", compiler, care)
            f.store(i64(_CAREFUL_FOR), left)
            write_mxcsr(f)

    def _blocks(self, count: Operand) -> Operand:
        return self.f.binary("udiv", count, self.plan.block)

    def _whole_blocks(self, count: Operand) -> Operand:
        return self.f.binary("mul", self._blocks(count), self.plan.block)

    def run_or_reduce(self) -> None:
        f = self.f
        (first, stride, _), (result, _, _) = self._operand(0), self._operand(2)
        # `reduce` has a stride of 0 here, and `accumulate` writes what it reads next.
        is_chained = f.compare("eq", f.offset(first, stride), result)
        with f.when(is_chained):
            self._chained()
        with f.when(f.binary("xor", is_chained, 1)):
            self.run()

    def _chained(self) -> None:
        f, block = self.f, self.plan.block
        (total, total_stride, size), (items, stride, _), (result, result_stride, _) = map(self._operand, range(3))
        in_any_order = f.binary("and", f.compare("ne", self.plan.picks, 0), f.compare("eq", result_stride, 0))
        worth_it = f.binary("and", f.compare("eq", stride, size), f.compare("sgt", self.length, block))
        with f.when(f.binary("and", in_any_order, worth_it), i64(0)) as done:
            f.call("void", "@fill", self.buffer, total, block, size)
            for place, advance in enumerate((i64(0), f.binary("mul", block, size), i64(0))):
                self._pass(place, items if place == 1 else self.buffer, advance)
            self._run(self.plan.body, self._blocks(self.length))
            for place, advance in enumerate((i64(0), size, i64(0))):
                self._pass(place, self.buffer if place == 1 else total, advance)
            self._run(self.plan.one_by_one, block)
            done[0] = self._whole_blocks(self.length)
        self._pass(0, total, total_stride)
        self._pass(1, f.offset(items, f.binary("mul", done[0], stride)), stride)
        self._pass(2, result, result_stride)
        self._run(self.plan.one_by_one, f.binary("sub", self.length, done[0]))

    def _head(self) -> Operand:
        """How many elements come before the first result's first whole cache line, if that matters."""
        f = self.f
        with f.when(f.compare("sge", self.length, _ALIGN_FROM), i64(0)) as head:
            result, _, size = self._operand(self.plan.inputs)
            gap = f.binary("and", f.binary("sub", i64(0), f.cast("ptrtoint", result, "i64")), CACHE_LINE - 1)
            head[0] = f.binary("urem", f.binary("udiv", gap, size), self.plan.block)
        return head[0]

    def _most_at_once(self) -> Operand:
        f = self.f
        most = f.stack(8)
        f.store(f.select(self.is_watched, self._whole_blocks(i64(_WATCHED_RUN)), self.length), most)
        with f.count(i64(0), self.plan.operands) as place:
            _, stride, size = self._operand(place)
            with f.when(f.binary("and", f.compare("ne", stride, size), f.binary("xor", self._repeats(place), 1))):
                f.store(self.plan.slot_elements, most)
        return f.load("i64", most)

    def _repeats(self, place: Operand) -> Operand:
        f = self.f
        return f.binary("and", f.compare("eq", self._operand(place)[1], 0), f.compare("slt", place, self.plan.inputs))

    def run(self) -> None:
        f, most = self.f, self._most_at_once()
        with f.loop(self.length, i64(0), self._head()) as state:
            done, head = state
            left = f.binary("sub", self.length, done)
            count = self._whole_blocks(f.least(left, most))
            count = f.select(f.compare("ne", head, 0), head, f.select(f.compare("eq", count, 0), left, count))
            self._stretch(done, count)
            state[:] = f.binary("add", done, count), i64(0)

    def _stretch(self, start: Operand, count: Operand) -> None:
        """Runs `count` elements: whole blocks, or part of one."""
        f, block = self.f, self.plan.block
        partial = f.compare("slt", count, block)

        def locate(place: Operand) -> tuple[Operand, Operand, Operand, Operand, Operand]:
            pointer, stride, size = self._operand(place)
            slot = f.offset(self.buffer, f.binary("mul", place, self.plan.slot_bytes))
            buffered = f.binary("or", partial, f.compare("ne", stride, size))
            return f.offset(pointer, f.binary("mul", start, stride)), stride, size, slot, buffered

        with f.count(i64(0), self.plan.operands) as place:
            pointer, stride, size, slot, buffered = locate(place)
            repeats = self._repeats(place)
            self._pass(
                place, f.select(buffered, slot, pointer), f.select(repeats, i64(0), f.binary("mul", block, size))
            )
            with f.when(f.binary("and", buffered, f.compare("slt", place, self.plan.inputs))):
                # Spare lanes repeat a real element, so that they take no rare path of their own.
                with f.when(f.binary("or", partial, repeats)):
                    f.call("void", "@fill", slot, pointer, block, size)
                with f.when(f.binary("and", f.compare("ne", stride, 0), f.compare("ne", count, 1))):
                    f.call("void", "@copy", slot, size, pointer, stride, count, size)
        blocks = f.select(partial, i64(1), self._blocks(count))
        if self.has_mxcsr:
            self._run_with_care(blocks)
        else:
            self._run(self.plan.body, blocks)
        with f.count(self.plan.inputs, self.plan.operands) as place:
            pointer, stride, size, slot, buffered = locate(place)
            with f.when(buffered):
                f.call("void", "@copy", pointer, stride, slot, size, count, size)


def print_driver(module: Module, instruction_set: InstructionSet, *, reduces: bool = False) -> None:
    """One that `reduces` takes half as long again to compile, and needs a plan with `one_by_one`."""
    print_copy(module, "copy")
    print_fill(module)
    with module.function("drive", "ptr", "ptr", "ptr", "ptr", hasty=True) as f:
        driver = _Driver(f, instruction_set)
        with default_modes(f, instruction_set, driver.is_watched):
            (driver.run_or_reduce if reduces else driver.run)()
