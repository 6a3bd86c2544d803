"""Memory on the stack, through which the parts of a long body hand each other their values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from lanewise.targets.llvm.assembly import Function, Operand

_SLOT_BYTES = 64  # the widest vector


class Scratch:
    """Keeps lists of vectors by key. A slot is used again once its value has been read for the last time."""

    def __init__(self) -> None:
        self._held: dict[int, list[tuple[str, int]]] = {}  # each vector's type and offset
        self._free: list[int] = []
        self._bytes = 0

    @staticmethod
    @contextmanager
    def on_the_stack(f: Function) -> Iterator[tuple[Scratch, Operand]]:
        scratch, pointer, line = Scratch(), f.stack(0), len(f.allocations) - 1
        yield scratch, pointer
        f.allocations[line] = f.allocations[line].replace("[0 x", f"[{scratch._bytes} x")

    def __contains__(self, key: int) -> bool:
        return key in self._held

    def _slot(self) -> int:
        if not self._free:
            self._free.append(self._bytes)
            self._bytes += _SLOT_BYTES
        return self._free.pop()

    def store(self, f: Function, pointer: Operand, key: int, vectors: Sequence[Operand]) -> None:
        self._held[key] = [(vector.type, self._slot()) for vector in vectors]
        for vector, (_, offset) in zip(vectors, self._held[key], strict=True):
            f.store(vector, f.offset(pointer, offset))

    def load(self, f: Function, pointer: Operand, key: int, is_last: bool) -> list[Operand]:
        vectors = [f.load(type_, f.offset(pointer, offset)) for type_, offset in self._held[key]]
        if is_last:
            self._free += (offset for _, offset in self._held.pop(key))
        return vectors
