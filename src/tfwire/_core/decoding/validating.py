"""The validating decoder. It holds every rule of decoding, and names the place of every error.

It reads what the fast loop declined: damage, padded tags, message sets, a number that a closed
enum lacks, and a message whose required fields come in parts. What it has read stays in the message
when it raises, and that is what `salvage` returns.
"""

from __future__ import annotations

from contextlib import suppress

from ... import wire
from ...errors import DecodeError, quote
from ...wire import END_GROUP, LEN, START_GROUP, VARINT, decode_field, decode_tag, too_deep
from . import loop
from .checker import Checker, end_of_varints
from .laziness import LARGE_MESSAGE
from .loop import FALL_BACK, container, keep_unknown
from .materializing import length_of, span_of
from .plan import CHECKED, ITEM, Plan, fields_by_tag, full_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field
    from .materializing import LazyBytes

_ITEM_TYPE, _ITEM_MESSAGE = 2, 3
_LARGEST_TRIED = 1 << 16


def read(
    fields: dict[str, Any],
    plan: Plan,
    b: bytes,
    p: int,
    end: int,
    depth: int,
    *,
    salvaging: bool = False,
    tries_loop: bool = True,
    checker: Checker | None = None,
) -> None:
    """Merge `b[p:end]` into a message's `__dict__`, or raise DecodeError.

    With `salvaging`, a field that is cut off is read as far as it goes before the error is raised.
    With `tries_loop`, each small sub-message is first offered to the fast loop.
    With a `checker`, what comes before the damage in a large message is left lazy.
    """
    _Reader(b, salvaging, tries_loop, checker).message(fields, plan, p, end, depth)


