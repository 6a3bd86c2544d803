"""Prints a program as a loop over blocks of elements.

    void name(char **pointers, int64 *advances, int64 blocks)

There is a pointer for each operand and each result. A block's elements lie side by side, and each pointer
moves on by its advance after each block. A block is read whole before any of it is written.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lanewise.compiler.halves import spell_out_halves
from lanewise.compiler.scheduling import Step, schedule
from lanewise.lang.ir import Program, split_rarely
from lanewise.lang.types import Type
from lanewise.targets.llvm.assembly import Module, Operand, i64
from lanewise.targets.llvm.instruction_sets import InstructionSet
from lanewise.targets.llvm.lookups import Lookups
from lanewise.targets.llvm.vectors import Vectors


class Block(NamedTuple):
    lanes: int
    vectors: int  # interleaved, to hide each other's latency

    @property
    def elements(self) -> int:
        return self.lanes * self.vectors


ONE_ELEMENT = Block(1, 1)


def _widest(program: Program) -> int:
    return max(op.type.bits for op in program.ops)


def best_block(program: Program, instruction_set: InstructionSet) -> Block:
    lanes = max(instruction_set.register_bits // _widest(program), 1)
    if not instruction_set.registers or len(program.ops) > 1500:  # compile time outweighs the gain
        return Block(lanes, 1)
    if instruction_set.name == "avx512" and len(program.ops) < 160 and any(op.kind == "div" for op in program.ops):
        return Block(lanes, 6)  # a division has a long latency, and here there are registers to spare
    return Block(lanes, 4 if len(program.ops) < 300 else 2)


class _Printer:
    def __init__(self, program: Program, vectors: Vectors, count: int, instruction_set: InstructionSet) -> None:
        self.program = program
        self.vectors = vectors
        self.count = count
        self.lookups = Lookups(vectors, instruction_set)
        self.values: dict[int, list[Operand]] = {}  # `count` vectors for each of an operation's results

    def run(self, steps: Sequence[Step]) -> None:
        for step in steps:
            self.values[step.place] = self._step(step)

    def _step(self, step: Step) -> list[Operand]:
        op = self.program.ops[step.place]
        if op.kind == "rarely":
            return self._rarely(step)
        args = [self.values[arg] for arg in op.args]
        if op.kind == "item":
            return args[0][op.attribute * self.count :][: self.count]
        if op.kind == "lookup":
            table, column = op.attribute
            return [self.lookups.read(table, column, index) for index in args[0]]
        source = self.program.ops[op.args[0]].type if args else op.type
        return [self.vectors.compute(op, source, [arg[which] for arg in args]) for which in range(self.count)]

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


def print_body(module: Module, name: str, program: Program, instruction_set: InstructionSet, block: Block) -> None:
    """`program` has no calls."""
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
            printer.run(schedule(program))
            for place, result in enumerate(program.results, arity):
                for value, pointer in zip(printer.values[result], places[place], strict=True):
                    vectors.store(types[place], value, pointer)
            state[:] = [f.binary("add", done, 1), *map(f.offset, here, strides)]
