"""Text to messages, by recursive descent.

One match takes a field that is formatted as printers do. Any other field, and so every error, is
read token by token. An error is raised while the token at fault is the last one taken, and is
placed by that.
"""

from __future__ import annotations

import re

from .._core import (
    BOOL,
    UINT32,
    UINT64,
    Descriptor,
    Enum,
    Field,
    Float,
    Integer,
    LazyListBuilder,
    encode_part,
    merge_bytes,
)
from .._formats.packed import packed_type
from .._formats.parsing import Slot, Table, check_whole, keeps_lists_lazy, table_of
from .._formats.reading import TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, EncodeError, quote
from ..wire import (
    I32,
    I64,
    LEN,
    MAX_FIELD_NUMBER,
    MAX_SIZE,
    START_GROUP,
    VARINT,
    encode_field,
)
from .literals import NAN_BITS, is_type_url, parse_float, parse_integer, show_token
from .tokens import Tokens
from .usual import BOOLS, NUMBER_LINES, USUAL_FIELD, numbers, string_converter, word_converter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core import Registry

_NAN_WITH_BITS = re.compile(rf"{re.escape(NAN_BITS)}(?:[0-9a-f]{{8}}){{1,2}}(?= *$)", re.M).match
_FEW = 3
_FLUSH_EVERY = 1 << 13  # Characters.
_CLOSERS = {"{": "}", "<": ">"}
_BIT = Integer("bool", 1, signed=False)
_END = object()
_new = object.__new__


class _Slot(Slot):
    def __init__(self, field: Field, bit: int) -> None:
        super().__init__(field, bit)
        self.from_word, self.from_string = word_converter(field), string_converter(field)
        self.takes_many = field.repeated and (field.kind.is_plain or isinstance(field.kind, Float))

    def accepted_names(self) -> list[str]:
        field = self.field
        return [field.text_name, f"[{field.extension}]"] if field.extension else [field.text_name]


def parse(
    text: str, descriptor: Descriptor, registry: Registry | None, depth: int, partial: bool = False
) -> Any:
    """The one message that `text` is. Raises DecodeError."""
    if depth < 0:
        raise ValueError("max_depth cannot be negative")
    parser, m = _Parser(text, registry or descriptor.registry, depth), _new(descriptor.cls)
    try:
        parser.fields(m.__dict__, table_of(descriptor, _Slot), "", 0, depth)
    except RecursionError:
        raise parser.place(DecodeError(TOO_DEEP_FOR_STACK)) from None
    except DecodeError as error:
        raise parser.place(error) from None
    if parser.may_lack and not partial:
        check_whole(m)
    return m


class _Extras:
    """What few messages need: fields given by number, and long fields that are kept as bytes."""

    def __init__(self) -> None:
        self.numbered: list[bytes] = []
        self.builders: dict[Slot, LazyListBuilder] = {}

    def builder(self, slot: Slot, values: Any) -> None:
        if slot not in self.builders:
            self.builders[slot] = LazyListBuilder(slot.field)
        self.builders[slot].add(values)