class _Reader:
    def __init__(
        self, b: bytes, salvaging: bool, tries_loop: bool, checker: Checker | None
    ) -> None:
        self.b, self.salvaging, self.tries_loop, self.checker = b, salvaging, tries_loop, checker

    def message(self, fields: dict[str, Any], plan: Plan, p: int, end: int, depth: int) -> int:
        """Returns where the message ends, which for a group is after its end tag."""
        b, known = self.b, fields_by_tag(plan.descriptor)
        lazy: dict[Field, LazyBytes] = {}
        if end - p >= LARGE_MESSAGE and not (fields or plan.group_number or plan.only is not None):
            p = self.good_part(fields, plan, p, end, depth, lazy)
        try:
            while p < end:
                start = p
                number, wire_type, p = decode_tag(b, p, end)
                tag = number << 3 | wire_type
                if field := known.get(tag):
                    # A packed list's elements have no tags, so the error is the whole list's.
                    has_index = field.repeated and plan.reads(field)
                    has_index = has_index and wire_type in (field.kind.wire_type, START_GROUP)
                    index = len(container(fields, field)) if has_index else None
                    try:
                        p = self.field(fields, plan, field, start, p, end, depth)
                    except DecodeError as error:
                        _locate(error, field, start, index, lazy.get(field))
                        raise
                elif wire_type == END_GROUP and number == plan.group_number:
                    return p
                else:
                    found = decode_field(b, start, end, depth)
                    is_item = tag == ITEM and plan.descriptor.is_message_set
                    if (
                        not (is_item and self.item(fields, plan, found, depth))
                        and plan.only is None
                    ):
                        keep_unknown(fields, b[start : found.end])
                    p = found.end
        except DecodeError:
            if self.salvaging:
                _put_in_front(fields, lazy, is_last=True)
            raise
        if plan.group_number:
            raise DecodeError("opens a group that never ends", code="cut")
        if lazy:
            _put_in_front(fields, lazy, is_last=False)
        return p

    def good_part(
        self,
        fields: dict[str, Any],
        plan: Plan,
        p: int,
        end: int,
        depth: int,
        lazy: dict[Field, LazyBytes],
    ) -> int:
        """Give the fast loop the fields that pass the checker. Returns where those end.

        Lists that it leaves lazy are moved to `lazy`, so that adding to one does not build it.
        """
        if self.checker is None:
            return p
        stop = self.checker.good_until(plan.descriptor, p, end, depth)
        try:
            loop.read(fields, full_plan(plan.descriptor, CHECKED), self.b, p, stop, depth, 0)
        except FALL_BACK:
            fields.clear()
            self.checker = None  # Trying again at each level would multiply the work by the depth.
            return p
        for field in plan.descriptor.fields:
            if field.lazy_key in fields:
                lazy[field] = fields.pop(field.lazy_key)
        return stop

    def field(
        self,
        fields: dict[str, Any],
        plan: Plan,
        field: Field,
        at: int,
        p: int,
        end: int,
        depth: int,
    ) -> int:
        """Read the field whose tag is from `at` to `p`. Returns where it ends."""
        if field.group and plan.reads(field):
            return self.child(fields, plan, field, p, end, depth)
        try:
            found = decode_field(self.b, at, end, depth)
        except DecodeError:
            if self.salvaging and plan.reads(field):
                with suppress(DecodeError):
                    _, wire_type, p, stop = wire.decode_opening(self.b, at, end)
                    if wire_type == LEN and (field.nested_type or field.kind.wire_type != LEN):
                        self.delimited(fields, plan, field, at, p, stop, depth)
            raise
        if not plan.reads(field):
            plan.descriptor._clear_rivals(field, fields)
        elif found.wire_type == LEN:
            self.delimited(fields, plan, field, at, found.start, found.stop, depth)
        else:
            raw = found.value if found.wire_type == VARINT else self.b[found.start : found.stop]
            value = field.kind.decode(raw)
            if _is_stray(field, value) and not plan.descriptor.is_map_entry:
                keep_unknown(fields, self.b[at : found.end])
            else:
                _store(fields, field, value)
        return found.end

    def delimited(
        self,
        fields: dict[str, Any],
        plan: Plan,
        field: Field,
        at: int,
        p: int,
        end: int,
        depth: int,
    ) -> None:
        kind = field.kind
        if field.key:
            self.entry(fields, plan.child(field), field, at, p, end, depth)
        elif field.message:
            self.child(fields, plan, field, p, end, depth)
        elif kind.wire_type == LEN:
            _store(fields, field, kind.decode(self.b[p:end]))
        else:
            self.packed(fields, field, p, end)

    def packed(self, fields: dict[str, Any], field: Field, p: int, end: int) -> None:
        b, kind = self.b, field.kind
        is_varint = kind.wire_type == VARINT
        stop = end_of_varints(b, p, end) if is_varint else end - (end - p) % kind.size  # type: ignore[attr-defined]
        if stop == end or self.salvaging:
            is_first = not (fields.get(field.attribute) or field.lazy_key in fields)
            if (
                self.checker is not None
                and stop - p >= LARGE_MESSAGE
                and is_first
                and not field._is_closed
            ):
                fields.pop(field.attribute, None)
                head = wire.encode_tag(field.number, LEN) + wire.encode_varint(stop - p)
                _hold(fields, field, head, memoryview(b)[p:stop])
            else:
                _add_numbers(fields, field, kind.decode_packed(b[p:stop]))
        if stop < end:  # This raises.
            kind.decode_packed(b[stop : min(end, stop + 11)] if is_varint else b[p:end])

    def child(
        self, fields: dict[str, Any], plan: Plan, field: Field, p: int, end: int, depth: int
    ) -> int:
        """One message of `field`. A single one merges with any that came before."""
        if not depth:
            raise too_deep()
        inner = plan.child(field)
        m = fields.get(field.attribute) if field.is_singular else None
        is_tried = m is None and self.tries_loop and end - p < _LARGEST_TRIED and not field.group
        if is_tried and (m := self.by_fast_loop(inner, p, end, depth - 1)) is not None:
            _store(fields, field, m)
            return end
        m = object.__new__(inner.cls) if m is None else m
        _store(fields, field, m)
        # Trying again at each level below would multiply the work by the depth.
        tries_loop, self.tries_loop = self.tries_loop, self.tries_loop and not is_tried
        try:
            return self.message(m.__dict__, inner, p, end, depth - 1)
        finally:
            self.tries_loop = tries_loop

    def by_fast_loop(self, plan: Plan, p: int, end: int, depth: int) -> Any:
        """The message that the fast loop reads, or None."""
        m = object.__new__(plan.cls)
        try:
            loop.read(m.__dict__, plan, self.b, p, end, depth, 0)
        except FALL_BACK:
            return None
        return m

    def entry(
        self,
        fields: dict[str, Any],
        plan: Plan,
        field: Field,
        at: int,
        p: int,
        end: int,
        depth: int,
    ) -> None:
        if not depth:
            raise too_deep()
        entry: dict[str, Any] = {}
        try:
            self.message(entry, plan, p, end, depth - 1)
            if self.salvaging:
                wire.skip_field(self.b, at, end)  # It raises if the entry itself is cut off.
        except DecodeError as error:
            key = entry.get("key", plan.descriptor.fields[0].kind.default)
            # A damaged entry is kept only if both its key and its value were read.
            if "key" in entry and "value" in entry and not _is_stray(field, entry["value"]):
                container(fields, field)[key] = entry["value"]
            # The halves of an entry are not steps of a path. The key is, once inside the value.
            half, _, error.path = error.path.partition(".")
            if half and (error.path or error.subject):
                error.prepend(f"[{quote(key)}]")
            elif half:
                error.subject = f"the {half}"
            raise
        entry = plan.whole_entry(entry)
        if _is_stray(field, entry["value"]):
            keep_unknown(fields, self.b[at:end])
        else:
            container(fields, field)[entry["key"]] = entry["value"]

    def item(self, fields: dict[str, Any], plan: Plan, found: wire.WireField, depth: int) -> bool:
        """Read an item of a message set, if its extension is known. Either half may be first."""
        halves = reversed(list(wire.scan(self.b, found.start, found.stop, max_depth=depth)))
        parts = {(half.number, half.wire_type): half for half in halves}
        number, body = parts.get((_ITEM_TYPE, VARINT)), parts.get((_ITEM_MESSAGE, LEN))
        field = number and plan.descriptor.by_number.get(number.value or 0)
        if not (field and field.message and body and plan.reads(field)):
            return False
        try:
            self.child(fields, plan, field, body.start, body.stop, depth)
        except DecodeError as error:
            error.prepend(field.name)
            raise
        return True


