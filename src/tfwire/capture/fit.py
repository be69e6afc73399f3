"""How well some bytes fit a message type, from a sample of their fields.

A parse that succeeds proves nothing: what does not fit just becomes unknown fields. So fields are
counted. One that the schema lacks may be from a newer version, and counts a little against. One
that contradicts the schema counts a lot: a wrong wire type, a string that is not text, a single
field that recurs, a sub-message that is not well-formed.
"""

from __future__ import annotations

import re

from .._descriptor import Descriptor, Field, describe
from .._kinds import String
from ..errors import DecodeError
from ..wire import LEN, decode_field, decode_tag, decode_varint, skip_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._message import Message

_CONTRADICTION = 4
_FITS = 0.8
_FIELDS_WEIGHED = 200
_ELEMENTS_WEIGHED = 4  # Of each repeated field.
_FIELDS_STEPPED_OVER = 4096
_DEEPEST = 12

# An encoded message nearly always holds a control character, or opens with tag 0x0a.
_NOT_TEXT = re.compile(rb"\A\n.|[\x00-\x08\x0b\x0c\x0e-\x1f]", re.S).search


class Fit:
    """The count for `data` as `cls`. `names` are the top-level fields that were found."""

    def __init__(self, data: bytes, cls: type[Message]) -> None:
        self.cls = cls
        self.good = self.against = 0
        self.names: set[str] = set()
        self._data = data
        self.whole = self._message(describe(cls), 0, len(data), 0, may_be_cut=True)

    @property
    def score(self) -> float:
        return self.good / (self.good + self.against or 1)

    @property
    def fits(self) -> bool:
        return self.score >= _FITS

    def _message(
        self, descriptor: Descriptor, p: int, end: int, depth: int, may_be_cut: bool
    ) -> bool:
        """Count the fields of one message. Returns whether it was well-formed."""
        data = self._data
        times: dict[int, int] = {}
        for _ in range(_FIELDS_STEPPED_OVER if depth == 0 else 64):
            weighed = self.good + self.against
            if p == end or (depth and weighed > _FIELDS_WEIGHED) or self.against > 40 + self.good:
                break
            try:
                if times.get(data[p], 0) >= _ELEMENTS_WEIGHED and data[p] < 128:
                    if self.against > 4 * _CONTRADICTION and not self.fits:
                        break
                    p = skip_field(data, p, end)
                    continue
                found = decode_field(data, p, end)
            except DecodeError:
                if may_be_cut:
                    self._cut_field(descriptor, p, end, depth)
                return False
            tag = found.number << 3 | found.wire_type
            times[tag] = times.get(tag, 0) + 1
            field = descriptor.by_number.get(found.number)
            if field is None:
                self.against += 1
            elif not takes(field, found.wire_type) or (field.singular and times[tag] > 1):
                self.against += _CONTRADICTION
            else:
                self._field(field, found.start, found.stop, depth, may_be_cut=False)
            p = found.end
        return True

    def _cut_field(self, descriptor: Descriptor, p: int, end: int, depth: int) -> None:
        """Count what there is of a field that runs past the end of the input."""
        try:
            number, wire_type, p = decode_tag(self._data, p, end)
            _, p = decode_varint(self._data, p, end)
        except DecodeError:
            self.against += _CONTRADICTION if depth and end - p > 1 else 0
            return
        field = descriptor.by_number.get(number)
        if field and not takes(field, wire_type):
            self.against += _CONTRADICTION if depth else 0
        elif field and wire_type == LEN and p < end:
            self._field(field, p, end, depth, may_be_cut=True)

    def _field(self, field: Field, start: int, stop: int, depth: int, may_be_cut: bool) -> None:
        if self.good > _FIELDS_WEIGHED:  # Enough is known; looking inside may cost an import.
            good = True
        elif inner := field.inner:
            good = depth == _DEEPEST or self._message(inner, start, stop, depth + 1, may_be_cut)
            good = good or may_be_cut
        else:
            is_text = isinstance(field.kind, String)
            good = not (is_text and _NOT_TEXT(self._data[start : min(stop, start + 512)]))
        if not good:
            self.against += _CONTRADICTION
            return
        self.good += 1
        if depth == 0:
            self.names.add(field.name)


def takes(field: Field, wire_type: int) -> bool:
    """Whether a field with this wire type is `field`, and not an unknown one of its number."""
    if wire_type == LEN and not field.singular:
        return True
    return wire_type == field.kind.wire_type and not field.key


def is_well_formed(data: bytes, most: int | None = _FIELDS_STEPPED_OVER) -> bool:
    """Whether the first `most` fields of `data`, or all of them, have valid tags and lengths."""
    p, end = 0, len(data)
    try:
        for _ in range(end if most is None else most):
            if p == end:
                break
            p = skip_field(data, p, end)
    except DecodeError:
        return False
    return True
