"""Where the commands' words go: results to standard output, all else to standard error."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import contextmanager, suppress

from ..errors import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO


class UsageError(Exception):
    """The arguments cannot work, whatever the input."""


def write(text: str) -> None:
    """Print a result, as UTF-8 whatever the locale."""
    write_bytes(sys.stdout.buffer, text.encode())


def write_bytes(stream: BinaryIO, data: bytes) -> None:
    # An unbuffered stream, as under `python -u`, may take only a part.
    view = memoryview(data)
    while view:
        view = view[stream.write(view) :]


def note(text: str) -> None:
    """Print one line that is not a result."""
    with suppress(OSError, AttributeError):  # A stream that was closed at the start is None.
        sys.stdout.flush()
    with suppress(OSError, AttributeError):
        sys.stderr.write(f"tfwire: {printable(text)}\n")


def highlight(text: str, mark: str) -> str:
    """`text` with each line that holds `mark` in red, for a terminal that wants colour."""
    if mark not in text or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return "\n".join(
        f"\x1b[1;31m{line}\x1b[0m" if mark in line else line for line in text.split("\n")
    )


@contextmanager
def replacing(path: str) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A failure leaves `path` as it was."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        mode = None
    if mode is not None and not stat.S_ISREG(mode):  # A device or a pipe cannot be replaced.
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".tfwire-{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb") as file:
            if mode is not None:
                os.chmod(temporary, stat.S_IMODE(mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)
