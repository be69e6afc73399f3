"""Getting at an input's bytes: looking at their start, and never reading past the limit."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from io import BufferedReader, BytesIO, RawIOBase
from typing import Any, Protocol

from ..errors import error_in_text, quote
from ..wire import check_size

HEAD = 1 << 16  # How much of a stream is looked at to recognise it.

_STEP = 1 << 20
# Touching a mapped page of a file that has been truncated kills the process, so only a file that
# is too large to read comfortably is mapped.
_LARGEST_READ = 256 << 20


class Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...


def as_bytes(data: Any) -> Any:
    """One bare message as bytes, or as the memory map that it is."""
    if isinstance(data, (str, os.PathLike)) or not hasattr(data, "__getitem__"):
        raise TypeError(f"expected a message's bytes, got {quote(data)}; Capture reads other forms")
    return bytes(data) if isinstance(data, (bytearray, memoryview)) else data


def as_stream(source: Any) -> Any:
    """Bytes, pasted text or a binary stream, as a binary stream."""
    if isinstance(source, str):
        try:
            return BytesIO(source.encode("utf-8", "surrogateescape"))
        except UnicodeEncodeError as error:
            raise error_in_text("a lone surrogate", source, error.start) from None
    return source if hasattr(source, "read") and not hasattr(source, "rfind") else BytesIO(source)


def read_up_to(read: Callable[[int], bytes], size: int) -> bytes:
    """Read up to `size` bytes, in steps, so that a false length cannot reserve much memory."""
    first = read(size if size < _STEP else _STEP) if size else b""
    if len(first) == size or not first:
        return first
    held = BytesIO()
    held.write(first)
    while held.tell() < size and (piece := read(min(size - held.tell(), _STEP))):
        held.write(piece)
    return held.getvalue()


class Source:
    """A buffered binary stream that can be looked into before it is read.

    With `reads_ahead`, the buffer is filled in blocks. `on_read` is called before each read from
    the stream, which is when a pipe may block.
    """

    def __init__(self, stream: Any, *, reads_ahead: bool = True) -> None:
        self.stream, self.reads_ahead = stream, reads_ahead
        self.on_read: Callable[[], object] | None = None
        # A pipe's `read` waits for all that is asked, where this gives what has come.
        self._read = stream.read1 if isinstance(stream, BufferedReader) else stream.read
        self._buffer, self._at = b"", 0
        self._fetched = 0

    @property
    def consumed(self) -> int:
        """How many bytes have been read or skipped."""
        return self._fetched - len(self._buffer) + self._at

    def expect_live(self) -> None:
        """Stop reading ahead, unless the stream is known to return whatever has arrived."""
        self.reads_ahead = isinstance(self.stream, (BufferedReader, BytesIO, RawIOBase))

    def _fetch(self, read: Callable[[int], bytes], size: int) -> bytes:
        if self.on_read:
            self.on_read()
        if isinstance(piece := read(size), str):
            raise TypeError("the stream must be opened in binary mode")
        self._fetched += len(piece)
        return piece

    def buffered(self) -> tuple[bytes, int]:
        """The buffer, refilled if it was used up, and where its unread bytes start."""
        if self._at == len(self._buffer) and self.reads_ahead:
            self._buffer, self._at = self._fetch(self._read, HEAD), 0
            # A terminal gives its end of input only once.
            self.reads_ahead = bool(self._buffer)
            self._read = self._read if self._buffer else BytesIO().read
        return self._buffer, self._at

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or all that there are."""
        if (missing := size - len(self._buffer) + self._at) > 0:
            more = read_up_to(partial(self._fetch, self.stream.read), missing)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return self._buffer[self._at : self._at + size]

    def peek_to(self, boundary: re.Pattern[bytes], max_size: int) -> bytes:
        """The next bytes: a good many, up to a match of `boundary`, or else all that there are."""
        size = HEAD
        while len(ahead := self.peek(size)) == size:
            # A match that is cut by the end of what was looked at is found in the next round.
            if found := boundary.search(ahead, size // 4):
                return ahead[: found.start()]
            check_size(size // 2, max_size)
            size *= 2
        return ahead

    def read(self, size: int) -> bytes:
        """Up to `size` bytes. It returns none only at the end."""
        if self._at == len(self._buffer) and size < HEAD:
            self.buffered()
        if self._at == len(self._buffer):
            return self._fetch(self._read, size)
        piece = self._buffer[self._at : self._at + size]
        self._at += len(piece)
        return piece

    def skip(self, size: int) -> None:
        """Step over bytes that have been looked at."""
        self._at += size
        if size > HEAD:  # A large buffer is freed as soon as it has been used.
            self._buffer, self._at = self._buffer[self._at :], 0

    def size(self) -> int | None:
        """The size of the whole input, if it is a plain file that was given at its start."""
        if type(self.stream) is BytesIO and self.stream.tell() == self._fetched:
            return len(self.stream.getvalue())
        with suppress(AttributeError, OSError):
            status = os.fstat(self.stream.fileno())
            is_file = stat.S_ISREG(status.st_mode) and type(self.stream).__module__ == "_io"
            if is_file and self.stream.tell() == self._fetched:
                return status.st_size
        return None

    def whole(self, max_size: int) -> Any:
        """All of the input, as bytes, or for a very large file as a read-only map."""
        size = self.size() or 0
        check_size(size, max_size)
        if size > _LARGEST_READ:
            # Python may lack mmap, and address space may be short.
            with suppress(ImportError, OSError):
                import mmap

                mapped = mmap.mmap(self.stream.fileno(), 0, access=mmap.ACCESS_READ)
                self._buffer, self._at, self._fetched = b"", 0, size
                return mapped
        if size > len(self._buffer) and not self.consumed:  # One read makes no second copy.
            self.stream.seek(0)
            self._buffer, self._fetched = b"", 0
        data = BytesIO(self.read(max(size, len(self._buffer), 1)))
        self._buffer, self._at = self._buffer[self._at :], 0
        data.seek(0, os.SEEK_END)
        while self.consumed <= max_size and (piece := self.read(_STEP)):
            data.write(piece)
        check_size(self.consumed, max_size)
        return data.getvalue()
