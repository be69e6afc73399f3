"""A message's decode table, built from its descriptor on first use."""

from __future__ import annotations

from functools import lru_cache

from .._descriptor import Descriptor, Field, describe, schema_table
from .._kinds import Kind, String
from ..wire import LEN, VARINT
from . import loop, runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Row: TypeAlias = tuple[int, str, Any, tuple[str, ...]]
    # The fields to read, each with what to read inside it. None is everything.
    Selection: TypeAlias = dict[str, "Selection"] | None


class Plan:
    """How to read one message type. With `direct` off, the general loop does all of it."""

    __slots__ = (
        "cls",
        "descriptor",
        "direct",
        "map_field",
        "only",
        "other",
        "rows",
        "table",
    )

    def __init__(
        self,
        descriptor: Descriptor,
        only: Selection = None,
        direct: bool = True,
        map_field: Field | None = None,
    ) -> None:
        self.descriptor = descriptor
        self.cls: Any = descriptor.cls
        self.only = only
        self.direct = direct
        self.map_field = map_field
        self.other: Row = (loop.UNKNOWN if only is None else loop.DROP, "", None, ())
        self.rows: dict[int, Row] = {}  # By tag, for the general loop.
        self.table: list[Row] = []  # By one-byte tag, with direct paths in front.

    def build(self) -> list[Row]:
        rows = {}
        for field in self.descriptor.fields:
            for wire_type, op, arg in self._ways_to_read(field):
                name = "" if op == loop.DROP else field.attribute
                rows[field.number << 3 | wire_type] = (op, name, arg, self.descriptor.rivals(field))
        table = [rows.get(tag, self.other) for tag in range(128)]
        for tag, (op, name, arg, _) in rows.items():
            if self.direct and tag < 128 and (run := runs.for_field(tag, op, arg)):
                table[tag] = (loop.RUN, name, run, ())
        self.rows = rows
        self.table = table
        return table

    def reads(self, field: Field) -> bool:
        return self.only is None or field.name in self.only

    def _ways_to_read(self, field: Field) -> list[tuple[int, int, Any]]:
        """`(wire type, op, argument)` for each wire type that `field` is known by."""
        kind = field.kind
        wire_type = kind.wire_type if field.singular else LEN
        if not self.reads(field):
            return [(wire_type, loop.SKIP if wire_type == LEN else loop.DROP, None)]
        inside = None if self.only is None else self.only[field.name]
        if field.key:
            halves: Selection = None if inside is None else {"key": None, "value": inside}
            return [(LEN, loop.ADD_ENTRY, Plan(field.entry, halves, self.direct, field))]
        if field.message:
            if inside is None:
                child = full_plan(field.message, self.direct)
            else:
                child = Plan(describe(field.message), inside, self.direct)
            return [(LEN, loop.ADD_MESSAGE if field.repeated else loop.MESSAGE, child)]
        if kind.wire_type == LEN:
            single = loop.STRING if isinstance(kind, String) else loop.BYTES
            return [(LEN, loop.ADD_BYTES if field.repeated else single, kind)]
        if kind.wire_type == VARINT:
            single, add, arg = loop.VARINT, loop.ADD_VARINT, _varint_values(kind)
        else:
            single, add, arg = loop.FIXED, loop.ADD_FIXED, kind
        if field.repeated:
            return [(kind.wire_type, add, arg), (LEN, loop.PACKED, kind)]
        return [(kind.wire_type, single, arg)]


@schema_table
def _varint_values(kind: Kind) -> Any:
    """The value of each one-byte varint, and then the function for any other."""
    return [*map(kind.decode, range(128)), kind.decode]


@schema_table
def full_plan(cls: Any, direct: bool) -> Plan:
    """The plan that reads all of `cls`."""
    plan = Plan(describe(cls), None, direct)
    plan.cls = cls  # A subclass that only adds methods is built as itself.
    return plan


@lru_cache(maxsize=64)
def partial_plan(cls: Any, paths: tuple[str, ...], direct: bool = True) -> Plan:
    """The plan that reads `paths` and steps over the rest. Raises ValueError on a bad path."""
    only: Selection = {}
    for path in paths:
        only = _select(only, describe(cls), path.strip().split("."), path)
    plan = Plan(describe(cls), only, direct)
    plan.cls = cls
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
