"""Prints a program as a device function, with its tables and constants where a GPU reads them quickest."""

from __future__ import annotations

from lanewise.lang.ir import Program, Table
from lanewise.lang.types import Type
from lanewise.targets.cuda import Cuda
from lanewise.targets.language import Variable
from lanewise.targets.printing import Source
from lanewise.targets.tables import Reader, Tables, table_name

_WORDS_IN_A_LINE = 32
_CHUNK_TYPES = {1: "unsigned", 2: "uint2", 4: "uint4"}
_MOST_CONSTANTS = 4096  # half of the constant bank


def _words(table: Table) -> list[tuple[int, int]]:
    """The column and the shift of each 32-bit word of a row. Lower halves that are always 0 are not stored."""
    return [
        (column, shift)
        for column in range(len(table.rows[0]))
        for shift in range(0, table.type.bits, 32)
        if shift + 32 == table.type.bits or any(entry % 2**32 for entry in table.column(column))
    ]


class _Columns(Tables):
    """Cuts rows into chunks so narrow that all rows' first chunks share a cache line, and likewise the others.

    A warp then reads any mixture of rows with no bank conflict, which row by row would take twice as long.
    """

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        rows, words = len(table.rows), _words(table)
        width = min(max(_WORDS_IN_A_LINE // rows, 1), 4)
        chunk_type = _CHUNK_TYPES[width]

        def declaration(name: str) -> str:
            stored = [[hex(row[column] >> shift & 0xFFFFFFFF) for column, shift in words] for row in table.rows]
            chunks = [", ".join(row[start : start + width]) for start in range(0, len(words), width) for row in stored]
            text = ",\n".join(f"    {{{chunk}}}" for chunk in chunks)
            return reader.language.array(Variable(f"__align__(128) {chunk_type}", name), len(chunks), text)

        name = reader.define(table, table_name(table), declaration)
        row = reader.once((table, index), f"const {chunk_type}*", f"{name} + ((unsigned){index} & {rows - 1})")

        def word(shift: int) -> str:
            if (column, shift) not in words:
                return "0"
            chunk, part = divmod(words.index((column, shift)), width)
            loaded = reader.once((table, index, chunk), chunk_type, reader.language.read(row, str(chunk * rows)))
            return f"{loaded}.{'xyzw'[part]}" if width > 1 else loaded

        if table.type is Type.F32:
            return f"__uint_as_float({word(0)})"
        return f"__hiloint2double({word(32)}, {word(0)})"


class _Banked(Cuda):
    """An instruction holds only the upper half of a double. Any other is one read from the bank, or two moves."""

    def __init__(self, architecture: int) -> None:
        super().__init__(architecture)
        self.constants: dict[int, int] = {}

    def literal(self, type_: Type, pattern: int) -> str:
        if type_ is not Type.F64 or not pattern % 2**32 or len(self.constants) >= _MOST_CONSTANTS:
            return super().literal(type_, pattern)
        return f"__longlong_as_double(constants[{self.constants.setdefault(pattern, len(self.constants))}])"


def print_function(name: str, program: Program, architecture: int) -> str:
    source = Source(language := _Banked(architecture), _Columns())
    source.function(name, program)
    patterns = ", ".join(map(hex, language.constants))
    return f"__constant__ unsigned long long constants[] = {{{patterns}}};\n\n{source}" if patterns else str(source)
