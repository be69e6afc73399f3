"""Streams of messages: gRPC, gRPC-Web and varint-delimited. One frame is in memory at a time."""

from __future__ import annotations

from dataclasses import dataclass
from io import BytesIO

from ..errors import DecodeError, quote
from ..wire import MAX_SIZE, check_size, decode_varint, encode_varint, overrun
from .inflate import inflate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Literal, Protocol

    class Reader(Protocol):
        def read(self, size: int, /) -> bytes: ...

    class Writer(Protocol):
        def write(self, data: bytes, /) -> object: ...


FRAMINGS = ("none", "grpc", "grpc-web", "delimited")

COMPRESSED = 0x01
TRAILER = 0x80
_STEP = 1 << 20


@dataclass(slots=True)
class Frame:
    """One message's bytes, decompressed, and the `offset` of its header in the stream."""

    data: bytes
    offset: int
    compressed: bool = False
    trailer: bool = False  # gRPC-Web's last frame, which holds HTTP headers and no message.
    damage: DecodeError | None = None  # Set only by `salvage_frames`, on the last frame.


def read_frames(
    source: bytes | Reader, framing: str = "grpc", *, max_size: int = MAX_SIZE
) -> Iterator[Frame]:
    """Yield each frame as it arrives. A stream that stops inside a frame raises DecodeError.

    `max_size` bounds each message, before and after decompression, and not the stream.
    """
    for each in salvage_frames(source, framing, max_size=max_size):
        if each.damage:
            raise each.damage
        yield each


def salvage_frames(
    source: bytes | Reader, framing: str = "grpc", *, max_size: int = MAX_SIZE
) -> Iterator[Frame]:
    """As `read_frames`, but a damaged frame is yielded last, with what there is of it."""
    for each in raw_frames(source, framing, max_size):
        if each.compressed:
            try:
                each.data, damage = inflate(each.data, max_size)
            except DecodeError as error:
                each.data, damage = b"", error
            if damage and not each.damage:
                damage.context = f"the frame at offset {each.offset}"
                each.damage = damage
        yield each
        if each.damage:
            return


def raw_frames(source: bytes | Reader, framing: str, max_size: int) -> Iterator[Frame]:
    """Frames as they are stored, still compressed. The last may be damaged."""
    _check_name(framing)
    read = (source if hasattr(source, "read") else BytesIO(source)).read
    offset = 0
    while header := read(1):
        each = Frame(b"", offset)
        try:
            if framing == "delimited":
                size, used = _varint_header(header, read)
            else:
                size, used = _grpc_header(header + _read_up_to(read, 4), each, framing), 5
            check_size(size, max_size)
            each.data = _read_up_to(read, size)
            if len(each.data) < size:
                raise overrun("declares", size, len(each.data), offset)
        except DecodeError as error:
            error.subject, error.offset, each.damage = f"the {framing} frame", offset, error
            yield each
            return
        yield each
        offset += used + size


def _varint_header(header: bytes, read: Callable[[int], bytes]) -> tuple[int, int]:
    while header[-1] > 127 and len(header) < 10 and (byte := read(1)):
        header += byte
    return decode_varint(header)


def _grpc_header(header: bytes, into: Frame, framing: str) -> int:
    flags = header[0]
    if flags & ~(COMPRESSED | TRAILER):
        error = DecodeError(f"has the invalid flags 0x{flags:02x}")
        error.hint = "" if header.strip() else "a newline was added after good bytes"
        raise error
    if flags & TRAILER and framing != "grpc-web":
        raise DecodeError("is a gRPC-Web trailer; read the stream as grpc-web")
    if len(header) < 5:
        raise DecodeError(f"is cut off after {len(header)} of its 5 header bytes")
    into.compressed, into.trailer = bool(flags & COMPRESSED), bool(flags & TRAILER)
    return int.from_bytes(header[1:], "big")


def _read_up_to(read: Callable[[int], bytes], size: int) -> bytes:
    """In steps, because a length is only a claim, and `read` would reserve all of it."""
    pieces = []
    while size and (piece := read(min(size, _STEP))):
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)


def _check_name(framing: str) -> None:
    if framing not in FRAMINGS[1:]:
        raise ValueError(f"the framing is one of {', '.join(FRAMINGS[1:])}, not {quote(framing)}")


def write_frames(
    stream: Writer,
    messages: Iterable[bytes],
    framing: str = "grpc",
    *,
    compression: Literal["gzip", "zlib"] | None = None,
) -> None:
    """Write each encoded message as a frame. gRPC-Web ends with a trailer that reports success."""
    _check_name(framing)
    if compression not in (None, "gzip", "zlib") or (compression and framing == "delimited"):
        raise ValueError("only gRPC frames can be compressed, with gzip or zlib")
    for data in messages:
        if compression:
            import zlib

            packer = zlib.compressobj(wbits=zlib.MAX_WBITS | (16 if compression == "gzip" else 0))
            data = packer.compress(data) + packer.flush()
        if framing == "delimited":
            stream.write(encode_varint(len(data)) + data)
        else:
            stream.write(_grpc_frame(COMPRESSED if compression else 0, data))
    if framing == "grpc-web":
        stream.write(_grpc_frame(TRAILER, b"grpc-status:0\r\n"))


def _grpc_frame(flags: int, data: bytes) -> bytes:
    return bytes((flags,)) + len(data).to_bytes(4, "big") + data
