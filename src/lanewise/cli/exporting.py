"""The `export` command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from lanewise.cli import tidying_up
from lanewise.cli.arguments import parse_type
from lanewise.writing import write_whole


def export(
    names: Annotated[list[str], typer.Argument(help="Functions, or module:attribute for your own kernels.")],
    target: Annotated[str, typer.Option(help="c, cuda, opencl, glsl, wgsl, ggml or tfjs.")],
    dtype: Annotated[str | None, typer.Option(help="Only float32, or only float64.")] = None,
    prefix: Annotated[str | None, typer.Option(help="What the names start with, in place of lw_.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A file, in place of standard output.")] = None,
) -> None:
    """Write functions as source code that needs nothing else."""
    from lanewise.export import source  # the other commands start without the printers

    text = source(names, target.strip().lower(), dtype=None if dtype is None else parse_type(dtype), prefix=prefix)
    if output is None or str(output) == "-":
        print(text, end="")
    else:
        with tidying_up():
            write_whole(output, text)
