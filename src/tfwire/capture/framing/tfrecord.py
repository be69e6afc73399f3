"""The TFRecord framing: a length, its checksum, the data, and its checksum, all little-endian."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator, Iterator
from functools import lru_cache
from io import BytesIO
from math import inf
from struct import Struct

from ...errors import DecodeError, count
from ...wire import check_size, overrun
from ..source import Source, read_up_to
from .crc32c import crc32c, remainder
from .frame import Frame, FrameBatch

HEADER = 12

_NAME = r"""(?x) \btfevents\b | (?: \.tfrec(?:ords?)? (?:[-._]\d+)? | (?<!\.data)-\d+-of-\d+ )
    (?: \.(?:gz|gzip|z|zz|zlib|snappy) )? (?: -\d+-of-\d+ )? $"""
_ALL = 0xFFFFFFFF
_MASK = 0xA282EAD8
_BLOCK = 1 << 17
_MOST_REMEMBERED = 4096
_WORD = Struct("<I")
_SEARCHED_AT_ONCE = (
    4 << 20
)  # Damage is reported after this much search, even if the search goes on.
# The upper half of a length, and then a checksum. Runs of zeros are passed over at C's speed.
_MIDDLE_OF_HEADER = rb"\0\0\0\0(?!\0\0\0\0)"
_TO_ALL_ONES = bytes.fromhex("54641f64")  # These take the register from 0 to its start.


def masked_crc(data: bytes) -> bytes:
    crc = crc32c(data)
    return _WORD.pack((crc >> 15 | crc << 17) + _MASK & _ALL)


def opens(start: bytes) -> bool:
    return len(start) >= HEADER and masked_crc(start[:8]) == start[8:HEADER]


def first_header(data: bytes) -> int | None:
    """Where the first length that passes its checksum starts."""
    search, at = re.compile(_MIDDLE_OF_HEADER).search, 4
    while found := search(data, at):
        at = found.start() + 1
        if opens(data[at - 5 : at + 7]):
            return at - 5
    return None


def is_named(path: str) -> bool:
    """Whether a file's name says that it holds records: `a.tfrecord.gz`, `train-00001-of-00004`."""
    name = os.path.basename(path).lower()
    return bool(re.search(_NAME, name))


@lru_cache(_MOST_REMEMBERED)
def _header(size: int) -> bytes:
    return (length := size.to_bytes(8, "little")) + masked_crc(length)


def wrap(data: bytes) -> bytes:
    return b"".join((_header(len(data)), data, masked_crc(data)))


def _all_intact(messages: list[bytes], checksums: list[bytes]) -> bool:
    """Check many records as one, which for short ones is several times as fast.

    A record followed by its register is a multiple of the polynomial, and so are many in a row.
    The checksums are unmasked together, as the 64-bit lanes of one integer.
    """
    ones = int.from_bytes(b"\1\0\0\0\0\0\0\0" * len(messages), "little")
    low = ones * _ALL
    rotated = int.from_bytes(b"\0\0\0\0".join(checksums), "little") + ones * (-_MASK & _ALL) & low
    registers = (rotated | rotated << 32) >> 17 & low ^ low
    # Each lane's upper half restarts the register for the next record.
    lanes = registers | ones * int.from_bytes(_TO_ALL_ONES, "little") << 32
    pieces = [_TO_ALL_ONES] * (2 * len(messages) + 1)
    pieces[1::2] = messages
    pieces[2::2] = Struct("8s" * len(messages)).unpack(lanes.to_bytes(8 * len(messages), "little"))
    return remainder(b"".join(pieces)) == _ALL


