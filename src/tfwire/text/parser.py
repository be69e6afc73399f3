"""Text to wire bytes, by recursive descent.

One match takes a field's name with the first token of its value, which is nearly always the whole
value. An error is raised while the token at fault is the last one taken, and is placed by that.
"""

from __future__ import annotations

import re

from .._core.decode import decode_part
from .._core.encode.pieces import payload
from .._core.schema.descriptor import Descriptor, describe
from .._core.schema.kinds import BOOL, UINT32, UINT64, Enum, Float, Integer
from .._formats.assembly import Slot, Slots, as_bytes, assemble, slots_of
from .._formats.packed import packed_type
from .._formats.reading import TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, EncodeError, quote
from ..wire import (
    END_GROUP,
    I32,
    I64,
    LEN,
    MAX_FIELD_NUMBER,
    START_GROUP,
    VARINT,
    encode_tag,
    encode_varint,
)
from .literals import NAN_BITS, is_type_url, parse_float, parse_integer, show_token
from .tokens import GAP, NAME, TOKEN, Tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._core.schema.registry import Registry
    from .._formats.assembly import Found

# A string with no escape in it, which no other string adjoins.
_PLAIN = r""""([ !#-\[\]-~]*)"(?=[ \n]*[\w}\],])"""
_FIELD = re.compile(
    rf"{GAP}(?:([,;]){GAP})?(?:({NAME}){GAP}(:?){GAP}(?:{_PLAIN}|({TOKEN}))|({TOKEN}))", re.ASCII
).match
_NAN_WITH_BITS = re.compile(rf"{re.escape(NAN_BITS)}(?:[0-9a-f]{{8}}){{1,2}}(?= *$)", re.M).match
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?(?=\n)"
_NUMBER_LINES = re.compile(rf"\n *(\w+): {_NUMBER}(?:\n *\1: {_NUMBER}){{0,1024}}", re.ASCII).match
_FEW_BYTES = 16
_CLOSERS = {"{": "}", "<": ">"}
_BOOLS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}
_BIT = Integer("bool", 1, signed=False)
_MOST_REMEMBERED = 4096


def parse(text: str, descriptor: Descriptor, registry: Registry | None, depth: int) -> bytes:
    """The bytes of the one message that `text` is. Raises DecodeError."""
    parser = _Parser(text, registry or descriptor.registry)
    try:
        return as_bytes(parser.message(slots_of(descriptor), "", depth))
    except RecursionError:
        raise parser.place(DecodeError(TOO_DEEP_FOR_STACK)) from None
    except DecodeError as error:
        raise parser.place(error) from None


