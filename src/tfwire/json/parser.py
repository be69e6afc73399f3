"""JSON documents to messages."""

from __future__ import annotations

from itertools import islice

from .._core import (
    BOOL,
    UNKNOWN,
    Descriptor,
    Enum,
    Field,
    LazyListBuilder,
    String,
    decode_part,
    encode_part,
    peek,
    set_fields,
)
from .._formats.packed import packed_type
from .._formats.parsing import Slot, Table, check_whole, keeps_lists_lazy, table_of
from .._formats.reading import TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, quote
from .keys import TYPE_KEY, UNKNOWN_KEY
from .scalars import converter, integers, to_bytes
from .syntax import OBJECTS, Large, LargeArray, LargeObject, mismatch
from .well_known import form_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core import Message, Registry

_BOOL_KEYS = {"true": True, "false": False}
_NOT_GIVEN: Any = object()
_new = object.__new__
_FEW = 8  # A longer list of integers is converted in bulk.


class _Slot(Slot):
    def __init__(self, field: Field, bit: int) -> None:
        super().__init__(field, bit)
        self.convert: Any = None if self.nests else converter(field.kind)
        self.convert_one = self.convert if field.is_singular else None
        self.when_short = tuple if self.is_map else list
        self.as_it_is = str if field.is_singular and isinstance(field.kind, String) else None

    def accepted_names(self) -> list[str]:
        return [self.field.json_name]

    def takes_null(self) -> bool:
        """Whether null is a value of this field, and does not mean that it is absent."""
        inner = self.field.nested_type
        if inner and self.singular:
            return inner.full_name == "google.protobuf.Value" and bool(form_of(inner))
        return self.singular and isinstance(self.kind, Enum) and self.kind.is_null


def parse(
    document: Any,
    descriptor: Descriptor,
    registry: Registry | None,
    depth: int,
    ignore_unknown: bool = False,
    partial: bool = False,
) -> Any:
    """The message that one of `syntax.documents` is. Raises DecodeError."""
    if depth < 0:
        raise ValueError("max_depth cannot be negative")
    is_lazy = isinstance(document, Large) and keeps_lists_lazy(len(document.source.text), depth)
    parser = _Parser(registry or descriptor.registry, ignore_unknown, is_lazy)
    try:
        m = parser.message(document, table_of(descriptor, _Slot), depth)
        if parser.may_lack and not partial:
            check_whole(m)
    except RecursionError:
        raise DecodeError(TOO_DEEP_FOR_STACK) from None
    return m


def _is_verbatim(value: Any) -> bool:
    """Whether this is `{"@unknown": ...}` and nothing else."""
    return type(value) in OBJECTS and [key for key, _ in islice(value, 2)] == [UNKNOWN_KEY]


