"""A fast path in front of `wire.scan`, for the tools that visit every field."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

from ...wire import I32, I64, LEN, MAX_DEPTH, VARINT, decode_field

# A `wire.WireField` as a plain tuple: `(number, wire type, offset, start, stop, end, value)`.
Scanned: TypeAlias = tuple[int, int, int, int, int, int, Any]


def scan_fast(
    data: bytes, p: int, end: int, depth: int = MAX_DEPTH, groups: Any = None
) -> Iterator[tuple[Scanned, bool]]:
    """Each field, and whether it is known to be canonically encoded. Raises on reaching damage."""
    while p < end:
        offset, tag, start = p, data[p], p + 1
        if 7 < tag < 128 and start < end:
            wire_type, value = tag & 7, data[start]
            if wire_type == VARINT:
                p, byte, shift = p + 2, value, 7
                while byte > 127 and p < end and shift < 63:
                    byte = data[p]
                    value += byte - 1 << shift
                    p += 1
                    shift += 7
                if byte < 128 and (byte or shift == 7):
                    yield (tag >> 3, VARINT, offset, start, p, p, value), True
                    continue
            elif wire_type == LEN:
                if value < 128 and (p := p + 2 + value) <= end:
                    yield (tag >> 3, LEN, offset, start + 1, p, p, None), True
                    continue
            elif wire_type in (I32, I64) and (p := start + (4 if wire_type == I32 else 8)) <= end:
                value = int.from_bytes(data[start:p], "little")
                yield (tag >> 3, wire_type, offset, start, p, p, value), True
                continue
        found = decode_field(data, offset, end, depth, groups)
        yield found, False
        p = found.end
