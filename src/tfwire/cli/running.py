"""Running one command, and turning its outcome into an exit status."""

from __future__ import annotations

import errno
import gc
import os
import signal
import sys
from contextlib import suppress

from .arguments import parse
from .output import UsageError, note, skip_advice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# By an error's code. The library says what is wrong, and only this knows the flags that mend it.
_ADVICE = {
    "type": "give --type, or its .proto file with --schema, or read it by field numbers with --raw",
    "binary": "the input is also well-formed as it stands, and --from binary reads it so",
    "call": "`tfwire info` lists them",
    "form": "name its form with --from",
    "side": "choose with --side request or --side response",
    "required": "--partial reads it all the same",
    "lines": "choose with --lines join or --lines split",
    "unframed": "write a stream with --framing",
    "wide": "choose some with --columns, or use --json",
    "import": "say where its imports are with -I",
    "tf_config": "`tfwire cluster` reads it",
    "debug_info": "or name its debug info with --debug-info",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if sys.stdout is None:
        note("standard output is closed")
        return 1
    try:
        command, args = parse(argv)
        try:
            status: int = command.run(args)
        finally:
            sys.stdout.flush()
    except UsageError as error:
        note(str(error))
        return 2
    except ValueError as error:
        advice = skip_advice(getattr(error, "hint", "")) or _ADVICE.get(getattr(error, "code", ""))
        note(f"{error}; {advice}" if advice else str(error))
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
