"""Where the commands' words go: results to standard output, all else to standard error."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from ..errors import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    from ..errors import Notice


# By an error's code. The library says what is wrong, and only this knows the flags that mend it.
_ADVICE = {
    "type": "give --type, or its .proto file with --schema, or read it by field numbers with --raw",
    "type, with a schema": "give --type, or read it by field numbers with --raw",
    "doubt": "is that the right --type?",
    "binary": "the input is also well-formed as it stands, and --from binary reads it so",
    "call": "`tfwire info` lists them",
    "mixed": "choose with --call and --side",
    "port": "--port N reads bare protobuf there",
    "framing": "give --framing",
    "keylog": "give its key log with --keylog, or capture where the calls are plain",
    "form": "name its form with --from",
    "side": "choose with --side request or --side response",
    "required": "--partial reads it all the same",
    "lines": "choose with --lines join or --lines split",
    "unframed": "write a stream with --framing",
    "wide": "choose some with --columns, or use --json",
    "others": "--all takes every tensor",
    "steps": "--all-steps keeps them",
    "import": "say where its imports are with -I",
    "tf_config": "`tfwire cluster` reads it",
    "debug_info": "or name its debug info with --debug-info",
}


class UsageError(Exception):
    """The arguments cannot work, whatever the input."""


def write(text: str) -> None:
    """Print a result, as UTF-8 whatever the locale."""
    write_bytes(sys.stdout.buffer, text.encode())


def write_json(document: Any) -> None:
    """Print one document: on a line, or for a terminal indented."""
    import json

    write(json.dumps(document, indent=2 if sys.stdout.isatty() else None) + "\n")


def write_bytes(stream: BinaryIO, data: bytes) -> None:
    # An unbuffered stream, as under `python -u`, may take only a part.
    if (written := stream.write(data)) < len(data):
        view = memoryview(data)[written:]
        while view:
            view = view[stream.write(view) :]


class Whole:
    """A stream whose `write` always writes all that it is given."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, data: bytes) -> None:
        write_bytes(self._stream, data)


def note(text: str) -> None:
    """Print one line that is not a result."""
    with suppress(OSError, AttributeError):  # A stream that was closed at the start is None.
        sys.stdout.flush()
    with suppress(OSError, AttributeError):
        sys.stderr.write(f"tfwire: {printable(text)}\n")


def report(found: Exception | Notice, has_schema: bool = False) -> None:
    """Print an error or a notice, with the flag that deals with it, if one does."""
    code, header_size = getattr(found, "code", ""), getattr(found, "header_size", 0)
    advice = _ADVICE.get("type, with a schema" if code == "type" and has_schema else code)
    advice = f"--skip {header_size} steps over it" if header_size else advice
    note(f"{found}; {advice}" if advice else str(found))


def highlight(text: str, mark: str) -> str:
    """`text` with each line that holds `mark` in red, for a terminal that wants colour."""
    if mark not in text or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return "\n".join(
        f"\x1b[1;31m{line}\x1b[0m" if mark in line else line for line in text.split("\n")
    )
