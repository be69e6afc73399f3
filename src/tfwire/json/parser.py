"""JSON documents to wire bytes."""

from __future__ import annotations

import re
from itertools import islice

from .._core.decode import decode_part
from .._core.encode import encode_part
from .._core.encode.pieces import payload
from .._core.schema.descriptor import Descriptor, describe, schema_table
from .._core.schema.kinds import BOOL, Enum
from .._core.schema.message import set_fields
from .._formats.assembly import Slot, Slots, as_bytes, assemble, slots_of
from .._formats.packed import packed_type
from .._formats.reading import TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, quote
from .scalars import converter, to_bytes, to_string
from .syntax import ARRAYS, OBJECTS, TYPE_KEY, UNKNOWN_KEY, LargeObject, mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .._core.schema.registry import Registry
    from .._formats.assembly import Found

_BOOL_KEYS = {"true": True, "false": False}
_MOST_REMEMBERED = 4096
_BLOCK = 4096
_QUOTED_INTEGERS = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,19})(?:,|\Z))+").fullmatch
_converter = schema_table(converter)


def parse(
    document: Any,
    descriptor: Descriptor,
    registry: Registry | None,
    depth: int,
    ignore_unknown: bool = False,
) -> bytes:
    """The bytes of the message that one of `syntax.documents` is. Raises DecodeError."""
    parser = _Parser(registry or descriptor.registry, ignore_unknown)
    try:
        return as_bytes(parser.message(document, slots_of(descriptor), depth))
    except RecursionError:
        raise DecodeError(TOO_DEEP_FOR_STACK) from None


def _form(slots: Slots) -> Any:
    from .well_known import form_of

    return form_of(slots.descriptor)


def _is_verbatim(value: Any) -> bool:
    """Whether this is `{"@unknown": ...}` and nothing else."""
    return type(value) in OBJECTS and [key for key, _ in value] == [UNKNOWN_KEY]


class _Parser:
    def __init__(self, registry: Registry, ignore_unknown: bool) -> None:
        self.registry, self.ignore_unknown = registry, ignore_unknown
        self.words: dict[tuple[Slot, str | bytes], Any] = {}  # The output for a number or a name.

    def ignores(self, error: DecodeError) -> bool:
        return self.ignore_unknown and error.code == "enum"

    def message(self, pairs: Any, slots: Slots, depth: int) -> Any:
        if depth < 0:
            raise DecodeError(TOO_DEEP)
        if (
            slots.is_googles
            and (form := _form(slots))
            and (form.is_any_json or not _is_verbatim(pairs))
        ):
            if pairs is None and slots.descriptor.name != "Value":
                raise mismatch(f"a {slots.descriptor.name}", pairs)
            pairs = form.read(pairs)
        elif type(pairs) is not tuple and type(pairs) is not LargeObject:
            raise mismatch(f"an object for {slots.descriptor.name}", pairs)
        elif slots.is_any:
            return self.any(tuple(pairs), slots, depth)
        by_name, beyond_json = slots.in_json, None
        found: Found = {}
        nulls: tuple[Slot, ...] = ()
        for key, value in pairs:
            slot = by_name.get(key)
            if slot is None:
                if key == UNKNOWN_KEY and beyond_json is None:
                    beyond_json = value
                elif key == UNKNOWN_KEY or not self.ignore_unknown:
                    raise DecodeError(slots.descriptor.no_such_field(key, by_name))
                continue
            try:
                if (found and slot in found) or (nulls and slot in nulls):
                    raise DecodeError("given twice")
                if value is None and not _takes_null(slot):
                    nulls += (slot,)
                    continue
                if found and slot.oneof:
                    _refuse_rival(slot, found)
                if not slot.singular:
                    found[slot] = (self.entries if slot.is_map else self.elements)(
                        value, slot, depth
                    )
                elif slot.nests:
                    found[slot] = slot.around(self.message(value, slot.inner, depth - 1))
                elif (
                    slot.is_text and type(value) is str and 0 < len(value) < 128 and value.isascii()
                ):
                    found[slot] = slot.heads[len(value)] + value
                else:
                    found[slot] = self.scalar(value, slot)
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(key)
                    raise
        if beyond_json is not None:
            return _overlaid(assemble(found), beyond_json, slots, depth)
        return assemble(found)

    def scalar(self, value: Any, slot: Slot) -> Any:
        is_word = (type(value) is str or type(value) is bytes) and len(value) < 32
        if is_word and (out := self.words.get((slot, value))) is not None:
            return out
        out = slot.scalar(_converter(slot.kind)(value, slot.kind))
        if is_word and len(self.words) < _MOST_REMEMBERED:
            self.words[slot, value] = out
        return out

    def elements(self, values: Any, slot: Slot, depth: int) -> Any:
        if type(values) not in ARRAYS:
            raise mismatch("a list", values)
        into: Any = bytearray() if slot.packed else []
        if slot.takes_many and (type(values) is not list or len(values) > 8):
            values = _after_plain_numbers(iter(values), slot, into)
        add = into.extend if slot.packed else into.append
        for value in values:
            try:
                if slot.nests:
                    add(slot.around(self.message(value, slot.inner, depth - 1)))
                elif slot.is_text and type(value) is str and len(value) < 128 and value.isascii():
                    add(slot.heads[len(value)] + value)
                else:
                    add(self.scalar(value, slot))
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(f"[{slot.count(into)}]")
                    raise
        return into

    def entries(self, pairs: Any, slot: Slot, depth: int) -> Any:
        if type(pairs) not in OBJECTS:
            raise mismatch("an object", pairs)
        key_slot, value_slot = slot.inner.all
        into = {}
        for name, value in pairs:
            if depth < 1:  # An entry is a level, as it is on the wire.
                raise DecodeError(TOO_DEEP)
            try:
                if key_slot.is_text and len(name) < 128 and name.isascii():
                    key = key_slot.heads[len(name)] + name
                else:
                    given = _BOOL_KEYS.get(name, name) if key_slot.kind is BOOL else name
                    key = as_bytes(self.scalar(given, key_slot)).decode("latin-1")
                if key in into:
                    raise DecodeError("given twice")
                if value_slot.nests:
                    out = value_slot.around(self.message(value, value_slot.inner, depth - 2))
                else:
                    out = self.scalar(value, value_slot)
                into[key] = slot.around(key + out)
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(f"[{quote(name)}]")
                    raise
        return into

    def any(self, pairs: Any, slots: Slots, depth: int) -> Any:
        url_slot, value_slot = slots.all
        urls = [value for key, value in pairs if key == TYPE_KEY]
        rest: Any = tuple(pair for pair in pairs if pair[0] != TYPE_KEY)
        if not urls and (_is_verbatim(rest) or not rest):
            return _overlaid("", rest[0][1], slots, depth) if rest else ""
        if len(urls) != 1:
            raise DecodeError(f"an Any needs the key {TYPE_KEY!r}, once")
        url = to_string(urls[0], url_slot.kind)
        if _is_verbatim(rest):
            return url_slot.scalar(url) + value_slot.scalar(to_bytes(rest[0][1]))
        cls = packed_type(url, self.registry)
        if cls is None:
            raise DecodeError(f"{quote(url)} is not the URL of a known message")
        inner = slots_of(describe(cls))
        if rest and (inner.is_any or (inner.is_googles and _form(inner))):
            values = [value for key, value in rest if key == "value"]
            if len(values) != 1 or (len(rest) > 1 and not self.ignore_unknown):
                raise DecodeError(
                    f"in an Any, a {inner.descriptor.name} goes under the key 'value'"
                )
            rest = values[0]
        elif not rest:
            return url_slot.scalar(url)
        return url_slot.scalar(url) + value_slot.scalar(
            as_bytes(self.message(rest, inner, depth - 1))
        )


