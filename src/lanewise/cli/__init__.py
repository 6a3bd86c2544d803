"""The `lanewise` command."""

from __future__ import annotations

import os
import sys

import typer

from lanewise.cli import exporting, looking, verifying
from lanewise.runtimes import BackendError

app = typer.Typer(help=sys.modules["lanewise"].__doc__, no_args_is_help=True, add_completion=False)
app.command("eval", context_settings={"ignore_unknown_options": True})(looking.evaluate)  # -3.5 is no option
app.command("list")(looking.list_functions)
app.command("backends")(looking.list_backends)
app.command("export")(exporting.export)
app.command("verify")(verifying.verify)


def main() -> None:
    sys.path.append(os.getcwd())  # for `module:attribute`
    try:
        app(prog_name="lanewise")
    except (ValueError, TypeError, OSError, MemoryError, BackendError) as error:
        print(f"lanewise: {error}", file=sys.stderr)
        sys.exit(2)
