"""A transcript of raw text, read back to its messages."""

from __future__ import annotations

from collections.abc import Iterator

from ..._formats.reading import as_text
from ...errors import DecodeError
from ...text.literals import hide_escaped_quotes, unescape
from ..payload import Payload
from ..schemaless.raw_parser import parse_raw
from .parsing import MARK, whole


def raw_payloads(data: bytes, max_size: int) -> Iterator[Payload]:
    """Each message and trailer that `decode --raw` printed. Raises DecodeError."""
    text = whole(as_text(data, max_size))
    if not text.strip():
        raise DecodeError("the input is empty")
    start, is_due = 0, True
    for mark in [*MARK.finditer(text), None]:
        part = text[start : mark.start() if mark else None]
        try:
            message = parse_raw(part)
        except DecodeError as error:
            error.line = (error.line or 1) + text.count("\n", 0, start)
            raise
        if message or (is_due and (start or part.strip())):
            yield Payload(message, 0)
        if mark:
            start, is_due = mark.end(), bool(mark[1])
            if not is_due:
                yield Payload(unescape(hide_escaped_quotes(mark[2])), 0, trailer=True)
