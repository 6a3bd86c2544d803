"""The `verify` command."""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import numpy as np
import typer
from rich.console import Console
from rich.progress import Progress, TextColumn

from lanewise.arrays.numpy_types import to_dtype
from lanewise.cli import tidying_up
from lanewise.cli.arguments import AsJson, Backend, parse_type
from lanewise.lang.types import WORKING_FLOATS, Type
from lanewise.names import built_in_names, find

if TYPE_CHECKING:
    from lanewise.accuracy.checks import Check, Verdict


def _has(backend: str, type_: Type) -> bool:
    try:
        find("erf")(np.zeros(1, to_dtype(type_)), backend=backend)
    except TypeError:
        return False
    return True


def _line(verdict: Verdict) -> str:
    check, findings = verdict
    at = ", ".join(str(to_dtype(check.type).type(x)) for x in verdict.at)
    inputs = f"{'all ' * check.is_sweep}{findings.count:,} inputs"
    other_bits = f"; {findings.other_bits:,} differ from the CPU's" * bool(findings.other_bits)
    bound = f"bound {check.bound:.3g}" if np.isfinite(check.bound) else "no bound"
    return (
        f"{'ok  ' if verdict.passed else 'FAIL'} {check.subject!s:<20} {check.type!s:<8} {check.backend} "
        f"{verdict.worst:.4f} ULP at {at} ({bound}; {inputs}{other_bits})"
    )


@contextlib.contextmanager
def _progress_bar() -> Iterator[Callable[[Check, int, int], None]]:
    columns = TextColumn("{task.description}", markup=False), *Progress.get_default_columns()[1:]
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("starting", total=None)

        def advance(check: Check, done: int, total: int) -> None:
            if done == 1:
                bar.reset(task, total=total, description=f"{check.subject} {check.type}")
            bar.update(task, completed=done)

        yield advance


def verify(
    names: Annotated[list[str] | None, typer.Argument(help="Functions, or module:attribute. All by default.")] = None,
    dtype: Annotated[list[str] | None, typer.Option(help="float32 and float64 by default.")] = None,
    backend: Backend = "cpu",
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Try every float32 input.")] = False,
    derivatives: Annotated[bool, typer.Option("--derivatives", help="Check the first derivatives too.")] = False,
    points: Annotated[int, typer.Option(min=1, help="How many inputs to try where not all are.")] = 10**6,
    plot: Annotated[Path | None, typer.Option(dir_okay=False, help="Draw error against input in this file.")] = None,
    record: Annotated[Path | None, typer.Option(file_okay=False, help="Keep the results in this folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the worst error against exact values. Exits with 1 if a bound is broken."""
    try:
        from lanewise.accuracy import checks, records, subjects, workers

        if plot:
            from lanewise.accuracy import plots
    except ImportError as error:
        raise ValueError(f"verify needs `pip install 'lanewise[verify]'` ({error})") from error
    if plot:
        plots.check_path(plot)
    types = [parse_type(text) for text in dtype] if dtype else [t for t in WORKING_FLOATS if _has(backend, t)]
    if not all(type_.is_float for type_ in types):
        raise ValueError("verify takes float types only")
    wanted = [
        checks.Check(subject, type_, backend, exhaustive, points)
        for name in names or built_in_names()
        for subject in subjects.subjects_of(name, derivatives=derivatives)
        for type_ in types
    ]
    verdicts = []
    with tidying_up(), _progress_bar() as advance, contextlib.closing(workers.run_checks(wanted, advance)) as running:
        for verdict in running:
            verdicts.append(verdict)
            if record:
                records.store(record, verdict.check.subject.parent.__name__, records.record_of(verdict))
            if not as_json:
                print(_line(verdict), flush=True)
    if as_json:
        print(json.dumps(list(map(records.record_of, verdicts)), indent=1))
    if plot:
        plots.plot(verdicts, plot)
    raise typer.Exit(not all(verdict.passed for verdict in verdicts))
