"""A checkpoint's index, which is a table as LevelDB's table_format.md describes."""

from __future__ import annotations

from collections.abc import Iterator
from os import SEEK_END
from typing import BinaryIO

from ..capture.containers import snappy
from ..capture.framing.tfrecord import masked_crc
from ..capture.locating.checkpoints import TABLE_MAGIC
from ..errors import DecodeError
from ..wire import decode_varint

LARGEST_INDEX = 256 << 20  # As a file, and with its blocks and its keys expanded.

_FOOTER = 48
_TRAILER = 5  # After each block: how it is compressed, and a checksum.


def read_table(file: BinaryIO) -> dict[bytes, bytes]:
    """Every key and value. Raises DecodeError."""
    table, size = {}, 0
    for _, start, end in blocks_of(file):
        for key, value in pairs_in(file, start, end):
            table[key] = value
            if (size := size + len(key) + len(value)) > LARGEST_INDEX:
                raise DecodeError(f"it holds more than the limit of {LARGEST_INDEX >> 20} MB")
    return table


def blocks_of(file: BinaryIO) -> list[tuple[bytes, int, int]]:
    """For each block: a key that none of its own is past, and where it starts and ends."""
    file.seek(max(0, file.seek(0, SEEK_END) - _FOOTER))
    if len(footer := file.read()) < _FOOTER or not footer.endswith(TABLE_MAGIC):
        raise DecodeError("it does not end as an index does; it may be cut off")
    index_start, index_end, _ = _span(footer, _span(footer)[2])  # The first is of unused metadata.
    blocks, reached, size = [], 0, 0
    for key, handle in pairs_in(file, index_start, index_end):
        start, end, _ = _span(handle)
        # Blocks follow one another, so none can be made to count many times over.
        if start < reached:
            raise DecodeError("two of its blocks overlap")
        if (size := size + len(key)) > LARGEST_INDEX:
            raise DecodeError(f"it holds more than the limit of {LARGEST_INDEX >> 20} MB")
        blocks.append((key, start, end))
        reached = end + _TRAILER
    return blocks


def _span(handle: bytes, at: int = 0) -> tuple[int, int, int]:
    """Where a block starts and ends, by the offset and size at `at`, and where those two end."""
    start, at = decode_varint(handle, at)
    size, at = decode_varint(handle, at)
    return start, start + size, at


def _block(file: BinaryIO, start: int, end: int) -> bytes:
    if end + _TRAILER > file.seek(0, SEEK_END) - _FOOTER:
        raise DecodeError("a block lies past its end")
    file.seek(start)
    data = file.read(end + 1 - start)
    if masked_crc(data) != file.read(_TRAILER - 1):
        raise DecodeError(f"the block at offset {start} fails its checksum")
    if data[-1] > 1:
        raise DecodeError(f"the block at offset {start} has an unknown compression")
    return snappy.decompress(data[:-1], LARGEST_INDEX) if data[-1] else data[:-1]


def pairs_in(file: BinaryIO, start: int, stop: int) -> Iterator[tuple[bytes, bytes]]:
    """A block's keys and values. A key is stored as what it shares with the last, and the rest."""
    block = _block(file, start, stop)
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