class _Parser:
    may_lack = False  # Whether a required field was found missing.

    def __init__(self, registry: Registry, ignore_unknown: bool, is_lazy: bool) -> None:
        self.registry, self.ignore_unknown, self.is_lazy = registry, ignore_unknown, is_lazy

    def ignores(self, error: DecodeError) -> bool:
        return self.ignore_unknown and error.code == "enum"

    def message(self, pairs: Any, table: Table, depth: int) -> Any:
        if depth < 0:
            raise DecodeError(TOO_DEEP)
        if type(pairs) is not tuple or table.is_googles:
            pairs = _as_pairs(pairs, table)
            if table.is_any:
                return self.any(tuple(pairs), table, depth)
        m = _new(table.cls)
        fields, find = m.__dict__, table.by_name.get
        chosen, beyond_json = 0, _NOT_GIVEN
        others: Any = ()  # What has been given, and is not in `fields` under its own name.
        for key, value in pairs:
            slot = find(key)
            if slot is None:
                if key == UNKNOWN_KEY and beyond_json is _NOT_GIVEN:
                    beyond_json = value
                elif key == UNKNOWN_KEY or not self.ignore_unknown:
                    raise DecodeError(table.descriptor.no_such_field(key, table.by_name))
                continue
            name = slot.name
            try:
                if name in fields or (others and name in others):
                    raise DecodeError("given twice")
                if value is None and not slot.takes_null():
                    others = others or set()
                    others.add(name)
                    continue
                if chosen and chosen & slot.bit:
                    raise DecodeError(
                        slot.field.oneof_conflict(table.rival(slot, fields).json_name)
                    )
                if type(value) is slot.as_it_is and value.isascii():
                    fields[name] = value
                elif convert := slot.convert_one:
                    fields[name] = convert(value)
                elif slot.singular:
                    fields[name] = self.message(value, slot.inner or slot.look_inside(), depth - 1)
                elif type(value) is not slot.when_short:
                    others = others or set()
                    others.add(name)
                    self.long_field(fields, value, slot, depth)
                elif slot.is_map:
                    fields[name] = self.entries(value, slot, depth, {}, ())
                else:
                    fields[name] = self.elements(value, slot, depth, 0)
                chosen |= slot.bit
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(key)
                    raise
        if table.required and not fields.keys() >= table.required:
            self.may_lack = True
        if beyond_json is not _NOT_GIVEN and beyond_json is not None:
            self.overlay(m, beyond_json, table, depth)
        return m

    def elements(self, values: Any, slot: _Slot, depth: int, before: int) -> list[Any]:
        """A list, or the part of one that has `before` elements in front of it."""
        if len(values) > _FEW and slot.kind.usual is int and (whole := integers(values, slot.kind)):
            return whole
        into: list[Any] = []
        convert = slot.convert
        inner: Any = None if convert else slot.inner or slot.look_inside()
        depth -= 1
        for value in values:
            try:
                into.append(convert(value) if convert else self.message(value, inner, depth))
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(f"[{before + len(into)}]")
                    raise
                before += 1
        return into

    def long_field(self, fields: dict[str, Any], values: Any, slot: _Slot, depth: int) -> None:
        """A list or a map whose text is parsed as it is gone through."""
        if type(values) is not (LargeObject if slot.is_map else LargeArray):
            raise mismatch("an object" if slot.is_map else "a list", values)
        builder = LazyListBuilder(slot.field) if self.is_lazy and slot.may_be_lazy else None
        into = fields[slot.name] = slot.field.new_default()
        before = 0
        for block in values.blocks():
            if slot.is_map:
                self.entries(block, slot, depth, into, builder.keys if builder else ())
            else:
                into += self.elements(block, slot, depth, before)
                before += len(block)
            if builder:
                builder.add(into)
        if builder:
            builder.close(fields)

    def entries(self, pairs: Any, slot: _Slot, depth: int, into: Any, earlier_keys: Any) -> Any:
        """`into`, with more of a map's entries. `earlier_keys` holds the keys that have left it."""
        keys, values = (slot.inner or slot.look_inside()).slots
        to_key, convert, is_bool = keys.convert, values.convert, keys.kind is BOOL
        inner: Any = None if convert else values.inner or values.look_inside()
        for name, value in pairs:
            if depth < 1:  # An entry is a level, as it is on the wire.
                raise DecodeError(TOO_DEEP)
            try:
                key = to_key(_BOOL_KEYS.get(name, name) if is_bool else name)
                if key in into or key in earlier_keys:
                    raise DecodeError("given twice")
                into[key] = convert(value) if convert else self.message(value, inner, depth - 2)
            except DecodeError as error:
                if not self.ignores(error):
                    error.prepend(f"[{quote(name)}]")
                    raise
        return into

    def any(self, pairs: Any, table: Table, depth: int) -> Any:
        m = _new(table.cls)
        # A later "@type" can only be a field that has that name in JSON.
        at = next((index for index, (key, _) in enumerate(pairs) if key == TYPE_KEY), len(pairs))
        urls, rest = [value for _, value in pairs[at : at + 1]], pairs[:at] + pairs[at + 1 :]
        if not urls and (_is_verbatim(rest) or not rest):
            for _, beyond_json in rest:
                self.overlay(m, beyond_json, table, depth)
            return m
        if not urls:
            raise DecodeError(f"an Any needs the key {TYPE_KEY!r}")
        url = m.__dict__["type_url"] = table.slots[0].convert(urls[0])
        if _is_verbatim(rest):
            m.__dict__["value"] = to_bytes(rest[0][1])
            return m
        cls = packed_type(url, self.registry)
        if cls is None:
            raise DecodeError(f"{quote(url)} is not the URL of a known message")
        inner = table_of(cls.__descriptor__, _Slot)
        if not rest:
            return m
        if TYPE_KEY not in inner.by_name and any(key == TYPE_KEY for key, _ in rest):
            raise DecodeError("given twice", TYPE_KEY)
        if inner.is_any or (inner.is_googles and form_of(inner.descriptor)):
            values = [value for key, value in rest if key == "value"]
            if len(values) != 1 or (len(rest) > 1 and not self.ignore_unknown):
                name = inner.descriptor.name
                raise DecodeError(f"in an Any, a {name} goes under the key 'value'")
            rest = values[0]
        m.__dict__["value"] = encode_part(self.message(rest, inner, depth - 1))
        return m

    def overlay(self, m: Message, beyond_json: Any, table: Table, depth: int) -> None:
        """Add the bytes under "@unknown". A known field there restores a NaN's bits."""
        cls, fields = table.cls, m.__dict__
        try:
            beyond = decode_part(to_bytes(beyond_json), cls, depth)
        except DecodeError as error:
            raise DecodeError(str(error), UNKNOWN_KEY) from None
        # A well-known type that its form cannot hold is there whole.
        is_whole = table.is_googles and not fields
        for field in set_fields(beyond):
            name, value = field.attribute, getattr(beyond, field.attribute)
            if not is_whole and cls(**{name: value}) != cls(**{name: peek(field, fields)}):
                raise DecodeError(f"holds another value for {field.json_name}", UNKNOWN_KEY)
            fields.pop(field.lazy_key, None)
            fields[name] = value
        fields.update(item for item in vars(beyond).items() if item[0] == UNKNOWN)
        self.may_lack = True


def _as_pairs(value: Any, table: Table) -> Any:
    """A message's JSON as the pairs of an ordinary object, whatever form its type has."""
    name = table.descriptor.name
    form = table.is_googles and form_of(table.descriptor)
    if form and (form.is_any_json or not _is_verbatim(value)):
        if value is None and name != "Value":
            raise mismatch(f"a {name}", value)
        return form.read(value)
    if type(value) not in OBJECTS:
        raise mismatch(f"an object for {name}", value)
    return value
