"""The table of framings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from os import PathLike
from typing import Literal, NamedTuple, Protocol, TypeAlias

from ...errors import DecodeError, quote
from ...wire import MAX_SIZE, check_size, decode_varint, encode_varint, overrun
from ..containers import snappy
from ..containers.compression import Inflating, compression_of, deflater, inflate
from ..source import Reader, Source, read_up_to
from . import tfrecord

Read: TypeAlias = Callable[[int], bytes]

SUCCESS = b"grpc-status:0\r\n"

_COMPRESSED = 0x01
_CONNECT_END = 0x02
TRAILER = 0x80
# By framing: the flags of its trailer, and the trailer for success.
_ENDINGS = {"grpc-web": (TRAILER, SUCCESS), "connect": (_CONNECT_END, b"{}")}


class Writer(Protocol):
    def write(self, data: bytes, /) -> object: ...


class Frame(NamedTuple):
    """One message's bytes, decompressed, and the `offset` of its header in the stream."""

    data: bytes
    offset: int
    compressed: bool = False
    trailer: bool = False  # gRPC-Web's last frame, which holds HTTP headers and no message.
    damage: DecodeError | None = None  # Set only by `salvage_frames`.


class Framing(NamedTuple):
    """One way to keep messages apart."""

    # Takes `(read, max_size)` and yields frames as they are stored. The last may be damaged.
    frames: Callable[[Read, int], Iterator[Frame]]
    wrap: Callable[[bytes], bytes]
    # Whether some first bytes are this framing's and no bare message's. None if they cannot say.
    opens: Callable[[bytes], bool] | None
    is_recognised: bool = True
    is_file: bool = False  # Its opening is a checksum and so certain, and it is compressed whole.
    may_open: Callable[[bytes], bool] = lambda start: False  # For one whose `opens` is None.


def _behind_lengths(
    header: Callable[[bytes, Read], tuple[int, int, int]], name: str, read: Read, max_size: int
) -> Iterator[Frame]:
    """`header` takes a frame's first byte, and gives `(flags, payload's size, its own size)`."""
    offset = 0
    while first := read(1):
        data, flags = b"", 0
        try:
            flags, size, used = header(first, read)
            check_size(size, max_size)
            data = read_up_to(read, size)
            if len(data) < size:
                raise overrun("declares", size, len(data), offset)
        except DecodeError as error:
            error.subject, error.offset = f"the {name} frame", offset
            yield Frame(data, offset, bool(flags & _COMPRESSED), flags >= TRAILER, error)
            return
        yield Frame(data, offset, bool(flags & _COMPRESSED), flags >= TRAILER)
        offset += used + size


def _varint_header(header: bytes, read: Read) -> tuple[int, int, int]:
    while header[-1] > 127 and len(header) < 10 and (byte := read(1)):
        header += byte
    return 0, *decode_varint(header)


def _web_header(first: bytes, read: Read) -> tuple[int, int, int]:
    flags, length = first[0], read_up_to(read, 4)
    if flags & ~_COMPRESSED == _CONNECT_END:
        flags ^= _CONNECT_END | TRAILER
    if flags & ~(_COMPRESSED | TRAILER):
        error = DecodeError(f"has the invalid flags 0x{flags:02x}")
        error.hint = "" if (first + length).strip() else "a newline was added after good bytes"
        raise error
    if len(length) < 4:
        raise DecodeError(f"is cut off after {1 + len(length)} of its 5 header bytes")
    return flags, int.from_bytes(length, "big"), 5


def _grpc_header(first: bytes, read: Read) -> tuple[int, int, int]:
    if first[0] & ~_COMPRESSED == TRAILER:
        raise DecodeError("is a gRPC-Web trailer; read the stream as grpc-web")
    if first[0] & ~_COMPRESSED == _CONNECT_END:
        raise DecodeError(
            f"has the invalid flags 0x{first[0]:02x}, which end a stream of Connect's"
        )
    return _web_header(first, read)


def is_connects(trailer: bytes) -> bool:
    """Whether a trailer is Connect's, which is JSON, and not gRPC-Web's, which is headers."""
    return trailer.lstrip().startswith(b"{")


def grpc_frame(data: bytes, flags: int = 0) -> bytes:
    return bytes((flags,)) + len(data).to_bytes(4, "big") + data


def _opens_as_grpc(start: bytes) -> bool:
    # No tag is 0 or 1, nor a padded 0.
    return start[:1] in (b"\0", b"\1") or start[:2] == b"\x80\0"


def _records(read: Read, max_size: int) -> Iterator[Frame]:
    for data, offset, damage in tfrecord.records(read, max_size):
        yield Frame(data, offset, False, False, damage)


