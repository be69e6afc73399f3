"""The rows of a dump: each field of a message in wire order, with or without a schema."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Callable, Iterator
from math import isfinite
from typing import Any, TypeAlias

from .._core import (
    DOUBLE,
    FLOAT,
    INT64,
    Descriptor,
    Field,
    Kind,
    String,
    packed_pieces,
    schema_table,
)
from ..errors import DecodeError, count
from ..text.literals import quote_bytes, quote_string
from ..text.printer import formatter
from ..wire import (
    I32,
    I64,
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    decode_field,
    decode_opening,
    scan,
    too_deep,
)
from .detection.fit import is_believable
from .schemaless.guess import is_message, is_text, packed_kind
from .schemaless.raw import guess_field, raw_tree
from .schemaless.scanning import Scanned, scan_fast

# `(start, end, depth, number, name, value, damage, holds)`. `holds` is what has the whole value:
# the field's kind, GUESSED if there is no schema, or None for a row that is not one value.
Row: TypeAlias = tuple[int, int, int, Any, str, str, Any, Any]

UNKNOWN, GUESSED = "(unknown)", "guessed"
WIDTH = 10  # Bytes of hex on a line.

_LONGEST_VALUE = 256
_MOST_NUMBERS = 32
_BLOCK = 1 << 16
_LONGEST_TAIL = 64 * WIDTH


def rows_of(data: bytes, schema: Descriptor | None) -> Iterator[Row]:
    """Damage is marked, and never raised."""
    # With `yield from`, each row would pass through every level above it.
    stack = [_Annotator(data).fields(schema, 0, len(data), 0)]
    while stack:
        for each in stack[-1]:
            if type(each) is not tuple:
                stack.append(each)
                break
            yield each
        else:
            stack.pop()


def plain_value(data: bytes, row: Row) -> Any:
    """A number, a string or a list. Bytes are in base64, and a NaN or infinity is a word."""
    if (kind := row[7]) is None:
        return None
    found = decode_field(data, row[0], row[1])
    if kind is GUESSED:
        return raw_tree([guess_field(data, found, 0)])[0]["value"]
    raw = data[found.start : found.stop]
    if found.wire_type == LEN and kind.wire_type != LEN:
        return list(map(_for_json, kind.decode_packed(raw)))
    return _for_json(kind.decode(found.value if found.wire_type == VARINT else raw))


@schema_table
def _fields_by_tag(schema: Descriptor) -> dict[int, tuple[str, Any, Any, Callable[[Any], str]]]:
    """For each tag: the field's name, the type that it nests, its kind, and its formatter."""
    return {
        field.number << 3 | wire_type: (
            field.name,
            field.nested_type,
            field.kind,
            formatter(field.kind),
        )
        for field in schema.fields
        for wire_type in (VARINT, I64, LEN, START_GROUP, I32)
        if field.accepts(wire_type)
    }


