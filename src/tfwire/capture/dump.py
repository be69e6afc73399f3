"""The bytes of a message, annotated field by field in wire order, with or without a schema."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from .._core import Message, describe
from ..errors import DecodeError, count, printable
from .annotating import UNKNOWN, WIDTH, Row, plain_value, rows_of
from .input import Input
from .payload import Batch, Payload, each_payload
from .reader import Capture
from .source import as_bytes

__all__ = ["DumpLine", "MessageDump", "dump", "dump_capture"]

DAMAGE = "  <-- DAMAGE"

_ROWS_AT_ONCE = 1024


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
        row = 0, self.size, self.depth, self.number, self.name, self.value, self.damage, None
        return _text_of(self.raw, [row], self.offset)[0][:-1]

    def to_json(self) -> dict[str, Any]:
        """Plain data, as `tfwire dump --json` prints it."""
        return {
            "offset": self.offset,
            "size": self.size,
            "hex": self.raw.hex(),
            "depth": self.depth,
            "number": self.number,
            "name": self.name if self.name and self.name != UNKNOWN else None,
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
        return _heading(self.number, self.size, self.wrapping, self.type_name)

    def to_json(self) -> dict[str, Any]:
        """Plain data, less the lines."""
        damage = self.damage and str(self.damage)
        return {"message": self.number, "size": self.size, "type": self.type_name, "damage": damage}


def dump(data: bytes, message_type: type[Message] | None = None) -> Iterator[DumpLine]:
    """A line for each field of one bare message. Damage is marked, and never raised."""
    data = as_bytes(data)
    return map(
        partial(_line, data), rows_of(data, describe(message_type) if message_type else None)
    )


def _line(data: bytes, row: Row) -> DumpLine:
    start, end, depth, number, name, value, damage, _ = row
    raw, plain = data[start : min(end, start + WIDTH)], partial(plain_value, data, row)
    return DumpLine(start, end - start, raw, depth, number, name, value, damage, plain)


def dump_capture(capture: Capture, *, raw: bool = False) -> Iterator[MessageDump]:
    """Each message. Fields are named where the type is given or can be detected, unless `raw`."""
    for (data, number, damage, *_), cls, wrapping in capture.each(partial(_typed, raw)):
        name = describe(cls).full_name if cls else None
        yield MessageDump(number, len(data), wrapping, name, dump(data, cls), damage)


def _typed(raw: bool, each: Input) -> Iterator[tuple[Payload, type[Message] | None, str]]:
    for part in each.parts():
        wrapping = each.wrapping
        shared = None
        if isinstance(part, Batch) and not raw and (each.judge.given or each.decode_all(part)):
            shared = each.type_of_all(part)
        for payload in each_payload([part]):
            if not payload.trailer:
                cls = shared or (None if raw else each.likely_type(payload))
                yield payload, cls, printable(str(payload.origin)) if payload.origin else wrapping


def _heading(number: int, size: int, wrapping: str, type_name: str | None) -> str:
    what = type_name or "no schema, so values are guesses"
    return f"message {number}: {count(size, 'byte')} ({wrapping}), {what}"


def _text_of(data: bytes, rows: Iterable[Row], base: int = 0) -> list[str]:
    lines = []
    for start, end, depth, number, name, value, damage, _ in rows:
        if end - start > WIDTH:
            hexed = data[start : start + WIDTH].hex(" ") + " .."
        else:
            hexed = data[start:end].hex(" ").ljust(WIDTH * 3 + 2)
        label = "" if not number else f"{number} {name}: " if name else f"{number}: "
        mark = f"{DAMAGE}: {damage.reason}" if damage else ""
        lines.append(f"{str(base + start).rjust(6)}  {hexed}  {'  ' * depth}{label}{value}{mark}\n")
    return lines


def write_dump(
    capture: Capture, write: Callable[[str], object], *, raw: bool = False, as_json: bool = False
) -> None:
    """Print what `dump_capture` yields. Any damage is marked, and raised at the end."""
    damage = None
    if as_json:
        from json import dumps
    for payload, cls, wrapping in capture.each(partial(_typed, raw)):
        data, schema = payload.data, cls.__descriptor__ if cls else None
        about = payload.number, len(data), wrapping, schema.full_name if schema else None
        # The list of fields is written as it is made, so the document is left open around it.
        if as_json:
            text = (
                dumps(MessageDump(*about, iter(()), payload.damage).to_json())[:-1]
                + ', "fields": ['
            )
        else:
            text = f"# {_heading(*about)}\n"
        rows, comma = rows_of(data, schema), ""
        while True:
            block = list(islice(rows, _ROWS_AT_ONCE))
            if as_json and block:
                text += comma + dumps([_line(data, row).to_json() for row in block])[1:-1]
            elif block:
                text += "".join(_text_of(data, block))
            if not damage and (as_json or DAMAGE in text):
                damage = capture.named(next((row[6] for row in block if row[6]), None))
            if len(block) < _ROWS_AT_ONCE:
                break
            write(text)
            text, comma = "", ", "
        write(text + "]}\n" if as_json else text)
        damage = capture.named(payload.damage) if payload.damage else damage
    if damage:
        raise damage
