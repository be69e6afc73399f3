"""Writing a framed stream."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, Protocol

from ..containers.compression import deflater
from .frame import Frame
from .prefixed import COMPRESSED, CONNECT_END, TRAILER, grpc_frame
from .table import SUCCESS, framing_named, is_connects

# By framing: the flags of its trailer, and the trailer for success.
ENDINGS = {"grpc-web": (TRAILER, SUCCESS), "connect": (CONNECT_END, b"{}")}


class Writer(Protocol):
    def write(self, data: bytes, /) -> object: ...


class FrameWriter:
    """What `write_frames` does, a batch of messages at a time. `finish` ends the stream."""

    def __init__(self, stream: Writer, framing: str, compression: str | None) -> None:
        row = framing_named(framing)
        if compression not in (None, "gzip", "zlib") or (compression and not row.opens):
            raise ValueError("only gRPC and TFRecord can be compressed, with gzip or zlib")
        self._stream, self._framing, self._compression = stream, framing, compression
        self._deflater = deflater(compression) if compression and row.is_file else None
        self._wrap = self._compressed if compression and not row.is_file else row.wrap
        self._has_trailer = False

    def write(self, messages: Iterable[bytes]) -> None:
        data = b"".join(map(self._wrap, messages))
        self._stream.write(self._deflater.compress(data) if self._deflater else data)

    def _compressed(self, data: bytes) -> bytes:
        packer = deflater(str(self._compression))
        return grpc_frame(packer.compress(data) + packer.flush(), COMPRESSED)

    def write_trailer(self, data: bytes) -> None:
        if self._framing in ENDINGS:
            if is_connects(data) != (self._framing == "connect"):
                from ..calls.status import translated

                data = translated(data)
            self._stream.write(grpc_frame(data, ENDINGS[self._framing][0]))
            self._has_trailer = True

    def finish(self) -> None:
        if self._deflater:
            self._stream.write(self._deflater.flush())
        if self._framing in ENDINGS and not self._has_trailer:
            self.write_trailer(ENDINGS[self._framing][1])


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
    writer = FrameWriter(stream, framing, compression)
    for each in messages:
        if not isinstance(each, Frame):
            if hasattr(each, "__descriptor__"):
                raise TypeError("expected a message's bytes, such as tfwire.encode gives")
            writer.write((each,))
        elif each.trailer:
            writer.write_trailer(each.data)
        else:
            writer.write((each.data,))
    writer.finish()
