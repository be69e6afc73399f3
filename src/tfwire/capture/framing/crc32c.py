"""CRC-32C, which the standard library lacks.

A loop over a table manages 10 MB/s, so anything long is treated as one big integer instead: a
polynomial, with the first bit as its highest term. A multiple of the CRC's polynomial can be added
to it without changing the CRC, and x^209 + x^144 + x^54 + x^39 + x^14 + 1 is such a multiple, as is
each repeated square of it. So a few shifts fold the front of the data into the rest.
"""

from __future__ import annotations

_ALL = 0xFFFFFFFF
_SHORT = 96  # Bytes. No more than this are quicker by the table.
_LONGEST_FOLDED = 1 << 17  # A longer integer no longer fits the processor's cache.


def _table() -> list[int]:
    table = list(range(256))
    for _ in range(8):
        table = [value >> 1 ^ 0x82F63B78 * (value & 1) for value in table]
    return table


_TABLE = _table()


def _folded(number: int, size: int) -> bytes:
    """A few bytes with the same remainder as the `size` bytes of `number`."""
    bits = 8 * size
    step = 1 << (bits // 274).bit_length()
    while bits > 8 * _SHORT:
        while 274 * step > bits + 32 * step:
            step >>= 1
        # Each bit of the front lands 65, 155, 170, 195 and 209 steps further on.
        cut = min(65 * step, bits - 209 * step)
        front = number & (1 << cut) - 1
        spread = front ^ front << 15 * step ^ (front ^ front << 14 * step) << 40 * step
        number = number >> cut ^ (front ^ spread << 90 * step) << 65 * step - cut
        bits -= cut
    return (number << -bits % 8).to_bytes((bits + 7) // 8, "little")


def remainder(data: bytes, state: int = 0) -> int:
    """The CRC's register after `data`, with nothing inverted."""
    for start in range(0, len(data), _LONGEST_FOLDED):
        block = data[start : start + _LONGEST_FOLDED]
        if len(block) > 2 * _SHORT:
            block, state = _folded(int.from_bytes(block, "little") ^ state, len(block)), 0
        for byte in block:
            state = _TABLE[state & 255 ^ byte] ^ state >> 8
    return state


def crc32c(data: bytes) -> int:
    return remainder(data, _ALL) ^ _ALL
