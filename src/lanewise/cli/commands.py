"""The commands, and the one line that each gives for a user's mistake."""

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
    """Where the error last passed through a module that the command names as module:attribute, or one beside it."""
    named = {word.partition(":")[0] for word in sys.argv[1:] if ":" in word}
    steps = list(traceback.walk_tb(error.__traceback__))
    modules = [*(frame.f_globals for frame, _ in steps), *(vars(sys.modules[name]) for name in named & {*sys.modules})]
    folders = {os.path.dirname(x["__file__"]) for x in modules if x.get("__name__") in named and x.get("__file__")}
    places = [(frame.f_code.co_filename, line) for frame, line in reversed(steps)]
    return next((f"{path}, line {line}" for path, line in places if os.path.dirname(path) in folders), None)


def run() -> None:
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
