"""Which fields a message has, in the order that they are written.

A message's *shape* is the keys of its `__dict__`. Messages of one type come in few shapes, so the
encoder and the printers sort and check the keys once for each shape, and not for each message.
"""

from __future__ import annotations

from ...errors import EncodeError
from ...wire import MAX_FIELD_NUMBER
from .descriptor import LAZY, UNKNOWN, Descriptor, Field
from .required import MISSING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MOST_SHAPES = 512


class Shapes(dict):  # type: ignore[type-arg]
    """By shape: the row of each field in it, in number order, and last that of the unknown fields.

    `row` makes one of a field and its key. For unknown fields it is given None as the field. With
    `checks`, a shape gives None if it has two members of a oneof, or unless `partial` if it lacks a
    required field. With `heeds_unknown`, so does one with unknown fields. The caller then asks
    `normalized_rows`. A key that is no field raises EncodeError.
    """

    def __init__(
        self,
        descriptor: Descriptor,
        row: Callable[[Field | None, str], Any],
        *,
        checks: bool = True,
        partial: bool = True,
        heeds_unknown: bool = False,
    ) -> None:
        self._descriptor, self._row = descriptor, row
        self._heeds_unknown = heeds_unknown
        self._rows: dict[str, Any] = {}
        fields = descriptor.fields
        self._numbers = {key: f.number for f in fields for key in (f.attribute, f.lazy_key)}
        # Unknown fields go last, even after a message set's items, whose numbers may be larger.
        self._numbers[UNKNOWN] = MAX_FIELD_NUMBER * 8
        self._oneofs = {f.attribute: f.oneof for f in fields if f.oneof and checks}
        self._required = [f.attribute for f in fields if f.required and not partial]

    def __missing__(self, shape: tuple[str, ...]) -> Any:
        rows = self._rows_of(shape)
        if len(self) >= _MOST_SHAPES:
            self.clear()
        rows = self[shape] = None if self._heeds_unknown and UNKNOWN in shape else rows
        return rows

    def _rows_of(self, shape: tuple[str, ...]) -> Any:
        try:
            keys = sorted(shape, key=self._numbers.__getitem__)
        except KeyError as error:
            names = self._descriptor.by_attribute
            raise EncodeError(self._descriptor.no_such_field(error.args[0], names)) from None
        present = set(keys)
        chosen = [self._oneofs[key] for key in self._oneofs.keys() & present]
        if len(set(chosen)) < len(chosen) or not present.issuperset(self._required):
            return None
        return [
            self._rows.get(key) or self._new_row(key)
            for key in keys
            # What was assigned replaces what was never read.
            if key[-1] != ")" or key.removesuffix(LAZY) not in present
        ]

    def _new_row(self, key: str) -> Any:
        field = self._descriptor.by_attribute.get(key.removesuffix(LAZY))
        return self._rows.setdefault(key, self._row(field, key))

    def normalized_rows(self, fields: dict[str, Any]) -> Any:
        """The rows for a `__dict__` whose shape gave None. Raises EncodeError if it is wrong."""
        shape = tuple(k for k, v in fields.items() if v is not None or k not in self._oneofs)
        if (rows := self[shape] or self._rows_of(shape)) is not None:
            return rows
        chosen: dict[str, Field] = {}
        for field in self._descriptor.fields:
            if not field.oneof or fields.get(field.attribute) is None:
                continue
            if (first := chosen.setdefault(field.oneof, field)) is not field:
                raise EncodeError(field.oneof_conflict(first.attribute), field.name)
        missing = next(name for name in self._required if name not in fields)
        raise EncodeError(MISSING, self._descriptor.by_attribute[missing].name)
