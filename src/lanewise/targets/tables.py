"""Where tables lie and how a function reads them. A runtime may choose another way than the exports' one."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Protocol

from lanewise.lang.ir import Table
from lanewise.lang.types import Type
from lanewise.targets.identifiers import identifier
from lanewise.targets.language import Language, Variable, is_plain


class Reader(Protocol):
    """The function that is being printed."""

    language: Language

    def once(self, key: Hashable, type_: str, expression: str) -> str:
        """A variable for the expression, unless one with the same key is in scope."""

    def define(self, key: Hashable, name: str, text: Callable[[str], str]) -> str:
        """The private name of something that stands before the function. `text` is handed that name."""


def _chunks(row: Sequence[int], width: int) -> Iterator[list[int]]:
    padded = [*row, *[0] * (-len(row) % width)]
    return (padded[start : start + width] for start in range(0, len(row), width))


class Tables:
    """Constant arrays in the source. A row is read in chunks of 16 bytes, where the language has such a type."""

    parameters: Sequence[str] = ()
    """Declarations that a function takes after its own."""

    def read(self, reader: Reader, table: Table, column: int, index: str) -> str:
        """An expression for one entry. `index` is a variable, and counts modulo the number of rows."""
        language, stored = reader.language, self.stored_type(table)
        chunk_type, width = language.chunk(stored)
        per_row, (chunk, entry) = -(-len(table.rows[0]) // width), divmod(column, width)
        row = language.row(table, index)
        start = reader.once((table, index), language.type(Type.I32), f"({row}) * {per_row}" if per_row > 1 else row)
        value = self.load(reader, table, f"{start} + {chunk}" if chunk else start)
        if width > 1:
            value = language.component(reader.once((table, index, chunk), chunk_type, value), entry)
        return value if stored is table.type else language.bitcast(stored, table.type).format(value)

    def stored_type(self, table: Table) -> Type:
        """Infinities and their like have no literal, so a table with one holds bits."""
        plain = all(is_plain(table.type, entry) for row in table.rows for entry in row)
        return table.type if plain else table.type.unsigned

    def load(self, reader: Reader, table: Table, position: str) -> str:
        language, stored = reader.language, self.stored_type(table)
        chunk_type, width = language.chunk(stored)

        def declaration(name: str) -> str:
            rows = [
                [language.pack_vector(stored, [language.literal(stored, x) for x in xs]) for xs in _chunks(row, width)]
                for row in table.rows
            ]
            text = ",\n".join(f"    {', '.join(row)}" for row in rows)
            return language.array(Variable(chunk_type, name), sum(map(len, rows)), text)

        return language.read(reader.define(table, table_name(table), declaration), position)


def table_name(table: Table) -> str:
    return f"{identifier(table.name)}_{table.type.name.lower()}"
