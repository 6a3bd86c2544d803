"""The `lanewise` command."""

import contextlib
import signal
from collections.abc import Iterator


def main() -> None:
    """Ctrl-C ends the process at once. As an exception it could fall in an import or a finaliser, and be printed."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # a background job goes on ignoring it
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from lanewise.cli.commands import run

    run()


@contextlib.contextmanager
def tidying_up() -> Iterator[None]:
    """For work that leaves something to undo. In here, Ctrl-C raises KeyboardInterrupt."""
    before = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.default_int_handler if before is signal.SIG_DFL else before)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
