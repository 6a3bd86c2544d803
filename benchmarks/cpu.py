"""`python -m benchmarks.cpu [NAME...]` races lanewise against its peers on one core, worst ratio first."""

from __future__ import annotations

import functools
from typing import Annotated, Any

import numpy as np
import typer

from benchmarks.inputs import input_sets
from benchmarks.timing import best_times, use_one_core
from lanewise.accuracy.errors import against_float64, against_mpfr
from lanewise.accuracy.subjects import Subject
from lanewise.lang.types import TYPES
from lanewise.names import built_in_names, find
from lanewise.runtimes import cpu

_MPFR_POINTS = 2048


def worst_ulp(subject: Subject, inputs: list[np.ndarray], results: Any) -> float:
    """On the timed inputs only, where a peer is at its best."""
    type_ = TYPES[inputs[0].dtype.name]
    measure, part = (against_mpfr, slice(_MPFR_POINTS)) if type_.bits == 64 else (against_float64, slice(None))
    results = np.asarray(results)[part].astype(inputs[0].dtype)
    return float(measure(subject, type_, False, [x[part] for x in inputs], results).max())


def measure(name: str, inputs: list[np.ndarray]) -> dict[str, tuple[float, float]]:
    """Ns an element and worst ULP: for lanewise, then for each peer, fastest first."""
    from benchmarks.peers import ready_peers

    rivals = {"lanewise": functools.partial(find(name), *inputs), **ready_peers(name, inputs)}
    times, subject = best_times(rivals), Subject(name)
    order = sorted(rivals, key=lambda rival: (rival != "lanewise", times[rival]))
    return {each: (times[each] / inputs[0].size * 1e9, worst_ulp(subject, inputs, rivals[each]())) for each in order}


def race(name: str, inputs: list[np.ndarray], label: str, all_peers: bool) -> tuple[float, str]:
    found = measure(name, inputs)
    ours, *theirs = (time for time, _ in found.values())
    ratio = min(theirs, default=np.inf) / ours
    cells = [f"{rival} {time:.3f} ({ulp:.3g})" for rival, (time, ulp) in found.items()][: None if all_peers else 2]
    return ratio, f"{ratio:6.2f}x  {name:<11} {inputs[0].dtype}  {label:<18} {'  '.join(f'{c:<22}' for c in cells)}"


def main(
    names: Annotated[list[str] | None, typer.Argument(help="All functions, if none is named.")] = None,
    dtype: list[str] = ["float32", "float64"],  # noqa: B006
    size: int = 65536,
    seed: int = 0,
    all_peers: Annotated[bool, typer.Option(help="Show every peer, or the fastest only.")] = True,
) -> None:
    use_one_core()
    print(f"{cpu.describe()}; {size:,} elements. Speed over the fastest peer's, then ns an element (worst ULP).")
    with np.errstate(all="ignore"):
        rows = [
            race(name, inputs, label, all_peers)
            for name in [find(name).__name__ for name in names or built_in_names()]
            for type_ in dtype
            for label, inputs in input_sets(name, type_, size, seed).items()
        ]
    print(*(row.rstrip() for _, row in sorted(rows)), sep="\n")


if __name__ == "__main__":
    typer.run(main)
