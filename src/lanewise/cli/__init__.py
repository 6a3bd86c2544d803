"""The `lanewise` command."""

from __future__ import annotations

import os
import sys
import traceback

import typer

from lanewise.cli import exporting, looking, verifying
from lanewise.runtimes import BackendError

app = typer.Typer(
    help=sys.modules["lanewise"].__doc__,
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("eval", context_settings={"ignore_unknown_options": True})(looking.evaluate)  # -3.5 is no option
app.command("list")(looking.list_functions)
app.command("backends")(looking.list_backends)
app.command("export")(exporting.export)
app.command("verify")(verifying.verify)


def _users_line(error: Exception) -> str | None:
    """Where the error passed through a module that the command names, as module:attribute."""
    modules = {word.partition(":")[0] for word in sys.argv[1:] if ":" in word}
    lines = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") in modules
    ]
    return lines[-1] if lines else None


def main() -> None:
    sys.path.append(os.getcwd())  # for `module:attribute`
    try:
        app(prog_name="lanewise")
    except Exception as error:
        if line := _users_line(error):
            print(f"lanewise: {line}: {type(error).__name__}: {error}", file=sys.stderr)
        elif isinstance(error, ValueError | TypeError | OSError | MemoryError | BackendError):
            print(f"lanewise: {error}", file=sys.stderr)
        else:
            raise
        sys.exit(2)
