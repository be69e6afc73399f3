"""Long packed lists of varints in bulk, with no Python step for each value.

Every value gets a lane of 4, 8 or 16 bytes, and the whole list is taken as one `int`. A round of
masks and shifts then closes up, or spreads out, the 7-bit groups of all the lanes at once.
"""

from __future__ import annotations

import struct
from functools import cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .kinds import Integer

_PIECE = 4096  # Bytes or values at a time. The masks cover this many lanes.
_WITH_TOP_BIT = bytes(range(128, 256)) * 2
_WITHOUT_TOP_BIT = bytes(128) + bytes(range(128))  # It also turns padding into zeros.
_TAB_IF_LAST = b"\t" * 128 + bytes(128)
_HALVES = {4: (1, 2), 8: (1, 2, 4), 16: (1, 2, 4, 8)}  # By the width of a lane.


@cache
def _mask(pattern: int, period: int, width: int) -> int:
    """`pattern` every `period` bytes, across a whole piece of lanes of `width` bytes."""
    times = (_PIECE + 1) * width // period
    return int.from_bytes(pattern.to_bytes(period, "little") * times, "little")


@cache
def _upper_halves(bits: int, width: int) -> list[tuple[int, int]]:
    """For each round: the bytes in half a group, and the upper halves, at `bits` to a byte."""
    return [(n, _mask((1 << bits * n) - 1 << bits * n, 2 * n, width)) for n in _HALVES[width]]


def decode(block: bytes, kind: Integer) -> list[int] | None:
    """The integers of a packed block, or None if it is malformed."""
    marks = block.translate(_TAB_IF_LAST)
    if not marks[-1] or bytes(10) in marks:
        return None
    values: list[int] = []
    start = 0
    while start < len(block):
        stop = marks.find(b"\t", start + _PIECE) + 1 or len(block)
        values += _decode_piece(block[start:stop], marks[start:stop], kind)
        start = stop
    return values


def _decode_piece(block: bytes, marks: bytes, kind: Integer) -> tuple[int, ...]:
    # A tab after each varint lets `expandtabs` pad them all to one width.
    width = 4 if bytes(3) not in marks else 8 if bytes(7) not in marks else 16
    marked = bytearray(2 * len(block))
    marked[::2] = block.translate(_WITH_TOP_BIT)  # Now no byte looks like a tab or a line end.
    marked[1::2] = marks
    padded = marked.translate(None, b"\0").expandtabs(width).translate(_WITHOUT_TOP_BIT)
    lanes = int.from_bytes(padded, "little")
    for half, mask in _upper_halves(8, width):
        upper = lanes & mask
        lanes = lanes ^ upper | upper >> half
    bits = min(8 * width, kind.bits)  # Any bits above these are dropped.
    if kind.is_zigzag:
        signs = lanes & _mask(1, width, width)
        lanes = lanes >> 1 & _mask((1 << bits - 1) - 1, width, width) ^ (signs << bits) - signs
    code = ("i" if kind.low else "I") if bits == 32 else ("q" if kind.low else "Q")
    words = struct.unpack(
        f"<{8 * len(padded) // bits}{code}", lanes.to_bytes(len(padded), "little")
    )
    return words[:: 8 * width // bits]


def encode(values: Sequence[int], kind: Integer) -> bytes | None:
    """The packed block of some integers, or None if one is out of range."""
    try:
        starts = range(0, len(values), _PIECE)
        return b"".join([_encode_piece(values[at : at + _PIECE], kind) for at in starts])
    except struct.error:
        return None


def _encode_piece(values: Sequence[int], kind: Integer) -> bytes:
    count, width = len(values), 8
    lanes = int.from_bytes(struct.pack(f"<{count}{'q' if kind.low else 'Q'}", *values), "little")
    if kind.bits == 32 and lanes & _mask(-1 << 31 & 2**64 - 1, 8, 8):
        struct.pack(f"<{count}{'i' if kind.low else 'I'}", *values)  # It checks the range.
    if kind.is_zigzag:
        signs = lanes >> 63 & _mask(1, 8, 8)
        lanes = lanes << 1 & _mask(2**64 - 2, 8, 8) ^ (signs << 64) - signs
    if lanes & _mask(0xFF << 56, 8, 8):  # Some varint takes more than eight bytes.
        width, wide = 16, memoryview(bytearray(16 * count))
        wide.cast("Q")[::2] = memoryview(lanes.to_bytes(8 * count, "little")).cast("Q")
        lanes = int.from_bytes(wide, "little")
    for half, mask in reversed(_upper_halves(7, width)):
        upper = lanes & mask
        lanes = lanes ^ upper | upper << half
    # A byte gets its top bit if any later byte of its lane is not zero.
    exact = _mask(0x7F, 1, width) >> 8 * width * (_PIECE + 1 - count)
    tops = (lanes + exact) >> 8 & _mask(_top_bits(width - 1), width, width)
    for half in _HALVES[width]:
        tops |= tops >> 8 * half & _mask(_top_bits(width - half), width, width)
    padded = (lanes | tops).to_bytes(count * width, "little")
    # Every zero byte is padding, except in the value zero. No varint looks like its stand-in.
    zero, stand_in = bytes(width), b"\xff" * width
    return padded.replace(zero, stand_in).translate(None, b"\0").replace(stand_in, b"\0")


def _top_bits(size: int) -> int:
    return (1 << 8 * size) // 255 << 7
