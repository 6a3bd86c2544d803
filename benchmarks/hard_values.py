"""`python -m benchmarks.hard_values [NAME...]` finds each function's dearest inputs, beside the usual cost."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
import typer

from benchmarks.inputs import input_sets
from benchmarks.timing import best_times, use_one_core
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.catalog.trigonometry.quadrants import largest_moderate_angle
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import built_in_names, find

SIZE = 16384
LIMIT, HUGE_ANGLES_LIMIT = 4, 10
OF_ANGLES = ("sin", "cos", "tan")

Sets = dict[str, list[np.ndarray]]


def hard_sets(name: str, type_: Type, usual: list[np.ndarray]) -> Sets:
    tiny = type_.smallest_normal
    sizes = [tiny / 3, tiny * 3, tiny**0.8, tiny**0.5 / 3, tiny**0.35, 1e-5, 10.5, 13.5, 27, 38, 50, 95, 400, 720]
    sizes += [1e6, 1e30, tiny**-0.5, type_.largest, np.inf]
    values = [0, np.nan, *sizes, *(-size for size in sizes)]
    patterns = {f"{value:.3g}": [value] for value in values} | {"all of those in each vector": values}
    sets = {}
    for place, argument in enumerate(find(name).definition.names[: len(usual)]):
        for label, pattern in patterns.items():
            hard = np.resize(np.array(pattern, type_.label), SIZE)
            sets[f"{label} as {argument}" if len(usual) > 1 else label] = [*usual[:place], hard, *usual[place + 1 :]]
    sets["a mixture"] = [x[-SIZE:] for x in hard_inputs(Subject(name), type_, SIZE)]
    sets["one in each vector"] = [
        np.where(np.arange(SIZE) % 8, *both) for both in zip(usual, sets["a mixture"], strict=True)
    ]
    return sets


def without_huge_angles(sets: Sets, type_: Type) -> Sets:
    limit = largest_moderate_angle(type_)
    return {label: [np.where(np.isfinite(x) & (abs(x) > limit), limit, x)] for label, (x,) in sets.items()}


class Finding(NamedTuple):
    ratio: float
    limit: int
    where: str


def dearest_inputs(name: str, type_: Type) -> Iterator[Finding]:
    usual = next(iter(input_sets(name, type_.label, SIZE).values()))
    # First and alone, since a loop stays careful for a while after it has met subnormal numbers.
    (usual_time,) = best_times({"usual": functools.partial(find(name), *usual)}, 0.03).values()
    sets = hard_sets(name, type_, usual)
    groups = [(LIMIT, "", sets)]
    if name in OF_ANGLES:
        groups = [(LIMIT, "", without_huge_angles(sets, type_)), (HUGE_ANGLES_LIMIT, ", with huge angles", sets)]
    for limit, remark, group in groups:
        times = best_times({label: functools.partial(find(name), *x) for label, x in group.items()}, 0)
        dearest = max(times, key=times.__getitem__)
        yield Finding(times[dearest] / usual_time, limit, f"{name:<11} {type_}  at {dearest}{remark}")


def main(names: Annotated[list[str] | None, typer.Argument(help="All functions, if none is named.")] = None) -> None:
    use_one_core()
    findings = [x for name in names or built_in_names() for t in WORKING_FLOATS for x in dearest_inputs(name, t)]
    for ratio, limit, where in sorted(findings, key=lambda finding: -finding.ratio / finding.limit):
        print(f"{ratio:5.1f}x of {limit:>2}x  {where}")


if __name__ == "__main__":
    typer.run(main)
