"""What both printers share. They print from a message's wire bytes, and build nothing.

`encode` gives those bytes, and so holds every rule on values. Printing then needs only an outline
of each message: where each field's values lie. A field that was never read may be spelt in any
valid way, so where a message is not as `encode` writes it, it is decoded and written afresh.
"""

from __future__ import annotations

from functools import cached_property

from .._core.decode import merge_bytes
from .._core.decode.plan import Plan
from .._core.encode import encode_part
from .._core.schema.descriptor import Descriptor, Field, schema_table
from .._core.schema.kinds import BYTES, Kind, String
from .._core.schema.message import set_fields
from ..wire import (
    LEN,
    VARINT,
    decode_field,
    decode_span,
    decode_tag,
    decode_varint,
    encode_varint,
    skip_field,
)
from .packed import is_any

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, TypeAlias

    # `(place, buffer, start, stop)`. For a single value the span is its payload. For a list or a
    # map it is all of the elements, with their tags.
    Part: TypeAlias = tuple["Place", bytes, int, int]

LARGE = 1 << 14  # Anything of more bytes is written out as it goes, and is not remembered.

# What a place holds.
STRING, NUMBER, MESSAGE, OTHER, STRINGS, MESSAGES, ENTRIES, OTHERS = range(8)


class Place:
    """One field, as a printer finds it."""

    def __init__(self, field: Field, in_entry: bool) -> None:
        self.field, self.number, self.kind, self.oneof = (
            field,
            field.number,
            field.kind,
            field.oneof,
        )
        self.singular = field.singular
        # A field that is never in order always has its message written afresh.
        self.order = 0 if field.group or (field.is_closed and not field.singular) else field.number
        self.members = getattr(field.kind, "members", None) if field.is_closed else None
        self.keeps_zero = in_entry or field.has_presence
        is_text = isinstance(field.kind, String)
        if field.key:
            self.holds = ENTRIES
        elif field.kind.name == "message":
            self.holds = MESSAGE if field.singular else MESSAGES
        elif field.singular:
            self.holds = STRING if is_text else NUMBER if field.kind.wire_type == VARINT else OTHER
        else:
            self.holds = STRINGS if is_text else OTHERS
        # Each printer keeps its spellings here: its label, and its function for a scalar.
        self.text: Any = None
        self.json: Any = None

    @cached_property
    def inner(self) -> Outline:
        assert self.field.inner is not None
        return outline_of(self.field.inner)

    def value(self, b: bytes, p: int, q: int) -> Any:
        """One scalar, from its payload."""
        return self.kind.decode(
            decode_varint(b, p, q)[0] if self.kind.wire_type == VARINT else b[p:q]
        )


