"""Weighing bytes against a type.

A parse that succeeds proves nothing, because what does not fit just becomes unknown fields. So a
sample of the fields is weighed, roughly in bits: how surprising each would be in the bytes of some
other type. A field counts in full once and little when it recurs, since a list of a thousand pairs
of strings proves no more than a list of two.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from contextlib import suppress

from ..._core import (
    BOOL,
    Descriptor,
    Enum,
    Field,
    Float,
    Integer,
    Kind,
    Message,
    String,
    describe,
    schema_table,
)
from ...errors import DecodeError
from ...tf.catalogue import SENSE, Sense
from ...wire import (
    LEN,
    START_GROUP,
    VARINT,
    WireField,
    decode_field,
    decode_opening,
    decode_tag,
    skip_field,
)

_CONTRADICTION = 8  # No writer of this type makes it: a wrong wire type, a bool of 2.
_SENSELESS = 6  # A writer could, but TensorFlow would not: an address with no port.
_UNKNOWN_FIELD = 2  # A newer version may have it.
_ALL_BYTES_UNKNOWN = 16

_FIELDS_WEIGHED = 160
_ELEMENTS_WEIGHED = 4  # Of each repeated field.
_FIELDS_STEPPED_OVER = 4096
_BYTES_STEPPED_OVER = 8 << 20  # Each step through a mapped file brings in more of it.
_BYTES_LOOKED_AT = 512
_DEEPEST = 12
_SHORTEST_ZERO_TAIL = 16

# What no ordinary text holds, and nearly every encoded message does.
has_control = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]").search


class Fit:
    """How well some messages, each of which may be cut off, suit `cls`.

    `evidence` is for the type. `against` weighs what its schema lacks or contradicts, and
    `senseless` what the schema allows and TensorFlow would not write. `names` are the top-level
    fields that were found.
    """

    def __init__(self, cls: type[Message], messages: Iterable[bytes]) -> None:
        self.cls = cls
        self.evidence = self.against = self.senseless = 0.0
        self.names: set[str] = set()
        self._times: dict[object, int] = {}
        self._weighed = self._known_bytes = self._unknown_bytes = 0
        for self._data in messages:
            descriptor = describe(cls)
            self._message(descriptor, _sense(descriptor), 0, before_zeros(self._data), 0, True)
        if self._unknown_bytes:
            share = self._unknown_bytes / (self._unknown_bytes + self._known_bytes)
            self.against += _ALL_BYTES_UNKNOWN * share

    @property
    def net(self) -> float:
        return self.evidence - self.against - self.senseless

    def _worth(self, *what: object) -> float:
        times = self._times[what] = self._times.get(what, 0) + 1
        return 1 if times == 1 else 0.25 if times <= _ELEMENTS_WEIGHED else 0

    def _contradict(self, what: object) -> None:
        self.against += _CONTRADICTION * self._worth(what, "contradicted")

    def _message(
        self, of: Descriptor, sense: dict[str, Sense], p: int, end: int, depth: int, cut: bool
    ) -> bool:
        """Weigh the fields of one message, which may be `cut`. Returns whether it is intact."""
        data = self._data
        times: dict[int, int] = {}
        oneofs = set()
        for _ in range(_FIELDS_STEPPED_OVER if depth == 0 else 64):
            if p == end:
                break
            is_hopeless = self.against > 3 * _CONTRADICTION + self.evidence
            if (
                is_hopeless
                or p > _BYTES_STEPPED_OVER
                or (depth and self._weighed > _FIELDS_WEIGHED)
            ):
                return True
            if _is_long_group(data, p, end):
                self._long_group(of, p, depth)
                return True
            try:
                if times.get(data[p], 0) >= _ELEMENTS_WEIGHED and data[p] < 128:
                    if self.against > self.evidence:
                        return True
                    p = skip_field(data, p, end)
                    continue
                found = decode_field(data, p, end)
            except DecodeError:
                if cut:
                    self._cut_field(of, sense, p, end, depth)
                return False
            self._weighed += 1
            tag = found.number << 3 | found.wire_type
            times[tag] = times.get(tag, 0) + 1
            field = of.by_number.get(found.number)
            if of.is_message_set and tag == 1 << 3 | START_GROUP:
                self.evidence += self._worth(of, tag)
                self._known_bytes += found.end - p
            elif field is None or not field.accepts(found.wire_type):
                self._unknown_bytes += found.end - p
                if field or of.is_map_entry:
                    self._contradict((of, tag))
                else:
                    self.against += _UNKNOWN_FIELD * self._worth(of, tag)
            elif (field.is_singular and times[tag] > 1) or field.oneof in oneofs:
                self._contradict(field)
            else:
                oneofs.add(field.oneof or "")
                self._field(field, sense, found, depth, False)
            p = found.end
        else:
            return True
        for name, expected in sense.items():
            if expected.required and not cut and of.by_name[name].number << 3 | LEN not in times:
                self.senseless += _SENSELESS * self._worth(of, name, "missing")
        return True

    def _long_group(self, of: Descriptor, p: int, depth: int) -> None:
        """Weigh the start of a group. Its end is too far off to look for under every type."""
        number, wire_type, start = decode_tag(self._data, p)
        field, stop = of.by_number.get(number), p + _BYTES_LOOKED_AT
        if field and field.group:
            self._field(
                field, {}, WireField(number, wire_type, p, start, stop, stop, None), depth, True
            )
        else:
            self._unknown_bytes += _BYTES_LOOKED_AT
            self.against += _UNKNOWN_FIELD

    def _cut_field(
        self, of: Descriptor, sense: dict[str, Sense], p: int, end: int, depth: int
    ) -> None:
        """Weigh what there is of a field that runs past the end of the input."""
        try:
            number, wire_type, start, _ = decode_opening(self._data, p, end)
        except DecodeError:
            if depth and end - p > 2:
                self._contradict(of)
            return
        field = of.by_number.get(number)
        if field and not field.accepts(wire_type):
            if depth:
                self._contradict(field)
        elif field and wire_type == LEN and start < end:
            self._field(field, sense, WireField(number, LEN, p, start, end, end, None), depth, True)

    def _field(
        self, field: Field, sense: dict[str, Sense], found: WireField, depth: int, cut: bool
    ) -> None:
        start, stop = found.start, found.stop
        bits: float | None = 0
        if self._weighed > _FIELDS_WEIGHED:  # Enough is known; looking inside may cost an import.
            self._known_bytes += stop - start
        elif inner := field.nested_type:
            inside = _halves(sense, field.name) if field.key else _sense(inner)
            is_sound = depth == _DEEPEST or self._message(
                inner, inside, start, stop, depth + 1, cut
            )
            bits = 0.25 if cut else None if not is_sound else 2 if start < stop else 0.5
        else:
            self._known_bytes += found.end - found.offset
            raw = self._data[start : min(stop, start + _BYTES_LOOKED_AT)]
            is_whole = not cut and len(raw) == stop - start
            if not isinstance(field.kind, String):
                bits = _weigh_value(field.kind, found, raw, cut)
            elif (bits := self._weigh_text(raw, is_whole)) and is_whole and field.name in sense:
                self._weigh_sense(field, sense[field.name], raw)
        if bits is None:
            self._contradict(field)
            return
        # Every schema has the low numbers, so finding a high one in its place says more.
        self.evidence += (bits and bits + math.log2(field.number) / 2) * self._worth(field)
        if depth == 0:
            self.names.add(field.name)

    def _weigh_text(self, raw: bytes, is_whole: bool) -> float | None:
        if has_control(raw):
            if not is_whole or is_well_formed(raw):
                return None
            self.senseless += _SENSELESS * self._worth("control")
        elif raw[:1] == b"\n" and is_well_formed(raw):  # The tag of field 1 is a newline.
            return None
        return 1 if raw else 0.25

    def _weigh_sense(self, field: Field, sense: Sense, raw: bytes) -> None:
        if sense.valid and not re.fullmatch(sense.valid, raw):
            self.senseless += _SENSELESS * self._worth(field, "senseless")
        elif sense.telling and re.fullmatch(sense.telling, raw):
            self.evidence += sense.bits * self._worth(field, "telling")


def _is_long_group(data: bytes, p: int, end: int) -> bool:
    """Whether the field at `p` is a group that is intact as far as is looked, and goes on."""
    if data[p] & 7 != START_GROUP or end - p <= _BYTES_LOOKED_AT:
        return False
    try:
        decode_field(data, p, p + _BYTES_LOOKED_AT)
    except DecodeError as error:
        # Random bytes soon declare a length that is past the end of all.
        with suppress(DecodeError):
            at = error.offset or p
            return error.code == "cut" and (at == p or skip_field(data, at, end) > at)
    return False


def _weigh_value(kind: Kind, found: WireField, raw: bytes, cut: bool) -> float | None:
    """The evidence in anything but a string or a message, or None if `kind` cannot hold it."""
    if kind.wire_type == LEN:
        return 0.25
    if found.wire_type == LEN:  # Nearly any bytes are packed varints.
        size = getattr(kind, "size", 0)
        return 0.25 if cut or not size else None if (found.stop - found.start) % size else 2
    if isinstance(kind, Float):
        return 4 if is_believable(kind, raw) else 1
    if found.wire_type != VARINT:
        return 4
    assert isinstance(kind, Integer) and found.value is not None
    if kind is BOOL:
        return 1.5 if found.value <= 1 else None
    if found.value > kind.mask and not (kind.low and found.value >= 2**64 + kind.low):
        return None
    if isinstance(kind, Enum):  # A newer version may have more values.
        return 1.5 if kind.decode(found.value) in kind.members else 0
    return 1


@schema_table
def _sense(descriptor: Descriptor) -> dict[str, Sense]:
    package, _, name = descriptor.full_name.partition(".")
    senses = SENSE.get(name, {}) if package == "tensorflow" else {}
    return {
        key: each for key, each in senses.items() if key.partition(".")[0] in descriptor.by_name
    }


def _halves(sense: dict[str, Sense], name: str) -> dict[str, Sense]:
    return {half: sense[key] for half in ("key", "value") if (key := f"{name}.{half}") in sense}


def is_believable(kind: Kind, block: bytes) -> bool:
    """Whether floats are of the sizes that people use, as other bytes read as floats seldom are."""
    return all(not value or 1e-12 < abs(value) < 1e12 for value in kind.decode_packed(block))


def is_well_formed(data: bytes, p: int = 0, *, sampled: bool = True) -> bool:
    """Whether the top-level fields, or a sample of the first, have valid tags and lengths."""
    end = len(data)
    try:
        for _ in range(_FIELDS_STEPPED_OVER if sampled else end):
            if p == end or (sampled and (p > _BYTES_STEPPED_OVER or _is_long_group(data, p, end))):
                break
            p = skip_field(data, p, end)
    except DecodeError:
        return False
    return True


def before_zeros(data: bytes) -> int:
    """Where a long tail of zero bytes starts, as an unfinished download has; else the length."""
    end = len(data)
    if end < _SHORTEST_ZERO_TAIL or any(data[-_SHORTEST_ZERO_TAIL:]):
        return end
    while end:
        start = max(0, end - 65536)
        end = start + len(data[start:end].rstrip(b"\0"))
        if end > start:
            break
    return end
