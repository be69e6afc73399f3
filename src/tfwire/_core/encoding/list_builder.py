"""Keeping a long list or map as bytes, so that a parser need not hold its objects."""

from __future__ import annotations

from ...wire import LEN, encode_tag, encode_varint
from ..decoding.loop import container
from ..descriptors.descriptor import Field
from .writers import PARTIAL, field_writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class LazyListBuilder:
    """The valid elements of one list or map so far. There are `count` of them."""

    def __init__(self, field: Field) -> None:
        self.field, self.count = field, 0
        self.keys: set[Any] = set()
        self._pieces: list[bytes] = []
        self._write = field_writer(field, PARTIAL)

    @staticmethod
    def takes(field: Field) -> bool:
        """Whether `field` can be left lazy, as `close` leaves it."""
        return not (field.is_singular or field.group)

    def add(self, values: Any) -> None:
        """Take over what a list or a dict holds, and leave it empty."""
        field, kind = self.field, self.field.kind
        self.count += len(values)
        self.keys.update(values if field.key else ())
        if not field.packed:
            self._pieces.append(bytes(self._write(values, 0)))
        elif values:
            self._pieces.append(kind.encode_packed(values) or b"".join(map(kind.encode, values)))
        values.clear()

    def close(self, fields: dict[str, Any]) -> None:
        """Add what a message's `__dict__` has of the field, and leave the whole there, lazy."""
        self.add(fields.pop(self.field.attribute, self.field.new_default()))
        if self.field.packed:
            size = sum(map(len, self._pieces))
            self._pieces.insert(0, encode_tag(self.field.number, LEN) + encode_varint(size))
        if self.count:
            whole = b"".join(self._pieces)
            fields[self.field.lazy_key] = whole, 0, len(whole)
        self._pieces.clear()
        if self.field.key and len(self.keys) < self.count:  # Only the last of a key may be kept.
            container(fields, self.field)
