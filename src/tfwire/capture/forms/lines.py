"""Lines that may be one message wrapped, or a message each, as tshark prints them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

from ...errors import DecodeError
from .table import Decoded

_WRAP_WIDTHS = (32, 60, 64, 72, 76, 80, 100, 120, 128)  # xxd, OpenSSL, MIME and terminals.


def by_lines(
    lines: list[str], convert: Callable[[str], bytes], *, gap: str = "", apart: bool = False
) -> Iterator[Decoded]:
    """Each way to take `lines`. `apart` says that something other than their widths parts them.

    Wrapping makes every line but the last equally wide, so any other shape speaks for splitting.
    With a `gap` between bytes, lines are often broken by hand, and widths say nothing.
    """
    if len(lines) < 2:
        yield from (Decoded([convert(line)]) for line in lines)
        return
    width = len(lines[0])
    is_wrapped = all(len(line) == width for line in lines[:-1]) and len(lines[-1]) <= width
    if len(lines) == 2 and len(lines[1]) < width:  # Half of all pairs have this shape.
        is_wrapped = width in _WRAP_WIDTHS
    apart = apart or not (is_wrapped or gap)
    ways = [("join", [gap.join(lines)]), ("split", lines)]
    if apart and 1 < len(paragraphs := _paragraphs(lines, gap)) < len(lines):
        ways.insert(1, ("split", paragraphs))
    errors = []
    for way, parts in reversed(ways) if apart else ways:
        try:
            chunks = list(map(convert, parts))
        except DecodeError as error:
            errors.append(error)
        else:
            # Fields that were put on lines by hand rise in number, so their first bytes rise.
            by_hand = bool(gap) and all(a[:2] < b[:2] for a, b in pairwise(lines))
            yield Decoded(chunks, way, apart if way == "split" else by_hand and not apart)
    if len(errors) == len(ways):
        raise errors[0]


def _paragraphs(lines: list[str], gap: str) -> list[str]:
    """Several messages that are each wrapped: one ends at a short line, or at padding."""
    width, found, start = max(map(len, lines)), [], 0
    for end, line in enumerate(lines, 1):
        if len(line) < width or line.endswith("=") or end == len(lines):
            found.append(gap.join(lines[start:end]))
            start = end
    return found
