"""A transcript of raw text, read back to its messages."""

from __future__ import annotations

from collections.abc import Iterator

from ..._formats.reading import as_text
from ...errors import DecodeError
from ..payload import Payload
from ..schemaless.raw_parser import parse_raw
from .parsing import MARK, trailer_at, whole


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
        is_before_trailer = not start and mark and mark[1] in (None, "1")
        if message or (is_due and (start or (part.strip() and not is_before_trailer))):
            yield Payload(message, 0)
        if mark:
            start, is_due = mark.end(), bool(mark[1])
            if not is_due:
                yield Payload(trailer_at(mark), 0, trailer=True)
