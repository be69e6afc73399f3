"""A message's encode table, built from its descriptor on first use."""

from __future__ import annotations

from ...wire import LEN, encode_tag
from ..schema.descriptor import UNKNOWN, Field, Shapes, describe, schema_table
from ..schema.kinds import BOOL, BYTES, String
from . import frames, jobs, lists, loop, maps, names, proto2
from .loop import Row
from .pieces import CHAR, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DIRECT_PATHS = (names.run_for, jobs.run_for, frames.run_for, maps.run_for, lists.run_for)
_NO_TYPE = type("NoType", (), {})  # As a row's `usual`, it sends every value the slow way.


class Plan:
    """How to write one message type. With `direct` off, the general loop does all of it."""

    __slots__ = ("_rows", "cls", "descriptor", "deterministic", "direct", "shapes")

    def __init__(self, cls: Any, deterministic: bool, direct: bool) -> None:
        self.descriptor = describe(cls)
        self.cls = cls
        self.deterministic = deterministic
        self.direct = direct
        self.shapes = Shapes(self.descriptor, self._shape)
        self._rows: dict[Field, Row] = {}

    def _shape(self, found: list[tuple[Field | None, str]]) -> list[Row]:
        rows = []
        present = {field for field, _ in found}
        for members in self.descriptor.oneofs.values():
            if len(rivals := [field for field in members if field in present]) > 1:
                rows.append(
                    _call(found[0][1], None, lambda held, *_, of=rivals: loop.check_oneof(held, of))
                )
        for field, key in found:
            if key == UNKNOWN:
                rows.append(
                    _call(key, None, lambda _, raw, *__: payload(loop.checked_unknown(raw)))
                )
            elif field and key == field.attribute:
                rows.append(self.row(field))
            elif field and self.deterministic:
                rows.append(
                    _call(
                        key,
                        field,
                        lambda held, _, depth, of=field: loop.write_unread(held, of, self, depth),
                    )
                )
            else:
                rows.append(Row(loop.UNREAD, key, field, (), bytes))
        return rows

    def row(self, field: Field) -> Row:
        """The row for a field that has been built."""
        if field not in self._rows:
            op, usual, using = self._how(field)
            self._rows[field] = Row(op, field.attribute, field, self.heads(field), usual, using)
        return self._rows[field]

    def _how(self, field: Field) -> tuple[int, Any, Any]:
        if (field.group or field.is_item) and (child := self.child(field)):
            return loop.CALL, _NO_TYPE, proto2.writer(field, child)
        if not field.singular:
            found = (run_for(field, self) for run_for in _DIRECT_PATHS if self.direct)
            run = next(filter(None, found), lambda *_: "")
            if field.key and self.deterministic:
                return (
                    loop.MANY,
                    dict,
                    lambda entries, *rest: run(loop.by_key(entries, field), *rest),
                )
            return loop.MANY, type(field.default()), run
        if field.message:
            return loop.MESSAGE, field.message, self.child(field)
        if isinstance(field.kind, String):
            return loop.STRING, str, None
        if field.kind is BYTES:
            return loop.BYTES, bytes, None
        return loop.VARINT, self.small_type(field) or _NO_TYPE, int(not field.has_presence)

    @staticmethod
    def small_type(field: Field) -> type | None:
        """The type whose values from 0 to 2**31 - 1 are their own varints, if there is one."""
        return field.enum or (int if field.kind.is_plain else bool if field.kind is BOOL else None)

    def child(self, field: Field) -> Plan | None:
        """The plan for the messages that `field` holds, if it holds any."""
        return plan_for(field.message, self.deterministic, self.direct) if field.message else None

    @staticmethod
    def heads(field: Field) -> list[str]:
        """The field's tag followed by each byte below 128, and then the tag alone."""
        return _heads(field.number, LEN if field.key or field.packed else field.kind.wire_type)

    def entry_heads(self, field: Field) -> tuple[list[str], list[str]]:
        """The `heads` of a map's keys and of its values."""
        key, value = field.entry.fields
        return self.heads(key), self.heads(value)


def _call(key: str, field: Field | None, function: Any) -> Row:
    return Row(loop.CALL, key, field, (), _NO_TYPE, function)


@schema_table
def _heads(number: int, wire_type: int) -> list[str]:
    tag = encode_tag(number, wire_type).decode("latin-1")
    return [tag + byte for byte in CHAR[:128]] + [tag]


@schema_table
def plan_for(cls: Any, deterministic: bool, direct: bool) -> Plan:
    """The plan for `cls`."""
    return Plan(cls, deterministic, direct)
