"""Recognising text format and JSON: the forms that name their fields."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from json import detect_encoding
from typing import TYPE_CHECKING, NamedTuple

from ...errors import DecodeError
from ..detection.judge import Judge, Types, UnknownTypeError, name_of
from ..forms.table import Decoded
from ..payload import Batch, Part, Payload
from ..recognition.candidates import FIT, NONSENSE, WELL_FORMED, Candidate
from ..source import HEAD, Source

if TYPE_CHECKING:
    from .parsing import Entry

_OPENING = re.compile(
    r"""(?P<json>\{\s*(?:"|\}|$))
    | (?![0-9a-fA-F]{1,2}:[0-9a-fA-F]{1,2}:|0[0-9a-fA-F]{6,}:)  # Not hex or a dump's offset, but
      (?: (?P<like_offset>[0-9a-fA-F]{7,}:)   # a field that could still be an offset,
      | [A-Za-z_]\w*\s*(?:[:{<]|\[\s*[{<])  # any other field of the text format,
      | \d+\s*[{<] | \d+:\s                  # or one by number,
      | \[[\w./]+\]\s*[:{<] | $ )            # or an extension or an Any, or nothing but comments.
    """,
    re.X,
).match
# Where a stream may be cut between two messages. Neither occurs inside one.
_BOUNDARIES = {"text": rb"(?<=\n)# ---- message \d+ ----", "json": rb"(?:(?<=\}\n)|(?<=\}\r\n))\{"}
_LOOKED_AHEAD = 256
_NAMES = 8  # The evidence in a first name that is a field's: a paste inside it needs more.


class Structured(NamedTuple):
    """The `parts` of text or JSON. If it has a fault there are none, and `reading` has that."""

    candidate: Candidate
    parts: Iterator[Part] | None = None
    types: Types = ()
    first: Payload = Payload(b"", 1)

    @property
    def form(self) -> str:
        return self.candidate.form


def _opens_as(head: bytes) -> str | None:
    """One of "json", "text", or "like_offset" for what is text only if it parses."""
    text = head.decode(detect_encoding(head), "ignore")
    if re.match(r"""[^"'{]{0,1000}?\b(?:goo\.gle|go)/debug""", text):
        return "text"
    start = "\n".join(line.partition("#")[0] for line in text.splitlines()[:1024]).lstrip()
    opening = _OPENING(start)
    return opening and (opening.lastgroup or "text")


def _pieces(source: Source, form: str, max_size: int) -> Iterator[bytes]:
    """The input, cut between messages. A piece is only looked at, until the next is asked for."""
    boundary = re.compile(_BOUNDARIES[form])
    while piece := source.peek_to(boundary, max_size):
        size = len(piece)
        yield piece
        del piece
        source.skip(size)


def read_structured(
    source: Source, judge: Judge, form: str | None, max_size: int
) -> Structured | None:
    """The input as text or JSON, if it opens as that. Its first message is parsed to be sure."""
    head = source.peek(HEAD)
    form = form or _opens_as(head)
    is_doubtful, form = form == "like_offset", "text" if form == "like_offset" else form
    if form not in _BOUNDARIES:
        return None
    from . import parsing as transcript

    pieces, fast = _pieces(source, form, max_size), transcript.FastPath(judge.registry)
    if form == "json":
        entries = transcript.json_entries(pieces, max_size, judge, fast)
    else:
        entries = transcript.text_entries(pieces, max_size, fast)
    candidate = Candidate(form, Decoded([]), is_telling=True)
    types, ahead, first = judge.given, [], None
    try:
        for entry in islice(entries, _LOOKED_AHEAD):
            assert not isinstance(entry, Batch)
            ahead.append(entry)
            if entry.first_name or entry.label:
                break
        first = next((entry for entry in reversed(ahead) if entry.parse), None)
        if not first:
            return (
                Structured(candidate, _parts(iter(ahead), None, types, judge), types)
                if ahead
                else None
            )
        parsed = (
            transcript.read_entry(first, _own_types(first, 1, judge) or types, judge.registry, 1)
            if types
            else transcript.detect_entry(first, judge, head)
        )
    except DecodeError as error:
        if error.code == "failed":
            raise
        if first and types:
            with suppress(DecodeError):
                if other := transcript.detect_entry(
                    first._replace(label=""), judge, head
                ).parsed_as:
                    error.hint = f"the whole of it fits {name_of(other)}"
        if isinstance(error, UnknownTypeError):
            error.context = "cannot tell the type"
        is_known = not isinstance(error, UnknownTypeError) or bool(error.candidates)
        if first and types:
            is_known = any(transcript.has_field(cls, first.first_name) for cls in types)
        if is_doubtful and not (first and is_known):
            return None
        quality = FIT if first and is_known else WELL_FORMED if types or not first else NONSENSE
        return Structured(candidate._replace(quality=quality, score=_NAMES, fault=error))
    if not types and parsed.parsed_as:
        method = judge.method_of(parsed.parsed_as)
        types = [parsed.parsed_as, *(method[1:] if method else ())]
    fast.cls = types[0] if len(types) == 1 else None
    parts = _parts(chain(ahead, entries), (first, parsed), types, judge)
    return Structured(candidate, parts, types, parsed)


def _parts(
    entries: Iterator[Entry | Batch],
    known: tuple[Entry, Payload] | None,
    types: Types,
    judge: Judge,
) -> Iterator[Part]:
    """An entry that names its type is read as that. Only in a call does that beat a given type."""
    from .parsing import detect_entry, read_entry

    number = 0
    # By label, or for a call's message that has none, by its method and side.
    by_name = {"": types}
    if known and known[1].parsed_as and (known[0].label or known[0].call):
        by_name[known[0].label or known[0].call] = [known[1].parsed_as]
    for entry in entries:
        if isinstance(entry, Batch):
            yield entry._replace(number=number + 1)
            number += len(entry.messages)
            continue
        number += bool(entry.parse)
        if known and entry is known[0]:
            yield known[1]._replace(number=number)
            known = None
            continue
        if (name := entry.label or entry.call) not in by_name:
            if entry.label or judge.given:
                by_name[name] = _own_types(entry, number, judge) or types
            else:
                by_name[name] = [detect_entry(entry, judge, b"").parsed_as or types[0]]
        yield read_entry(entry, by_name[name], judge.registry, number)


def _own_types(entry: Entry, number: int, judge: Judge) -> Types:
    """The type that an entry names, if that counts."""
    if not entry.label:
        return ()
    if judge.given and not entry.call:
        return [cls for cls in judge.given if name_of(cls) == entry.label]
    try:
        return [judge.registry.message_type(entry.label)]
    except ValueError as error:
        if judge.given:
            return ()
        raise DecodeError(f"message {number} names its type, and {error}", code="type") from None
