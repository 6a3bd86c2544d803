"""Draws error against input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from lanewise.accuracy.checks import Verdict

_LINEAR_BELOW = 2.0**-6


def check_path(path: Path) -> None:
    """Refuses before a long sweep what `plot` would refuse after it."""
    formats = FigureCanvasBase.get_supported_filetypes()
    if path.suffix[1:].lower() not in formats:
        raise ValueError(f"the name of a plot ends in one of {', '.join(formats)}, unlike {path}")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent}")


def plot(verdicts: Sequence[Verdict], path: Path) -> None:
    """A panel for each verdict. A dot is the worst of a run of neighbouring inputs, by its first argument."""
    columns = math.ceil(math.sqrt(len(verdicts) / 2))
    rows = math.ceil(len(verdicts) / columns)
    figure = Figure(figsize=(8 * columns, 3 * rows), layout="constrained")
    for place, verdict in enumerate(verdicts, 1):
        check, x, errors = verdict.check, verdict.findings.inputs[0], verdict.findings.errors
        # Where the result is constant or NaN there is nothing to see.
        shown = (np.abs(x) < 1e30) & ((errors > 1e-3) | (verdict.worst == 0))
        axes = figure.add_subplot(rows, columns, place)
        axes.set_xscale("symlog", linthresh=_LINEAR_BELOW)
        axes.xaxis.get_major_locator().set_params(numticks=9)  # type: ignore[call-arg]
        axes.scatter(x[shown], errors[shown], s=2, linewidths=0)
        if math.isfinite(check.bound):
            axes.axhline(check.bound, color="tab:red", linewidth=1)
        title = f"{check.subject}, {check.type}, {check.backend}: at worst {verdict.worst:.3f} ULP"
        axes.set_title(title, parse_math=False)
        axes.set(xlabel="input", ylabel="error (ULP)", ylim=(0, None))
    figure.savefig(path, dpi=120)
