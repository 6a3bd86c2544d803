"""`python -m benchmarks.hard_values [NAME...]` finds each function's dearest inputs, beside the usual cost."""

from __future__ import annotations

import functools
from typing import Annotated

import numpy as np
import typer

from benchmarks.inputs import input_sets
from benchmarks.timing import best_times, use_one_core
from lanewise.accuracy.inputs import hard_inputs
from lanewise.accuracy.subjects import Subject
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import built_in_names, find

SIZE = 16384


def hard_sets(name: str, type_: Type, usual: list[np.ndarray]) -> dict[str, list[np.ndarray]]:
    tiny = type_.smallest_normal
    sizes = [tiny / 3, tiny * 3, tiny**0.5 / 3, 1e-5, 13.5, 27, 38, 95, 720, 1e6, 1e30, type_.largest, np.inf]
    values = [0, np.nan, *sizes, *(-size for size in sizes)]
    sets = {f"{value:.3g}": [np.full_like(usual[0], value), *usual[1:]] for value in values}
    sets["all of those in each vector"] = [np.resize(np.array(values, usual[0].dtype), SIZE), *usual[1:]]
    sets["a mixture"] = [x[-SIZE:] for x in hard_inputs(Subject(name), type_, SIZE)]
    sets["one in each vector"] = [
        np.where(np.arange(SIZE) % 8, *both) for both in zip(usual, sets["a mixture"], strict=True)
    ]
    return sets


def main(names: Annotated[list[str] | None, typer.Argument(help="All functions, if none is named.")] = None) -> None:
    use_one_core()
    rows = []
    for name in names or built_in_names():
        for type_ in WORKING_FLOATS:
            usual = next(iter(input_sets(name, type_.label, SIZE).values()))
            sets = {"usual": usual, **hard_sets(name, type_, usual)}
            times = best_times({label: functools.partial(find(name), *x) for label, x in sets.items()}, 0)
            dearest = max(times, key=times.__getitem__)
            rows.append((times[dearest] / times["usual"], f"{name:<11} {type_}  at {dearest}"))
    print(*(f"{ratio:5.1f}x  {row}" for ratio, row in sorted(rows, reverse=True)), sep="\n")


if __name__ == "__main__":
    typer.run(main)
