"""Writing to the file that `-o` names, so that a failure loses nothing that was there."""

from __future__ import annotations

import errno
import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

_MOST_LINKS = 40
_TEMPORARY = ".tfwire-"


class OverwriteError(ValueError):
    """The output is one of the inputs."""


def _identity(file: Any) -> tuple[int, int] | None:
    """What identifies a regular file, given by its path or as an open stream."""
    try:
        status = os.stat(file if isinstance(file, str) else file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def refuse_overwrite(path: str, inputs: Iterable[Any]) -> None:
    """Raise OverwriteError if the output at `path` is one of `inputs`, under any name."""
    identity = _identity(sys.stdout if path == "-" else path)
    if identity and identity in map(_identity, inputs):
        name = "standard output" if path == "-" else path
        raise OverwriteError(f"{name} is also an input, and would be lost; name another file")


def _descriptor_named(path: str) -> tuple[int, bool] | None:
    """`(number, whether it is this process's)` if `path` is or links to an open descriptor."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        found = re.fullmatch(r"/dev/fd|/proc/(\d+)(?:/task/\d+)?/fd", folder)
        if found and name.isdecimal():
            return int(name), found[1] in (None, str(os.getpid()))
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


@contextmanager
def replacing(path: str, inputs: Iterable[Any]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A failure leaves `path` as it was.

    What cannot be replaced is written to where it stands: a descriptor, a device or a pipe. `-` is
    standard output. It must be none of `inputs`, which are paths or open streams.
    """
    refuse_overwrite(path, inputs)
    if path == "-":
        yield sys.stdout.buffer
        return
    try:
        with _opened(path) as file:
            yield file
    except OSError as error:
        # A failure to read an input, in the block, already names its own file.
        if not error.filename or os.path.basename(error.filename).startswith(_TEMPORARY):
            error.filename = path
        raise


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    if os.path.basename(path) in ("", ".", ".."):
        raise IsADirectoryError(errno.EISDIR, "this names a folder, and the output is a file")
    descriptor = _descriptor_named(path)
    try:
        status = os.stat(path)
    except FileNotFoundError:
        status = None
    if descriptor or (status and not stat.S_ISREG(status.st_mode)):
        is_ours = descriptor and descriptor[1]
        # A duplicate shares the descriptor's position, and nothing truncates it.
        with (
            open(os.dup(descriptor[0]), "wb")
            if descriptor and is_ours
            else open(path, "ab") as file
        ):
            yield file
        return
    # A rename asks only the folder, and `access` says yes to root, so the mode is looked at too.
    if status and not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only")
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), _TEMPORARY + os.urandom(6).hex())
    mode = stat.S_IMODE(status.st_mode) if status else 0o666
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if status:
            with suppress(OSError, AttributeError):  # Only root may give a file away.
                os.chown(temporary, status.st_uid, status.st_gid)
            os.chmod(temporary, mode)  # Last: writing and `chown` clear some bits.
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.unlink(temporary)