def _is_stray(field: Field, value: Any) -> bool:
    """Whether `value` is a number that a closed enum lacks, and so is an unknown field."""
    return field._is_closed and type(value) is int


def _store(fields: dict[str, Any], field: Field, value: Any) -> None:
    if field.is_singular:
        field.containing_type._clear_rivals(field, fields)
        fields[field.attribute] = value
    else:
        container(fields, field).append(value)


def _add_numbers(fields: dict[str, Any], field: Field, values: list[Any]) -> None:
    if field._is_closed:
        for stray in (each for each in values if _is_stray(field, each)):
            keep_unknown(fields, wire.encode_tag(field.number, VARINT) + wire.encode_varint(stray))
        values = [each for each in values if not _is_stray(field, each)]
    container(fields, field).extend(values)


def _locate(
    error: DecodeError, field: Field, start: int, index: int | None, lazy: LazyBytes | None
) -> None:
    """Add a field to an error's path. `index` does not count its `lazy` elements."""
    if error.offset is None or (error.offset == start and not error.path):
        error.offset, error.subject = start, ""  # The schema has a name for it.
    if index is None:
        error.prepend(field.name)
    else:
        error.prepend(f"{field.name}[{index + (length_of(field, lazy) if lazy else 0)}]")


def _hold(fields: dict[str, Any], field: Field, *pieces: Any) -> None:
    whole = b"".join(pieces)
    fields[field.lazy_key] = whole, 0, len(whole)


def _put_in_front(fields: dict[str, Any], lazy: dict[Field, LazyBytes], is_last: bool) -> None:
    """Join each lazy list or map to the elements that have been read since.

    If those are the last before some damage, they are added as bytes, so that nothing is built.
    """
    for field, first in lazy.items():
        b, p, end = span_of(first)
        if is_last and (tail := _as_bytes(fields, field)).startswith(
            b[p : decode_tag(b, p, end)[2]]
        ):
            fields.pop(field.attribute, None)
            _hold(fields, field, memoryview(b)[p:end], tail)
            continue
        rest = container(fields, field)
        del fields[field.attribute]
        fields[field.lazy_key] = first
        if rest:
            whole = container(fields, field)
            (whole.update if field.key else whole.extend)(rest)


def _as_bytes(fields: dict[str, Any], field: Field) -> bytes:
    from ..encoding.writers import PARTIAL, field_writer

    if field.lazy_key in fields:
        b, p, end = span_of(fields[field.lazy_key])
        return b[p:end]
    return bytes(field_writer(field, PARTIAL)(container(fields, field), 0))
