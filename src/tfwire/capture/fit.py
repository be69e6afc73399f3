"""How well some bytes fit a message type, from a sample of their fields.

A parse that succeeds proves nothing: what does not fit just becomes unknown fields. So fields are
counted. One that the schema lacks may be from a newer version, and counts a little against. One
that contradicts the schema counts a lot: a wrong wire type, a string that is a message, a single
field that recurs, a sub-message that is not well-formed.
"""

from __future__ import annotations

import re

from .._descriptor import Descriptor, Field, describe
from .._kinds import String
from ..errors import DecodeError
from ..wire import LEN, decode_field, decode_opening, skip_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._message import Message

_CONTRADICTION = 4
_FITS = 0.8
_FIELDS_WEIGHED = 200
_ELEMENTS_WEIGHED = 4  # Of each repeated field.
_FIELDS_STEPPED_OVER = 4096
_BYTES_STEPPED_OVER = 8 << 20  # Each step through a mapped file brings in more of it.
_DEEPEST = 12

# What no ordinary text holds, and nearly every encoded message does.
has_control = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]").search


class Fit:
    """The count for `data` as `cls`. `names` are the top-level fields that were found."""

    def __init__(self, data: bytes, cls: type[Message]) -> None:
        self.cls = cls
        self.good = self.against = 0
        self.has_text = False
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
            if (
                p == end
                or p > _BYTES_STEPPED_OVER
                or (depth and weighed > _FIELDS_WEIGHED)
                or self.against > 40 + self.good
            ):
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
            elif not field.takes(found.wire_type) or (field.singular and times[tag] > 1):
                self.against += _CONTRADICTION
            else:
                self._field(field, found.start, found.stop, depth, may_be_cut=False)
            p = found.end
        return True

    def _cut_field(self, descriptor: Descriptor, p: int, end: int, depth: int) -> None:
        """Count what there is of a field that runs past the end of the input."""
        try:
            number, wire_type, start, _ = decode_opening(self._data, p, end)
        except DecodeError:
            self.against += _CONTRADICTION if depth and end - p > 2 else 0
            return
        field = descriptor.by_number.get(number)
        if field and not field.takes(wire_type):
            self.against += _CONTRADICTION if depth else 0
        elif field and wire_type == LEN and start < end:
            self._field(field, start, end, depth, may_be_cut=True)

    def _field(self, field: Field, start: int, stop: int, depth: int, may_be_cut: bool) -> None:
        if self.good > _FIELDS_WEIGHED:  # Enough is known; looking inside may cost an import.
            good = True
        elif inner := field.inner:
            good = depth == _DEEPEST or self._message(inner, start, stop, depth + 1, may_be_cut)
            good = good or may_be_cut
        else:
            good = not isinstance(field.kind, String) or self._could_be_text(
                start, stop, may_be_cut
            )
        if not good:
            self.against += _CONTRADICTION
            return
        self.good += 1
        if depth == 0:
            self.names.add(field.name)

    def _could_be_text(self, start: int, stop: int, may_be_cut: bool) -> bool:
        """Not if it holds what text seldom does, and is well-formed as a message."""
        sample = self._data[start : min(stop, start + 512)]
        if not (has_control(sample) or (sample[:1] == b"\n" and sample[1:])):
            self.has_text |= stop > start
            return True
        if may_be_cut or is_well_formed(self._data, 8, start, stop):
            return False
        self.against += 1
        return True


def is_well_formed(
    data: bytes, most: int | None = _FIELDS_STEPPED_OVER, p: int = 0, end: int | None = None
) -> bool:
    """Whether the first `most` fields of `data`, or all of them, have valid tags and lengths."""
    end, last = len(data) if end is None else end, p + _BYTES_STEPPED_OVER
    try:
        for _ in range(end if most is None else most):
            if p == end or (most and p > last):
                break
            p = skip_field(data, p, end)
    except DecodeError:
        return False
    return True
