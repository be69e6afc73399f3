"""Reading a transcript: a stream of messages as text format or JSON.

Beside its messages a transcript holds gRPC-Web's trailers, and a message's type where its fields do
not show it. Text has them in comments, and JSON under keys that start with `@`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from ..._core import Message, Registry, describe, encode, encode_part
from ..._formats.packed import ANY
from ..._formats.reading import as_text
from ...errors import DecodeError, EncodeError
from ...json.keys import TYPE_KEY
from ...text.literals import hide_escaped_quotes, unescape
from ...wire import MAX_DEPTH
from ..calls.call import SIDES
from ..detection.fit import Fit
from ..detection.judge import PLENTY, Judge, Types, either_side, name_of, tie, too_little
from ..payload import Batch, Payload
from ..source import HEAD
from .marks import CALL_KEYS, FAILED, STATUS_KEY, TRAILER_KEY, VALUE_KEY

_LABEL = re.compile(r"^[ \t]*#[ \t]*proto-message:[ \t]*([\w.]+)", re.M).search
MARK = re.compile(
    r'# ---- (?:message (\d+)|trailer "(.*)"|status (\w+)[ \w]*: "(.*)") ----[ \t]*$', re.M
)
_IN_CALL = re.compile(r"^[ \t]*# call \d+ \(.*\), (?:request|response|side unknown)\b", re.M).search
_EMPTY = "google.protobuf.Empty"
_SEPARATOR = re.compile(r"# ---- message \d+ ----[ \t]*$", re.M)
_FIRST_NAME = re.compile(r"^[ \t]*([^\s#][\w]*)", re.M).search
# TensorFlow's DebugString starts with a link, there to make parsers refuse it.
_DEBUG_MARKER = re.compile(r"""[^"'{]{0,1000}?\b(?:goo\.gle|go)/debug\w*""").match


class Entry(NamedTuple):
    """One message of a transcript, not yet parsed, or else a `trailer`."""

    parse: Callable[[type[Message], Registry], bytes] | None
    first_name: str = ""  # Of its first field. Empty if it has none.
    label: str = ""  # The type that it says it is.
    trailer: bytes = b""
    call: str = ""  # For a call's message, its method and its side, as far as they are known.


class FastPath:
    """Parses a whole piece of a transcript as one type, once `cls` has been set to that.

    It reports no error. A piece that it declines is read entry by entry.
    """

    def __init__(self, registry: Registry) -> None:
        self.cls: type[Message] | None = None
        self._registry = registry

    def parse(self, parse: Callable[..., Message], sources: Iterable[Any]) -> Batch | None:
        assert self.cls is not None
        descriptor, registry = describe(self.cls), self._registry
        try:
            messages = [encode(parse(each, descriptor, registry, MAX_DEPTH)) for each in sources]
        except (DecodeError, EncodeError):
            return None
        return Batch(messages, 0, self.cls)

    def takes(self, source: str, *marks: str) -> bool:
        """Whether a piece is short and has none of these marks."""
        return bool(self.cls) and len(source) <= HEAD and not any(m in source for m in marks)


def trailer_at(mark: re.Match[str]) -> bytes:
    """The trailer that a MARK of a trailer or of a status stands for."""
    if mark[3] is None:
        return unescape(hide_escaped_quotes(mark[2]))
    message = unescape(hide_escaped_quotes(mark[4])).decode("utf-8", "replace")
    return _status_trailer(int(mark[3][:9]) if mark[3].isdecimal() else None, message)


def _status_trailer(status: int | None, message: str) -> bytes:
    from ..calls.status import as_trailer

    return as_trailer(status, message)


def without_debug_marker(source: str) -> str:
    """`source` with the marker, and any words of a log before it, blanked to keep columns."""
    found = _DEBUG_MARKER(source) if "/debug" in source else None
    return re.sub(r"\S", " ", found[0]) + source[found.end() :] if found else source


def whole(source: str) -> str:
    """`source`, unless it ends with the line that a failed `decode` prints."""
    if source[-200:].rstrip().endswith("\n" + FAILED):
        raise DecodeError(
            "the input is incomplete: the `tfwire decode` that printed it failed", code="failed"
        )
    return source


