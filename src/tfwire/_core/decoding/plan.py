"""How to read one message type: the fast loop's table, made from the descriptor on first use."""

from __future__ import annotations

from struct import Struct

from ... import wire
from ...wire import END_GROUP, LEN, START_GROUP, VARINT, encode_varint, skip_field
from ..descriptors.descriptor import Descriptor, Field, schema_table
from ..descriptors.kinds import BYTES, String
from ..descriptors.paths import steps_of
from ..descriptors.required import has_required
from . import frames, ids, jobs, laziness, loop, maps
from .buffers import release_pages, view_of
from .loop import Unusual, keep_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from ..descriptors.paths import Step
    from .loop import Row

    # The fields to read, each with what to read inside it. None is everything.
    Selection: TypeAlias = dict[str, "Selection"] | None

# A plan's mode. STRICT needs every required field, and PARTIAL does not. CHECKED is for bytes that
# the checker has passed. VIEWING is too, and also gives large `bytes` values as memoryviews.
STRICT, PARTIAL, CHECKED, VIEWING = range(4)

ITEM = 1 << 3 | START_GROUP  # A message set is a list of these groups.

_FAST_PATHS = (jobs.fast_path_for, frames.fast_path_for, ids.fast_path_for, maps.fast_path_for)
_MOST_SELECTIONS = 64
_NEVER_MET = frozenset([""])


