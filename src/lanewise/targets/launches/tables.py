"""A launch's tables, in one buffer that the runtime fills.

A row is read in chunks of up to 16 bytes. All rows' first chunks come first, then all their second ones, and so on.
A GPU's cache serves 128 bytes at once, so lanes that want different rows do not wait for each other if one chunk
from every row fits in that.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lanewise.lang.ir import Table
from lanewise.lang.types import Type
from lanewise.targets.language import CHUNK_BYTES
from lanewise.targets.tables import Reader, Tables

_LINE_BYTES = 128


class Chunks(NamedTuple):
    """One table in the buffer. Each starts where the last ends, which is at a multiple of 128 bytes."""

    name: str
    type: Type
    width: int  # entries in a chunk
    length: int  # in chunks
    start: int  # in bytes


class TableBuffer(Tables):
    """`fetch(chunks, row, offset)` is an expression for the chunk at the int32 variable `row` plus a constant.

    A long table's chunks may be as few bytes as `narrowest`, where more loads cost less than waiting.
    """

    def __init__(
        self, fetch: Callable[[Chunks, str, int], str], narrowest: int = CHUNK_BYTES, parameters: Sequence[str] = ()
    ) -> None:
        self.fetch, self.narrowest, self.parameters = fetch, narrowest, parameters
        self.data = bytearray()
        self.placed: dict[Table, Chunks] = {}

    def _place(self, table: Table) -> Chunks:
        size, start = table.type.size, len(self.data)
        width = min(max(_LINE_BYTES // len(table.rows), self.narrowest), CHUNK_BYTES) // size
        for first in range(0, len(table.rows[0]), width):
            for row in table.rows:
                entries = b"".join(entry.to_bytes(size, "little") for entry in row[first : first + width])
                self.data += entries.ljust(width * size, b"\0")
        self.data += bytes(-len(self.data) % _LINE_BYTES)
        length = (len(self.data) - start) // (width * size)
        return Chunks(f"table{len(self.placed)}", table.type, width, length, start)

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        if table not in self.placed:
            self.placed[table] = self._place(table)
        language, chunks, rows = reader.language, self.placed[table], len(table.rows)
        row = reader.once((table, index), language.type(Type.I32), language.row(table, index))
        chunk, entry = divmod(column, chunks.width)
        fetched = self.fetch(chunks, row, chunk * rows)
        value = reader.once((table, index, chunk), language.vector(table.type, chunks.width), fetched)
        return language.component(value, entry) if chunks.width > 1 else value
