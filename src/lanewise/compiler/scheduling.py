"""Sorts operations into nested blocks, so that what only a rare case needs can be skipped."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple

from lanewise.lang.builder import size_of
from lanewise.lang.ir import Program, split_rarely


class Step(NamedTuple):
    place: int
    rare: tuple[Step, ...] = ()  # for a `rarely`: what to run first if any lane meets its condition


def depth_first(program: Program) -> Program:
    """The same operations, each as late as may be, so that the terms of a wide sum are not all alive at once."""
    depths: list[int] = []
    for op in program.ops:
        depths.append(1 + max((depths[arg] for arg in op.args), default=0))
    moved = {place: place for place in range(len(program.parameters))}
    pending = list(reversed(program.results))
    while pending:
        if waiting := [arg for arg in program.ops[pending[-1]].args if arg not in moved]:
            pending += sorted(waiting, key=depths.__getitem__)  # the deepest goes first
        else:
            moved.setdefault(pending.pop(), len(moved))
    ops = (program.ops[old]._replace(args=tuple(moved[arg] for arg in program.ops[old].args)) for old in moved)
    return dataclasses.replace(program, ops=tuple(ops), results=tuple(moved[result] for result in program.results))


def schedule(program: Program) -> tuple[Step, ...]:
    """Every operation but the parameters. One that two rare blocks need stands in both."""
    done = set(range(len(program.parameters)))

    def block(wanted: Iterable[int]) -> tuple[Step, ...]:
        members: dict[int, int] = {}  # each one's turn
        pending = [(place, place) for place in wanted]
        while pending:
            place, user = pending.pop()
            if place in done:
                continue
            op = program.ops[place]
            if place not in members:
                needed = (op.args[0], *split_rarely(op)[2]) if op.kind == "rarely" else op.args
                pending += ((arg, place) for arg in needed)
            # A table's columns would crowd the registers, so each waits for its first use.
            members[place] = min(members.get(place, user), user) if op.kind == "lookup" else place
        steps = []
        for place in sorted(members, key=lambda place: (members[place], place)):
            op = program.ops[place]
            steps.append(Step(place, block(split_rarely(op)[1]) if op.kind == "rarely" else ()))
            done.add(place)
        done.difference_update(members)
        return tuple(steps)

    return block(program.results)


def usual_operations(program: Program) -> int:
    """How many run when no rare case comes up."""
    ops = [program.ops[step.place] for step in schedule(program)]
    return sum(size_of(op.attribute).inlined if op.kind == "call" else op.kind != "constant" for op in ops)