class _Parser(Tokens):
    def __init__(self, text: str, registry: Registry) -> None:
        super().__init__(text)
        self.registry = registry
        self.not_plain = 0  # Up to here, numbers are read one by one.
        self.words: dict[tuple[Slot, str], Any] = {}  # The output for a number or a name.

    def message(self, slots: Slots, closer: str, depth: int) -> Any:
        """The output for the fields up to and including `closer`. An entry's is a pair."""
        text, by_name = self.text, slots.in_text
        found: Found = {}
        numbered: list[bytes] = []
        first = self.p
        while True:
            match: Any = _FIELD(text, self.p)
            comma, name, colon, plain, token, other = match.groups()
            if comma and self.p == first:
                self.at = match.start(1)
                raise _not_a_field(comma, slots, closer)
            slot = by_name.get(name)
            if slot is None or (slot.singular and found and (slot in found or slot.oneof)):
                if other == closer:
                    self.p = match.end()
                    break
                self.at, self.p = match.span(2 if name else 6)
                slot = self.unusual(name or other, slots, closer, found, numbered, depth)
                if slot is None:
                    continue
                colon, plain, token = self.accept(":"), None, self.take()
            elif plain is None:
                self.at, self.p = match.span(5)
            elif slot.is_text and colon and 0 < (size := len(plain)) < 128:
                self.p = match.end()
                if slot.singular:
                    found[slot] = slot.heads[size] + plain
                else:
                    found.setdefault(slot, []).append(slot.heads[size] + plain)
                continue
            else:
                self.p = match.start(4)
                self.at, token = self.p - 1, '"'
            try:
                if not (colon or slot.nests):
                    raise DecodeError(f"expected ':', got {show_token(token)}")
                if slot.singular:
                    found[slot] = self.value(slot, token, depth)
                else:
                    self.elements(slot, token, found, depth)
                    if slot.takes_many and len(found[slot]) > _FEW_BYTES:
                        self.number_lines(slot, found[slot])
            except DecodeError as error:
                index = f"[{slot.count(found.get(slot, b''))}]" if slot.field.repeated else ""
                error.prepend(slot.field.name + index)
                raise
        if slots.descriptor.is_entry:
            key, value = slots.all
            return found.get(key) or key.zero, found.get(value) or value.zero
        return (
            assemble(found) + self.checked(numbered, slots, depth) if numbered else assemble(found)
        )

    def unusual(
        self, name: str, slots: Slots, closer: str, found: Found, numbered: list[bytes], depth: int
    ) -> Slot | None:
        """The slot that `name` opens, if it may be filled. None if its value is read here."""
        descriptor = slots.descriptor
        if name[:1].isdigit() and not descriptor.is_entry:
            numbered.append(self.numbered(name, depth))
            return None
        if name == "[":
            name = self.bracketed()
            if slots.is_any and not found:
                self.expanded_any(name[1:-1], slots, found, depth)
                return None
        slot = slots.in_text.get(name)
        if slot is None and name in descriptor.reserved:
            self.accept(":")
            self.skip(self.take(), depth)
        elif slot is None:
            raise _not_a_field(name, slots, closer)
        elif slot.singular and slot in found:
            raise DecodeError("given twice, and it holds only one value", slot.field.name)
        elif slot.oneof and (first := next((s for s in found if s.oneof == slot.oneof), None)):
            raise DecodeError(slot.field.beside(first.field.name), slot.field.name)
        return slot

    def elements(self, slot: Slot, token: str, found: Found, depth: int) -> None:
        """Add one value to a list or a map, or all those between brackets."""
        into: Any = found.get(slot)
        if into is None:
            into = found[slot] = {} if slot.is_map else bytearray() if slot.packed else []
        listed = token == "["
        if listed and (token := self.take()) == "]":
            return
        while True:
            if slot.is_map:
                key, value = self.message(slot.inner, _closer(token, depth), depth - 1)
                into[key] = slot.around(key + value)
            elif slot.packed:
                into += self.value(slot, token, depth)
            else:
                into.append(self.value(slot, token, depth))
            if not listed or (token := self.take()) == "]":
                return
            if token != ",":
                raise DecodeError(f"expected ',' or ']', got {show_token(token)}")
            token = self.take()

    def number_lines(self, slot: Slot, into: bytearray) -> None:
        """Go on with a long list a block at a time, while it is as a printer writes it."""
        while self.p >= self.not_plain and (lines := _NUMBER_LINES(self.text, self.p)):
            words = lines[0].split()
            packed = slot.many(words[1::2]) if lines[1] == slot.field.name else None
            if not packed:
                self.not_plain = lines.end()
                return
            into += packed
            self.p = lines.end()

    def value(self, slot: Slot, token: str, depth: int) -> Any:
        """The output for the one value that `token` starts."""
        if slot.nests:
            return slot.around(self.message(slot.inner, _closer(token, depth), depth - 1))
        kind = slot.kind
        if kind.wire_type == LEN:
            raw = self.string(token)
            try:
                return slot.scalar(kind.decode(raw))
            except DecodeError as error:
                raise DecodeError(f"the string {error.reason}") from None
        if negative := token == "-":
            token = self.take()
        if token == "nan" and (with_bits := _NAN_WITH_BITS(self.text, self.at)):
            token = with_bits[0]
        word = slot, "-" + token if negative else token
        out = self.words.get(word)
        if out is None:
            try:
                out = slot.scalar(_scalar(token, negative, kind))
            except EncodeError as error:  # A number that a closed enum lacks.
                raise DecodeError(error.reason) from None
            if len(self.words) < _MOST_REMEMBERED:
                self.words[word] = out
        return out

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

    def expanded_any(self, url: str, slots: Slots, found: Found, depth: int) -> None:
        """Read the `{ ... }` after `[host/package.Name]`."""
        cls = packed_type(url, self.registry) if is_type_url(url) else None
        if cls is None:
            raise DecodeError(f"{quote(url)} is not the URL of a known message")
        self.accept(":")
        inner = self.message(slots_of(describe(cls)), _closer(self.take(), depth), depth - 1)
        for slot, value in zip(slots.all, (url, as_bytes(inner)), strict=True):
            found[slot] = slot.scalar(value)

    def numbered(self, token: str, depth: int) -> bytes:
        """Read a field given by number, as the printer writes an unknown one."""
        number = parse_integer(token, False, UINT32)
        if number > MAX_FIELD_NUMBER:
            raise DecodeError(f"{number} is too large for a field number")
        self.accept(":")
        token = self.take()
        if number == 0 or token in ('"', "'"):
            raw = self.string(token)
            return _delimited(number, raw) if number else raw
        if token in _CLOSERS:
            closer, parts = _closer(token, depth), []
            while (token := self.take()) != closer:
                parts.append(self.numbered(token, depth - 1))
                self.accept(",", ";")
            raw = b"".join(parts)
            if closer == "}":
                return _delimited(number, raw)
            return encode_tag(number, START_GROUP) + raw + encode_tag(number, END_GROUP)
        value = parse_integer(token, False, UINT64)
        if token[:2].lower() == "0x" and len(token) in (10, 18):
            wire_type, size = (I32, 4) if len(token) == 10 else (I64, 8)
            return encode_tag(number, wire_type) + value.to_bytes(size, "little")
        return encode_tag(number, VARINT) + encode_varint(value)

    def checked(self, numbered: list[bytes], slots: Slots, depth: int) -> Any:
        """The output for the fields given by number. Some may be fields that the schema has."""
        raw = b"".join(numbered)
        try:
            decode_part(raw, slots.descriptor.cls, depth)
        except DecodeError as error:
            self.at = self.p - 1
            raise DecodeError(f"in the fields given by number, {error}") from None
        return payload(raw)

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


