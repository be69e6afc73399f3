"""The command line. Exit status: 0 done, 1 bad input, 2 bad usage. No failure shows a traceback."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress

from ..errors import DecodeError
from . import commands
from .arguments import parse
from .output import UsageError, note

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    name = None
    if sys.stdout is None:
        note("standard output is closed")
        return 1
    try:
        args = parse(argv)
        name = args.file if args.file != "-" and args.command != "trace" else None
        try:
            status: int = getattr(commands, args.command)(args)
        finally:
            sys.stdout.flush()
    except UsageError as error:
        note(str(error))
        return 2
    except ValueError as error:
        note(f"{name}: {error}" if name and isinstance(error, DecodeError) else str(error))
        return 1
    except BrokenPipeError:  # The reader has what it wanted, as with `| head`.
        return 0
    except OSError as error:
        note(f"{error.filename or 'cannot read or write'}: {error.strerror or error}")
        return 1
    except MemoryError:
        note("out of memory; --only decodes less, and --max-size refuses large input early")
        return 1
    except KeyboardInterrupt:
        note("interrupted")
        return 130
    return status


def run() -> None:
    """The entry point of the installed command."""
    # A command makes many objects and little garbage, so collections would find nothing.
    gc.set_threshold(1_000_000)
    try:
        status = main()
    except SystemExit as stop:  # From argparse.
        status = int(stop.code or 0)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    # Spares freeing every message one by one, and a second failure to write what `main` reported.
    os._exit(status)
