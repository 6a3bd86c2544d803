"""Lays out a function's tables so that a warp's reads of different rows do not collide."""

from __future__ import annotations

from lanewise.lang.ir import Table
from lanewise.lang.types import Type
from lanewise.targets.language import Variable
from lanewise.targets.tables import Reader, Tables, table_name

CHUNK_BYTES = 16


class Columns(Tables):
    """All rows' first chunks, then all their second ones, and so on."""

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        language, stored, rows = reader.language, table.type.unsigned, len(table.rows)
        width = max(CHUNK_BYTES // stored.size, 1)
        chunk_type = f"{'uint' if stored is Type.U32 else 'ulonglong'}{width}" if width > 1 else language.type(stored)

        def declaration(name: str) -> str:
            starts = range(0, len(table.rows[0]), width)
            chunks = [", ".join(map(hex, row[start : start + width])) for start in starts for row in table.rows]
            text = ",\n".join(f"    {{{chunk}}}" for chunk in chunks)
            return language.array(Variable(f"__align__(128) {chunk_type}", name), len(chunks), text)

        name = reader.define(table, table_name(table), declaration)
        row = reader.once((table, index), f"const {chunk_type}*", f"{name} + ((unsigned){index} & {rows - 1})")
        chunk, entry = divmod(column, width)
        value = reader.once((table, index, chunk), chunk_type, language.read(row, str(chunk * rows)))
        return language.bitcast(stored, table.type).format(f"{value}.{'xyzw'[entry]}" if width > 1 else value)