def _scalar(token: str, negative: bool, kind: Any) -> Any:
    if isinstance(kind, Enum) and token.isidentifier() and not negative:
        if token not in kind.by_name:
            raise DecodeError(kind.no_such_value(token))
        return kind.by_name[token]
    if isinstance(kind, Float):
        return parse_float(token, negative, kind)
    if kind is not BOOL:
        return parse_integer(token, negative, kind)
    if token[:1].isdigit():
        return bool(parse_integer(token, negative, _BIT))
    if negative or token not in _BOOLS:
        raise DecodeError(f"expected true or false, got {show_token(token)}")
    return _BOOLS[token]


def _not_a_field(name: str, slots: Slots, closer: str) -> DecodeError:
    descriptor = slots.descriptor
    if name.isidentifier() or len(name) > 2:
        return DecodeError(descriptor.no_such_field(name, slots.in_text))
    wanted = f"a field of {descriptor.name}" + (f" or {closer!r}" if closer else "")
    return DecodeError(f"expected {wanted}, got {show_token(name)}")


def _closer(opener: str, depth: int, closers: dict[str, str] = _CLOSERS) -> str:
    if opener not in closers:
        raise DecodeError(f"expected '{{', got {show_token(opener)}")
    if depth <= 0:
        raise DecodeError(TOO_DEEP)
    return closers[opener]


def _delimited(number: int, raw: bytes) -> bytes:
    return encode_tag(number, LEN) + encode_varint(len(raw)) + raw
