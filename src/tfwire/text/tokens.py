"""Cutting text into the text format's tokens."""

from __future__ import annotations

import re
from itertools import chain, islice, repeat
from operator import length_hint

from ..errors import DecodeError, error_in_text
from .literals import NAN_BITS, hide_escaped_quotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


_BLOCK = 1 << 16
_TOKEN = re.compile(
    rf"""[{{}}:]|{re.escape(NAN_BITS)}(?:[0-9a-f]{{8}}){{1,2}}(?= *$)"""
    r"""|[A-Za-z_]\w*|"[^"\n]*"|'[^'\n]*'"""
    r"|\.?[0-9][\w.]*(?:(?<=[eE])[+-][\w.]*)?|#.*|[^ \t\r\n\f\v\xa0]",
    re.ASCII | re.MULTILINE,
)


def _batches(text: str, start: int, end: int) -> Iterator[list[str]]:
    if end - start < 2 * _BLOCK:
        yield _TOKEN.findall(text, start, end)
        return
    matches = _TOKEN.finditer(text, start, end)  # One very long line: slower, in bounded memory.
    while tokens := [match[0] for match in islice(matches, _BLOCK // 8)]:
        yield tokens


class Tokens:
    """`take()` gives the next token, and "" for ever after the last."""

    def __init__(self, text: str) -> None:
        if "\0" in text:
            raise error_in_text("a NUL character must be escaped", text, text.index("\0"))
        self._text = hide_escaped_quotes(text)
        self._found = 0
        self._block: Iterator[str] = iter(())
        self.take = chain.from_iterable(self._blocks()).__next__

    def _blocks(self) -> Iterator[Iterator[str]]:
        text, start = self._text, 0
        while start < len(text):
            end = text.find("\n", start + _BLOCK) + 1 or len(text)
            has_comments = text.find("#", start, end) >= 0
            for tokens in _batches(text, start, end):
                kept = [token for token in tokens if token[0] != "#"] if has_comments else tokens
                self._found += len(kept)
                self._block = iter(kept)
                yield self._block
            start = end
        self._found += 1
        yield repeat("")

    def place(self, error: DecodeError, back: int = 0) -> DecodeError:
        """Give `error` the line and column of the last token taken, or of one `back` before it."""
        if error.line is None:
            index = self._found - length_hint(self._block) - 1 - back
            starts = (found.start() for found in _TOKEN.finditer(self._text) if found[0][0] != "#")
            position = next(islice(starts, index, None), len(self._text.rstrip()))
            placed = error_in_text("", self._text, position)
            error.line, error.column, error.offset = placed.line, placed.column, None
        return error
