"""The framings that put a length before each message: gRPC's, a varint, or four bytes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from struct import Struct
from typing import Literal, NamedTuple, TypeAlias

from ...errors import DecodeError
from ...wire import check_size, decode_varint, overrun
from ..source import Source, read_up_to
from .frame import Frame, FrameBatch

Read: TypeAlias = Callable[[int], bytes]

COMPRESSED, CONNECT_END, TRAILER = 0x01, 0x02, 0x80  # The flags of a gRPC frame.

_GRPC_HEADER = Struct(">BI")


class Prefix(NamedTuple):
    """`header` reads and checks one frame's header: `(flags, payload's size, its own size)`.

    `split` is the fast path. It takes a buffer, a position and the size limit, and returns the
    plain frames that are whole there, with where each starts and then where the last ends.
    """

    name: str
    header: Callable[[bytes, Read], tuple[int, int, int]]
    split: Callable[[bytes, int, int], tuple[list[bytes], list[int]]]

    def frames(self, source: Source, max_size: int) -> Iterator[Frame | FrameBatch]:
        """The frames as they are stored. The last may be damaged."""
        offset = 0
        while True:
            buffer, at = source.buffered()
            messages, starts = self.split(buffer, at, max_size)
            if messages:
                size = starts.pop() - at
                source.skip(size)
                yield FrameBatch(messages, [start - at + offset for start in starts])
            elif first := source.read(1):
                frame, size = self._frame(first, source.read, offset, max_size)
                yield frame
                if frame.damage:
                    return
            else:
                return
            offset += size

    def _frame(self, first: bytes, read: Read, offset: int, max_size: int) -> tuple[Frame, int]:
        data, flags, used, damage = b"", 0, 0, None
        try:
            flags, size, used = self.header(first, read)
            check_size(size, max_size)
            data = read_up_to(read, size)
            if len(data) < size:
                raise overrun("declares", size, len(data), offset)
        except DecodeError as error:
            error.subject, error.offset, damage = f"the {self.name} frame", offset, error
        frame = Frame(data, offset, bool(flags & COMPRESSED), flags >= TRAILER, damage)
        return frame, used + len(data)


def _split_fixed(header: Struct, b: bytes, at: int, max_size: int) -> tuple[list[bytes], list[int]]:
    messages, starts = [], [at]
    unpack, width, end = header.unpack_from, header.size, len(b)
    while (start := at + width) <= end:
        flags, size = unpack(b, at)
        if flags or (at := start + size) > end or size > max_size:
            break
        messages.append(b[start:at])
        starts.append(at)
    return messages, starts


def _split_varint(b: bytes, at: int, max_size: int) -> tuple[list[bytes], list[int]]:
    messages, starts, end = [], [at], len(b)
    while at < end:
        size, start = b[at], at + 1
        if size > 127:
            if start == end or b[start] > 127:
                break
            size, start = size - 128 + (b[start] << 7), start + 1
        if (at := start + size) > end or size > max_size:
            break
        messages.append(b[start:at])
        starts.append(at)
    return messages, starts


def _varint_header(header: bytes, read: Read) -> tuple[int, int, int]:
    while header[-1] > 127 and len(header) < 10 and (byte := read(1)):
        header += byte
    return 0, *decode_varint(header)


def _web_header(first: bytes, read: Read) -> tuple[int, int, int]:
    flags, length = first[0], read_up_to(read, 4)
    if flags & ~COMPRESSED == CONNECT_END:
        flags ^= CONNECT_END | TRAILER
    if flags & ~(COMPRESSED | TRAILER):
        error = DecodeError(f"has the invalid flags 0x{flags:02x}")
        error.hint = "" if (first + length).strip() else "a newline was added after good bytes"
        raise error
    if len(length) < 4:
        raise DecodeError(f"is cut off after {1 + len(length)} of its 5 header bytes", code="cut")
    return flags, int.from_bytes(length, "big"), 5


def _grpc_header(first: bytes, read: Read) -> tuple[int, int, int]:
    if first[0] & ~COMPRESSED == TRAILER:
        raise DecodeError("is a gRPC-Web trailer; read the stream as grpc-web")
    if first[0] & ~COMPRESSED == CONNECT_END:
        raise DecodeError(
            f"has the invalid flags 0x{first[0]:02x}, which end a stream of Connect's"
        )
    return _web_header(first, read)


def _four_bytes(order: Literal["big", "little"]) -> Prefix:
    def header(first: bytes, read: Read) -> tuple[int, int, int]:
        if len(length := first + read_up_to(read, 3)) < 4:
            raise DecodeError(f"is cut off after {len(length)} of its 4 header bytes", code="cut")
        return 0, int.from_bytes(length, order), 4

    layout = Struct(">0sI" if order == "big" else "<0sI")  # Its flags are an empty string.
    return Prefix("length-prefixed", header, partial(_split_fixed, layout))


def grpc_frame(data: bytes, flags: int = 0) -> bytes:
    return _GRPC_HEADER.pack(flags, len(data)) + data


GRPC = Prefix("grpc", _grpc_header, partial(_split_fixed, _GRPC_HEADER))
GRPC_WEB = GRPC._replace(header=_web_header)
CONNECT = GRPC_WEB._replace(name="connect")
DELIMITED = Prefix("delimited", _varint_header, _split_varint)
BIG_ENDIAN, LITTLE_ENDIAN = _four_bytes("big"), _four_bytes("little")
