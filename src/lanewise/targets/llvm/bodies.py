"""Prints a program as a loop over blocks of elements.

    void name(char **pointers, int64 *advances, int64 blocks)

There is a pointer for each operand and each result. A block's elements lie side by side, and each pointer
moves on by its advance after each block. A block is read whole before any of it is written.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lanewise.compiler.halves import spell_out_halves
from lanewise.compiler.scheduling import Step, schedule
from lanewise.lang.builder import MOST_INLINED
from lanewise.lang.ir import Program, split_rarely
from lanewise.lang.types import Type
from lanewise.targets.llvm.assembly import Function, Module, Operand, i64
from lanewise.targets.llvm.instruction_sets import CACHE_LINE, InstructionSet
from lanewise.targets.llvm.lookups import Lookups
from lanewise.targets.llvm.scratch import Scratch
from lanewise.targets.llvm.vectors import Vectors


class Block(NamedTuple):
    lanes: int
    vectors: int  # interleaved, to hide each other's latency

    @property
    def elements(self) -> int:
        return self.lanes * self.vectors


ONE_ELEMENT = Block(1, 1)
_PREFETCH_BYTES, _FEW_OPERATIONS = 4096, 20
_STEPS_A_PART = 500


def _widest(program: Program) -> int:
    return max(op.type.bits for op in program.ops)


def best_block(program: Program, instruction_set: InstructionSet) -> Block:
    lanes = max(instruction_set.register_bits // _widest(program), 1)
    if not instruction_set.registers or len(program.ops) > 1500:  # compile time outweighs the gain
        return Block(lanes, 1)
    is_plain = len(program.ops) <= _FEW_OPERATIONS and all(op.kind != "lookup" for op in program.ops)
    if instruction_set.name == "avx2" and is_plain and set(program.result_types) == {Type.BOOL}:
        return Block(32, 1)  # LLVM then packs the masks of several registers into one of bytes
    if instruction_set.name == "avx512" and len(program.ops) < 160 and any(op.kind == "div" for op in program.ops):
        return Block(lanes, 6)  # a division has a long latency, and here there are registers to spare
    return Block(lanes, 4 if len(program.ops) < 300 else 2)


class _Printer:
    def __init__(self, program: Program, vectors: Vectors, count: int, instruction_set: InstructionSet) -> None:
        self.program = program
        self.vectors = vectors
        self.count = count
        self.instruction_set = instruction_set
        self.callees: dict[Program, str] = {}
        self.lookups = Lookups(vectors, instruction_set)
        self.values: dict[int, list[Operand]] = {}  # `count` vectors for each of an operation's results

    def run(self, steps: Sequence[Step]) -> None:
        for step in steps:
            self.values[step.place] = self._step(step)

    def _within(self, f: Function, program: Program) -> _Printer:
        inner = _Printer(
            program, Vectors(f, self.vectors.lanes, self.vectors.mask_bits), self.count, self.instruction_set
        )
        inner.callees = self.callees
        return inner

    def _operands(self, steps: Sequence[Step]) -> Iterator[int]:
        for step in steps:
            yield from self.program.ops[step.place].args
            yield from self._operands(step.rare)

    def run_in_parts(self, steps: Sequence[Step]) -> None:
        """Each part is a function, since LLVM's time grows with the square of a function's length."""
        f, ops = self.vectors.f, self.program.ops
        self.run([step for step in steps if ops[step.place].kind == "constant"])  # literals, which any part may use
        steps = [step for step in steps if ops[step.place].kind != "constant"]
        parts = [steps[start : start + _STEPS_A_PART] for start in range(0, len(steps), _STEPS_A_PART)]
        last_use = {place: number for number, part in enumerate(parts) for place in self._operands(part)}
        last_use |= dict.fromkeys(self.program.results, len(parts))
        with Scratch.on_the_stack(f) as (scratch, pointer):
            for place in range(len(self.program.parameters)):
                scratch.store(f, pointer, place, self.values.pop(place))
            for number, part in enumerate(parts):
                with f.module.function(f"{f.name}.part{number}", "ptr") as g:
                    inner = self._within(g, self.program)
                    for place in dict.fromkeys(self._operands(part)):
                        if place in scratch:
                            inner.values[place] = scratch.load(g, g.parameters[0], place, last_use[place] == number)
                        elif place in self.values:
                            inner.values[place] = self.values[place]
                    for step in part:
                        inner.run([step])
                        if last_use[step.place] > number:
                            scratch.store(g, g.parameters[0], step.place, inner.values[step.place])
                f.call("void", f"@{g.name}", pointer)
            self.values |= {x: scratch.load(f, pointer, x, False) for x in self.program.results if x in scratch}

    def _step(self, step: Step) -> list[Operand]:
        op = self.program.ops[step.place]
        if op.kind == "rarely":
            return self._rarely(step)
        args = [self.values[arg] for arg in op.args]
        if op.kind == "call":
            return self._call(op.attribute, [vector for arg in args for vector in arg])
        if op.kind == "item":
            return args[0][op.attribute * self.count :][: self.count]
        if op.kind == "lookup":
            table, column = op.attribute
            return [self.lookups.read(table, column, index) for index in args[0]]
        source = self.program.ops[op.args[0]].type if args else op.type
        return [self.vectors.compute(op, source, [arg[which] for arg in args]) for which in range(self.count)]

    def _call(self, callee: Program, args: list[Operand]) -> list[Operand]:
        types = [self.vectors.type(type_) for type_ in callee.result_types for _ in range(self.count)]
        f, struct = self.vectors.f, f"{{{', '.join(types)}}}"
        if callee not in self.callees:
            self.callees[callee] = f"{f.name}.{len(self.callees)}"
            self._define(callee, [arg.type for arg in args], struct)
        results = f.call(struct, f"@{self.callees[callee]}", *args)
        return [f.let(type_, f"extractvalue {results}, {place}") for place, type_ in enumerate(types)]

    def _define(self, callee: Program, types: Sequence[str], struct: str) -> None:
        with self.vectors.f.module.function(self.callees[callee], *types) as f:
            inner = self._within(f, callee)
            for place in range(len(callee.parameters)):
                inner.values[place] = f.parameters[place * self.count :][: self.count]
            inner.run(schedule(callee))
            f.result = Operand(struct, "poison")
            for place, vector in enumerate(vector for result in callee.results for vector in inner.values[result]):
                f.result = f.let(struct, f"insertvalue {f.result}, {vector}, {place}")

    def _rarely(self, step: Step) -> list[Operand]:
        condition, rare, usual = split_rarely(self.program.ops[step.place])
        f, masks = self.vectors.f, self.values[condition]
        usuals = [vector for place in usual for vector in self.values[place]]
        with f.when(self.vectors.any(masks), *usuals, unlikely=True) as results, self.lookups.skippable():
            self.run(step.rare)
            rares = [vector for place in rare for vector in self.values[place]]
            choices = zip(masks * len(rare), rares, usuals, strict=True)
            results[:] = [f.select(self.vectors.truth(mask), a, b) for mask, a, b in choices]
        return results


def _prefetch(f: Function, pointer: Operand, size: int) -> None:
    """A loop that is busy computing never runs far enough ahead to hide the memory's latency."""
    for line in range(size // CACHE_LINE):
        to_read_as_data = (Operand("i32", str(flag)) for flag in (0, 3, 1))
        f.intrinsic("void", "prefetch.p0", f.offset(pointer, _PREFETCH_BYTES + line * CACHE_LINE), *to_read_as_data)


def print_body(module: Module, name: str, program: Program, instruction_set: InstructionSet, block: Block) -> None:
    """`program` is flattened."""
    program = spell_out_halves(program, [Type.BF16] if instruction_set.converts_float16 else [Type.F16, Type.BF16])
    types, arity = (*program.parameters, *program.result_types), len(program.parameters)
    with module.function(name, "ptr", "ptr", "i64") as f:
        pointers, advances, blocks = f.parameters
        vectors = Vectors(f, block.lanes, 1 if instruction_set.name == "avx512" else _widest(program))
        printer = _Printer(program, vectors, block.vectors, instruction_set)
        starts = [f.load("ptr", pointers, place) for place in range(len(types))]
        strides = [f.load("i64", advances, place) for place in range(len(types))]
        with f.loop(blocks, i64(0), *starts) as state:
            done, *here = state
            places = [
                [f.offset(pointer, which * block.lanes * type_.size) for which in range(block.vectors)]
                for pointer, type_ in zip(here, types, strict=True)
            ]
            for place in range(arity):
                printer.values[place] = [vectors.load(types[place], pointer) for pointer in places[place]]
                if len(program.ops) > _FEW_OPERATIONS:
                    _prefetch(f, here[place], block.elements * types[place].size)
            (printer.run_in_parts if len(program.ops) > MOST_INLINED else printer.run)(schedule(program))
            for place, result in enumerate(program.results, arity):
                for value, pointer in zip(printer.values[result], places[place], strict=True):
                    vectors.store(types[place], value, pointer)
            state[:] = [f.binary("add", done, 1), *map(f.offset, here, strides)]
