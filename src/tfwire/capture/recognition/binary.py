"""Recognising an input as binary: a bare message, or a framed stream."""

from __future__ import annotations

import re
from collections.abc import Iterator
from io import BytesIO

from ...errors import DecodeError
from ..containers import snappy
from ..detection.fit import has_control, is_well_formed
from ..forms.table import Decoded
from ..framing import tfrecord
from ..framing.table import TABLE
from ..source import HEAD, Source
from .candidates import FIT, WELL_FORMED, Candidate, best_of, readings
from .outcome import Layer, Recognition, Wanted
from .settling import settled

_LARGEST_SNAPPY = 64 << 20
BLANK = rb"(?:\xef\xbb\xbf)?[ \t\r\n]*|\xff\xfe|\xfe\xff"


def blank(source: Source, wanted: Wanted) -> Recognition | None:
    """An input of nothing but white space is empty, unless it fits the given type."""
    head = source.peek(HEAD)
    if wanted.form == "binary" or len(head) == HEAD or not re.fullmatch(BLANK, head):
        return None
    # A space is the tag of field 4, so blanks can be a message of a type that has one.
    if head and wanted.judge.given and not wanted.form:
        found = printable_binary(head, wanted)
        if found and found.quality == FIT and found.verdict.fit and not found.verdict.fit.against:
            return settled(found, wanted)
    raise wanted.damage() or DecodeError("the input is empty")


def binary(source: Source, wanted: Wanted) -> Recognition | Layer | None:
    """The input as binary, if it was given as that or does not look like text."""
    head = source.peek(HEAD)
    if wanted.form != "binary" and (wanted.form or looks_like_text(head)):
        return None
    if wanted.is_records and not (wanted.framing or wanted.skip) and tfrecord.first_header(head):
        wanted = wanted._replace(framing="tfrecord")  # Its first length is damaged.
    if streamed := as_stream(head, wanted):
        return settled(streamed, wanted, source)
    data = source.whole(wanted.max_size)
    best = best_of(as_binary(data, wanted))
    if wanted.form is None and (inside := _unsnapped(data, best, wanted)):
        return Layer("snappy", BytesIO(inside), lambda: None)
    return settled(best, wanted)


def _unsnapped(data: bytes, best: Candidate, wanted: Wanted) -> bytes | None:
    """What `data` holds, if it is no message itself and is bare Snappy of a well-formed one."""
    if best.quality not in (WELL_FORMED, FIT) and len(data) <= _LARGEST_SNAPPY:
        inside = snappy.if_bare(data, wanted.max_size)
        return inside if inside and is_well_formed(inside, sampled=False) else None
    return None


def looks_like_text(head: bytes) -> bool:
    """Whether an input may be text. Binary can start as UTF-16's BOM does, so more is checked."""
    if head[:2] in (b"\xff\xfe", b"\xfe\xff"):
        text = head[:256].decode("utf-16", "ignore")
        return text[:4].isascii() and not has_control(text.encode())
    return not has_control(head, 0, 4096)


def as_binary(data: bytes, wanted: Wanted) -> Iterator[Candidate]:
    return readings(
        "binary",
        Decoded([data[wanted.skip :] if wanted.skip else data]),
        wanted.judge,
        wanted.framing,
    )


def as_stream(head: bytes, wanted: Wanted) -> Candidate | None:
    """The framed reading of an input that goes on past `head`, if the head is enough to show it."""
    if len(head) < HEAD or wanted.skip or wanted.framing == "none" or looks_like_text(head):
        return None
    best = best_of(as_binary(head, wanted))
    if best.framing == "none":
        return None
    is_sure = wanted.framing or TABLE[best.framing].opens or best.quality == FIT or best.is_decisive
    return best if is_sure else None


def printable_binary(data: bytes, wanted: Wanted) -> Candidate | None:
    """The reading of what looks like text as binary, if all of it is well-formed that way."""
    is_bare = is_well_formed(data, sampled=False)
    if not (is_bare or data[0] < len(data) < HEAD):
        return None
    # Even a run of spaces is a well-formed delimited stream, so that has to fit.
    found = [
        each
        for each in as_binary(data, wanted)
        if (is_bare if each.framing == "none" else each.quality == FIT)
    ]
    return best_of(found)._replace(is_telling=data[:1] in b"\t\n\r") if found else None
