"""A stream of messages as text format or JSON, in both directions, with nothing lost.

Beside its messages a transcript holds gRPC-Web's trailers, and a message's type where its fields do
not show it. Text has them in comments, and JSON under keys that start with `@`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from json import dumps
from typing import Any, NamedTuple

from .. import json, text
from .._core.encode import encode
from .._core.schema.descriptor import describe
from .._core.schema.message import Message, set_fields
from .._formats.packed import ANY
from .._formats.reading import as_text
from ..errors import DecodeError
from ..json.parser import Parser
from ..json.syntax import TYPE_KEY, documents
from ..text.literals import hide_escaped_quotes, quote_bytes, unescape
from ..wire import MAX_DEPTH
from .detect import PLENTY, Judge, Types, name_of, tie, too_little
from .fit import Fit
from .framing import SUCCESS
from .payload import Payload

_TRAILER_KEY = "@trailer"
_LABEL = re.compile(r"#\s*proto-message:\s*([\w.]+)").search
_MARK = re.compile(r'# ---- (?:message (\d+)|trailer "(.*)") ----[ \t]*$', re.M)
_SUCCESS = re.compile(rb"^grpc-status:\s*0\s*$", re.I | re.M).search
_FIRST_NAME = re.compile(r"^[ \t]*([^\s#][\w]*)", re.M).search
# TensorFlow's DebugString starts with a link, there to make parsers refuse it.
_DEBUG_MARKER = re.compile(r"""[^"'{]{0,1000}?\b(?:goo\.gle|go)/debug\w*""").match


class Entry(NamedTuple):
    """One message of a transcript, not yet parsed, or else a `trailer`."""

    parse: Callable[[type[Message]], Message] | None
    first_name: str = ""  # Of its first field. Empty if it has none.
    label: str = ""  # The type that it says it is.
    trailer: bytes = b""


def without_debug_marker(source: str) -> str:
    """`source` with the marker, and any words of a log before it, blanked to keep columns."""
    found = _DEBUG_MARKER(source)
    return re.sub(r"\S", " ", found[0]) + source[found.end() :] if found else source


def text_entries(pieces: Iterable[bytes], max_size: int) -> Iterator[Entry]:
    """The entries of text that comes in pieces, each but the first starting at a separator."""
    lines = 0
    for index, piece in enumerate(pieces):
        source = as_text(piece, max_size)
        del piece
        start, is_opened = 0, index == 0
        for mark in [*_MARK.finditer(source), None]:
            part = without_debug_marker(source[start : mark.start() if mark else None])
            name, label = _FIRST_NAME(part), _LABEL(part, 0, 1024)
            # Before a first separator that says "message 2" there is a message, even if blank.
            is_due = is_opened and not (start == 0 and mark and mark[1] in (None, "1"))
            if name or label or (is_due and (mark or start or not part.isspace())):
                parse = partial(_parse_text, part, lines)
                yield Entry(parse, name[1] if name else "", label[1] if label else "")
            lines += part.count("\n")
            if mark:
                start, is_opened = mark.end(), bool(mark[1])
                if not is_opened:
                    yield Entry(None, trailer=unescape(hide_escaped_quotes(mark[2])))


def _parse_text(part: str, lines_before: int, cls: type[Message]) -> Message:
    try:
        return text.decode(part, cls)
    except DecodeError as error:
        error.line = (error.line or 1) + lines_before
        raise


def json_entries(pieces: Iterable[bytes], max_size: int) -> Iterator[Entry]:
    """The entries of JSON that comes in pieces, each of whole documents."""
    lines = number = 0
    for piece in pieces:
        source = as_text(piece, max_size)
        try:
            for _, pairs in documents(source):
                number += 1
                key, value = pairs[0] if type(pairs) is tuple and pairs else ("", None)
                if key == _TRAILER_KEY and len(pairs) == 1 and type(value) is str:
                    yield Entry(None, trailer=value.encode("latin-1", "replace"))
                    continue
                label = value.rpartition("/")[2] if key == TYPE_KEY and type(value) is str else ""
                if label:
                    key = pairs[1][0] if pairs[1:] else ""
                yield Entry(partial(_parse_json, pairs, number, len(source)), key, label)
        except DecodeError as error:
            error.line = error.line and error.line + lines
            raise
        lines += source.count("\n")


def _parse_json(pairs: Any, number: int, size: int, cls: type[Message]) -> Message:
    if type(pairs) is tuple and pairs[:1] == ((TYPE_KEY, _url(cls)),) and name_of(cls) != ANY:
        pairs = pairs[1:]
    try:
        return Parser(False).run(pairs, cls, MAX_DEPTH, size)
    except DecodeError as error:
        error.context = f"document {number}" if number > 1 else ""
        raise


def _url(cls: type[Message]) -> str:
    return "type.googleapis.com/" + name_of(cls)


def has_field(cls: type[Message], name: str) -> bool:
    return any(name in (field.name, field.json_name) for field in describe(cls).fields)