class Plan:
    """`group_number` is the number of the group that this is read as, and else 0.

    `building` is the one field that the plan reads, if it is for the bytes of a lazy field.
    If that is a map, `leaves_values` lets its short messages stay `LazyValue`.
    """

    __slots__ = (
        *("_children", "_known", "_large_table", "building", "group_number", "cls", "descriptor"),
        *("leaves_values", "mode", "only", "other", "picks", "required", "small", "table"),
    )

    def __init__(
        self,
        descriptor: Descriptor,
        mode: int,
        only: Selection = None,
        group_number: int = 0,
        building: Field | None = None,
        leaves_values: bool = False,
    ) -> None:
        self.descriptor, self.mode, self.only = descriptor, mode, only
        self.group_number, self.building, self.leaves_values = group_number, building, leaves_values
        self.cls: Any = descriptor.cls
        self.other: Row = (loop.FAST_PATH, "", (self._unknown, None), None, "", -1)
        self.required: frozenset[str] = frozenset()
        self.small = 0  # `table` serves messages of fewer bytes than this.
        self.table: list[Row] = []
        self.picks: list[list[Step]] = []  # The paths of `only`, if any has a subscript.
        self._known = fields_by_tag(descriptor)
        self._large_table: list[Row] = []
        self._children: dict[Field, Plan] = {}

    def reads(self, field: Field) -> bool:
        return self.only is None or field.name in self.only

    def child(self, field: Field) -> Plan:
        """The plan for the messages of `field`, or for the entries of a map."""
        if field not in self._children:
            inner, inside = field.nested_type, None if self.only is None else self.only[field.name]
            assert inner is not None
            if field.key and inside is not None:
                inside = {"key": None, "value": inside}
            if inside is None:
                child = full_plan(inner, self.mode, field.number * field.group)
            else:
                child = Plan(inner, self.mode, inside, field.number * field.group)
            self._children[field] = child
        return self._children[field]

    def whole_entry(self, entry: dict[str, Any]) -> dict[str, Any]:
        """A map's entry with its kind's zero for each half that is missing."""
        key, value = self.descriptor.fields
        if "value" not in entry and value.message:
            if self.child(value).mode == STRICT:
                raise Unusual
            entry["value"] = object.__new__(value.message)
        return {"key": key.kind.default, "value": value.kind.default} | entry

    def table_for(self, size: int) -> list[Row]:
        """The rows for a message of `size` bytes, by a tag's first byte."""
        if not self.small:
            self.table = self._table(False)
            self.small = laziness.LARGE_MESSAGE if self.mode >= CHECKED else wire.MAX_SIZE
        if size < self.small or self.mode < CHECKED:
            return self.table
        self._large_table = self._large_table or self._table(True)
        return self._large_table

    def _table(self, is_large: bool) -> list[Row]:
        descriptor = self.descriptor
        bits = {name: 1 << index for index, name in enumerate(descriptor.oneofs)}
        rows: dict[int, Row] = {}
        for tag, field in self._known.items():
            if self.building in (None, field):
                row = self._row(tag, field, is_large, bits[field.oneof] if field.oneof else 0)
                rows[tag] = self._in_front(tag, field, row, is_large)
        wanted = frozenset(f.attribute for f in descriptor.fields if f.required)
        wanted = wanted if self.mode == STRICT else frozenset()
        if self.group_number:
            rows[self.group_number << 3 | END_GROUP] = (loop.GROUP_END, "", wanted, None, "", -1)
        # A group must end at its end tag, whose row then looks for the required fields.
        self.required = _NEVER_MET if self.group_number else wanted
        by_byte: dict[int, Row] = {}
        for tag, row in rows.items():
            *first, last = encode_varint(tag)
            level = by_byte
            for byte in first:
                level = level.setdefault(byte, (loop.LONG_TAG, "", {}, None, "", -1))[2]
            level[last] = row
        table = [self.other] * 256
        for byte, row in by_byte.items():
            table[byte] = row
        return table

    def _row(self, tag: int, field: Field, is_large: bool, bit: int) -> Row:
        """The general way to read `tag`."""
        kind: Any = field.kind
        wire_type, one = tag & 7, field.is_singular
        using: Any = None
        if not self.reads(field):
            op, using = (
                (loop.SKIP, release_pages) if wire_type == LEN else (loop.FAST_PATH, (_skip, None))
            )
        elif field.nested_type:
            op = loop.ENTRY if field.key else loop.MESSAGE if one else loop.MESSAGES
            op, using = loop.GROUP if field.group else op, self.child(field)
        elif isinstance(kind, String):
            op, using = loop.STRING if one else loop.STRINGS, tag if tag < 128 else None
        elif kind is BYTES and is_large and self.mode == VIEWING:
            op, using = loop.FAST_PATH, (view_of(field), None)
        elif kind is BYTES:
            op = loop.BYTES if one else loop.MORE_BYTES
        elif wire_type == LEN:
            op, using = loop.PACKED, _members_only(kind) if field._is_closed else kind.decode_packed
        elif wire_type != VARINT:
            op = loop.FIXED if one else loop.MORE_FIXED
            using = Struct("<x" + kind.code).unpack_from, kind.size + 1
        elif kind.is_plain:
            op, using = loop.INTEGER if one else loop.INTEGERS, kind.high
        else:
            op, using = loop.LOOKUP if one else loop.LOOKUPS, getattr(kind, "members", kind.values)
        form = loop.LENGTH if op <= loop.SKIP else loop.NUMBER if op <= loop.LOOKUPS else ""
        return op, field.attribute, using, field, form, bit or -(op == loop.FAST_PATH)

    def _in_front(self, tag: int, field: Field, row: Row, is_large: bool) -> Row:
        """Wrap `row`, so that the loop first tries to leave the field lazy, then any fast path."""
        if field.is_singular or not self.reads(field):
            return row
        if self.only is not None and self.only[field.name] is not None:
            return row
        if tag < 128 and tag & 7 == LEN:
            fast_path = next(
                filter(None, (fast_path_for(tag, field, self) for fast_path_for in _FAST_PATHS)),
                None,
            )
            row = (loop.FAST_PATH, "", (fast_path, row), field, "", -1) if fast_path else row
        shortest = laziness.shortest(tag, field, self.mode >= CHECKED, is_large)
        if shortest is None or self.building:
            return row
        defer = laziness.fast_path_for(tag, field, shortest, self.mode >= CHECKED)
        return loop.DEFER, field.attribute, (shortest, defer, row), field, "", -1

    def _unknown(self, fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        """Keep the field at `p`, which the table lacks, and all that follow it and are unknown."""
        known, start = self._known, p
        while p < end:
            if (tag := b[p]) > 127 and (byte := b[p + 1]) < 128:
                tag += byte - 1 << 7
            elif tag > 127:
                number, wire_type, _ = wire.decode_tag(b, p, end)
                tag = number << 3 | wire_type
            if tag in known or tag & 7 == END_GROUP:
                break
            if tag == ITEM and self.descriptor.is_message_set:
                raise Unusual
            p = skip_field(b, p, end, depth)
        if p == start:  # A known tag that is padded, or the end of another group.
            raise Unusual
        if self.only is None:
            keep_unknown(fields, b[start:p])
        return p


def _skip(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
    return skip_field(b, p, end, depth)


def _members_only(kind: Any) -> Any:
    def decode_packed(block: bytes) -> list[Any]:
        values: list[Any] = kind.decode_packed(block)
        if int in map(type, values):
            raise Unusual
        return values

    return decode_packed


@schema_table
def fields_by_tag(descriptor: Descriptor) -> dict[int, Field]:
    """The field that each tag stands for. A list of numbers has two tags."""
    return {
        field.number << 3 | wire_type: field
        for field in descriptor.fields
        for wire_type in {field.kind.wire_type, LEN, START_GROUP}
        if field.accepts(wire_type) and field.number <= wire.MAX_FIELD_NUMBER
    }


def full_plan(descriptor: Descriptor, mode: int, group_number: int = 0) -> Plan:
    """The plan that reads all of a type."""
    mode = PARTIAL if mode == STRICT and not has_required(descriptor) else mode
    key = Plan, mode, group_number
    plan: Plan = descriptor._tables.get(key) or descriptor._tables.setdefault(
        key, Plan(descriptor, mode, None, group_number)
    )
    return plan


def selecting_plan(descriptor: Descriptor, paths: tuple[str, ...]) -> Plan:
    """The plan that reads `paths` and steps over the rest. Raises ValueError on a bad path."""
    plans: dict[tuple[str, ...], Plan] = descriptor._tables.setdefault(selecting_plan, {})
    if (plan := plans.get(paths)) is None:
        only: Selection = {}
        parsed = []
        for path in paths:
            try:
                parsed.append(steps_of(descriptor, path))
            except ValueError as error:
                raise ValueError(f"in the path {path!r}, {error}") from None
            only = _select(only, parsed[-1])
        plan = Plan(descriptor, PARTIAL, only)
        if any(key is not None for steps in parsed for _, key in steps):
            plan.picks = parsed
        if len(plans) >= _MOST_SELECTIONS:
            plans.clear()
        plans[paths] = plan
    return plan


def _select(only: Selection, steps: list[Step]) -> Selection:
    if only is None or not steps:
        return None
    name = steps[0][0].name
    return {**only, name: _select(only.get(name, {}), steps[1:])}
