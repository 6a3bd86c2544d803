"""`python -m benchmarks.plot` draws the README's picture of speed and error beside the peers."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.cpu import measure
from benchmarks.inputs import input_sets
from benchmarks.timing import use_one_core

NAMES = ["erf", "gelu", "gamma", "lgamma"]


def describe(ulp: float) -> str:
    return "out of range" if math.isinf(ulp) else f"{ulp:.2g} ULP" if ulp < 10 else f"{ulp:,.0f} ULP"


def main() -> None:
    use_one_core()
    figure = Figure(figsize=(13, 2.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(NAMES)), NAMES, strict=True):
        *_, (label, inputs) = input_sets(name, np.float32, 65536).items()
        found = dict(list(measure(name, inputs).items())[:5])
        speeds = [1 / time for time, _ in found.values()]
        bars = axes.barh(list(found), speeds, color=["#0b6bcb"] + ["#b4bcc6"] * (len(found) - 1))
        axes.bar_label(bars, [describe(ulp) for _, ulp in found.values()], padding=3, fontsize=9)
        axes.set(title=f"{name} on {label}", xlim=(0, 1.5 * max(speeds)), ylim=(4.6, -0.6))
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Billions of float32 elements a second on one core, with the worst error on those inputs", size=10)
    figure.savefig(Path(__file__).parent.parent / "docs" / "speed.png", dpi=110)


if __name__ == "__main__":
    with np.errstate(all="ignore"):
        main()
