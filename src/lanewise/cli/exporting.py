"""The `export` command."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from lanewise.cli.arguments import parse_type


def _write_whole(path: Path, text: str) -> None:
    """The file has its old content or all of the new, whatever happens."""
    if path.exists() and not path.is_file():  # a pipe or a device is written to, not replaced
        path.write_text(text, encoding="ascii")
        return
    path = path.resolve()
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent}")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".lanewise") as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="ascii", newline="\n")
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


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
        return
    try:
        _write_whole(output, text)
    except OSError as error:  # which may name the draft
        raise OSError(f"cannot write {output}: {error.strerror or error}") from error
