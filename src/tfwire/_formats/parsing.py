"""What both parsers know of a message type, and how each starts and ends."""

from __future__ import annotations

from functools import cached_property

from .._core import (
    Descriptor,
    Field,
    LazyListBuilder,
    has_required,
    incomplete,
    schema_table,
)
from ..wire import MAX_DEPTH
from .packed import is_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._core import Message

# Messages take several times the memory of their text. In text of this length, long lists and maps
# are therefore kept as bytes, and are lazy as they may be after `decode`.
_LARGE_TEXT = 1 << 20


class Slot:
    """One field, as a parser fills it. Each format's subclass adds its own converters."""

    def __init__(self, field: Field, bit: int) -> None:
        self.field, self.name, self.kind = field, field.attribute, field.kind
        self.singular, self.is_map = field.is_singular, field.key is not None
        self.nests = self.is_map or field.kind.name == "message"
        self.bit = bit  # Its oneof's, or 0.
        self.inner: Any = None  # The table of what it holds, once `look_inside` has found it.

    def look_inside(self) -> Table:
        assert self.field.nested_type is not None
        self.inner = inner = table_of(self.field.nested_type, type(self))
        return inner

    @cached_property
    def may_be_lazy(self) -> bool:
        return LazyListBuilder.takes(self.field)


class Table:
    """One message type: its `slots` in number order, and by the names that the format takes."""

    def __init__(self, descriptor: Descriptor, slot_type: Any) -> None:
        self.descriptor, self.cls = descriptor, descriptor.cls
        self.is_any = is_any(descriptor)
        self.is_googles = descriptor.full_name.startswith("google.protobuf.")
        self.required = frozenset(field.attribute for field in descriptor.fields if field.required)
        bits = {name: 1 << index for index, name in enumerate(descriptor.oneofs)}
        self.slots = [slot_type(f, bits[f.oneof] if f.oneof else 0) for f in descriptor.fields]
        self.by_name = {slot.field.name: slot for slot in self.slots if not slot.field.extension}
        self.by_name |= {name: slot for slot in self.slots for name in slot.accepted_names()}

    def rival(self, slot: Slot, fields: dict[str, Any]) -> Field:
        """The member of `slot`'s oneof that a message already has."""
        members = self.descriptor.oneofs[slot.field.oneof or ""]
        return next(field for field in members if field.attribute in fields)


table_of: Callable[[Descriptor, type[Slot]], Table] = schema_table(Table)


def keeps_lists_lazy(size: int, depth: int) -> bool:
    """Whether a parser should keep long lists as bytes. Lazy fields have a depth limit."""
    return size >= _LARGE_TEXT and depth <= MAX_DEPTH


def check_whole(m: Message) -> None:
    """Raise DecodeError if `m` lacks a required field."""
    if has_required(m.__descriptor__) and (error := incomplete(m)):
        raise error
