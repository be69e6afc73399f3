"""Undoing gzip and zlib, within a limit. `zlib` is imported only here, and only when needed."""

from __future__ import annotations

from contextlib import suppress

from ..errors import DecodeError
from ..wire import check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

GZIP_MAGIC = b"\x1f\x8b"

_STEP = 1 << 16
_PIECE = 1 << 20
_HELD_UNCOUNTED = 16 << 20


def _pieces(data: bytes) -> Iterator[bytes]:
    try:
        import zlib
    except ImportError:
        raise DecodeError("the input is compressed, and this Python has no zlib") from None
    stream = None
    try:
        for start in range(0, len(data), _STEP):
            block = data[start : start + _STEP]
            while block or (stream and not stream.eof):
                if stream is None or stream.eof:  # A gzip file may have several members.
                    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
                piece = stream.decompress(block, _PIECE)
                block = stream.unused_data if stream.eof else stream.unconsumed_tail
                yield piece
                if not (piece or block):
                    break
    except zlib.error as error:
        detail = str(error).rpartition(": ")[2]
        raise DecodeError(
            f"the compressed data is damaged, or not gzip or zlib ({detail})"
        ) from None
    if stream is None or not stream.eof:
        raise DecodeError(f"the compressed data is cut off after {len(data)} bytes")


def inflate_start(data: bytes) -> bytes:
    """The first of what `data` holds, or nothing if it is damaged: enough to tell what it is."""
    try:
        return next(_pieces(data))
    except DecodeError:
        return b""


def inflate(data: bytes, max_size: int) -> tuple[bytes, DecodeError | None]:
    """What `data` holds up to any damage, and the damage. Raises DecodeError past `max_size`.

    A large result is counted before it is kept, so a bomb is refused without filling memory.
    """
    kept, size, damage = [], 0, None
    try:
        for piece in _pieces(data):
            size += len(piece)
            if size > max_size:
                break
            if size <= _HELD_UNCOUNTED:
                kept.append(piece)
    except DecodeError as error:
        damage = error
    check_size(size, max_size, "the decompressed data")
    if size > _HELD_UNCOUNTED:
        kept.clear()
        with suppress(DecodeError):
            for piece in _pieces(data):
                kept.append(piece)
    return b"".join(kept), damage