class _Parser(Tokens):
    may_lack = False  # Whether a required field was found missing.
    not_plain = 0  # Up to here, numbers are read one by one.

    def __init__(self, text: str, registry: Registry, depth: int) -> None:
        Tokens.__init__(self, text)
        self.registry = registry
        self.flush_every = _FLUSH_EVERY if keeps_lists_lazy(len(text), depth) else MAX_SIZE

    def fields(self, fields: dict[str, Any], table: Table, closer: str, p: int, depth: int) -> int:
        """Read from `p` into a message's `__dict__`. Returns the place after `group_number`."""
        text, find = self.text, table.by_name.get
        first = earlier_keys = p
        chosen = 0
        extras: Any = None
        slot: Any
        while True:
            value = None
            if found := USUAL_FIELD(text, p):
                comma, name, word, string, other = found.groups()
                slot = find(name)
                if comma and p == first:
                    pass
                elif slot is None:
                    if other == closer:
                        p = found.end()
                        break
                elif slot.singular and (slot.name in fields or chosen & slot.bit):
                    pass
                elif word:
                    value, q = slot.from_word(word), found.end()
                elif string is not None:
                    value, q = slot.from_string(string), found.end()
                elif slot.nests and depth > 0:
                    try:
                        value, q = self.nested(slot, "}", found.end(), depth)
                    except DecodeError as error:
                        raise _inside(error, slot, fields, extras) from None
            if value is None:
                extras = extras or _Extras()
                self.p = p
                slot = self.any_field(fields, table, closer, p == first, chosen, extras, depth)
                p = self.p
                if slot is _END:
                    break
                if slot is None:
                    continue
                chosen |= slot.bit
            else:
                p = q
                if slot.singular:
                    fields[slot.name] = value
                    chosen |= slot.bit
                    continue
                if slot.name not in fields:
                    fields[slot.name] = dict((value,)) if slot.is_map else [value]
                    continue
                if slot.is_map:
                    fields[slot.name][value[0]] = value[1]
                else:
                    fields[slot.name].append(value)
                if slot.takes_many and len(fields[slot.name]) > _FEW:
                    p = self.number_lines(slot, fields[slot.name], p)
            if p - earlier_keys > self.flush_every and slot.may_be_lazy:
                extras, earlier_keys = extras or _Extras(), p
                extras.builder(slot, fields[slot.name])
        if table.required and not fields.keys() >= table.required:
            self.may_lack = True
        if extras:
            self.finish(fields, table, extras, p, depth)
        return p

    def nested(self, slot: _Slot, closer: str, p: int, depth: int) -> tuple[Any, int]:
        """A message, or a map's `(key, value)`, and where it ends."""
        table = slot.inner or slot.look_inside()
        if not slot.is_map:
            m = _new(table.cls)
            return m, self.fields(m.__dict__, table, closer, p, depth - 1)
        entry: dict[str, Any] = {}
        p = self.fields(entry, table, closer, p, depth - 1)
        if len(entry) < 2:  # A half that is left out is its kind's zero.
            key, value = table.descriptor.fields
            zero = _new(value.message) if value.message else value.kind.default
            entry, self.may_lack = {"key": key.kind.default, "value": zero} | entry, True
        return (entry["key"], entry["value"]), p

    def number_lines(self, slot: Slot, into: list[Any], p: int) -> int:
        """Go on with a list for a block of lines, if they are as a printer writes them."""
        lines = NUMBER_LINES(self.text, p) if p >= self.not_plain else None
        if lines and lines[1] == slot.field.name:
            if block := numbers(slot.kind, lines[0].split()[1::2]):
                into += block
                return lines.end()
            self.not_plain = lines.end()
        return p

    def finish(
        self, fields: dict[str, Any], table: Table, extras: _Extras, end: int, depth: int
    ) -> None:
        for builder in extras.builders.values():
            builder.close(fields)
        if extras.numbered:
            self.may_lack = True
            try:
                merge_bytes(fields, table.descriptor, b"".join(extras.numbered), depth)
            except DecodeError as error:
                self.at = end - 1
                raise DecodeError(f"in the fields given by number, {error}") from None

    def any_field(
        self,
        fields: dict[str, Any],
        table: Table,
        closer: str,
        is_first: bool,
        chosen: int,
        extras: _Extras,
        depth: int,
    ) -> Any:
        """Read one field by its tokens. Returns its slot, None if it has none, or `_END`."""
        descriptor, name = table.descriptor, self.take()
        if name in (",", ";") and not is_first:
            name = self.take()
        if name == closer:
            return _END
        if name[:1].isdigit() and not descriptor.is_map_entry:
            extras.numbered.append(self.numbered(name, depth))
            return None
        if name == "[":
            name = self.bracketed()
            if table.is_any and not fields:
                self.expanded_any(name[1:-1], fields, depth)
                return None
        slot = table.by_name.get(name)
        if slot is None and name in descriptor.reserved_names:
            self.accept(":")
            self.skip(self.take(), depth)
            return None
        if slot is None:
            raise _not_a_field(name, table, closer)
        if slot.singular and slot.name in fields:
            raise DecodeError("given twice, and it holds only one value", slot.field.name)
        if chosen & slot.bit:
            raise DecodeError(
                slot.field.oneof_conflict(table.rival(slot, fields).name), slot.field.name
            )
        colon, token = self.accept(":"), self.take()
        try:
            if not (colon or slot.nests):
                raise DecodeError(f"expected ':', got {show_token(token)}")
            if slot.singular:
                fields[slot.name] = self.value(slot, token, depth)
            else:
                self.elements(
                    slot,
                    token,
                    fields.setdefault(slot.name, slot.field.new_default()),
                    extras,
                    depth,
                )
        except DecodeError as error:
            raise _inside(error, slot, fields, extras) from None
        return slot

    def elements(self, slot: _Slot, token: str, into: Any, extras: _Extras, depth: int) -> None:
        """Add one value to a list or a map, or all those between brackets."""
        listed, earlier_keys = token == "[", self.p
        if listed and (token := self.take()) == "]":
            return
        while True:
            value = self.value(slot, token, depth)
            into.update((value,)) if slot.is_map else into.append(value)
            if not listed or (token := self.take()) == "]":
                return
            if token != ",":
                raise DecodeError(f"expected ',' or ']', got {show_token(token)}")
            if self.p - earlier_keys > self.flush_every and slot.may_be_lazy:
                earlier_keys = self.p
                extras.builder(slot, into)
            token = self.take()

    def value(self, slot: _Slot, token: str, depth: int) -> Any:
        """The one value that `token` starts."""
        if slot.nests:
            value, self.p = self.nested(slot, _closer(token, depth), self.p, depth)
            return value
        kind = slot.kind
        if kind.wire_type == LEN:
            raw = self.string(token)
            try:
                return kind.decode(raw)
            except DecodeError as error:
                raise DecodeError(f"the string {error.reason}") from None
        if negative := token == "-":
            token = self.take()
        if token == "nan" and (with_bits := _NAN_WITH_BITS(self.text, self.at)):
            token = with_bits[0]
        return _scalar(token, negative, kind)

    def bracketed(self) -> str:
        """An extension's name or an Any's URL, with its brackets, after the first."""
        start, parts = self.at, ["["]
        while parts[-1] != "]":
            token = self.take()
            if token in "{}<>[\"'":
                raise DecodeError(f"expected a name or a URL and ']', got {show_token(token)}")
            parts.append(token)
        self.at = start
        return "".join(parts)

    def expanded_any(self, url: str, fields: dict[str, Any], depth: int) -> None:
        """Read the `{ ... }` after `[host/package.Name]`."""
        cls = packed_type(url, self.registry) if is_type_url(url) else None
        if cls is None:
            raise DecodeError(f"{quote(url)} is not the URL of a known message")
        self.accept(":")
        m, table = _new(cls), table_of(cls.__descriptor__, _Slot)
        closer = _closer(self.take(), depth)
        self.p = self.fields(m.__dict__, table, closer, self.p, depth - 1)
        fields.update(type_url=url, value=encode_part(m))

    def numbered(self, token: str, depth: int) -> bytes:
        """Read a field given by number, as the printer writes an unknown one."""
        number = parse_integer(token, False, UINT32)
        if number > MAX_FIELD_NUMBER:
            raise DecodeError(f"{number} is too large for a field number")
        self.accept(":")
        token = self.take()
        if number == 0 or token in ('"', "'"):
            raw = self.string(token)
            return encode_field(number, LEN, raw) if number else raw
        if token in _CLOSERS:
            closer, parts = _closer(token, depth), []
            while (token := self.take()) != closer:
                parts.append(self.numbered(token, depth - 1))
                self.accept(",", ";")
            return encode_field(number, LEN if closer == "}" else START_GROUP, b"".join(parts))
        value = parse_integer(token, False, UINT64)
        is_hex = token[:2].lower() == "0x"
        return encode_field(number, {10: I32, 18: I64}.get(len(token) * is_hex, VARINT), value)

    def skip(self, token: str, depth: int) -> None:
        """Step over the value of a reserved field, whatever its type was."""
        if token in _CLOSERS or token == "[":
            closer = _closer(token, depth, _CLOSERS | {"[": "]"})
            while (token := self.take()) != closer:
                if token not in (":", ",", ";"):
                    self.skip(token, depth - 1)
        elif token in ('"', "'"):
            self.string(token)
        else:
            token = self.take() if token == "-" else token
            if not (token[:1].isalnum() or token[:1] in ("_", ".")):
                raise DecodeError(f"expected a value, got {show_token(token)}")


