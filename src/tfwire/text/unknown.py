"""Unknown fields as text, by number, so that they read back to the same bytes."""

from __future__ import annotations

from collections.abc import Iterator

from ..errors import DecodeError
from ..wire import (
    I32,
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    WireField,
    encode_tag,
    encode_varint,
    scan,
)
from .literals import quote_bytes


def unknown_lines(raw: bytes, pad: str) -> Iterator[str]:
    """`{ }` is a delimited field, `< >` a group, and `0:` holds bytes verbatim."""
    has_room = len(pad) // 2 < MAX_DEPTH
    for field in scan(raw, max_depth=len(raw)):
        number, payload = field.number, raw[field.start : field.stop]
        if not _is_shortest(field, raw) or (field.wire_type == START_GROUP and not has_room):
            yield f"{pad}0: {quote_bytes(raw[field.offset : field.end])}\n"
        elif field.wire_type == VARINT:
            yield f"{pad}{number}: {field.value}\n"
        elif field.value is not None:
            digits = 8 if field.wire_type == I32 else 16
            yield f"{pad}{number}: 0x{field.value:0{digits}x}\n"
        elif field.wire_type == START_GROUP or (has_room and _looks_nested(payload)):
            opener, closer = "{}" if field.wire_type == LEN else "<>"
            yield f"{pad}{number} {opener}\n"
            yield from unknown_lines(payload, pad + "  ")
            yield f"{pad}{closer}\n"
        else:
            yield f"{pad}{number}: {quote_bytes(payload)}\n"


def _is_shortest(field: WireField, raw: bytes) -> bool:
    """Whether the field's varints have no padding, so that its value alone gives its bytes."""
    tag = encode_tag(field.number, field.wire_type)
    if field.wire_type == VARINT:
        return raw[field.offset : field.end] == tag + encode_varint(field.value or 0)
    length = encode_varint(field.stop - field.start) if field.wire_type == LEN else b""
    return raw[field.offset : field.start] == tag + length and field.end - field.stop <= len(tag)


def _looks_nested(payload: bytes) -> bool:
    if payload.decode("latin-1").isprintable():
        return False
    try:
        return all(f.wire_type != START_GROUP and _is_shortest(f, payload) for f in scan(payload))
    except DecodeError:
        return False
