"""What both parsers share. They write wire bytes, as `encode` would, and build no message.

That takes a fraction of the memory, and `decode` then gives a message whose lists can wait.
"""

from __future__ import annotations

from functools import cached_property
from math import isfinite
from operator import attrgetter

from .._core.encode.loop import scalar
from .._core.encode.pieces import head, joined, payload
from .._core.encode.plan import Plan
from .._core.encode.proto2 import enclosed
from .._core.schema.descriptor import Descriptor, Field, schema_table
from .._core.schema.kinds import Float, Integer, String
from .packed import is_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # What has been read of one message. A single field has its output, a list a list of outputs, a
    # packed list a bytearray, and a map a dict from each key's output to its entry's.
    Found: TypeAlias = dict["Slot", Any]


class Slot:
    """One field, as a parser fills it."""

    def __init__(self, field: Field, in_entry: bool) -> None:
        self.field, self.number, self.oneof = field, field.number, field.oneof
        self.singular, self.packed, self.kind = field.singular, field.packed, field.kind
        self.takes_many = field.packed and type(field.kind) in (Integer, Float)
        self.is_map = field.key is not None
        self.is_text = isinstance(field.kind, String) and not self.is_map
        self.nests = self.is_map or field.kind.name == "message"
        self.has_length = not (field.group or field.is_item)
        self.keeps_zero = in_entry or not field.singular or field.has_presence
        self.heads = Plan.heads(field)

    @cached_property
    def inner(self) -> Slots:
        assert self.field.inner is not None
        return slots_of(self.field.inner)

    def scalar(self, value: Any) -> Any:
        """The output for one valid value. In a packed list it is the bare bytes."""
        raw = self.kind.encode(value)
        if self.packed:
            return raw
        return (
            scalar(raw, self.kind, self.heads)
            if self.keeps_zero or self.field.is_written(raw)
            else ""
        )

    def many(self, numerals: list[Any]) -> bytes | None:
        """The packed bytes of some plain decimal numbers, or None if one needs a closer look."""
        try:
            if isinstance(self.kind, Integer):
                is_odd = ("-0" if type(numerals[0]) is str else b"-0") in numerals
                return None if is_odd else self.kind.encode_packed(list(map(int, numerals)))
            values = list(map(float, numerals))
            return self.kind.encode_packed(values) if isfinite(sum(values)) else None
        except (ValueError, OverflowError):
            return None

    def around(self, body: Any) -> Any:
        """The output for one message, or one entry, whose own output is `body`."""
        if not self.has_length:
            return enclosed(self.field, body)
        size = len(body)
        return (self.heads[size] if size < 128 else head(self.heads, size)) + body

    @cached_property
    def zero(self) -> Any:
        """The output for half of a map's entry that was left out."""
        return self.around("") if self.nests else self.scalar(self.kind.default)

    def count(self, held: Any) -> int:
        """How many elements a list has so far."""
        return len(self.kind.decode_packed(bytes(held)) if self.packed else held)


class Slots:
    """One message type: its slots in number order, and by the names that each format takes."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.is_any = is_any(descriptor)
        self.is_googles = descriptor.full_name.startswith("google.protobuf.")
        self.all = [Slot(field, descriptor.is_entry) for field in descriptor.fields]
        plain = {slot.field.name: slot for slot in self.all if not slot.field.extension}
        self.in_text = plain | {slot.field.text_name: slot for slot in self.all}
        self.in_text |= {f"[{s.field.extension}]": s for s in self.all if s.field.extension}
        self.in_json = plain | {slot.field.json_name: slot for slot in self.all}


slots_of = schema_table(Slots)
_number = attrgetter("number")


def assemble(found: Found) -> Any:
    """The output for one message: its fields in number order."""
    out = ""
    for slot in sorted(found, key=_number) if len(found) > 1 else found:
        held = found[slot]
        if slot.singular:
            out += held
        elif not slot.packed:
            out += joined(list(held.values()) if slot.is_map else held)
        elif held:
            out += head(slot.heads, len(held)) + payload(held)
    return out


def as_bytes(out: Any) -> bytes:
    data: bytes = out.encode("latin-1")
    return data
