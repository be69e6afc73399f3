"""A checkpoint's index, which is a table as LevelDB's table_format.md describes."""

from __future__ import annotations

from collections.abc import Iterator

from ..capture.containers import snappy
from ..capture.containers.foreign import TABLE_MAGIC
from ..capture.framing.tfrecord import masked_crc
from ..errors import DecodeError
from ..wire import decode_varint

LARGEST_INDEX = 256 << 20  # As a file, and with its blocks and its keys spelt out.

_FOOTER = 48
_TRAILER = 5  # After each block: how it is compressed, and a checksum.


def read_table(data: bytes) -> dict[bytes, bytes]:
    """Every key and value. Raises DecodeError."""
    if len(data) < _FOOTER or not data.endswith(TABLE_MAGIC):
        raise DecodeError("it does not end as an index does; it may be cut off")
    footer = data[-_FOOTER:]
    after_meta = decode_varint(footer, decode_varint(footer)[1])[1]
    table, size, reached = {}, 0, 0
    for _, handle in _pairs(_block(data, footer[after_meta:])):
        # Blocks follow one another, so none can be made to count many times over.
        if (start := decode_varint(handle)[0]) < reached:
            raise DecodeError("two of its blocks overlap")
        reached = start + decode_varint(handle, decode_varint(handle)[1])[0] + _TRAILER
        for key, value in _pairs(_block(data, handle)):
            table[key] = value
            if (size := size + len(key) + len(value)) > LARGEST_INDEX:
                raise DecodeError(f"it holds more than the limit of {LARGEST_INDEX >> 20} MB")
    return table


def _block(data: bytes, handle: bytes) -> bytes:
    start, at = decode_varint(handle)
    end = start + decode_varint(handle, at)[0]
    if end + _TRAILER > len(data) - _FOOTER:
        raise DecodeError("a block lies past its end")
    if masked_crc(data[start : end + 1]) != data[end + 1 : end + _TRAILER]:
        raise DecodeError(f"the block at offset {start} fails its checksum")
    if data[end] > 1:
        raise DecodeError(f"the block at offset {start} has an unknown compression")
    return snappy.decompress(data[start:end], LARGEST_INDEX) if data[end] else data[start:end]


def _pairs(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each key is stored as how much it shares with the one before, and the rest."""
    end = len(block) - 4 - 4 * int.from_bytes(block[-4:], "little")
    if end < 0:
        raise DecodeError("a block is too short for its restart points")
    at, key = 0, b""
    while at < end:
        shared, at = decode_varint(block, at, end)
        own, at = decode_varint(block, at, end)
        size, at = decode_varint(block, at, end)
        if shared > len(key) or at + own + size > end:
            raise DecodeError("an entry does not fit its block")
        key, at = key[:shared] + block[at : at + own], at + own + size
        yield key, block[at - size : at]
