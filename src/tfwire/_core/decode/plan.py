"""A message's decode table, built from its descriptor on first use."""

from __future__ import annotations

from functools import lru_cache

from ...wire import LEN, START_GROUP, VARINT
from ..schema.descriptor import Descriptor, Field, describe, schema_table
from ..schema.kinds import String
from . import frames, jobs, loop, maps, names, proto2, unread
from .loop import Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # The fields to read, each with what to read inside it. None is everything.
    Selection: TypeAlias = dict[str, "Selection"] | None

_DIRECT_PATHS = (names.run_for, jobs.run_for, frames.run_for, maps.run_for)


class Plan:
    """How to read one message type. With `direct` off, the general loop does all of it."""

    __slots__ = ("cls", "descriptor", "direct", "only", "other", "rows", "table")

    def __init__(self, descriptor: Descriptor, only: Selection = None, direct: bool = True) -> None:
        self.descriptor = descriptor
        self.cls: Any = descriptor.cls
        self.only = only
        self.direct = direct
        self.other = Row(loop.KEEP if only is None else loop.DROP)
        self.rows: dict[int, Row] = {}  # By tag, for the general loop.
        self.table: list[Row] = []  # By one-byte tag, with direct paths in front.

    def build(self) -> list[Row]:
        rows = {}
        for field in self.descriptor.fields:
            for wire_type, op, using in self._ways_to_read(field):
                named = None if op == loop.DROP else field
                rows[field.number << 3 | wire_type] = Row(
                    op, named, using, self.descriptor.rivals(field)
                )
                self._add_proto2(rows, field.number << 3 | wire_type)
        if self.descriptor.is_message_set:
            rows[proto2.ITEM] = Row(loop.RUN, None, proto2.message_set(self))
        table = [self.other] * 128
        for tag, row in rows.items():
            if tag < 128:
                table[tag] = self._direct_row(tag, row) if self.direct and row.field else row
        self.rows = rows
        self.table = table
        return table

    def _add_proto2(self, rows: dict[int, Row], tag: int) -> None:
        row = rows[tag]
        if row.using and (row.field.group or row.field.is_closed) and not self.descriptor.is_entry:
            run = proto2.group(row) if row.field.group else proto2.closed_enum(row)
            rows[tag] = Row(loop.RUN, row.field, run, row.rivals)

    def _direct_row(self, tag: int, row: Row) -> Row:
        field = row.field
        if field.singular or row.op in (loop.SKIP, loop.RUN):
            return row
        run = next(filter(None, (run_for(tag, row) for run_for in _DIRECT_PATHS)), None)
        if (self.only is None or self.only[field.name] is None) and unread.can_wait(row, run):
            run = unread.run_for(tag, row, self, run)
        return Row(loop.RUN, field, run) if run else row

    def reads(self, field: Field) -> bool:
        return self.only is None or field.name in self.only

    def _ways_to_read(self, field: Field) -> list[tuple[int, int, Any]]:
        """`(wire type, op, using)` for each wire type that `field` is known by."""
        kind = field.kind
        wire_type = START_GROUP if field.group else kind.wire_type if field.singular else LEN
        if not self.reads(field):
            return [(wire_type, loop.SKIP if wire_type == LEN else loop.DROP, None)]
        inside = None if self.only is None else self.only[field.name]
        if field.key:
            halves: Selection = None if inside is None else {"key": None, "value": inside}
            return [(LEN, loop.ADD_ENTRY, Plan(field.entry, halves, self.direct))]
        if field.message:
            if inside is None:
                child = full_plan(field.message, self.direct)
            else:
                child = Plan(describe(field.message), inside, self.direct)
            return [(wire_type, loop.ADD_MESSAGE if field.repeated else loop.MESSAGE, child)]
        if kind.wire_type == LEN:
            single = loop.STRING if isinstance(kind, String) else loop.BYTES
            return [(LEN, loop.ADD_BYTES if field.repeated else single, kind)]
        using: Any
        if kind.wire_type == VARINT:
            single, add, using = loop.VARINT, loop.ADD_VARINT, loop.varint_values(kind)
        else:
            single, add, using = loop.FIXED, loop.ADD_FIXED, kind
        if field.repeated:
            return [(kind.wire_type, add, using), (LEN, loop.PACKED, kind)]
        return [(kind.wire_type, single, using)]


@schema_table
def full_plan(cls: Any, direct: bool) -> Plan:
    """The plan that reads all of `cls`."""
    plan = Plan(describe(cls), None, direct)
    plan.cls = _built_as(cls)
    return plan


@lru_cache(maxsize=64)
def partial_plan(cls: Any, paths: tuple[str, ...], direct: bool = True) -> Plan:
    """The plan that reads `paths` and steps over the rest. Raises ValueError on a bad path."""
    only: Selection = {}
    for path in paths:
        only = _select(only, describe(cls), path.strip().split("."), path)
    plan = Plan(describe(cls), only, direct)
    plan.cls = _built_as(cls)
    return plan


def _select(only: Selection, descriptor: Descriptor, steps: list[str], path: str) -> Selection:
    try:
        field = descriptor.field(steps[0])
    except ValueError as error:
        raise ValueError(f"in the path {path!r}, {error}") from None
    inside = None
    if len(steps) > 1:
        if field.message is None:
            raise ValueError(f"in the path {path!r}, {field.name} has no fields of its own")
        before = None if only is None else only.get(field.name, {})
        inside = _select(before, describe(field.message), steps[1:], path)
    return None if only is None else {**only, field.name: inside}


def _built_as(cls: Any) -> Any:
    """A subclass that only adds methods is built as itself, and a copy as its original."""
    return cls if issubclass(cls, describe(cls).cls) else describe(cls).cls
