"""What a delimited field holds, with no schema to say.

Many short words are also well-formed messages, so text is tried first, then a message, then packed
numbers. Whatever is left is bytes.
"""

from __future__ import annotations

import struct

from ..._core import DOUBLE, FLOAT, INT64, SFIXED32, SFIXED64, Kind
from ...errors import DecodeError
from ...text.unknown import is_shortest
from ...wire import (
    START_GROUP,
    VARINT,
    WireField,
)
from ..detection.fit import has_control, is_believable
from .scanning import scan_fast

_SAMPLE = 4096
_LARGEST_LIKELY_NUMBER = 2**14


def is_text(data: bytes, start: int, stop: int) -> bool:
    if has_control(data, start, stop):
        return False
    try:
        text = data[start:stop].decode()
    except UnicodeDecodeError:
        return False
    # Tag 0x0a is a newline, so a message of one long string is text but for that.
    return not ("\n" in text[:5:2] and is_message(data, start, stop))


def is_message(data: bytes, start: int, stop: int) -> bool:
    """Whether the bytes are fields such as a real writer makes: low numbers, no padding."""
    try:
        for each, is_canonical in scan_fast(data, start, stop):
            if is_canonical:
                continue
            field = WireField(*each)
            padded = field.wire_type == VARINT and not is_shortest(field, data)
            if padded or field.number > _LARGEST_LIKELY_NUMBER:
                return False
            if field.wire_type == START_GROUP and field.start == field.stop:
                return False
    except DecodeError:
        return False
    return start < stop


def packed_kind(data: bytes, start: int, stop: int) -> Kind | None:
    """The kind of number that makes the bytes a believable list, if any does."""
    size, sample = stop - start, data[start : min(stop, start + _SAMPLE)]
    if size % 4 == 0 and any(sample):
        words = struct.unpack(f"<{len(sample) // 4}i", sample)
        if size % 8 == 0 and all(-(2**40) < n < 2**40 for n in SFIXED64.decode_packed(sample)):
            return SFIXED64
        if all(-(2**16) < n < 2**16 for n in words):
            return SFIXED32
        as_floats = is_believable(FLOAT, sample)
        if size % 8 == 0 and is_believable(DOUBLE, sample) and not (as_floats and any(words[::2])):
            return DOUBLE
        if as_floats:
            return FLOAT
    whole = sample if size == len(sample) else sample.rstrip(bytes(range(128, 256)))
    try:
        values = INT64.decode_packed(whole)
    except DecodeError:
        return None
    # Random bytes are valid varints too, but are padded now and then, and often long.
    tidy = INT64.encode_packed(list(values)) == whole and data[stop - 1] < 128
    return (
        INT64 if tidy and (size < 64 or len(whole) < 3 * len(values) or min(values) < 0) else None
    )
