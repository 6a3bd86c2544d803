"""Sorts operations into nested blocks, so that what only a rare case needs can be skipped."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from lanewise.lang.ir import Program, split_rarely


class Step(NamedTuple):
    place: int
    rare: tuple[Step, ...] = ()  # for a `rarely`: what to run first if any lane meets its condition


def schedule(program: Program) -> tuple[Step, ...]:
    """Every operation but the parameters. One that two rare blocks need stands in both."""
    done = set(range(len(program.parameters)))

    def block(wanted: Iterable[int]) -> tuple[Step, ...]:
        members: set[int] = set()
        pending = list(wanted)
        while pending:
            place = pending.pop()
            if place not in done and place not in members:
                members.add(place)
                op = program.ops[place]
                pending += (op.args[0], *split_rarely(op)[2]) if op.kind == "rarely" else op.args
        steps = []
        for place in sorted(members):
            op = program.ops[place]
            steps.append(Step(place, block(split_rarely(op)[1]) if op.kind == "rarely" else ()))
            done.add(place)
        done.difference_update(members)
        return tuple(steps)

    return block(program.results)
