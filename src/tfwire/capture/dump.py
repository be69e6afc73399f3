"""The bytes of a message, annotated field by field in wire order, with or without a schema."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass
from functools import partial
from math import isfinite
from typing import Any, NamedTuple

from .._core import DOUBLE, FLOAT, INT64, Descriptor, Field, Kind, String, describe, packed_pieces
from ..errors import DecodeError, count, printable
from ..text.literals import quote_bytes, quote_string
from ..text.printer import formatter
from ..wire import (
    I32,
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    WireField,
    decode_field,
    decode_opening,
    scan,
    too_deep,
)
from .detection.fit import is_believable
from .schemaless.guess import is_message, is_text, packed_kind
from .schemaless.raw import guess_field, raw_tree
from .source import as_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .._core import Message
    from ..wire import Groups
    from .reader import Capture

__all__ = ["DumpLine", "MessageDump", "dump", "dump_capture"]

DAMAGE = "  <-- DAMAGE"
_UNKNOWN = "(unknown)"
WIDTH = 10  # Bytes of hex on a line.
_LONGEST_VALUE = 256
_MOST_NUMBERS = 32
_BLOCK = 1 << 16
_LONGEST_TAIL = 64 * WIDTH


@dataclass(slots=True)
class DumpLine:
    """One line of a dump. It stands for `size` bytes from `offset`, of which `raw` is the start.

    A message's own line covers its tag and length, and its fields follow one `depth` down. `damage`
    marks the line where a fault starts, and bytes that could not be read have no `number`.
    """

    offset: int
    size: int
    raw: bytes
    depth: int
    number: int | None
    name: str
    value: str
    damage: DecodeError | None = None
    _plain: Callable[[], Any] | None = None  # It gives the whole value, of which `value` is a view.

    def __str__(self) -> str:
        hexed = self.raw.hex(" ") + (" .." if self.size > len(self.raw) else "")
        label = f"{self.number} {self.name}".rstrip() + ": " if self.number else ""
        mark = f"{DAMAGE}: {self.damage.reason}" if self.damage else ""
        indent = "  " * self.depth
        return f"{self.offset:6}  {hexed:{WIDTH * 3 + 2}}  {indent}{label}{self.value}{mark}"

    def to_json(self) -> dict[str, Any]:
        """Plain data, as `tfwire dump --json` prints it."""
        return {
            "offset": self.offset,
            "size": self.size,
            "hex": self.raw.hex(),
            "depth": self.depth,
            "number": self.number,
            "name": self.name if self.name and self.name != _UNKNOWN else None,
            "value": self._plain() if self._plain else None,
            "text": self.value,
            "damage": self.damage and self.damage.reason,
        }


class MessageDump(NamedTuple):
    """The `lines` of one message of a capture, and the `damage` to what carried it, if any."""

    number: int
    size: int
    wrapping: str
    type_name: str | None
    lines: Iterator[DumpLine]
    damage: DecodeError | None

    def __str__(self) -> str:
        what = self.type_name or "no schema, so values are guesses"
        return f"message {self.number}: {count(self.size, 'byte')} ({self.wrapping}), {what}"

    def to_json(self) -> dict[str, Any]:
        """Plain data, less the lines."""
        damage = self.damage and str(self.damage)
        return {"message": self.number, "size": self.size, "type": self.type_name, "damage": damage}


def dump(data: bytes, message_type: type[Message] | None = None) -> Iterator[DumpLine]:
    """A line for each field of one bare message. Damage is marked, and never raised."""
    data = as_bytes(data)
    return _flattened(
        _Dumper(data).fields(describe(message_type) if message_type else None, 0, len(data), 0)
    )


def _flattened(outermost: Iterator[Any]) -> Iterator[DumpLine]:
    """The lines of iterators that yield lines and more iterators.

    With `yield from`, each line would pass through every level above it.
    """
    stack = [outermost]
    while stack:
        for each in stack[-1]:
            if type(each) is not DumpLine:
                stack.append(each)
                break
            yield each
        else:
            stack.pop()


def dump_capture(capture: Capture, *, raw: bool = False) -> Iterator[MessageDump]:
    """Each message. Fields are named where the type is given or can be told, unless `raw`."""
    for payload in capture.payloads():
        data, cls = payload.data, None if raw else capture._likely_type(payload)
        name = describe(cls).full_name if cls else None
        yield MessageDump(
            payload.number,
            len(data),
            printable(str(payload.origin or capture._wrapping)),
            name,
            dump(data, cls),
            payload.damage,
        )


class _Dumper:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.groups: Groups = {}

    def line(
        self, start: int, end: int, depth: int, number: int | None, name: str, value: str
    ) -> DumpLine:
        raw = self.data[start : min(end, start + WIDTH)]
        return DumpLine(start, end - start, raw, depth, number, name, value)

    def fields(self, schema: Descriptor | None, p: int, end: int, depth: int) -> Iterator[Any]:
        while p < end:
            try:
                found = decode_field(self.data, p, end, MAX_DEPTH - depth, self.groups)
            except DecodeError as error:
                yield from self.damaged(schema, p, end, depth, error)
                return
            field = _known(schema, found.number, found.wire_type)
            name = field.name if field else _UNKNOWN if schema else ""
            inner = field.nested_type if field else None
            is_group = found.wire_type == START_GROUP
            if is_group and schema and schema.is_message_set and found.number == 1:
                name, inner = self.item(schema, found) or (name, None)
            if is_group or inner or (not field and self.seems_nested(found, depth)):
                label = (
                    "group" if is_group else f"message, {count(found.stop - found.start, 'byte')}"
                )
                line = self.line(p, found.start, depth, found.number, name, label)
                line.damage = too_deep(p) if depth == MAX_DEPTH else None
                yield line
                if line.damage:
                    yield from self.unread(found.start, found.stop, depth + 1)
                else:
                    yield self.fields(inner, found.start, found.stop, depth + 1)
                if is_group:
                    yield self.line(found.stop, found.end, depth, found.number, "", "end of group")
            else:
                line = self.line(p, found.end, depth, found.number, name, "")
                try:
                    line.value = self.typed(found, field.kind) if field else self.guessed(found)
                    line._plain = partial(self.plain, found, field.kind if field else None)
                except DecodeError as error:
                    error.offset, error.path = p, name
                    line.value, line.damage = self.quoted(found.start, found.stop), error
                yield line
            p = found.end

    def item(self, schema: Descriptor, found: WireField) -> tuple[str, Descriptor] | None:
        """The name and the layout of a message set's item, if its extension is known."""
        halves = scan(self.data, found.start, found.stop)
        number = next((f.value for f in halves if (f.number, f.wire_type) == (2, VARINT)), None)
        field = schema.by_number.get(number or 0)
        if not (field and field.message):
            return None
        fields = [Field(2, INT64).bind("type_id"), Field(3, field.message).bind("message")]
        return field.name, Descriptor("item", schema.cls, fields)

    def seems_nested(self, found: WireField, depth: int) -> bool:
        span = self.data, found.start, found.stop
        if found.wire_type != LEN or depth == MAX_DEPTH:
            return False
        return is_message(*span) and not is_text(*span)

    def typed(self, found: WireField, kind: Kind) -> str:
        show = formatter(kind)
        if found.wire_type == VARINT:
            return show(kind.decode(found.value))
        if found.wire_type == LEN and kind.wire_type != LEN:
            return self.packed(found, kind)
        if found.wire_type == LEN and not isinstance(kind, String):
            return self.quoted(found.start, found.stop)
        return show(kind.decode(self.data[found.start : found.stop]))

    def plain(self, found: WireField, kind: Kind | None) -> Any:
        """A number, a string or a list. Bytes are in base64, and a NaN or infinity is a word."""
        raw = self.data[found.start : found.stop]
        if kind is None:
            return raw_tree([guess_field(self.data, found, 0)])[0]["value"]
        if found.wire_type == LEN and kind.wire_type != LEN:
            return list(map(_for_json, kind.decode_packed(raw)))
        return _for_json(kind.decode(found.value if found.wire_type == VARINT else raw))

    def guessed(self, found: WireField) -> str:
        span = self.data, found.start, found.stop
        if found.wire_type == VARINT:
            return str(INT64.decode(found.value))
        if found.wire_type != LEN:
            kind = FLOAT if found.wire_type == I32 else DOUBLE
            raw = self.data[found.start : found.stop]
            if found.value and is_believable(kind, raw):
                return f"{formatter(kind)(kind.decode(raw))} as {kind.name}, or {found.value}"
            return f"{found.value} (fixed{len(raw) * 8})"
        if is_text(*span):
            return quote_string(self.data[found.start : found.stop].decode())
        if packed := packed_kind(*span):
            try:
                name = "varints" if packed is INT64 else packed.name.removeprefix("s")
                return f"{self.packed(found, packed)} if packed {name}"
            except DecodeError:  # Only the start was sampled.
                pass
        return self.quoted(found.start, found.stop)

    def packed(self, found: WireField, kind: Kind) -> str:
        if kind.wire_type != VARINT and (found.stop - found.start) % (
            4 if kind.wire_type == I32 else 8
        ):
            kind.decode_packed(self.data[found.start : found.stop])  # Raises, with the whole size.
        first: list[Any] = []
        total = 0
        # A piece at a time, because as objects the numbers take eight times their bytes.
        for piece in packed_pieces(kind, self.data, found.start, found.stop, _BLOCK):
            values = kind.decode_packed(piece)
            first += values[: _MOST_NUMBERS - len(first)]
            total += len(values)
        more = f", ... {total} in all" if total > _MOST_NUMBERS else ""
        return f"[{', '.join(map(formatter(kind), first))}{more}]"

    def quoted(self, start: int, stop: int) -> str:
        shown = quote_bytes(self.data[start : min(stop, start + _LONGEST_VALUE)])
        return shown + (f"... {stop - start} bytes in all" if stop - start > _LONGEST_VALUE else "")

    def damaged(
        self, schema: Descriptor | None, p: int, end: int, depth: int, error: DecodeError
    ) -> Iterator[Any]:
        """The field at `p` cannot be read. If it is a message that is cut off, go on inside it."""
        try:
            number, wire_type, start, _ = decode_opening(self.data, p, end)
        except DecodeError:
            number, wire_type, start = None, VARINT, p + 1
        field = _known(schema, number, wire_type)
        line = self.line(p, start, depth, number, field.name if field else "", "?")
        line.damage = error
        if field and error.offset == p:
            error.subject = field.name
        yield line
        inner = field.nested_type if field else None
        nested = wire_type == START_GROUP or (
            wire_type == LEN and not field and self.opens_as_message(start, end)
        )
        if depth < MAX_DEPTH and (inner or nested):
            yield self.fields(inner, start, end, depth + 1)
        else:
            yield from self.unread(start, end, depth + 1)

    def opens_as_message(self, start: int, end: int) -> bool:
        tag = self.data[start] if start < end else 0
        return 8 <= tag < 32 and tag & 7 in (0, 1, 2, 5)

    def unread(self, start: int, end: int, depth: int) -> Iterator[DumpLine]:
        shown = min(end, start + _LONGEST_TAIL)
        for p in range(start, shown, WIDTH):
            stop = min(p + WIDTH, end)
            yield self.line(p, stop, depth, None, "", self.quoted(p, stop))
        if shown < end:
            yield self.line(
                shown, end, depth, None, "", f"... and {count(end - shown, 'more byte')}"
            )


def _for_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return str(value) if isinstance(value, float) and not isfinite(value) else value


def _known(schema: Descriptor | None, number: int | None, wire_type: int) -> Field | None:
    field = schema.by_number.get(number or 0) if schema else None
    return field if field and field.accepts(wire_type) else None
