"""The table of framings."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from ...errors import quote
from ...wire import encode_varint
from ..source import Source
from . import prefixed, tfrecord
from .frame import Frame, FrameBatch
from .prefixed import Prefix, grpc_frame

SUCCESS = b"grpc-status:0\r\n"


class Framing(NamedTuple):
    """One way to keep messages apart."""

    # Takes a source and the size limit, and yields frames as they are stored.
    frames: Callable[[Source, int], Iterator[Frame | FrameBatch]]
    wrap: Callable[[bytes], bytes]
    # Whether some first bytes are this framing's and no bare message's. None if they cannot say.
    opens: Callable[[bytes], bool] | None
    is_recognised: bool = True
    is_file: bool = False  # Its opening is a checksum and so certain, and it is compressed whole.
    may_open: Callable[[bytes], bool] = lambda start: False  # For one whose `opens` is None.


def is_connects(trailer: bytes) -> bool:
    """Whether a trailer is Connect's, which is JSON, and not gRPC-Web's, which is headers."""
    return trailer.lstrip().startswith(b"{")


def _opens_as_grpc(start: bytes) -> bool:
    # No tag is 0 or 1, nor a padded 0.
    return start[:1] in (b"\0", b"\1") or start[:2] == b"\x80\0"


def _delimited(data: bytes) -> bytes:
    return (b"%c" % size if (size := len(data)) < 128 else encode_varint(size)) + data


def _four_bytes(prefix: Prefix, order: Literal["big", "little"]) -> Framing:
    return Framing(
        prefix.frames,
        lambda data: len(data).to_bytes(4, order) + data,
        None,
        may_open=lambda start: 0 < int.from_bytes(start[:4], order) < 1 << 26,
    )


# gRPC and Connect differ from gRPC-Web only in their trailers, so it is that which is looked for.
TABLE = {
    "tfrecord": Framing(tfrecord.records, tfrecord.wrap, tfrecord.opens, is_file=True),
    "grpc": Framing(prefixed.GRPC.frames, grpc_frame, _opens_as_grpc, is_recognised=False),
    "grpc-web": Framing(prefixed.GRPC_WEB.frames, grpc_frame, _opens_as_grpc),
    "delimited": Framing(
        prefixed.DELIMITED.frames, _delimited, None, may_open=lambda start: start[:3] != b"\0\0\0"
    ),
    "connect": Framing(prefixed.CONNECT.frames, grpc_frame, _opens_as_grpc, is_recognised=False),
    "length-be": _four_bytes(prefixed.BIG_ENDIAN, "big"),
    "length-le": _four_bytes(prefixed.LITTLE_ENDIAN, "little"),
}
FRAMINGS = ("none", *TABLE)


def framing_named(name: str) -> Framing:
    if name not in TABLE:
        raise ValueError(f"the framing is one of {', '.join(TABLE)}, not {quote(name)}")
    return TABLE[name]
