"""Cutting a body into messages: as gRPC's frames, as those in base64, or whole."""

from __future__ import annotations

from binascii import a2b_base64
from collections.abc import Iterator
from typing import Protocol

from ...errors import DecodeError, quote
from ...wire import check_size
from ..containers import snappy
from ..containers.compression import compression_of, inflate
from ..detection.fit import is_well_formed
from ..framing.prefixed import COMPRESSED, CONNECT_END, TRAILER

_LARGEST_UNANNOUNCED = 64 << 20
_NO_FLAGS = ~(COMPRESSED | CONNECT_END | TRAILER)


class Listener(Protocol):
    def message(self, sender: int, data: bytes) -> None: ...
    def trailer(self, data: bytes) -> None: ...
    def damage(self, reason: str) -> None: ...


class Frames:
    """A body of gRPC, gRPC-Web or Connect's streams.

    Unless it `is_aligned`, the next byte may be inside a message, and nothing is believed until it
    is well-formed. A listener is passed to each call, so that no reference cycle keeps it alive.
    """

    def __init__(self, sender: int, max_size: int, is_aligned: bool = True) -> None:
        self.sender, self.max_size, self.is_aligned = sender, max_size, is_aligned
        self.buffer = bytearray()

    def feed(self, data: bytes, to: Listener) -> None:
        buffer = self.buffer
        if self.is_aligned:
            size = len(data) - 5
            is_one = not (buffer or data[0]) and size == int.from_bytes(data[1:5], "big")
            if is_one and size <= self.max_size:
                to.message(self.sender, data[5:])
                return
        elif is_whole_messages(data):  # That is better evidence than a length that is pending.
            buffer.clear()
        elif not (buffer or _may_open_a_message(data)):
            return
        buffer += data
        while len(buffer) >= 5 and self._take_frame(to):
            pass

    def _take_frame(self, to: Listener) -> bool:
        """Pass on the frame that the buffer starts with. Returns whether there was one."""
        buffer, flags = self.buffer, self.buffer[0]
        end = 5 + int.from_bytes(buffer[1:5], "big")
        try:
            if flags & (_NO_FLAGS if self.is_aligned else ~COMPRESSED):
                raise DecodeError(f"a message has the invalid flags 0x{flags:02x}")
            check_size(end - 5, self.max_size, "a message")
            if end > len(buffer):
                return False
            data, damage = bytes(memoryview(buffer)[5:end]), None
            if flags & COMPRESSED:
                data, damage = inflate(data, self.max_size)
            if not self.is_aligned and (damage or not is_well_formed(data, sampled=False)):
                raise DecodeError("it is no message")
        except DecodeError as error:
            if self.is_aligned:
                to.damage(str(error))
            self.lose()
            return False
        del buffer[:end]
        self.is_aligned = True
        if damage:
            to.damage(str(damage))
        elif flags & ~COMPRESSED:
            to.trailer(data)
        else:
            to.message(self.sender, data)
        return True

    def lose(self) -> None:
        self.is_aligned = False
        self.buffer.clear()

    @property
    def is_cut(self) -> bool:
        """Whether it has stopped inside a message."""
        return self.is_aligned and bool(self.buffer)


class Base64Frames(Frames):
    """gRPC-Web's text mode. Each piece of the stream is padded, so padding may fall anywhere."""

    _text = b""

    def feed(self, data: bytes, to: Listener) -> None:
        if not self.is_aligned:
            return
        *padded, last = (self._text + b"".join(data.split())).split(b"=")
        whole = len(last) - len(last) % 4
        try:
            decoded = b"".join(a2b_base64(each + b"==") for each in (*padded, last[:whole]) if each)
        except ValueError:
            to.damage("its body is not base64")
            self.lose()
            return
        self._text = last[whole:]
        if decoded:
            super().feed(decoded, to)


class Whole:
    """A body that is read once it has ended. Past `limit` bytes, `data` is dropped."""

    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0
        self.pieces: list[bytes] | None = []

    def feed(self, data: bytes, to: Listener) -> None:
        self.size += len(data)
        if self.size > self.limit:
            self.lose()
        elif self.pieces is not None:
            self.pieces.append(data)

    def lose(self) -> None:
        self.pieces = None

    @property
    def is_cut(self) -> bool:
        return bool(self.pieces)


def decompressed(body: bytes, coding: str, max_size: int) -> bytes:
    """A body without its content coding. Browsers and curl undo that, and keep its header."""
    is_coded = coding.lower() not in ("", "identity")
    name = compression_of(body[:16])
    if name and (name != "zlib" or (is_coded and not is_well_formed(body, sampled=False))):
        data, damage = inflate(body, max_size)
        if damage:
            raise damage
        return data
    if is_coded and "snappy" in coding.lower() and (inside := snappy.if_bare(body, max_size)):
        return inside
    known = {"br": "Brotli", "deflate": "bare deflate"}
    if (
        is_coded
        and body[:1] != b"{"
        and not (is_whole_messages(body) or is_well_formed(body, sampled=False))
    ):
        raise DecodeError(
            f"the body is compressed with {known.get(coding.lower()) or quote(coding)}"
        )
    return body


def frame_ends(data: bytes) -> Iterator[int]:
    """Where each frame that `data` starts with would end."""
    at = 0
    while at + 5 <= len(data) and not data[at] & _NO_FLAGS:
        yield (at := at + 5 + int.from_bytes(data[at + 1 : at + 5], "big"))


def is_whole_messages(data: bytes) -> bool:
    """Whether `data` is exactly some frames. A run of zeros would pass for empty ones."""
    at = 0
    for end in frame_ends(data):
        if end > len(data) or not (data[at] or is_well_formed(data[at + 5 : end])):
            return False
        at = end
    return at == len(data) and (len(data) == 5 or any(data))


def _may_open_a_message(data: bytes) -> bool:
    """Whether data after a gap could start a message. That is checked once it is whole."""
    size = int.from_bytes(data[1:5], "big")
    return len(data) >= 5 and data[0] < 2 and 0 < size <= _LARGEST_UNANNOUNCED
