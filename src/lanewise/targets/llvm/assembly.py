"""Writes LLVM assembly as text, with structured loops and conditions.

An operand carries its type, as in `i64 %v3`. llvmlite's own builder is several times
slower, and has no syntax for a splat.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from lanewise.lang.types import Type

_FLOATS = {Type.F16: "half", Type.BF16: "bfloat", Type.F32: "float", Type.F64: "double"}


class Operand(NamedTuple):
    type: str
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


def scalar_type(type_: Type) -> str:
    return _FLOATS.get(type_, f"i{type_.bits}")


def i64(number: int) -> Operand:
    return Operand("i64", str(number))


def constant_vector(element: str, entries: Sequence[int]) -> Operand:
    return Operand(f"<{len(entries)} x {element}>", f"<{', '.join(f'{element} {x}' for x in entries)}>")


class Module:
    def __init__(self) -> None:
        self.lines: dict[str, None] = {}  # an ordered set: declarations repeat

    def add(self, text: str) -> None:
        self.lines[text] = None

    def __str__(self) -> str:
        return "\n".join(self.lines)

    @contextmanager
    def function(self, name: str, *types: str, hasty: bool = False) -> Iterator[Function]:
        """A `hasty` one compiles in half the time, and takes a few nanoseconds more a call."""
        function = Function(self, name, types)
        yield function
        parameters = ", ".join(map(str, function.parameters))
        # A spilled register that straddles a page makes a whole loop twice as slow.
        attributes = 'nounwind alignstack(64) "prefer-vector-width"="512" "probe-stack"="inline-asm"'
        attributes += " noinline optnone" * hasty
        body = "\n".join(["entry:", *function.allocations, *function.lines, f"ret {function.result}"])
        self.add(f"define {function.result.type} @{name}({parameters}) {attributes} {{\n{body}\n}}")


class Function:
    def __init__(self, module: Module, name: str, types: Sequence[str]) -> None:
        self.module = module
        self.name = name
        self.allocations: list[str] = []
        self.lines: list[str] = []
        self.block = "entry"
        self.result = Operand("void", "")
        self._numbers = itertools.count()
        self.parameters = [self._fresh(type_) for type_ in types]

    def _fresh(self, type_: str) -> Operand:
        return Operand(type_, f"%v{next(self._numbers)}")

    def let(self, type_: str, instruction: str) -> Operand:
        result = self._fresh(type_)
        self.lines.append(f"{result.name} = {instruction}")
        return result

    def stack(self, size: int) -> Operand:
        result = self._fresh("ptr")
        self.allocations.append(f"{result.name} = alloca [{size} x i8], align 64")
        return result

    def binary(self, instruction: str, a: Operand, b: Operand | int) -> Operand:
        return self.let(a.type, f"{instruction} {a}, {b if isinstance(b, int) else b.name}")

    def compare(self, predicate: str, a: Operand, b: Operand | int) -> Operand:
        return self.let("i1", f"icmp {predicate} {a}, {b if isinstance(b, int) else b.name}")

    def select(self, condition: Operand, a: Operand, b: Operand) -> Operand:
        return self.let(a.type, f"select {condition}, {a}, {b}")

    def least(self, a: Operand, b: Operand) -> Operand:
        return self.intrinsic("i64", "smin.i64", a, b)

    def cast(self, instruction: str, x: Operand, type_: str) -> Operand:
        return x if x.type == type_ else self.let(type_, f"{instruction} {x} to {type_}")

    def offset(self, pointer: Operand, count: Operand | int, element: str = "i8") -> Operand:
        count = i64(count) if isinstance(count, int) else count
        return self.let("ptr", f"getelementptr {element}, {pointer}, {count}")

    def load(self, type_: str, pointer: Operand, index: Operand | int = 0) -> Operand:
        return self.let(type_, f"load {type_}, {self.offset(pointer, index, type_)}, align 1")

    def store(self, value: Operand, pointer: Operand, index: Operand | int = 0) -> None:
        self.lines.append(f"store {value}, {self.offset(pointer, index, value.type)}, align 1")

    def call(self, type_: str, callee: str, *args: Operand) -> Operand:
        result, call = self._fresh(type_), f"call {type_} {callee}({', '.join(map(str, args))})"
        self.lines.append(call if type_ == "void" else f"{result.name} = {call}")
        return result

    def call_address(self, type_: str, address: Operand, *args: Operand) -> Operand:
        return self.call(type_, self.cast("inttoptr", address, "ptr").name, *args)

    def intrinsic(self, type_: str, name: str, *args: Operand) -> Operand:
        self.module.add(f"declare {type_} @llvm.{name}({', '.join(arg.type for arg in args)})")
        return self.call(type_, f"@llvm.{name}", *args)

    def _labels(self, count: int) -> list[str]:
        return [f"b{next(self._numbers)}" for _ in range(count)]

    def _enter(self, terminator: str, label: str) -> None:
        self.lines += [terminator, f"{label}:"]
        self.block = label

    @contextmanager
    def when(self, condition: Operand, *values: Operand, unlikely: bool = False) -> Iterator[list[Operand]]:
        """Yields a list of `values` for the block to replace. Afterwards it holds whichever came about."""
        before, (inside, after) = self.block, self._labels(2)
        weights = ', !prof !{!"branch_weights", i32 1, i32 8}' * unlikely
        self._enter(f"br {condition}, label %{inside}, label %{after}{weights}", inside)
        changed = list(values)
        yield changed
        last = self.block
        self._enter(f"br label %{after}", after)
        changed[:] = [
            self.let(old.type, f"phi {old.type} [{old.name}, %{before}], [{new.name}, %{last}]")
            for old, new in zip(values, changed, strict=True)
        ]

    @contextmanager
    def loop(self, end: Operand, *values: Operand) -> Iterator[list[Operand]]:
        """Runs while the first of `values` is below `end`. The body replaces those in the list it is given."""
        before, (test, inside, after) = self.block, self._labels(3)
        self._enter(f"br label %{test}", test)
        top = len(self.lines)
        current = [self._fresh(value.type) for value in values]
        self._enter(f"br {self.compare('slt', current[0], end)}, label %{inside}, label %{after}", inside)
        following = list(current)
        yield following
        self.lines[top:top] = [
            f"{now.name} = phi {now.type} [{first.name}, %{before}], [{then.name}, %{self.block}]"
            for first, now, then in zip(values, current, following, strict=True)
        ]
        self._enter(f"br label %{test}", after)

    @contextmanager
    def count(self, start: Operand, end: Operand) -> Iterator[Operand]:
        with self.loop(end, start) as state:
            yield state[0]
            state[0] = self.binary("add", state[0], 1)
