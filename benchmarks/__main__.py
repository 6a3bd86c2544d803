"""`python -m benchmarks [NAME...]` times every function, type and interface at five sizes, worst ratio first.

Each library uses its own default number of threads. All of it takes hours: narrow it with the options.
"""

from __future__ import annotations

import itertools
import sys
from typing import Annotated

import numpy as np
import typer

from benchmarks.inputs import untuned_inputs
from benchmarks.interfaces import INTERFACES, Unavailable
from benchmarks.timing import best_times
from lanewise.names import built_in_names, find

_ALL_PEERS_UP_TO = 10**6


def race_sizes(interface: str, name: str, dtype: str, sizes: list[int], seed: int) -> list[tuple[float, str]]:
    rows, ranking = [], []
    for size in sorted(sizes):
        rivals = INTERFACES[interface](name, untuned_inputs(name, size, seed), dtype)
        if size > _ALL_PEERS_UP_TO and ranking:
            rivals = {rival: rivals[rival] for rival in ("lanewise", ranking[0])}
        times = best_times(rivals, seconds=0.02)
        ours, ranking = times.pop("lanewise"), sorted(times, key=times.__getitem__)
        if ranking:
            best = times[ranking[0]]
            case = f"{name:<11} {dtype:<8} {interface:<10} {size:>11,}"
            rows.append((best / ours, f"{case} {ours * 1e6:12.2f} {best * 1e6:12.2f}  {ranking[0]}"))
    return rows


def main(
    names: Annotated[list[str] | None, typer.Argument(help="All functions, if none is named.")] = None,
    interface: list[str] = list(INTERFACES),  # noqa: B006
    dtype: list[str] = ["float16", "bfloat16", "float32", "float64"],  # noqa: B006
    size: list[int] = [1, 100, 10**4, 10**6, 10**8],  # noqa: B006
    seed: int = 1,
) -> None:
    rows = []
    try:
        for way, type_ in itertools.product(interface, dtype):
            try:
                with np.errstate(all="ignore"):
                    for name in names or built_in_names():
                        rows += race_sizes(way, find(name).__name__, type_, size, seed)
            except Unavailable as reason:
                print(f"Left out: {way} in {type_} ({reason})", file=sys.stderr)
    finally:  # Ctrl-C shows what there is
        print("Speed over the fastest rival's; the case; µs a call for lanewise and for that rival.")
        print(*(f"{ratio:7.2f}x  {row}" for ratio, row in sorted(rows)), sep="\n")


typer.run(main)