class _Annotator:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.groups: Any = {}

    def fields(self, schema: Descriptor | None, p: int, end: int, depth: int) -> Iterator[Any]:
        """Rows, and for each nested message an iterator of its own."""
        data, known = self.data, _fields_by_tag(schema) if schema else {}
        unknown: Any = UNKNOWN if schema else "", None, GUESSED, None
        try:
            for found, _ in scan_fast(data, p, end, MAX_DEPTH - depth, self.groups):
                number, wire_type, offset, start, stop, p, value = found
                name, inner, kind, show = known.get(number << 3 | wire_type, unknown)
                if wire_type == VARINT:
                    text = show(kind.decode(value)) if show else str(INT64.decode(value))
                elif (
                    inner
                    or wire_type == START_GROUP
                    or (not show and self.seems_nested(found, depth))
                ):
                    yield from self.nested(schema, found, name, inner, depth)
                    continue
                else:
                    try:
                        text = self.typed(found, kind, show) if show else self.guessed(found)
                    except DecodeError as error:
                        error.offset, error.path = offset, name
                        yield offset, p, depth, number, name, self.quoted(start, stop), error, None
                        continue
                yield offset, p, depth, number, name, text, None, kind
        except DecodeError as error:
            yield from self.damaged(known, p, end, depth, error)

    def nested(
        self, schema: Descriptor | None, found: Scanned, name: str, inner: Any, depth: int
    ) -> Iterator[Any]:
        number, wire_type, offset, start, stop, end, _ = found
        is_group = wire_type == START_GROUP
        if is_group and schema and schema.is_message_set and number == 1:
            name, inner = self.item(schema, start, stop) or (name, None)
        label = "group" if is_group else f"message, {count(stop - start, 'byte')}"
        damage = too_deep(offset) if depth == MAX_DEPTH else None
        yield offset, start, depth, number, name, label, damage, None
        yield (
            self.unread(start, stop, depth + 1)
            if damage
            else self.fields(inner, start, stop, depth + 1)
        )
        if is_group:
            yield stop, end, depth, number, "", "end of group", None, None

    def item(self, schema: Descriptor, start: int, stop: int) -> tuple[str, Descriptor] | None:
        """The name and the layout of a message set's item, if its extension is known."""
        halves = scan(self.data, start, stop)
        number = next((f.value for f in halves if (f.number, f.wire_type) == (2, VARINT)), None)
        field = schema.by_number.get(number or 0)
        if not (field and field.message):
            return None
        fields = [Field(2, INT64).bind("type_id"), Field(3, field.message).bind("message")]
        return field.name, Descriptor("item", schema.cls, fields)

    def seems_nested(self, found: Scanned, depth: int) -> bool:
        _, wire_type, _, start, stop, _, _ = found
        if wire_type != LEN or depth == MAX_DEPTH:
            return False
        return not is_text(self.data, start, stop) and is_message(self.data, start, stop)

    def typed(self, found: Scanned, kind: Kind, show: Callable[[Any], str]) -> str:
        _, wire_type, _, start, stop, _, _ = found
        if wire_type != LEN or type(kind) is String:
            return show(kind.decode(self.data[start:stop]))
        return self.quoted(start, stop) if kind.wire_type == LEN else self.packed(start, stop, kind)

    def guessed(self, found: Scanned) -> str:
        _, wire_type, _, start, stop, _, value = found
        if wire_type != LEN:
            kind, raw = FLOAT if wire_type == I32 else DOUBLE, self.data[start:stop]
            if value and is_believable(kind, raw):
                return f"{formatter(kind)(kind.decode(raw))} as {kind.name}, or {value}"
            return f"{value} (fixed{len(raw) * 8})"
        if is_text(self.data, start, stop):
            return quote_string(self.data[start:stop].decode())
        if packed := packed_kind(self.data, start, stop):
            try:
                name = "varints" if packed is INT64 else packed.name.removeprefix("s")
                return f"{self.packed(start, stop, packed)} if packed {name}"
            except DecodeError:  # Only the start was sampled.
                pass
        return self.quoted(start, stop)

    def packed(self, start: int, stop: int, kind: Kind) -> str:
        if kind.wire_type != VARINT and (stop - start) % (4 if kind.wire_type == I32 else 8):
            kind.decode_packed(self.data[start:stop])  # Raises, with the whole size.
        first: list[Any] = []
        total = 0
        # A piece at a time, because as objects the numbers take eight times their bytes.
        for piece in packed_pieces(kind, self.data, start, stop, _BLOCK):
            values = kind.decode_packed(piece)
            first += values[: _MOST_NUMBERS - len(first)]
            total += len(values)
        more = f", ... {total} in all" if total > _MOST_NUMBERS else ""
        return f"[{', '.join(map(formatter(kind), first))}{more}]"

    def quoted(self, start: int, stop: int) -> str:
        shown = quote_bytes(self.data[start : min(stop, start + _LONGEST_VALUE)])
        return shown + (f"... {stop - start} bytes in all" if stop - start > _LONGEST_VALUE else "")

    def damaged(
        self, known: dict[int, Any], p: int, end: int, depth: int, error: DecodeError
    ) -> Iterator[Any]:
        """The field at `p` cannot be read. If it is a message that is cut off, go on inside it."""
        try:
            number, wire_type, start, _ = decode_opening(self.data, p, end)
        except DecodeError:
            number, wire_type, start = 0, VARINT, p + 1
        name, inner, *_ = known.get(number << 3 | wire_type, ("", None))
        if name and error.offset == p:
            error.subject = name
        yield p, start, depth, number or None, name, "?", error, None
        is_nested = wire_type == START_GROUP or (
            wire_type == LEN and not name and self.opens_as_message(start, end)
        )
        if depth < MAX_DEPTH and (inner or is_nested):
            yield self.fields(inner, start, end, depth + 1)
        else:
            yield self.unread(start, end, depth + 1)

    def opens_as_message(self, start: int, end: int) -> bool:
        tag = self.data[start] if start < end else 0
        return 8 <= tag < 32 and tag & 7 in (0, 1, 2, 5)

    def unread(self, start: int, end: int, depth: int) -> Iterator[Row]:
        shown = min(end, start + _LONGEST_TAIL)
        for p in range(start, shown, WIDTH):
            stop = min(p + WIDTH, end)
            yield p, stop, depth, None, "", self.quoted(p, stop), None, None
        if shown < end:
            yield (
                shown,
                end,
                depth,
                None,
                "",
                f"... and {count(end - shown, 'more byte')}",
                None,
                None,
            )


def _for_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return str(value) if isinstance(value, float) and not isfinite(value) else value
