"""Reading what proto3 dropped: groups, closed enums and message sets.

Each is a run that always takes its field, so messages that have none of these pay nothing for them.
"""

from __future__ import annotations

from ...errors import DecodeError
from ...wire import (
    LEN,
    START_GROUP,
    VARINT,
    decode_field,
    encode_tag,
    encode_varint,
    scan,
    too_deep,
)
from ..schema.kinds import INT32
from .loop import choose, container, keep_unknown, read, read_entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import Passed, Row, Run
    from .plan import Plan

ITEM = 1 << 3 | START_GROUP  # A message set is a list of these groups.
_ITEM_TYPE, _ITEM_MESSAGE = 2, 3


def _field_at(b: bytes, p: int, end: int, depth: int) -> Any:
    try:
        return decode_field(b, p, end, depth)
    except DecodeError as error:
        error.subject = "" if error.offset == p else error.subject  # The schema has its name.
        raise


def _merge(
    held: dict[str, Any], row: Row, b: bytes, p: int, end: int, depth: int, passed: Passed
) -> None:
    child = held.get(row.name) if row.field.singular else None
    child = object.__new__(row.using.cls) if child is None else child
    read(child.__dict__, row.using, b, p, end, depth - 1, passed, True)
    _store(held, row, child)


def _store(held: dict[str, Any], row: Row, value: Any) -> None:
    choose(held, row)
    if row.field.singular:
        held[row.name] = value
    else:
        container(held, row.field).append(value)


def group(row: Row) -> Run:
    """A message between a start tag and an end tag."""

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        found = _field_at(b, p, end, depth)
        _merge(held, row, b, found.start, found.stop, depth, passed)
        return int(found.end)

    return run


def closed_enum(row: Row) -> Run:
    """A number that a closed enum lacks is an unknown field. In a map, so is its whole entry."""
    field, members = row.field, row.field.kind.members
    tag = encode_tag(field.number, VARINT)

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        found = _field_at(b, p, end, depth)
        if field.key:
            if not depth:
                raise too_deep(p)
            entry: dict[Any, Any] = {}
            read_entry(entry, row, b, found.start, found.stop, depth - 1, passed)
            if all(value in members for value in entry.values()):
                container(held, field).update(entry)
            else:
                keep_unknown(held, b[p : found.end])
        elif found.wire_type == LEN:
            for number in INT32.decode_packed(b[found.start : found.stop]):
                if number in members:
                    _store(held, row, members[number])
                else:
                    keep_unknown(held, tag + encode_varint(number))
        elif (number := INT32.decode(found.value)) in members:
            _store(held, row, members[number])
        else:
            keep_unknown(held, b[p : found.end])
        return int(found.end)

    return run


def message_set(plan: Plan) -> Run:
    """An item holds an extension's number and its bytes, in either order."""

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        found = decode_field(b, p, end, depth)
        parts = {
            (f.number, f.wire_type): f for f in reversed(list(scan(b, found.start, found.stop)))
        }
        number, body = parts.get((_ITEM_TYPE, VARINT)), parts.get((_ITEM_MESSAGE, LEN))
        row = number and plan.rows.get((number.value or 0) << 3 | LEN)
        if row and row.using and body:
            try:
                _merge(held, row, b, body.start, body.stop, depth, passed)
            except DecodeError as error:
                error.prepend(row.field.name)
                raise
        elif plan.only is None:
            keep_unknown(held, b[p : found.end])
        return found.end

    return run
