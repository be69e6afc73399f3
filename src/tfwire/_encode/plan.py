"""A message's encode table, built from its descriptor on first use."""

from __future__ import annotations

from .._descriptor import Field, describe, schema_table
from .._kinds import BOOL, BYTES, String
from ..wire import LEN, encode_tag
from . import loop, runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Plan:
    """How to write one message type. With `direct` off, the general loop does all of it.

    A row is `(attribute, unset, empty, (op, argument, heads, oneof bit, field))`. A value that is
    `unset`, or is a false one of the type `empty`, is not written.
    """

    __slots__ = ("cls", "descriptor", "deterministic", "direct", "rows")

    def __init__(self, cls: Any, deterministic: bool, direct: bool) -> None:
        self.descriptor = describe(cls)
        self.cls = cls
        self.deterministic = deterministic
        self.direct = direct
        self.rows: list[tuple[str, Any, Any, Any]] = []

    def build(self) -> list[tuple[str, Any, Any, Any]]:
        rows = []
        for field in self.descriptor.fields:
            oneof = 1 << list(self.descriptor.oneofs).index(field.oneof) if field.oneof else 0
            row = (*self._op(field), self.heads(field), oneof, field)
            rows.append((field.attribute, field.default(), field.empty_type, row))
        self.rows = rows
        return rows

    def _op(self, field: Field) -> tuple[int, Any]:
        if not field.singular:
            run = runs.for_field(field, self) if self.direct else runs.no_run
            if field.key and self.deterministic:
                return loop.MANY, lambda entries, *rest: run(loop.by_key(entries, field), *rest)
            return loop.MANY, run
        if field.message:
            return loop.MESSAGE, self.child(field)
        if isinstance(field.kind, String):
            return loop.STRING, str
        if field.kind is BYTES:
            return loop.BYTES, bytes
        return loop.VARINT, self.small_type(field)

    @staticmethod
    def small_type(field: Field) -> type | None:
        """The type whose values from 0 to 127 are the field's whole payload, if there is one."""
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


@schema_table
def _heads(number: int, wire_type: int) -> list[str]:
    tag = encode_tag(number, wire_type).decode("latin-1")
    return [tag + byte for byte in loop.CHAR[:128]] + [tag]


@schema_table
def plan_for(cls: Any, deterministic: bool, direct: bool) -> Plan:
    """The plan for `cls`."""
    return Plan(cls, deterministic, direct)
