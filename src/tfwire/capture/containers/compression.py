"""Undoing gzip, zlib, zstd and bare Snappy within a size limit, and making compressors."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from io import BytesIO
from typing import Any

from ...errors import DecodeError
from ...wire import check_size
from ..source import HEAD, Reader, Source, read_up_to
from . import snappy

GZIP_MAGIC = b"\x1f\x8b"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SNAPPY_MAGIC = b"\xff\x06\0\0sNaPpY"
_STEP = 1 << 16
_PIECE = 1 << 20
_HELD_UNCOUNTED = 16 << 20


def _zlib() -> Any:
    try:
        import zlib
    except ImportError:
        raise DecodeError("the input is compressed, and this Python has no zlib") from None
    return zlib


def compression_of(start: bytes) -> str | None:
    """The compression that `start` announces, if any. A bare message can pass for zlib."""
    if start[:2] == GZIP_MAGIC:
        return "gzip"
    if start.startswith((_ZSTD_MAGIC, _SNAPPY_MAGIC)):
        return "zstd" if start.startswith(_ZSTD_MAGIC) else "snappy"
    # By RFC 1950: deflate, a window of up to 32 KB, no dictionary, and a multiple of 31.
    header = int.from_bytes(start[:2], "big")
    return "zlib" if header & 0x8F20 == 0x0800 and header % 31 == 0 else None


def deflater(compression: str) -> Any:
    """A `zlib` compressor that writes "gzip" or "zlib"."""
    zlib = _zlib()
    return zlib.compressobj(wbits=zlib.MAX_WBITS | (16 if compression == "gzip" else 0))


def _pieces(source: Reader) -> Iterator[bytes]:
    source = source if isinstance(source, Source) else Source(source)
    name = compression_of(source.peek(len(_SNAPPY_MAGIC)))
    if name == "snappy":
        raise DecodeError("this is compressed in Snappy's framing format; unpack it first")
    yield from _zstd_pieces(source) if name == "zstd" else _zlib_pieces(source)


def _zstd_pieces(source: Reader) -> Iterator[bytes]:
    try:
        zstd = import_module("compression.zstd")
    except ImportError:
        raise DecodeError("this is compressed with zstd, which takes Python 3.14 to read") from None
    try:
        yield from iter(partial(zstd.ZstdFile(source).read1, _PIECE), b"")
    except (zstd.ZstdError, EOFError) as error:
        raise DecodeError(f"the zstd data is damaged or cut off ({error})") from None


def _zlib_pieces(source: Reader) -> Iterator[bytes]:
    zlib, stream, size = _zlib(), None, 0
    try:
        while block := source.read(_STEP):
            size += len(block)
            while block or (stream and not stream.eof):
                if stream and stream.eof and not (block := block.lstrip(b"\0")):
                    break  # Tapes and object stores pad a file with zeros.
                if stream is None or stream.eof:  # A gzip file may have several members.
                    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
                piece = stream.decompress(block, _PIECE)
                block = stream.unused_data if stream.eof else stream.unconsumed_tail
                if piece:
                    yield piece
                elif not block:
                    break
    except zlib.error as error:
        detail = str(error).rpartition(": ")[2]
        raise DecodeError(
            f"the compressed data is damaged, or not gzip or zlib ({detail})"
        ) from None
    if stream is None or not stream.eof:
        raise DecodeError(f"the compressed data is cut off after {size} bytes")


class Inflating:
    """A stream of what `source` holds. It ends early at any `damage`, which it then keeps."""

    def __init__(
        self, source: Reader, pieces: Callable[[Reader], Iterator[bytes]] = _pieces
    ) -> None:
        self.damage: DecodeError | None = None
        self._pieces = pieces(source)
        self._piece = BytesIO()

    def read(self, size: int) -> bytes:
        if data := self._piece.read(size):
            return data
        try:
            self._piece = BytesIO(next(self._pieces, b""))
        except DecodeError as error:
            self.damage = error
        return self._piece.read(size)


def inflate_start(data: bytes) -> bytes:
    """The first of what `data` holds, or nothing if it is damaged: enough to detect what it is."""
    return read_up_to(Inflating(BytesIO(data)).read, HEAD)


def is_zlib(head: bytes) -> bool:
    """Whether an input that starts as zlib does goes on so: to its checksum, or past its `head`."""
    stream, size = Inflating(BytesIO(head)), 0
    while size < _HELD_UNCOUNTED and (piece := stream.read(_PIECE)):
        size += len(piece)
    return stream.damage is None or (len(head) >= HEAD and size >= HEAD // 2)


def inflate(data: bytes, max_size: int) -> tuple[bytes, DecodeError | None]:
    """What `data` holds up to any damage, and the damage. Raises DecodeError past `max_size`.

    A large result is counted before it is kept, so a bomb is refused without filling memory.
    """
    is_unmarked = not compression_of(data[: len(_SNAPPY_MAGIC)])
    if is_unmarked and (inside := snappy.if_bare(data, max_size)) is not None:
        return inside, None  # Some gRPC peers send bare Snappy.
    kept, size, damage = BytesIO(), 0, None
    try:
        for piece in _pieces(BytesIO(data)):
            size += len(piece)
            if size > max_size:
                break
            if size <= _HELD_UNCOUNTED:
                kept.write(piece)
    except DecodeError as error:
        damage = error
    check_size(size, max_size, "the decompressed data")
    if size > _HELD_UNCOUNTED:
        kept = BytesIO()
        with suppress(DecodeError):
            kept.writelines(_pieces(BytesIO(data)))
    return kept.getvalue(), damage