def text_entries(pieces: Iterable[bytes], max_size: int, fast: FastPath) -> Iterator[Entry | Batch]:
    """The entries of text that comes in pieces, each but the first starting at a separator."""
    from ...text.parser import parse

    lines = 0
    for index, piece in enumerate(pieces):
        source = whole(as_text(piece, max_size))
        del piece
        if index and fast.takes(source, "proto-message", "---- trailer", "# call ", "/debug"):
            before, *parts = _SEPARATOR.split(source)
            if not before and (batch := fast.parse(parse, parts)):
                lines += source.count("\n")
                yield batch
                continue
        start, is_opened = 0, index == 0
        for mark in [*MARK.finditer(source), None]:
            part = without_debug_marker(source[start : mark.start() if mark else None])
            name = _FIRST_NAME(part)
            head = max(1024, name.start() if name else len(part))
            label, call = _LABEL(part, 0, head), _IN_CALL(part, 0, head)
            # Before a first separator that says "message 2" there is a message, even if blank.
            is_due = is_opened and not (start == 0 and mark and mark[1] in (None, "1"))
            if name or label or (is_due and (mark or start or not part.isspace())):
                if call and not label:  # A message of an unknown method is printed raw.
                    yield Entry(partial(_parse_raw, part, lines), "", _EMPTY, call="raw")
                else:
                    read = partial(_parse_text, parse, part, lines)
                    yield Entry(
                        read,
                        name[1] if name else "",
                        label[1] if label else "",
                        call="text" if call else "",
                    )
            lines += part.count("\n")
            if mark:
                start, is_opened = mark.end(), bool(mark[1])
                if not is_opened:
                    yield Entry(None, trailer=trailer_at(mark))


def _parse_text(
    parse: Any, part: str, lines_before: int, cls: type[Message], registry: Registry
) -> bytes:
    try:
        return encode_part(parse(part, describe(cls), registry, MAX_DEPTH, partial=True))
    except DecodeError as error:
        error.line = (error.line or 1) + lines_before
        raise


def _parse_raw(part: str, lines_before: int, cls: type[Message], registry: Registry) -> bytes:
    from ..schemaless.raw_parser import parse_raw

    try:
        return parse_raw(part)
    except DecodeError as error:
        error.line = (error.line or 1) + lines_before
        raise


def _parse_tree(tree: Any, cls: type[Message], registry: Registry) -> bytes:
    from ..schemaless.raw import from_tree

    return from_tree(tree)


def json_entries(
    pieces: Iterable[bytes], max_size: int, judge: Judge, fast: FastPath
) -> Iterator[Entry | Batch]:
    """The entries of JSON that comes in pieces, each of whole documents.

    "@trailer" and "@type" are marks, unless a type that is possible has a field with that key.
    """
    from ...json.parser import parse
    from ...json.syntax import document, documents

    lines = number = 0

    @cache
    def is_field(key: str) -> bool:
        is_open = not judge.given and judge.registry.is_loaded
        return any(has_field(cls, key) for cls in (judge.everything() if is_open else judge.given))

    for piece in pieces:
        source = whole(as_text(piece, max_size))
        del piece
        if fast.takes(source, '"@', "\\u0040"):
            each_line = list(map(document, source.rstrip().split("\n")))
            found = (each for _, each in documents(source)) if None in each_line else each_line
            if batch := fast.parse(parse, found):
                number, lines = number + len(batch.messages), lines + source.count("\n")
                yield batch
                continue
        try:
            for _, pairs in documents(source):
                number += 1
                yield _json_entry(
                    pairs, partial(_parse_json, parse, number, lines), judge, is_field
                )
        except DecodeError as error:
            error.line = error.line and error.line + lines
            raise
        lines += source.count("\n")


def _json_entry(pairs: Any, read: Any, judge: Judge, is_field: Callable[[str], bool]) -> Entry:
    from ...json.syntax import OBJECTS

    if type(pairs) not in OBJECTS:
        return Entry(partial(read, pairs, ""))
    call, method = "", None
    if next(iter(pairs), "-")[0] == CALL_KEYS[0] and tuple(dict(tuple(pairs)[:4])) == CALL_KEYS:
        (_, path), (_, side) = tuple(pairs)[1:3]
        call, pairs = f"{path} {side}", tuple(pairs)[4:]
        if side in SIDES and (pair := judge.method_at(str(path))):
            method = name_of(pair[SIDES.index(side)])
    value: Any
    key, value = next(iter(pairs), ("", None))
    if call and key == STATUS_KEY:
        status = (
            int(value) if type(value) is bytes and value.isdigit() and len(value) < 10 else None
        )
        return Entry(None, trailer=_status_trailer(status, str(dict(pairs).get("@message", ""))))
    if method:
        return Entry(
            partial(read, value if key == VALUE_KEY else pairs, ""), key, method, call=call
        )
    is_raw = key == "@candidates" or (key == "fields" and not (judge.given and is_field(key)))
    if call and is_raw:
        return Entry(partial(_parse_tree, dict(pairs).get("fields")), "", _EMPTY, call="raw")
    is_mark = type(value) is str and key in (TRAILER_KEY, TYPE_KEY)
    if is_mark and is_field(key):
        is_mark = key == TYPE_KEY and [each for each, _ in pairs].count(key) > 1
    if is_mark and key == TRAILER_KEY and len(tuple(pairs)) == 1:
        return Entry(None, trailer=value.encode("latin-1", "replace"))
    label = value.rpartition("/")[2] if is_mark and key == TYPE_KEY else ""
    return Entry(
        partial(read, value if call and key == VALUE_KEY else pairs, label), key, label, call=call
    )


