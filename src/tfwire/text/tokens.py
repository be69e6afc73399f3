"""The text format's tokens, taken one at a time from a position."""

from __future__ import annotations

import re

from ..errors import DecodeError, error_in_text
from .literals import hide_escaped_quotes, show_token, unescape

SPACE = r"[ \n\t\r\f\v\xa0]*"
# Something always matches, so there is no backtracking. A string is only its opening quote.
_TOKEN = r"[A-Za-z_]\w*|\.?[0-9][\w.]*(?:(?<=[eE])[+-][\w.]*)?|.|"

_NEXT = re.compile(f"{SPACE}(?:#.*{SPACE})*({_TOKEN})", re.ASCII).match
_BLOCK = 1 << 20


class Tokens:
    """`at` is where the last token taken starts, and `p` where the next is looked for."""

    def __init__(self, text: str) -> None:
        if "\0" in text:
            raise error_in_text("a NUL character must be escaped", text, text.index("\0"))
        self.text = text
        self.at = self.p = 0

    def take(self) -> str:
        """The next token, or "" at the end."""
        found = _NEXT(self.text, self.p)
        assert found is not None
        self.at, self.p = found.span(1)
        return found[1]

    def accept(self, *wanted: str) -> str:
        """The next token if it is one of those wanted. If not, it is left where it is."""
        before = self.at, self.p
        if (token := self.take()) in wanted:
            return token
        self.at, self.p = before
        return ""

    def string(self, token: str) -> bytes:
        """The bytes of the string that `token` opens, and of any that adjoin it."""
        if token not in ('"', "'"):
            raise DecodeError(f"expected a quoted string, got {show_token(token)}")
        first, pieces = self.at, []
        while token:
            start, end = self.p, self._closing(token)
            while start < end:  # In blocks, because a tensor's content may be most of the text.
                cut = self._cut(start, end)
                pieces.append(unescape(hide_escaped_quotes(self.text[start:cut])))
                start = cut
            self.p = end + 1
            token = self.accept('"', "'")
        self.at = first
        return b"".join(pieces)

    def _closing(self, mark: str) -> int:
        text, at = self.text, self.p
        while (end := text.find(mark, at)) >= 0 and text.find("\n", at, end) < 0:
            if text[end - 1] != "\\" or (end - self._before_backslashes(at, end)) % 2 == 0:
                return end
            at = end + 1
        raise DecodeError("the string does not end on its line")

    def _before_backslashes(self, first: int, end: int) -> int:
        while end > first and self.text[end - 1] == "\\":
            end -= 1
        return end

    def _cut(self, start: int, end: int) -> int:
        """A place about a block on that is inside no escape."""
        cut = self.text.find("\\", start + _BLOCK, end)
        return end if cut < 0 else cut - (cut - self._before_backslashes(start, cut)) % 2

    def place(self, error: DecodeError) -> DecodeError:
        """Give `error` the line and column of the last token taken, unless it has some."""
        if error.line is None:
            position = self.at if self.at < len(self.text) else len(self.text.rstrip())
            placed = error_in_text("", self.text, position)
            error.line, error.column, error.offset = placed.line, placed.column, None
        return error
