"""Running one command, and turning its outcome into an exit status."""

from __future__ import annotations

import errno
import gc
import os
import signal
import sys
from contextlib import suppress

from .._output import OverwriteError
from .arguments import parse
from .output import UsageError, note, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if sys.stdout is None:
        note("standard output is closed")
        return 1
    args = None
    try:
        command, args = parse(argv)
        try:
            status: int = command.run(args)
        finally:
            sys.stdout.flush()
    except (UsageError, OverwriteError) as error:
        note(str(error))
        return 2
    except ValueError as error:
        report(error, bool(getattr(args, "schema", None)))
        return 1
    except OSError as error:
        # The reader has what it wanted, as with `| head`. Windows says so with EINVAL.
        is_closed = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
        if is_closed or isinstance(error, BrokenPipeError):
            return 0
        note(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
        return 1
    except MemoryError:
        note("out of memory; --only decodes less, and --max-size refuses large input early")
        return 1
    except KeyboardInterrupt as stop:
        note("interrupted")
        return 128 + (stop.args[0] if stop.args else int(signal.SIGINT))
    return status


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt(number)


def run() -> None:
    """The entry point of the installed command."""
    # A command makes many objects and little garbage, so collections would find nothing.
    gc.set_threshold(1_000_000)
    # As on Ctrl-C, a temporary file is then removed, and output that was cut short is marked.
    for number in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    try:
        status = main()
    except SystemExit as stop:  # From argparse.
        status = int(stop.code or 0)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    # Spares freeing every message one by one, and a second failure to write what `main` reported.
    os._exit(status)