def _inside(error: DecodeError, slot: Slot, fields: dict[str, Any], extras: Any) -> DecodeError:
    """`error`, with the field that was being read in front of its path."""
    builder = extras and extras.builders.get(slot)
    index = (
        len(fields.get(slot.name, ())) + (builder.count if builder else 0)
        if slot.field.repeated
        else None
    )
    error.prepend(slot.field.name + ("" if index is None else f"[{index}]"))
    return error


def _scalar(token: str, negative: bool, kind: Any) -> Any:
    if isinstance(kind, Enum) and token.isidentifier() and not negative:
        if token not in kind.by_name:
            raise DecodeError(kind.no_such_value(token))
        return kind.by_name[token]
    if isinstance(kind, Enum):
        try:
            return kind.checked(parse_integer(token, negative, kind))
        except EncodeError as error:  # A number that a closed enum lacks.
            raise DecodeError(error.reason) from None
    if isinstance(kind, Float):
        return parse_float(token, negative, kind)
    if kind is not BOOL:
        return parse_integer(token, negative, kind)
    if token[:1].isdigit():
        return bool(parse_integer(token, negative, _BIT))
    if negative or token not in BOOLS:
        raise DecodeError(f"expected true or false, got {show_token(token)}")
    return BOOLS[token]


def _not_a_field(name: str, table: Table, closer: str) -> DecodeError:
    descriptor = table.descriptor
    if name.isidentifier() or len(name) > 2:
        return DecodeError(descriptor.no_such_field(name, table.by_name))
    wanted = f"a field of {descriptor.name}" + (f" or {closer!r}" if closer else "")
    return DecodeError(f"expected {wanted}, got {show_token(name)}")


def _closer(opener: str, depth: int, closers: dict[str, str] = _CLOSERS) -> str:
    if opener not in closers:
        raise DecodeError(f"expected '{{', got {show_token(opener)}")
    if depth <= 0:
        raise DecodeError(TOO_DEEP)
    return closers[opener]
