"""Getting at an input's bytes: mapped if it is a large file, and never read past the limit."""

from __future__ import annotations

import os
import stat
from contextlib import suppress

from ..errors import DecodeError
from ..wire import check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STEP = 1 << 20


class FilePath(os.PathLike):  # type: ignore[type-arg]
    """Marks a string as a path and not a paste. Importing `pathlib` would slow every command."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)

    def __fspath__(self) -> str:
        return self.path


def model_file(path: str | os.PathLike[str]) -> str:
    """`path`, or the model inside it if it is a SavedModel's folder."""
    path = os.fspath(path)
    if not os.path.isdir(path):
        return path
    for name in ("saved_model.pb", "saved_model.pbtxt"):
        if os.path.isfile(os.path.join(path, name)):
            return os.path.join(path, name)
    raise DecodeError("this is a folder, and it has no saved_model.pb")


def debug_file(path: str | os.PathLike[str]) -> str | None:
    """The debug info that TensorFlow saves beside the model at `path`, if it is there."""
    path = model_file(path)
    folder, name = os.path.split(path)
    if name.startswith("saved_model.pb"):
        found = os.path.join(folder, "debug", "saved_model_debug_info.pb")
    elif name.endswith(".meta"):
        found = path.removesuffix(".meta") + ".debug"
    else:
        return None
    return found if os.path.isfile(found) else None


class Source:
    """A binary stream whose start can be looked at before it is read."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream
        self.consumed = 0
        self._head = b""
        self._at = 0

    def peek(self, size: int) -> bytes:
        """The first `size` bytes, or all that there are."""
        while len(self._head) < size and (piece := self.stream.read(size - len(self._head))):
            if isinstance(piece, str):
                raise TypeError("the stream must be opened in binary mode")
            self._head += piece
        return self._head

    def read(self, size: int) -> bytes:
        piece = self._head[self._at : self._at + size] or self.stream.read(size)
        self._at = self.consumed = self.consumed + len(piece)
        return piece

    def whole(self, max_size: int) -> Any:
        """All of the input, as bytes or a read-only map."""
        # Python may lack mmap, the stream may be no file, and address space may be short.
        with suppress(ImportError, AttributeError, OSError):
            status = os.fstat(self.stream.fileno())
            is_file = stat.S_ISREG(status.st_mode) and type(self.stream).__module__ == "_io"
            if is_file and self.stream.tell() == len(self._head) and status.st_size > _STEP:
                check_size(status.st_size, max_size)
                import mmap

                self.consumed = status.st_size
                return mmap.mmap(self.stream.fileno(), 0, access=mmap.ACCESS_READ)
        pieces = []
        while piece := self.read(_STEP):
            check_size(self.consumed, max_size)
            pieces.append(piece)
        return b"".join(pieces)