def _attempts(entry: Entry, types: Types) -> tuple[dict[type[Message], bytes], DecodeError | None]:
    """The bytes of `entry` as each of `types` that parses it, and the error that got furthest."""
    assert entry.parse is not None
    parsed, errors = {}, []
    for cls in types:
        try:
            parsed[cls] = encode(entry.parse(cls))
        except DecodeError as error:
            errors.append((error.line or 0, error.column or 0, len(error.path), error, cls))
    if not errors:
        return parsed, None
    *_, furthest, cls = max(errors, key=lambda each: each[:3])
    if len(types) > 1:
        furthest.context = ", ".join(filter(None, (furthest.context, f"read as {name_of(cls)}")))
    return parsed, furthest


def read_entry(entry: Entry, types: Types, number: int) -> Payload:
    """An entry as the type that it names, or as whichever of `types` has its fields."""
    if entry.parse is None:
        return Payload(entry.trailer, number, trailer=True)
    if len(types) > 1:
        named = [cls for cls in types if name_of(cls) == entry.label]
        types = named or [cls for cls in types if has_field(cls, entry.first_name)] or types[:1]
    parsed, error = _attempts(entry, types)
    if not parsed:
        assert error is not None
        raise error
    if len(set(parsed.values())) > 1:
        raise tie(list(parsed))
    cls, data = next(iter(parsed.items()))
    return Payload(data, number, parsed_as=cls)


def detect_entry(entry: Entry, judge: Judge) -> Payload:
    """An entry as the detected type that has its fields. Raises DecodeError if none is sure."""
    if entry.label:
        try:
            return read_entry(entry, [judge.named(entry.label)], 1)
        except DecodeError:
            raise
        except ValueError:  # The label is another schema's.
            pass
    parsed: dict[type[Message], bytes] = {}
    errors = []
    for row, cls in judge.detected():
        if has_field(cls, entry.first_name):
            found, error = _attempts(entry, [cls])
            errors += [(error, cls)] if error else []
            if found and row.unmistakable and Fit(cls, [found[cls]]).net >= PLENTY:
                return Payload(found[cls], 1, parsed_as=cls)
            parsed |= found
    if len(parsed) > 1:
        raise tie(list(parsed))
    tried = {*parsed, *(cls for _, cls in errors)}
    others = [c for c in judge.everything() if c not in tried and has_field(c, entry.first_name)]
    rivals, _ = _attempts(entry, others)
    for cls, data in parsed.items():
        # Names are good evidence, unless another type has them all under other numbers.
        if any(other != data for other in rivals.values()):
            raise tie([cls, *rivals])
        return Payload(data, 1, parsed_as=cls)
    if rivals or not errors:
        raise too_little(list(rivals))
    error, cls = max(errors, key=lambda e: (e[0].line or 0, e[0].column or 0, len(e[0].path)))
    error.context = ", ".join(filter(None, (error.context, f"read as {name_of(cls)}")))
    raise error


class Transcriber:
    """Gives `write` the transcript of a stream whose messages are of `types`."""

    def __init__(
        self,
        write: Callable[[str], object],
        types: Types,
        *,
        as_json: bool = False,
        indent: int | None = None,
        drop_unknown: bool = False,
    ) -> None:
        self._write, self._types = write, types
        self._as_json, self._indent, self._drop_unknown = as_json, indent, drop_unknown
        self._messages = self._trailers = 0
        self._held: bytes | None = None  # A trailer that need not be shown if it is the last.

    def message(self, m: Message) -> None:
        self._release()
        self._messages += 1
        is_unclear = any(_could_pass_for(m, other) for other in self._types if other is not type(m))
        if self._as_json:
            body = json.encode(m, indent=self._indent, drop_unknown=self._drop_unknown)
            if is_unclear and not self._drop_unknown:
                body = f'{{"{TYPE_KEY}":"{_url(type(m))}",{body[1:]}'
            self._write(body + "\n")
            return
        body = text.encode(m, drop_unknown=self._drop_unknown)
        # With no word at all, a lone empty message would be no input.
        is_labelled = is_unclear or (self._messages == 1 and not body)
        label = f"# proto-message: {name_of(type(m))}\n" * is_labelled
        self._write(text.separator(self._messages) + label + body)

    def trailer(self, data: bytes) -> None:
        self._release()
        self._held = data
        self._trailers += 1
        # `write_frames` ends with success anyway. A program that reads JSON expects messages
        # alone, so there success is left out however it is spelt.
        is_success = _SUCCESS(data) if self._as_json else data == SUCCESS
        if not (is_success and self._messages and self._trailers == 1):
            self._release()

    def _release(self) -> None:
        if self._held is not None:
            as_json = dumps({_TRAILER_KEY: self._held.decode("latin-1")})
            as_text = f"# ---- trailer {quote_bytes(self._held)} ----"
            self._write((as_json if self._as_json else as_text) + "\n")
            self._held = None


def _could_pass_for(m: Message, other: type[Message]) -> bool:
    """Whether the text of `m` might also parse as `other`, and then to other bytes."""
    theirs = describe(other).by_name
    fields = set_fields(m)
    return all(f.name in theirs for f in fields) and (
        bool(m.unknown_fields)
        or any(
            (f.number, f.kind, f.message) != (t.number, t.kind, t.message)
            for f in fields
            for t in [theirs[f.name]]
        )
    )