class Outline:
    """One message type, as a printer goes through it."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.is_any = is_any(descriptor)
        self.is_googles = descriptor.full_name.startswith("google.protobuf.")
        self.places = {field: Place(field, descriptor.is_entry) for field in descriptor.fields}
        self._by_tag = {
            field.number << 3 | wire_type: place
            for field, place in self.places.items()
            for wire_type in range(6)
            if field.takes(wire_type)
        }
        self._plan = Plan(descriptor)

    def parts(self, b: bytes, p: int, end: int) -> tuple[list[Part], bytes]:
        """The fields that are set in `b[p:end]`, in number order, and the unknown ones."""
        if self.descriptor.is_message_set:
            return self._afresh(b[p:end])
        found: list[Part] = []
        find, first = self._by_tag.get, p
        last, oneof = 0, None
        while p < end:
            start, tag = p, b[p]
            p += 1
            if tag > 127:
                number, wire_type, p = decode_tag(b, start, end)
                tag = number << 3 | wire_type
            place = find(tag)
            if place is None:
                return (
                    (found, b[start:end])
                    if self._all_unknown(b, start, end)
                    else self._afresh(b[first:end])
                )
            if place.order <= last or (oneof and place.oneof and self._clash(place, found)):
                return self._afresh(b[first:end])
            last, oneof, n = place.number, oneof or place.oneof, b[p]
            if place.members and (n > 127 or n not in place.members):
                return self._afresh(b[first:end])
            if n > 127 or tag & 1:
                p, q = decode_span(b, p, end) if tag & 7 == LEN else (p, skip_field(b, start, end))
            elif tag & 2:
                p += 1
                q = p + n
            else:
                q = p + 1
            if not place.singular:
                while q < end and b[q] == tag < 128:
                    q = q + n + 2 if tag & 2 and (n := b[q + 1]) < 128 else skip_field(b, q, end)
                while tag > 127 and q < end and b.startswith(encode_varint(tag), q):
                    q = skip_field(b, q, end)
                if (
                    q > p or place.holds != OTHERS or place.kind is BYTES
                ):  # Not an empty packed list.
                    found.append((place, b, start, q))
            elif place.keeps_zero or (n and (n < 128 or tag & 2)) or _is_set(place, b, p, q):
                found.append((place, b, p, q))
            p = q
        return found, b""

    def _all_unknown(self, b: bytes, p: int, end: int) -> bool:
        while p < end:
            number, wire_type, _ = decode_tag(b, p, end)
            if number << 3 | wire_type in self._by_tag:
                return False
            p = skip_field(b, p, end, end)
        return True

    @staticmethod
    def _clash(place: Place, found: list[Part]) -> bool:
        return any(other.oneof == place.oneof for other, _, _, _ in found)

    def _afresh(self, raw: bytes) -> tuple[list[Part], bytes]:
        cls = self.descriptor.cls
        m = object.__new__(cls)
        merge_bytes(m, self._plan, raw, 0, len(raw), len(raw), False)
        found: list[Part] = []
        for field in self.descriptor.fields if self.descriptor.is_entry else set_fields(m):
            if (value := getattr(m, field.attribute)) is None:
                continue
            if field.message and not field.key:
                bodies = list(map(encode_part, field.values_in(value)))
                each = (b"\n" + encode_varint(len(body)) + body for body in bodies)
                b = bodies[0] if field.singular else b"".join(each)
            elif field.singular:
                b = field.kind.encode(value)
            else:
                b = encode_part(cls(**{field.attribute: value}))
            found.append((self.places[field], b, 0, len(b)))
        return found, getattr(m, "unknown_fields", b"")


outline_of = schema_table(Outline)


def _is_set(place: Place, b: bytes, p: int, q: int) -> bool:
    return q > p and place.field.is_set(place.value(b, p, q))


def spans(b: bytes, p: int, end: int) -> Iterator[tuple[int, int]]:
    """The payload of each element of a list or a map."""
    while p < end:
        if b[p] & 135 != LEN:
            found = decode_field(b, p, end)
            start, p = found.start, found.end
        elif (n := b[p + 1]) < 128:
            start = p + 2
            p = start + n
        else:
            start, p = decode_span(b, p + 1, end)
        yield start, p


def packed_pieces(kind: Kind, b: bytes, start: int, stop: int, size: int) -> Iterator[bytes]:
    """Packed numbers in pieces of about `size` bytes. No valid number is cut in two."""
    while start < stop:
        cut = min(start + size, stop)
        while (
            cut < stop and kind.wire_type == VARINT and b[cut - 1] > 127 and cut < start + size + 10
        ):
            cut += 1
        yield b[start:cut]
        start = cut


def numbers(place: Place, b: bytes, p: int, end: int) -> Iterator[Sequence[Any]]:
    """A list of numbers, a few thousand at a time. Packed or not, their payloads read alike."""
    block = bytearray()
    for start, stop in spans(b, p, end):
        for piece in packed_pieces(place.kind, b, start, stop, LARGE):
            block += piece
            if len(block) >= LARGE:
                yield place.kind.decode_packed(bytes(block))
                block.clear()
    if block:
        yield place.kind.decode_packed(bytes(block))


def entries(
    place: Place, b: bytes, p: int, end: int, by_key: bool
) -> dict[Any, tuple[bytes, int, int]]:
    """A map: by key, where the payload of its value lies. Of two with one key the last wins."""
    outline, found = place.inner, {}
    key_place, value_place = outline.places.values()
    is_usual = key_place.holds == STRING and value_place.kind.wire_type == LEN
    for start, stop in spans(b, p, end):
        if is_usual and stop - start > 3 and b[start] == 10 and (n := b[start + 1]) < 128:
            at = start + n + 2
            if at + 1 < stop and b[at] == 18 and b[at + 1] == stop - at - 2 < 128:
                found[key_place.kind.decode(b[start + 2 : at])] = b, at + 2, stop
                continue
        halves = {half.number: (raw, p, q) for half, raw, p, q in outline.parts(b, start, stop)[0]}
        key = key_place.value(*halves[1]) if 1 in halves else key_place.kind.default
        zero = (
            b""
            if 2 in halves or value_place.holds == MESSAGE
            else value_place.kind.encode(value_place.kind.default)
        )
        found[key] = halves.get(2, (zero, 0, len(zero)))
    if by_key:
        is_text = key_place.holds == STRING
        return {
            key: found[key] for key in sorted(found, key=key_place.kind.encode if is_text else None)
        }
    return found
