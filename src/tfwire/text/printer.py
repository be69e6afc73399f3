"""Messages to text, in the layout that Google's printers use. Maps keep their dict order."""

from __future__ import annotations

from functools import partial

from .._core.encode import encode
from .._core.schema.descriptor import Field, describe, schema_table
from .._core.schema.kinds import BOOL, BYTES, Enum, Float, Kind, String
from .._formats.packed import unpack
from .._formats.printing import Layout, checked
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
from .literals import format_float, is_type_url, quote_bytes, quote_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._formats.printing import Row, Show


def formatter(kind: Kind) -> Show:
    """The function that spells one value of a scalar kind."""
    if isinstance(kind, String):
        return quote_string
    if isinstance(kind, Float):
        return partial(format_float, kind=kind)
    if isinstance(kind, Enum):
        return lambda value: kind.names.get(value) or str(value)
    if kind is BOOL:
        return ("false", "true").__getitem__
    return quote_bytes if kind is BYTES else str


def _row(field: Field) -> Row:
    return field, field.name, checked(field.kind, formatter(field.kind))


@schema_table
def _layout(cls: Any) -> Layout:
    return Layout(describe(cls), _row)


@schema_table
def _key_formatter(kind: Any) -> Show:
    return checked(kind, formatter(kind))


class Printer:
    def __init__(self, drop_unknown: bool) -> None:
        self.drop_unknown = drop_unknown
        self.lines: list[str] = []

    def run(self, m: Any) -> str:
        self.fields(m, _layout(m.__descriptor__.cls), "")
        return "".join(self.lines)

    def fields(self, m: Any, layout: Layout, pad: str) -> None:
        lines = self.lines
        found = layout.set_fields(m, len(pad) >> 1)
        if layout.is_any and self.expanded_any(m, pad):
            found = []
        for (field, name, show), value in found:
            if field.key:
                self.entries(value, field, show, pad)
            elif cls := field.message:
                for each in value if field.repeated else (value,):
                    lines.append(f"{pad}{name} {{\n")
                    self.fields(each, _layout(cls), pad + "  ")
                    lines.append(pad + "}\n")
            elif field.repeated:
                for each in value:
                    lines.append(f"{pad}{name}: {show(each)}\n")
            else:
                lines.append(f"{pad}{name}: {show(value)}\n")
        if m.unknown_fields and not self.drop_unknown:
            self.unknown(bytes(m.unknown_fields), pad)

    def entries(self, entries: dict[Any, Any], field: Field, show: Show, pad: str) -> None:
        lines, show_key = self.lines, _key_formatter(field.key)
        for key, value in entries.items():
            opening = f"{pad}{field.name} {{\n{pad}  key: {show_key(key)}\n{pad}  value"
            if cls := field.message:
                lines.append(opening + " {\n")
                self.fields(value, _layout(cls), pad + "    ")
                lines.append(f"{pad}  }}\n{pad}}}\n")
            else:
                lines.append(f"{opening}: {show(value)}\n{pad}}}\n")

    def expanded_any(self, m: Any, pad: str) -> bool:
        """Print an Any as the message inside it, if that reads back the same."""
        encode(m)
        inner = (
            unpack(m, len(pad) // 2, exactly=not self.drop_unknown)
            if is_type_url(m.type_url)
            else None
        )
        if inner is not None:
            self.lines.append(f"{pad}[{m.type_url}] {{\n")
            self.fields(inner, _layout(type(inner)), pad + "  ")
            self.lines.append(pad + "}\n")
        return inner is not None

    def unknown(self, raw: bytes, pad: str) -> None:
        """By number: `{ }` is a delimited field, `< >` a group, and `0:` holds bytes verbatim."""
        has_room = len(pad) // 2 < MAX_DEPTH
        for field in scan(raw, max_depth=len(raw)):
            number, payload = field.number, raw[field.start : field.stop]
            if not _is_shortest(field, raw) or (field.wire_type == START_GROUP and not has_room):
                self.lines.append(f"{pad}0: {quote_bytes(raw[field.offset : field.end])}\n")
            elif field.wire_type == VARINT:
                self.lines.append(f"{pad}{number}: {field.value}\n")
            elif field.value is not None:
                digits = 8 if field.wire_type == I32 else 16
                self.lines.append(f"{pad}{number}: 0x{field.value:0{digits}x}\n")
            elif field.wire_type == START_GROUP or (has_room and _looks_nested(payload)):
                opener, closer = "{}" if field.wire_type == LEN else "<>"
                self.lines.append(f"{pad}{number} {opener}\n")
                self.unknown(payload, pad + "  ")
                self.lines.append(f"{pad}{closer}\n")
            else:
                self.lines.append(f"{pad}{number}: {quote_bytes(payload)}\n")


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
