"""Functions that move elements between arrays and buffers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lanewise.targets.llvm.assembly import Module, Operand, i64
from lanewise.targets.llvm.instruction_sets import CACHE_LINE

_CHUNK_BYTES = 32


def print_copy(module: Module, name: str, *, by_rows: bool = False) -> None:
    """`(target, its step, source, its step, count, size)`; `by_rows`, also the rows and the two steps between them."""
    with module.function(name, "ptr", "i64", "ptr", *["i64"] * (6 if by_rows else 3)) as f:
        target, target_step, source, source_step, count, size, *of_rows = f.parameters

        @contextmanager
        def each_row() -> Iterator[Sequence[Operand]]:
            if not by_rows:
                yield target, source
                return
            with f.loop(of_rows[0], i64(0), target, source) as state:
                done, *starts = state
                yield starts
                state[:] = f.binary("add", done, 1), *map(f.offset, starts, of_rows[1:])

        are_dense = f.binary("and", f.compare("eq", target_step, size), f.compare("eq", source_step, size))
        last = f.binary("sub", f.binary("mul", count, size), _CHUNK_BYTES)
        width = f.select(f.binary("and", are_dense, f.compare("sge", last, 0)), i64(0), size)
        with f.when(f.compare("eq", width, 0)), each_row() as (to, from_):

            def move(start: Operand) -> None:
                f.store(f.load(f"<{_CHUNK_BYTES} x i8>", f.offset(from_, start)), f.offset(to, start))

            with f.loop(last, i64(0)) as start:
                move(start[0])
                start[0] = f.binary("add", start[0], _CHUNK_BYTES)
            move(last)  # it overlaps the one before
        for bytes_ in (8, 4, 2, 1):
            with f.when(f.compare("eq", width, bytes_)), each_row() as starts, f.loop(count, i64(0), *starts) as state:
                done, to, from_ = state
                f.store(f.load(f"i{8 * bytes_}", from_), to)
                state[:] = f.binary("add", done, 1), f.offset(to, target_step), f.offset(from_, source_step)


def print_fill(module: Module) -> None:
    """Repeats one element over whole cache lines."""
    with module.function("fill", "ptr", "ptr", "i64", "i64") as f:
        target, source, count, size = f.parameters
        for width in (8, 4, 2, 1):
            with f.when(f.compare("eq", size, width)), f.loop(f.binary("mul", count, size), i64(0)) as state:
                one, lanes = f.load(f"<1 x i{8 * width}>", source), CACHE_LINE // width
                line = f.let(
                    f"<{lanes} x i{8 * width}>", f"shufflevector {one}, {one}, <{lanes} x i32> zeroinitializer"
                )
                f.store(line, f.offset(target, state[0]))
                state[0] = f.binary("add", state[0], CACHE_LINE)