def _parse_json(
    parse: Any,
    number: int,
    lines_before: int,
    pairs: Any,
    label: str,
    cls: type[Message],
    registry: Registry,
) -> bytes:
    try:
        pairs = tuple(pairs)[1:] if label == name_of(cls) != ANY else pairs
        return encode_part(parse(pairs, describe(cls), registry, MAX_DEPTH, partial=True))
    except DecodeError as error:
        error.context = f"document {number}" if number > 1 else ""
        error.line = error.line and error.line + lines_before
        raise


def has_field(cls: type[Message], name: str) -> bool:
    return any(
        name in (field.name, field.json_name, field.text_name) for field in describe(cls).fields
    )


def _attempts(
    entry: Entry, types: Types, registry: Registry
) -> tuple[dict[type[Message], bytes], DecodeError | None]:
    """The bytes of `entry` as each of `types` that parses it, and the error that got furthest."""
    assert entry.parse is not None
    parsed, errors = {}, []
    for cls in types:
        try:
            parsed[cls] = entry.parse(cls, registry)
        except DecodeError as error:
            errors.append((error, cls))
    return parsed, _furthest(errors, is_guess=len(types) > 1) if errors else None


def _furthest(errors: list[tuple[DecodeError, type[Message]]], *, is_guess: bool) -> DecodeError:
    """The error that got furthest into the text. If its type was a guess, it says which."""
    error, cls = max(errors, key=lambda e: (e[0].line or 0, e[0].column or 0, len(e[0].path)))
    if is_guess:
        error.context = ", ".join(filter(None, (error.context, f"read as {name_of(cls)}")))
    return error


def read_entry(entry: Entry, types: Types, registry: Registry, number: int) -> Payload:
    """An entry as the type that it names, or as whichever of `types` has its fields."""
    if entry.parse is None:
        return Payload(entry.trailer, number, trailer=True)
    if len(types) == 1:
        return Payload(entry.parse(types[0], registry), number, None, False, types[0])
    named = [cls for cls in types if name_of(cls) == entry.label]
    types = named or [cls for cls in types if has_field(cls, entry.first_name)] or types[:1]
    parsed, error = _attempts(entry, types, registry)
    if not parsed:
        assert error is not None
        raise error
    if len(set(parsed.values())) > 1:
        raise either_side(list(parsed))
    cls, data = next(iter(parsed.items()))
    return Payload(data, number, parsed_as=cls)


def detect_entry(entry: Entry, judge: Judge, head: bytes) -> Payload:
    """An entry as the detected type that has its fields. Raises DecodeError if none is sure."""
    if entry.label:
        try:
            return read_entry(entry, [judge.registry.message_type(entry.label)], judge.registry, 1)
        except DecodeError:
            raise
        except ValueError:  # The label is another schema's.
            pass
    parsed: dict[type[Message], bytes] = {}
    errors = []
    for row, cls in judge.detected(head):
        if has_field(cls, entry.first_name):
            found, error = _attempts(entry, [cls], judge.registry)
            errors += [(error, cls)] if error else []
            if found and row.unmistakable and Fit(cls, [found[cls]]).net >= PLENTY:
                return Payload(found[cls], 1, parsed_as=cls)
            parsed |= found
    if len(parsed) > 1:
        raise tie(list(parsed))
    tried = {*parsed, *(cls for _, cls in errors)}
    others = [c for c in judge.everything() if c not in tried and has_field(c, entry.first_name)]
    rivals, _ = _attempts(entry, others, judge.registry)
    for cls, data in parsed.items():
        # Names are good evidence, unless another type has them all under other numbers.
        if any(other != data for other in rivals.values()):
            raise tie([cls, *rivals])
        return Payload(data, 1, parsed_as=cls)
    if rivals or not errors:
        raise too_little(list(rivals))
    raise _furthest(errors, is_guess=True)
