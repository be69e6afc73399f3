"""The TFRecord framing: a length, its checksum, the data, and its checksum, all little-endian."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from struct import Struct

from ...errors import DecodeError
from ...wire import check_size, overrun
from ..source import read_up_to
from .crc32c import crc32c, remainder

HEADER = 12

_NAME = r"""(?x) \btfevents\b | (?: \.tfrec(?:ords?)? (?:[-._]\d+)? | (?<!\.data)-\d+-of-\d+ )
    (?: \.(?:gz|gzip|z|zz|zlib|snappy) )? (?: -\d+-of-\d+ )? $"""
_ALL = 0xFFFFFFFF
_MASK = 0xA282EAD8
_BLOCK = 1 << 17
_MOST_REMEMBERED = 4096
_WORD = Struct("<I")
_TO_ALL_ONES = bytes.fromhex("54641f64")  # These take the register from 0 to its start.


def masked_crc(data: bytes) -> bytes:
    crc = crc32c(data)
    return _WORD.pack((crc >> 15 | crc << 17) + _MASK & _ALL)


def opens(start: bytes) -> bool:
    return len(start) >= HEADER and masked_crc(start[:8]) == start[8:HEADER]


def is_named(path: str) -> bool:
    """Whether a file's name says that it holds records: `a.tfrecord.gz`, `train-00001-of-00004`."""
    name = os.path.basename(path).lower()
    return bool(re.search(_NAME, name))


def wrap(data: bytes) -> bytes:
    length = len(data).to_bytes(8, "little")
    return b"".join((length, masked_crc(length), data, masked_crc(data)))


def _all_sound(records: list[tuple[bytes, int]], checksums: list[int]) -> bool:
    """Check many records as one, which for short ones is several times as quick.

    A record followed by its register is a multiple of the polynomial, and so are many in a row.
    """
    pieces: list[bytes] = []
    for (data, _), checksum in zip(records, checksums, strict=True):
        turned = checksum - _MASK & _ALL
        pieces += _TO_ALL_ONES, data, _WORD.pack(~(turned >> 17 | turned << 15) & _ALL)
    return not remainder(b"".join(pieces))


def records(
    read: Callable[[int], bytes], max_size: int
) -> Iterator[tuple[bytes, int, DecodeError | None]]:
    """`(data, offset, damage)` of each record. It goes on past damage while the lengths hold."""
    sizes: dict[bytes, int] = {}  # By each header that has been checked.
    block, base, number = b"", 0, 0
    while block := block or read(_BLOCK):
        found, checksums, at = [], [], 0
        while (size := sizes.get(block[at : at + HEADER], -1)) >= 0 or opens(
            header := block[at : at + HEADER]
        ):
            if size < 0:
                if len(sizes) > _MOST_REMEMBERED:
                    sizes.clear()
                size = sizes[header] = int.from_bytes(header[:8], "little")
            stop = at + HEADER + size
            if stop + 4 > len(block) or size > max_size:
                break
            found.append((block[at + HEADER : stop], base + at))
            checksums.append(_WORD.unpack_from(block, stop)[0])
            at = stop + 4
        if found and _all_sound(found, checksums):
            for data, offset in found:
                yield data, offset, None
            number += len(found)
        elif found:
            for (data, offset), checksum in zip(found, checksums, strict=True):
                number += 1
                is_sound = _all_sound([(data, offset)], [checksum])
                yield data, offset, None if is_sound else _placed(_bad_data(), number, offset)
        else:  # A record that runs past the block, or one that is damaged.
            data, at, damage = _one(block, read, max_size)
            number += 1
            yield data, base, damage and _placed(damage, number, base)
            if not at:
                return
        block, base = block[at:], base + at


def _bad_data() -> DecodeError:
    return DecodeError("has data that fails its checksum", code="checksum")


def _placed(damage: DecodeError, number: int, offset: int) -> DecodeError:
    damage.subject, damage.offset = f"record {number}", offset
    return damage


def _one(
    block: bytes, read: Callable[[int], bytes], max_size: int
) -> tuple[bytes, int, DecodeError | None]:
    """The record that `block` starts with, and its whole size, or 0 if that is not known."""

    def part(start: int, size: int) -> bytes:
        there = block[start : start + size]
        return there + read_up_to(read, size - len(there)) if there else read_up_to(read, size)

    data = b""
    try:
        header = part(0, HEADER)
        if len(header) < HEADER:
            raise DecodeError(f"is cut off after {len(header)} of its 12 header bytes", code="cut")
        if not opens(header):
            raise DecodeError("has a length that fails its checksum")
        check_size(size := int.from_bytes(header[:8], "little"), max_size)
        data = part(HEADER, size)
        checksum = part(HEADER + size, 4)
        if len(checksum) < 4:
            raise overrun("needs", size + 4, len(data) + len(checksum), 0)
    except DecodeError as error:
        error.hint = "the file is cut off, or is still being written" * (error.code == "cut")
        return data, 0, error
    if checksum == masked_crc(data):
        return data, HEADER + size + 4, None
    return data, HEADER + size + 4, _bad_data()
