"""A .proto file's tokens, and its literals."""

from __future__ import annotations

import re
from itertools import islice

from ..errors import DecodeError, error_in_text, quote
from ..text.literals import hide_escaped_quotes, unescape
from .syntax import FileNode, Node, SchemaError

# Comments match too, and give nothing. One that never ends is left as the token `/*`.
_TOKEN = re.compile(
    r"""\s*(?://.*|/\*(?s:.*?)\*/
    |( [A-Za-z_]\w* | \.?[0-9][\w.]*(?:(?<=[eE])[+-][\w.]*)?
     | "[^"\\\n]*(?:\\.[^"\\\n]*)*" | '[^'\\\n]*(?:\\.[^'\\\n]*)*'
     | /\*(?s:.*) | ["'].* | [^\s\xa0] ) | \xa0 | \Z)""",
    re.X | re.ASCII,
)
_INTEGER = re.compile(r"([1-9][0-9]{0,19})|0[xX]([0-9a-fA-F]{1,16})|(0[0-7]{0,22})").fullmatch
_STRING = re.compile(r""""[^"]*"|'[^']*'""").fullmatch
# What protoc takes and the text format does not: surrogates, and octal past a byte.
_LAX_ESCAPE = re.compile(r"(?:\\(?:u|U0000)[dD][89a-fA-F][0-9a-fA-F]{2})+|\\[4-7][0-7]{2}")
LONGEST_NAME = 1024


def _as_hex(found: re.Match[str]) -> str:
    if found[0][1] in "4567":
        return f"\\x{int(found[0][1:], 8) & 255:02x}"
    units = bytes.fromhex("".join(each[-4:] for each in found[0].split("\\")))
    raw = units.decode("utf-16-be", "surrogatepass").encode("utf-8", "surrogatepass")
    return "".join(f"\\x{byte:02x}" for byte in raw)


def integer(text: str) -> int | None:
    """A decimal, hexadecimal or octal literal, with any minus sign."""
    match = _INTEGER(text.removeprefix("-"))
    if not match:
        return None
    number = int(match[match.lastindex or 0], 10 if match[1] else 16 if match[2] else 8)
    return -number if text[0] == "-" else number


class Tokens:
    """A cursor over a file's tokens. `token` is the one at `at`, and "" at the end."""

    def __init__(self, text: str, name: str, shown: str) -> None:
        def locate(at: int) -> tuple[int, int]:
            starts = (found.start(1) for found in _TOKEN.finditer(text) if found[1])
            placed = error_in_text("", text, next(islice(starts, at, None), len(text.rstrip())))
            return placed.line or 1, placed.column or 1

        def annotate(nodes: list[Node]) -> None:
            from .comments import annotate

            annotate(text, _TOKEN, nodes)

        self.tokens = [*filter(None, _TOKEN.findall(text)), "", "", ""]
        self.file = FileNode(name, shown, locate)
        self.file.annotate = annotate
        self.file.source = " ".join(self.tokens)
        self.at, self.token = 0, self.tokens[0]

    def take(self) -> str:
        token = self.token
        if token:
            self.at += 1
            self.token = self.tokens[self.at]
        return token

    def peek(self, ahead: int = 1) -> str:
        return self.tokens[self.at + ahead]

    def accept(self, token: str) -> bool:
        return self.token == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(repr(token))

    def unexpected(self, wanted: str, hint: str = "") -> SchemaError:
        token = self.token
        shown = (
            "a comment that never ends"
            if token[:2] == "/*"
            else quote(token)
            if token
            else "the end"
        )
        return self.file.error(f"expected {wanted}, got {shown}{hint}", self.at)

    def name(self, what: str = "a name") -> str:
        if not (self.token.isidentifier() and self.token.isascii()):
            raise self.unexpected(what)
        if len(self.token) > LONGEST_NAME:
            raise self.file.error(f"a name may have {LONGEST_NAME} characters at most", self.at)
        return self.take()

    def dotted(self, what: str = "a type") -> str:
        at, name = self.at, "." * self.accept(".") + self.name(what)
        while self.accept("."):
            name += "." + self.name()
            if len(name) > LONGEST_NAME:
                raise self.file.error(f"a name may have {LONGEST_NAME} characters at most", at)
        return name

    def number(self) -> int:
        sign = "-" * self.accept("-")
        number = integer(sign + self.token)
        if number is None:
            raise self.unexpected("an integer")
        self.take()
        return number

    def is_string(self) -> bool:
        return self.token[:1] in ("'", '"')

    def string(self) -> bytes:
        """A string, and any that adjoin it."""
        if not self.is_string():
            raise self.unexpected("a string")
        pieces = []
        while self.is_string():
            hidden = hide_escaped_quotes(self.token)
            try:
                if not _STRING(hidden):
                    raise DecodeError("the string does not end on its line")
                pieces.append(unescape(_LAX_ESCAPE.sub(_as_hex, hidden[1:-1])))
            except DecodeError as error:
                raise self.file.error(error.reason, self.at) from None
            self.take()
        return b"".join(pieces)

    def text(self) -> str:
        return self.string().decode("utf-8", "replace")
