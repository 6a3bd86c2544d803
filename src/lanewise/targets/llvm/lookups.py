"""Table reads: permutes of registers for short tables, and loads of whole rows for the others.

Gather instructions lose to both.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from lanewise.lang.ir import Table
from lanewise.lang.types import Type
from lanewise.targets.llvm.assembly import Operand, constant_vector, scalar_type
from lanewise.targets.llvm.instruction_sets import InstructionSet
from lanewise.targets.llvm.vectors import Vectors

T = TypeVar("T")
_CHUNK_BYTES = 16  # shuffles are cheap only within this much of a register


class Lookups:
    def __init__(self, vectors: Vectors, instruction_set: InstructionSet) -> None:
        self.vectors = vectors
        self.f = vectors.f
        self.instruction_set = instruction_set
        self._known: ChainMap[Hashable, Any] = ChainMap()
        self._globals: dict[Table, Operand] = {}

    @contextmanager
    def skippable(self) -> Iterator[None]:
        """What is read in here cannot be reused afterwards."""
        self._known = self._known.new_child()
        yield
        self._known = self._known.parents

    def _once(self, make: Callable[..., T], *args: Hashable) -> T:
        if (make, args) not in self._known:
            self._known[make, args] = make(*args)
        return self._known[make, args]

    def read(self, table: Table, column: int, index: Operand) -> Operand:
        entries, lanes = table.column(column), self.vectors.lanes
        if len(set(entries)) == 1:
            return self.vectors.splat(table.type, entries[0])
        match self.instruction_set.name, lanes * table.type.bits:
            case "avx512", 512 if len(entries) <= 4 * lanes:
                return self._permute(self._avx512, 2 * lanes, table.type, entries, index)
            case "avx2", 256 if len(entries) <= (16 if table.type is Type.F32 else 4):
                return self._permute(self._avx2, lanes, table.type, entries, index)
        width = min(_CHUNK_BYTES // table.type.size, lanes)
        return self._once(self._columns, table, column - column % width, width, index)[column % width]

    def _permute(
        self,
        instruction: Callable[[Type, Sequence[int], Operand], Operand],
        reach: int,
        type_: Type,
        entries: Sequence[int],
        index: Operand,
    ) -> Operand:
        if len(entries) <= reach:
            return instruction(type_, entries, index)
        low, high = instruction(type_, entries[:reach], index), instruction(type_, entries[reach:], index)
        return self.f.select(self.vectors.truth(self._once(self._bit_as_sign, type_, reach, index)), high, low)

    def _bit_as_sign(self, type_: Type, bit: int, index: Operand) -> Operand:
        return self.f.binary("shl", index, self.vectors.splat(type_.signed, type_.bits - bit.bit_length()))

    def _register(self, type_: Type, entries: Sequence[int], as_type: str) -> Operand:
        repeated = [type_.signed.decode(entries[lane % len(entries)]) for lane in range(self.vectors.lanes)]
        integers = constant_vector(f"i{type_.bits}", list(map(int, repeated)))
        return Operand(as_type, f"bitcast ({integers} to {as_type})")

    def _avx512(self, type_: Type, entries: Sequence[int], index: Operand) -> Operand:
        lanes, result = self.vectors.lanes, self.vectors.type(type_)
        low = self._register(type_, entries[:lanes], result)
        if len(entries) <= lanes:
            return self.f.intrinsic(result, f"x86.avx512.permvar.{'sd'[type_.size // 8]}f.512", low, index)
        high = self._register(type_, entries[lanes:], result)
        return self.f.intrinsic(result, f"x86.avx512.vpermi2var.p{'sd'[type_.size // 8]}.512", low, index, high)

    def _avx2(self, type_: Type, entries: Sequence[int], index: Operand) -> Operand:
        register = self._register(type_, entries, "<8 x float>")
        within_halves = len(entries) * type_.size <= _CHUNK_BYTES
        if type_ is Type.F64:
            index = self._once(self._word_indices, index)
        name = "x86.avx.vpermilvar.ps.256" if within_halves else "x86.avx2.permps"
        return self.f.cast("bitcast", self.f.intrinsic(register.type, name, register, index), self.vectors.type(type_))

    def _word_indices(self, index: Operand) -> Operand:
        words = self.f.cast("bitcast", self.f.binary("add", index, index), "<8 x i32>")
        doubled = self._shuffle("i32", words, words, [0, 0, 2, 2, 4, 4, 6, 6])
        return self.f.binary("or", doubled, constant_vector("i32", [0, 1] * 4))

    def _shuffle(self, element: str, a: Operand, b: Operand, picks: Sequence[int]) -> Operand:
        return self.f.let(f"<{len(picks)} x {element}>", f"shufflevector {a}, {b}, {constant_vector('i32', picks)}")

    @staticmethod
    def _row_bytes(table: Table) -> int:
        return max(_CHUNK_BYTES, table.type.size << (len(table.rows[0]) - 1).bit_length())

    def _global(self, table: Table) -> Operand:
        if table not in self._globals:
            name = f"@table{len(self.f.module.lines)}"
            rows = (b"".join(x.to_bytes(table.type.size, "little") for x in row) for row in table.rows)
            data = b"".join(row.ljust(self._row_bytes(table), b"\0") for row in rows)
            escaped = "\\" + data.hex("\\")
            self.f.module.add(f'{name} = private constant [{len(data)} x i8] c"{escaped}", align 64')
            self._globals[table] = Operand("ptr", name)
        return self._globals[table]

    def _row_pointers(self, table: Table, index: Operand) -> list[Operand]:
        f, integer = self.f, table.type.signed
        row = f.binary("and", index, self.vectors.splat(integer, len(table.rows) - 1))
        offsets = f.binary("shl", row, self.vectors.splat(integer, self._row_bytes(table).bit_length() - 1))
        # Through memory, since extracting lanes would take the very ports that the shuffles need.
        spill = f.stack(64)
        f.store(offsets, spill)
        places = [f.offset(spill, lane * integer.size) for lane in range(self.vectors.lanes)]
        loaded = [f.let("i32", f"load volatile i32, {place}") for place in places]
        return [f.offset(self._global(table), f.cast("zext", offset, "i64")) for offset in loaded]

    def _columns(self, table: Table, first: int, width: int, index: Operand) -> list[Operand]:
        """`width` neighbouring columns: a load for each lane, then a transpose within each chunk."""
        f, element, lanes = self.f, scalar_type(table.type), self.vectors.lanes
        rows = self._once(self._row_pointers, table, index)
        chunks = [f.load(f"<{width} x {element}>", f.offset(row, first * table.type.size)) for row in rows]
        length = width
        while length < lanes:
            length *= 2
            lefts = [place for place in range(len(chunks)) if place // width % 2 == 0]
            chunks = [self._shuffle(element, chunks[i], chunks[i + width], range(length)) for i in lefts]
        half = width // 2
        for _ in range(width.bit_length() - 1):
            chunks = [
                self._shuffle(element, chunks[i], chunks[i + half], self._interleaving(width, start))
                for i in range(half)
                for start in (0, half)
            ]
        return chunks

    def _interleaving(self, width: int, start: int) -> list[int]:
        lanes = self.vectors.lanes
        return [lane - lane % width + start + lane % width // 2 + lane % 2 * lanes for lane in range(lanes)]
