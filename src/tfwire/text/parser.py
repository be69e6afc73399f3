"""Text to messages, by recursive descent with one token in hand.

A method that reads a value takes its first token and returns the token after it. An error is raised
while the token at fault is the last one taken, and gets its line and column on the way out.
"""

from __future__ import annotations

from .._core.encode import encode
from .._core.reflect import merge
from .._core.schema.descriptor import Descriptor, Field, MapEntry
from .._core.schema.kinds import BOOL, UINT32, UINT64, Enum, Float, Integer, Kind, String
from .._formats.packed import ANY, packed_type
from .._formats.reading import TOO_DEEP
from ..errors import TOO_DEEP_FOR_STACK, DecodeError, quote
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
from .literals import is_type_url, parse_float, parse_integer, show_token, unescape
from .tokens import Tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from .._core.schema.message import Message

    M = TypeVar("M", bound=Message)

_CLOSERS = {"{": "}", "<": ">"}
_BOOLS = {"true": True, "True": True, "t": True, "false": False, "False": False, "f": False}
_BIT = Integer("bool", 1, signed=False)


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'"


class Parser:
    def __init__(self, text: str) -> None:
        self.tokens = Tokens(text)
        self.take = self.tokens.take

    def run(self, cls: type[M], depth: int) -> M:
        m = cls()
        try:
            self.fields(m, cls.__descriptor__, "", depth)
        except RecursionError:
            raise self.tokens.place(DecodeError(TOO_DEEP_FOR_STACK)) from None
        except DecodeError as error:
            raise self.tokens.place(error) from None
        finally:
            del self.tokens.take  # A cycle, which would keep the text until the collector ran.
        return m

    def fields(self, m: Any, descriptor: Descriptor, closer: str, depth: int) -> None:
        """Read fields into `m`, up to and including `closer`."""
        take, by_name = self.take, descriptor.by_name
        given: dict[Any, Field] = {}
        numbered = []
        token = take()
        while token != closer:
            field = by_name.get(token)
            if field is not None:
                if field.singular:
                    if (field.oneof or field) in given:
                        raise _given_twice(field, given[field.oneof or field])
                    given[field.oneof or field] = field
                try:
                    token = self.field(m, field, depth)
                except DecodeError as error:
                    index = f"[{len(getattr(m, field.attribute))}]" if field.repeated else ""
                    error.prepend(field.name + index)
                    raise
            elif token[:1].isdigit():
                raw, token = self.numbered(token, depth)
                numbered.append(raw)
            elif token == "[" and descriptor.full_name == ANY and not given:
                token = self.expanded_any(m, depth)
                given = {each: each for each in descriptor.fields}
            elif token in descriptor.reserved:
                token = self.skip(depth)
            elif token.isidentifier():
                raise DecodeError(descriptor.no_such_field(token))
            else:
                wanted = f"a field of {descriptor.name}" + (f" or {closer!r}" if closer else "")
                raise DecodeError(f"expected {wanted}, got {show_token(token)}")
            if token == "," or token == ";":
                token = take()
        if numbered:
            self.add_numbered(m, b"".join(numbered), depth)

    def field(self, m: Any, field: Field, depth: int) -> str:
        """Read all that follows a field's name: one value, or a list."""
        take = self.take
        token = take()
        if token == ":":
            token = take()
        elif not (field.message or field.key):
            raise DecodeError(f"expected ':', got {show_token(token)}")
        listed = token == "[" and not field.singular
        if listed and (token := take()) == "]":
            return take()
        while True:
            if field.key:
                entry = MapEntry()
                self.fields(entry, field.entry, _closer(token, depth), depth - 1)
                entry.store(field, getattr(m, field.attribute))
                token = take()
            else:
                if cls := field.message:
                    value = cls()
                    self.fields(value, cls.__descriptor__, _closer(token, depth), depth - 1)
                    token = take()
                else:
                    value, token = self.scalar(token, field.kind)
                if field.repeated:
                    getattr(m, field.attribute).append(value)
                else:
                    setattr(m, field.attribute, value)
            if not listed:
                return token
            if token == "]":
                return take()
            if token != ",":
                raise DecodeError(f"expected ',' or ']', got {show_token(token)}")
            token = take()

    def scalar(self, token: str, kind: Any) -> tuple[Any, str]:
        if kind.wire_type == LEN:
            return self.string(token, kind)
        negative = token == "-"
        if negative:
            token = self.take()
        if isinstance(kind, Enum) and token.isidentifier() and not negative:
            value: Any = kind.by_name.get(token)
            if value is None:
                raise DecodeError(kind.no_such_value(token))
        elif isinstance(kind, Float):
            value = parse_float(token, negative, kind)
        elif kind is not BOOL:
            value = parse_integer(token, negative, kind)
            value = kind.members.get(value, value) if isinstance(kind, Enum) else value
        elif token[:1].isdigit():
            value = bool(parse_integer(token, negative, _BIT))
        elif negative or (value := _BOOLS.get(token)) is None:
            raise DecodeError(f"expected true or false, got {show_token(token)}")
        return value, self.take()

    def string(self, token: str, kind: Kind | None) -> tuple[Any, str]:
        """Read a string and any that adjoin it: as a `str` if that is the kind, else as bytes."""
        if not _is_string(token):
            raise DecodeError(f"expected a quoted string, got {show_token(token)}")
        pieces = []
        while True:
            body = token[1:-1]
            plain = body.isascii() and "\\" not in body and "\0" not in body
            pieces.append(body.encode() if plain else unescape(body))
            token = self.take()
            if not _is_string(token):
                break
        raw = b"".join(pieces)
        try:
            return kind.decode(raw) if isinstance(kind, String) else raw, token
        except DecodeError as error:
            raise self.tokens.place(
                DecodeError(f"the string {error.reason}"), len(pieces)
            ) from None

    def expanded_any(self, m: Any, depth: int) -> str:
        """Read `[host/package.Name] { ... }`, after its bracket."""
        parts = []
        while (token := self.take()) != "]":
            if not token or _is_string(token) or token in "{}<>[":
                raise DecodeError(f"expected a type URL and ']', got {show_token(token)}")
            parts.append(token)
        url = "".join(parts)
        cls = packed_type(url) if is_type_url(url) else None
        if cls is None:
            raise DecodeError(f"{quote(url)} is not the URL of a declared message")
        token = self.take()
        inner = cls()
        closer = _closer(self.take() if token == ":" else token, depth)
        self.fields(inner, cls.__descriptor__, closer, depth - 1)
        m.type_url, m.value = url, encode(inner)
        return self.take()

    def numbered(self, token: str, depth: int) -> tuple[bytes, str]:
        """Read a field given by number, as the printer writes an unknown one, to wire bytes."""
        number = parse_integer(token, False, UINT32)
        if number > MAX_FIELD_NUMBER:
            raise DecodeError(f"{number} is too large for a field number")
        token = self.take()
        token = self.take() if token == ":" else token
        if number == 0 or _is_string(token):
            raw, token = self.string(token, None)
            return _delimited(number, raw) if number else raw, token
        if token in _CLOSERS:
            closer, parts = _closer(token, depth), []
            token = self.take()
            while token != closer:
                raw, token = self.numbered(token, depth - 1)
                parts.append(raw)
                token = self.take() if token in (",", ";") else token
            raw = b"".join(parts)
            if closer == "}":
                return _delimited(number, raw), self.take()
            return encode_tag(number, START_GROUP) + raw + encode_tag(
                number, END_GROUP
            ), self.take()
        value = parse_integer(token, False, UINT64)
        if token[:2].lower() == "0x" and len(token) in (10, 18):
            wire_type, size = (I32, 4) if len(token) == 10 else (I64, 8)
            return encode_tag(number, wire_type) + value.to_bytes(size, "little"), self.take()
        return encode_tag(number, VARINT) + encode_varint(value), self.take()

    def add_numbered(self, m: Any, raw: bytes, depth: int) -> None:
        if isinstance(m, MapEntry):
            raise DecodeError("a map entry holds only key and value")
        try:
            merge(m, raw, max_depth=depth)
        except DecodeError as error:
            raise DecodeError(f"in the fields given by number, {error}") from None

    def skip(self, depth: int, token: str | None = None) -> str:
        """Step over the value of a reserved field, whatever its type was."""
        if token is None:
            token = self.take()
            token = self.take() if token == ":" else token
        if token in _CLOSERS or token == "[":
            closer = _closer(token, depth, _CLOSERS | {"[": "]"})
            token = self.take()
            while token != closer:
                token = self.take() if token in (":", ",", ";") else self.skip(depth - 1, token)
            return self.take()
        if _is_string(token):
            return self.string(token, None)[1]
        token = self.take() if token == "-" else token
        if not (token[:1].isalnum() or token[:1] in ("_", ".")):
            raise DecodeError(f"expected a value, got {show_token(token)}")
        return self.take()


def _closer(opener: str, depth: int, closers: dict[str, str] = _CLOSERS) -> str:
    if opener not in closers:
        raise DecodeError(f"expected '{{', got {show_token(opener)}")
    if depth <= 0:
        raise DecodeError(TOO_DEEP)
    return closers[opener]


def _delimited(number: int, raw: bytes) -> bytes:
    return encode_tag(number, LEN) + encode_varint(len(raw)) + raw


def _given_twice(field: Field, first: Field) -> DecodeError:
    if field is first:
        return DecodeError("given twice, and it holds only one value", field.name)
    return DecodeError(field.beside(first.name), field.name)
