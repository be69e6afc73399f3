"""Raw text back to bytes. A number's notation says how it is written, and lengths follow."""

from __future__ import annotations

import re
from math import isinf

from ..._core import DOUBLE, FLOAT
from ...errors import DecodeError, EncodeError, error_in_text, quote
from ...text.literals import hide_escaped_quotes, unescape
from ...wire import (
    I32,
    I64,
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    encode_field,
    encode_tag,
    encode_varint,
    encode_zigzag,
    scan,
)

_TOKEN = re.compile(r"""#[^\n]*|("[^"\n]*"|'[^'\n]*'|[\w.+-]+|[^\s,;])""")
_INTEGER = re.compile(r"(-?\d{1,20})(z|i32|i64)?", re.ASCII).fullmatch
_FLOAT = re.compile(
    r"(-?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|inf|nan))(f)?", re.ASCII
).fullmatch
_FIXED = re.compile(r"0x([\da-f]{8}|[\da-f]{16})", re.ASCII).fullmatch
_CLOSING = {"{": "}", "<": ">"}


def parse_raw(text: str) -> bytes:
    """The bytes of one message. Raises DecodeError, with the line and the column."""
    parser = _Parser(text)
    try:
        return parser.fields("", MAX_DEPTH)
    except (DecodeError, EncodeError) as error:
        raise error_in_text(error.reason, text, parser.at) from None


def _number(token: str) -> tuple[int, bytes]:
    """Its wire type and its bytes."""
    word = token.lower()
    if found := _FIXED(word):
        return I32 if len(found[1]) == 8 else I64, bytes.fromhex(found[1])[::-1]
    if word in ("true", "false"):
        return VARINT, bytes([word == "true"])
    if found := _INTEGER(word):
        value = int(found[1])
        if found[2] in (None, "z"):
            return VARINT, encode_varint(encode_zigzag(value) if found[2] else value)
        wire_type = I32 if found[2] == "i32" else I64
        return wire_type, encode_field(1, wire_type, value)[1:]
    if word.lstrip("-").isdigit():
        raise DecodeError(f"{quote(token)} does not fit in 64 bits")
    if found := _FLOAT(word):
        if isinf(float(found[1])) and "inf" not in word:
            raise DecodeError(f"{quote(token)} is too large for a double")
        kind = FLOAT if found[2] else DOUBLE
        return kind.wire_type, kind.encode(float(found[1]))
    kinds = "a string, or a number such as 5, -5z, 5i32, 1.5, 1.5f or 8 or 16 hex digits behind 0x"
    raise DecodeError(f"expected {kinds}, got {quote(token) if token else 'the end'}")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = (found for found in _TOKEN.finditer(hide_escaped_quotes(text)) if found[1])
        self.at, self.end = 0, len(text)

    def next(self) -> str:
        found = next(self.tokens, None)
        self.at = found.start() if found else self.end
        return found[1] if found else ""

    def fields(self, closing: str, depth: int) -> bytes:
        parts = []
        while (token := self.next()) != closing:
            if not (token.isascii() and token.isdigit() and len(token) < 11):
                wanted = "a field's number" + f" or {closing!r}" * bool(closing)
                raise DecodeError(f"expected {wanted}, got {quote(token) if token else 'the end'}")
            value = self.next()
            parts.append(self.field(int(token), self.next() if value == ":" else value, depth))
        return b"".join(parts)

    def field(self, number: int, token: str, depth: int) -> bytes:
        if token in _CLOSING:
            if not depth:
                raise DecodeError("this is nested past the depth limit")
            inner = self.fields(_CLOSING[token], depth - 1)
            return encode_field(number, LEN if token == "{" else START_GROUP, inner)
        if token == "[":
            numbers = [_number(each) for each in iter(self.next, "]")]
            if len({wire_type for wire_type, _ in numbers}) > 1:
                raise DecodeError("the numbers of a packed list are all of one width")
            return encode_field(number, LEN, b"".join(data for _, data in numbers))
        if token[:1] in ('"', "'"):
            if len(token) == 1:
                raise DecodeError("the string does not end on its line")
            data = unescape(token[1:-1])
            if number:
                return encode_field(number, LEN, data)
            try:
                list(scan(data))
            except DecodeError as error:
                raise DecodeError(f"field 0 stands for whole fields, and {error}") from None
            return data
        wire_type, data = _number(token)
        return encode_tag(number, wire_type) + data