def _four_bytes(order: Literal["big", "little"]) -> Framing:
    def header(first: bytes, read: Read) -> tuple[int, int, int]:
        if len(length := first + read_up_to(read, 3)) < 4:
            raise DecodeError(f"is cut off after {len(length)} of its 4 header bytes")
        return 0, int.from_bytes(length, order), 4

    return Framing(
        partial(_behind_lengths, header, "length-prefixed"),
        lambda data: len(data).to_bytes(4, order) + data,
        None,
        may_open=lambda start: 0 < int.from_bytes(start[:4], order) < 1 << 26,
    )


# gRPC and Connect differ from gRPC-Web only in their trailers, so it is that which is looked for.
TABLE = {
    "tfrecord": Framing(_records, tfrecord.wrap, tfrecord.opens, is_file=True),
    "grpc": Framing(
        partial(_behind_lengths, _grpc_header, "grpc"),
        grpc_frame,
        _opens_as_grpc,
        is_recognised=False,
    ),
    "grpc-web": Framing(partial(_behind_lengths, _web_header, "grpc"), grpc_frame, _opens_as_grpc),
    "delimited": Framing(
        partial(_behind_lengths, _varint_header, "delimited"),
        lambda data: encode_varint(len(data)) + data,
        None,
        may_open=lambda start: start[:3] != b"\0\0\0",
    ),
    "connect": Framing(
        partial(_behind_lengths, _web_header, "connect"), grpc_frame, _opens_as_grpc, False
    ),
    "length-be": _four_bytes("big"),
    "length-le": _four_bytes("little"),
}
FRAMINGS = ("none", *TABLE)


def _framing(name: str) -> Framing:
    if name not in TABLE:
        raise ValueError(f"the framing is one of {', '.join(TABLE)}, not {quote(name)}")
    return TABLE[name]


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
    """As `read_frames`, but a damaged frame is yielded, with what there is of it.

    It is the last, unless it is a TFRecord that fails a checksum. Then the next sound one follows.
    """
    if isinstance(source, (str, PathLike)):
        raise TypeError('expected bytes or a binary stream, such as open(path, "rb") gives')
    stream: Reader = source if hasattr(source, "read") else BytesIO(source)
    row, inflating = _framing(framing), None
    if row.is_file:
        stream = stream if isinstance(stream, Source) else Source(stream)
        start = stream.peek(tfrecord.HEADER)
        if compression_of(start) and not tfrecord.opens(start):
            stream = inflating = Inflating(stream)
        elif not tfrecord.opens(start) and tfrecord.opens(snappy.start_of_records(stream.peek(68))):
            stream = inflating = Inflating(stream, snappy.record_pieces)
    for each in row.frames(stream.read, max_size):
        if each.compressed:
            try:
                data, damage = inflate(each.data, max_size)
            except DecodeError as error:
                data, damage = b"", error
            if damage:
                damage.context = f"the frame at offset {each.offset}"
            each = each._replace(data=data, damage=each.damage or damage)
        yield each
        if each.damage and each.damage.code != "checksum":
            return
    if inflating and inflating.damage:
        yield Frame(b"", 0, damage=inflating.damage)


def write_frames(
    stream: Writer,
    messages: Iterable[bytes | Frame],
    framing: str = "grpc",
    *,
    compression: Literal["gzip", "zlib"] | None = None,
) -> None:
    """Write each encoded message, or each frame that was read, as a frame.

    gRPC-Web and Connect keep the trailers among them, and if there is none, end with one for
    success. The other framings have no place for a trailer. `compression` is of each frame in gRPC,
    and of the whole stream in TFRecord.
    """
    row, has_trailer = _framing(framing), False
    if compression not in (None, "gzip", "zlib") or (compression and not row.opens):
        raise ValueError("only gRPC and TFRecord can be compressed, with gzip or zlib")
    whole = deflater(compression) if compression and row.is_file else None
    for each in messages:
        data = each.data if isinstance(each, Frame) else each
        if hasattr(data, "__descriptor__"):
            raise TypeError("expected a message's bytes, such as tfwire.encode gives")
        if isinstance(each, Frame) and each.trailer:
            if framing in _ENDINGS:
                if is_connects(data) != (framing == "connect"):
                    from .trailers import translated

                    data = translated(data)
                stream.write(grpc_frame(data, _ENDINGS[framing][0]))
                has_trailer = True
        elif whole:
            stream.write(whole.compress(row.wrap(data)))
        elif compression:
            packer = deflater(compression)
            stream.write(grpc_frame(packer.compress(data) + packer.flush(), _COMPRESSED))
        else:
            stream.write(row.wrap(data))
    if whole:
        stream.write(whole.flush())
    if framing in _ENDINGS and not has_trailer:
        stream.write(grpc_frame(_ENDINGS[framing][1], _ENDINGS[framing][0]))
