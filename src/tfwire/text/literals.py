"""Strings and numbers of the text format, in both directions."""

from __future__ import annotations

import codecs
import math
import re

from .._core import Float, Integer
from .._formats.floats import format_single, is_odd_nan, to_kind
from ..errors import DecodeError, quote

NAN_BITS = "nan  # bits 0x"

_SIMPLE = {"a": 7, "b": 8, "f": 12, "n": 10, "r": 13, "t": 9, "v": 11, "?": 63}
_ESCAPED = [chr(n) if 32 <= n < 127 else f"\\{n:03o}" for n in range(256)]
for _char, _letter in zip("\n\r\t\"'\\", "nrt\"'\\", strict=True):
    _ESCAPED[ord(_char)] = "\\" + _letter
_ESCAPED_ASCII = _ESCAPED[:128]

_NEEDS_ESCAPE = re.compile(r"[^ !#-&(-\[\]-~]").search
_UNLIKE_PYTHON = re.compile(r"\\(?![0-3][0-7][0-7]|[abfnrtv]|x[0-9a-fA-F]{2})").search
_ESCAPE = re.compile(
    rb"\\([0-7]{1,3}|[xX][0-9a-fA-F]{1,2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.?)", re.S
)
_INTEGER = re.compile(r"(0|[1-9][0-9]*)|0[xX]([0-9a-fA-F]+)|0([0-7]+)").fullmatch
_DECIMAL = re.compile(
    r"((?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]?"
).fullmatch

is_type_url = re.compile(
    r"(?:[\w.~!$&()*+,;=/-]|%[0-9a-fA-F]{2}){1,1000}/[\w.]+", re.ASCII
).fullmatch


def show_token(token: str) -> str:
    """A token as an error names it."""
    return "a string" if token in ('"', "'") else quote(token) if token else "the end"


def quote_bytes(raw: bytes) -> str:
    return f'"{str(raw, "latin-1").translate(_ESCAPED)}"'


def quote_string(text: str) -> str:
    """Printable characters stay as they are. Any other is escaped, byte by byte."""
    if not _NEEDS_ESCAPE(text):
        return '"' + text + '"'
    if text.isascii() or text.isprintable():
        return f'"{text.translate(_ESCAPED_ASCII)}"'
    return quote_bytes(text.encode("utf-8", "surrogateescape"))


def hide_escaped_quotes(text: str) -> str:
    """Swap `\\\\` and escaped quotes for stand-ins of the same length, which start with NUL.

    After this a string ends at its next quote, so finding it takes no backtracking and no memory.
    """
    return text.replace("\\\\", "\0b").replace('\\"', "\0d").replace("\\'", "\0s")


def unescape(body: str) -> bytes:
    """The bytes that the inside of a string stands for, after `hide_escaped_quotes`."""
    like_python = not _UNLIKE_PYTHON(body)
    body = body.replace("\0b", "\\134").replace("\0d", '"').replace("\0s", "'")
    try:
        raw = body.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        raise DecodeError("the string holds a lone surrogate") from None
    if like_python:
        return codecs.decode(raw, "unicode_escape").encode("latin-1")
    return _ESCAPE.sub(_one_escape, raw)


def _one_escape(match: re.Match[bytes]) -> bytes:
    code = match[1].decode("latin-1")
    if code in _SIMPLE:
        return bytes((_SIMPLE[code],))
    if "0" <= code[:1] <= "7" and int(code, 8) < 256:
        return bytes((int(code, 8),))
    if len(code) > 1 and code[0] in "xX":
        return bytes((int(code[1:], 16),))
    if len(code) > 1 and code[0] in "uU":
        point = int(code[1:], 16)
        if point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF:
            return chr(point).encode()
    shown = code if code.isascii() and code.isprintable() else "?"
    raise DecodeError(f"\\{shown} is not a valid escape")


def parse_integer(token: str, negative: bool, kind: Integer) -> int:
    match = _INTEGER(token)
    if not match:
        raise DecodeError(f"expected an integer, got {show_token(token)}")
    digits = match[match.lastindex or 0].lstrip("0")[:30] or "0"  # More is out of range anyway.
    number = int(digits, 10 if match[1] else 16 if match[2] else 8) * (-1 if negative else 1)
    if not kind.low <= number <= kind.high or (negative and not kind.low):
        raise DecodeError(f"{quote('-' * negative + token)} is out of range for {kind.name}")
    return number


def format_float(value: float, kind: Float) -> str:
    """A NaN's sign and payload go in a comment, which other parsers skip and this one reads."""
    if is_odd_nan(value, kind):
        return NAN_BITS + kind.encode(value)[::-1].hex()
    return format_single(value) if kind.size == 4 else repr(value)


def parse_float(token: str, negative: bool, kind: Float) -> float:
    if match := _DECIMAL(token):
        number = to_kind(float(match[1]), kind)
    elif token.lower() in ("inf", "infinity", "nan"):
        number = float(token)
    elif token.startswith(NAN_BITS):
        bits = bytes.fromhex(token[len(NAN_BITS) :])[::-1]
        number = kind.decode(bits) if len(bits) == kind.size else math.nan
        number = number if number != number else math.nan
    else:
        raise DecodeError(f"expected a number, got {show_token(token)}")
    return -number if negative else number