def _after_plain_numbers(values: Iterator[Any], slot: Slot, into: bytearray) -> Iterator[Any]:
    """Add numbers to `into` a block at a time. Yields the values of any block that is not plain."""
    while block := list(islice(values, _BLOCK)):
        types = set(map(type, block))
        is_plain = types == {bytes} or (types == {str} and _QUOTED_INTEGERS(",".join(block)))
        if is_plain and (packed := slot.many(block)):
            into += packed
        else:
            yield from block


def _takes_null(slot: Slot) -> bool:
    """Whether null is a value of this field, and does not mean that it is absent."""
    if not slot.singular:
        return False
    if slot.nests:
        return slot.inner.descriptor.full_name == "google.protobuf.Value" and bool(
            _form(slot.inner)
        )
    return isinstance(slot.kind, Enum) and slot.kind.is_null


def _refuse_rival(slot: Slot, found: Found) -> None:
    for other in found:
        if other.oneof == slot.oneof:
            raise DecodeError(slot.field.beside(other.field.json_name))


def _overlaid(out: Any, beyond_json: Any, slots: Slots, depth: int) -> Any:
    """`out` with the bytes under "@unknown". A known field there restores a NaN's bits."""
    cls = slots.descriptor.cls
    try:
        beyond = decode_part(to_bytes(beyond_json), cls, depth)
    except DecodeError as error:
        raise DecodeError(str(error), UNKNOWN_KEY) from None
    m = decode_part(as_bytes(out), cls, depth)
    for field in set_fields(beyond):
        value = getattr(beyond, field.attribute)
        if (out or not slots.is_googles) and cls(**{field.attribute: value}) != cls(
            **{field.attribute: getattr(m, field.attribute)}
        ):
            raise DecodeError(f"holds another value for {field.json_name}", UNKNOWN_KEY)
        setattr(m, field.attribute, value)
    m.unknown_fields = beyond.unknown_fields
    return payload(encode_part(m))
