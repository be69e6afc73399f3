"""Varints from tables, 14 bits at a time. It is twice as quick as `wire`, for more memory."""

from __future__ import annotations

from ... import wire

# Each 14 bits as the end of a varint, and as two bytes that more follow. Both tables are filled as
# they are used, because filling them at once would make tfwire a tenth slower to start.
_LAST = [b""] * 16384
_INNER = [b""] * 16384


def _last(bits: int) -> bytes:
    encoded = _LAST[bits] = wire.encode_varint(bits)
    return encoded


def _inner(bits: int) -> bytes:
    encoded = _INNER[bits] = wire.encode_varint(bits | 16384)[:2]
    return encoded


def encode_varint(value: int) -> bytes:
    """As `wire.encode_varint`, for a value that is known to fit in 64 bits."""
    if value < 0:
        value += 2**64
    out = b""
    while value > 16383:
        out += _INNER[value & 16383] or _inner(value & 16383)
        value >>= 14
    return out + (_LAST[value] or _last(value))