class _Stream:
    """Reads bytes, and takes back those that are to be read again."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._again: list[BytesIO] = []

    def read(self, size: int) -> bytes:
        while self._again:
            if data := self._again[-1].read(size):
                return data
            self._again.pop()
        return self._read(size)

    def put_back(self, data: bytes) -> None:
        if self._again:  # What has been read of the last is dropped, if that is most of it.
            last = self._again[-1]
            if 2 * last.tell() >= len(last.getvalue()):
                data += self._again.pop().read()
        self._again.append(BytesIO(data))

    def skip_to_header(self, limit: float) -> tuple[int, bool | None]:
        """How many bytes were skipped, and whether a header follows. None if it gave up."""
        skipped, tail = 0, b""
        while skipped < limit:
            if not (block := self.read(_BLOCK)):
                return skipped + len(tail), False
            block = tail + block
            if (at := first_header(block)) is not None:
                self.put_back(block[at:])
                return skipped + at, True
            tail = block[1 - HEADER :]
            skipped += len(block) - len(tail)
        self.put_back(tail)
        return skipped, None


def _split(
    block: bytes, base: int, max_size: int, sizes: dict[bytes, int]
) -> tuple[FrameBatch, list[bytes], int]:
    """The whole records that `block` starts with, their checksums, and where they end.

    `sizes` remembers the headers that have passed their own checksum.
    """
    messages, offsets, checksums, at, last = [], [], [], 0, len(block) - 4
    while True:
        start = at + HEADER
        if (size := sizes.get(header := block[at:start])) is None:
            if not opens(header):
                break
            if len(sizes) > _MOST_REMEMBERED:
                sizes.clear()
            size = sizes[header] = int.from_bytes(header[:8], "little")
        if (stop := start + size) > last or size > max_size:
            break
        messages.append(block[start:stop])
        offsets.append(base + at)
        at = stop + 4
        checksums.append(block[stop:at])
    return FrameBatch(messages, offsets), checksums, at


def records(source: Source, max_size: int) -> Iterator[Frame | FrameBatch]:
    """Each record. It goes on past whatever fails a checksum."""
    sizes: dict[bytes, int] = {}
    stream, block, base, number = _Stream(source.read), b"", 0, 0
    suspect, searched_twice = b"", 0  # The data and checksum of the last record, if they differ.
    while block := block or stream.read(_BLOCK):
        batch, checksums, at = _split(block, base, max_size, sizes)
        if checksums and _all_intact(batch.messages, checksums):
            yield batch
            number, suspect = number + len(checksums), b""
        elif checksums:
            for data, offset, checksum in zip(*batch, checksums, strict=True):
                number += 1
                suspect = b"" if checksum == masked_crc(data) else data + checksum
                yield Frame(
                    data, offset, damage=_placed(_bad_data(), number, offset) if suspect else None
                )
        elif len(block) < HEADER and (more := stream.read(_BLOCK)):
            block += more
        elif len(block) < HEADER or opens(block):
            number += 1
            data, checksum_bytes, damage = _one(block, stream.read, max_size)
            is_whole = len(checksum_bytes) == 4
            inner = None if is_whole or searched_twice > base else first_header(data)
            if damage and inner is not None:  # It was cut short, and then written after.
                searched_twice += len(data)
                stream.put_back(data[inner:] + checksum_bytes)
                block, suspect, offset, base = b"", b"", base, base + HEADER + inner
                cut = DecodeError(f"is cut short by a new record at offset {base}", code="checksum")
                yield Frame(b"", offset, damage=_placed(cut, number, offset))
                continue
            yield Frame(data, base, damage=damage and _placed(damage, number, base))
            if not is_whole:
                return
            at, suspect = HEADER + len(data) + 4, data + checksum_bytes if damage else b""
        else:
            number += 1
            # A record that was cut short and then written after holds the next one. Going back for
            # that is rationed, so that time stays linear.
            suspect = suspect if searched_twice <= base else b""
            searched_twice += len(suspect)
            stream.put_back(suspect + block)
            base = yield from _past_bad_length(stream, number, base, base - len(suspect))
            block = suspect = b""
        block, base = block[at:], base + at


def _past_bad_length(
    stream: _Stream, number: int, offset: int, at: int
) -> Generator[Frame, None, int]:
    """Search from `at` for the next record, report the gap, and return where it ends."""
    for limit in (_SEARCHED_AT_ONCE, inf):
        skipped, is_found = stream.skip_to_header(limit)
        at += skipped
        damage = DecodeError("has a length that fails its checksum", code="checksum")
        gap = count(at - offset, "byte")
        if is_found and at < offset:
            damage.hint = f"the one before was cut short by a new record at offset {at}"
        elif is_found:
            damage.hint = f"the next record is {gap} further on, at offset {at}"
        else:
            damage.hint = f"no record starts in the {'next' if is_found is None else 'last'} {gap}"
        yield Frame(b"", offset, damage=_placed(damage, number, offset))
        if is_found is not None:
            break
    return at


def _bad_data() -> DecodeError:
    return DecodeError("has data that fails its checksum", code="checksum")


def _placed(damage: DecodeError, number: int, offset: int) -> DecodeError:
    damage.subject, damage.offset = f"record {number}", offset
    return damage


def _one(
    block: bytes, read: Callable[[int], bytes], max_size: int
) -> tuple[bytes, bytes, DecodeError | None]:
    """`(data, checksum, damage)` of a record that starts in `block`, and may run past it.

    If it is cut off or too large, the checksum is not whole.
    """

    def part(start: int, size: int) -> bytes:
        there = block[start : start + size]
        return there + read_up_to(read, size - len(there)) if there else read_up_to(read, size)

    data = checksum = b""
    try:
        if len(block) < HEADER:
            raise DecodeError(f"is cut off after {len(block)} of its 12 header bytes", code="cut")
        check_size(size := int.from_bytes(block[:8], "little"), max_size)
        data = part(HEADER, size)
        checksum = part(HEADER + size, 4)
        if len(checksum) < 4:
            raise overrun("needs", size + 4, len(data) + len(checksum), 0)
    except DecodeError as error:
        error.hint = "the file is cut off, or is still being written" * (error.code == "cut")
        return data, checksum, error
    return data, checksum, None if checksum == masked_crc(data) else _bad_data()
