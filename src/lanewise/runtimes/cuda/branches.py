"""Finds the branch of a program that it pays to sort elements by. sorting.cuh does the sorting."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from lanewise.compiler.scheduling import Step, schedule
from lanewise.lang.ir import Program

_DEAR = 25  # operations; sorting takes about a dozen instructions an element
_CHEAP = 6


def _cost(program: Program, steps: Sequence[Step]) -> int:
    return sum(program.ops[step.place].kind not in ("constant", "item", "bitcast") for step in steps)


def dear_condition(program: Program) -> Program | None:
    """The condition of the dearest rare branch, among those that are quick to foresee."""
    for step in sorted(schedule(program), key=lambda step: -_cost(program, step.rare)):
        if _cost(program, step.rare) < _DEAR:
            break
        condition = dataclasses.replace(program, results=program.ops[step.place].args[:1])
        if _cost(program, schedule(condition)) <= _CHEAP:
            return condition
    return None
