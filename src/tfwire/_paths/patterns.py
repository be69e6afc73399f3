"""What an absolute path looks like, in text and among other bytes."""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Iterator
from contextlib import suppress

from ..capture.detection.fit import has_control, is_well_formed

_PART = rb"[\w.@+~\x80-\xff-]+"
# These look like paths and are none: devices, gRPC methods, and the labels of Google's datasets.
_NO_PATH = rb"(?!dev/|tensorflow\.|m/0|g/1|t/dd|usr/bin/env)"
_ROOTS = rb"(?:home|Users|root|tmp|srv|mnt|opt|var|usr|data|content|scratch)/"
_HOMES = rb"(?:home|Users|root)"
_WORD_START = rb"(?:(?<![\w./\\~-])|(?<=hash_table_))"
_STARTS = (
    # Not in the middle of a node's name, or of a URL.
    rb"(?:(?<![\w./)\]}*-])(?<!lambda>)|(?<=hash_table_)|(?<=\\[nt])|(?<=:///))/"
    + _NO_PATH
    + rb"(?:"
    + _PART
    + rb"|[A-Z]\w+ [A-Z]\w+)/",
    # After a name or a sentence, but not after the dots or a folder of a relative path.
    rb"(?:(?<=_)|(?<=[^./\\\s'\"=(]\.)|(?<=\.\.\.)|(?<=[^\w:.]/)|(?<=\A/))/" + _ROOTS,
    rb"(?<=[\w.]/)/" + _HOMES + rb"/",
    # A relative path that climbs into a home or a mount names the machine's folders all the same.
    _WORD_START + rb"\./(?=home/[^/]+/|Users/)",
    _WORD_START
    + rb"(?:[\w.-]{1,99}[/\\]{1,2}){0,32}\.\.(?:[/\\]{1,2}(?:"
    + _HOMES
    + rb"|mnt|scratch|srv)"
    rb"|/\.\./(?:opt|var|usr|tmp|content))[/\\]",
    _WORD_START + rb"~(?:[A-Za-z_][\w.-]{0,31})?/(?=[\w.\x80-\xff])",
    rb"(?:\b|(?<=hash_table_))(?:gs|s3[an]?|hdfs|file)://(?=[\w/])",
    rb"(?:(?<![\w?])|(?<=hash_table_))[A-Za-z]:(?:\\\\?|/)(?=[\w\x80-\xff\\][\w\x80-\xff\\/ .-])",
    rb"(?<![\w\\])\\\\(?:\\\\)?\w[\w.-]+\\{1,2}\w\w",
    # A table that is read from a file is named by its path, even a relative one, and two columns.
    rb"(?<=hash_table_)(?=[\w.~ -]{1,99}/[\w./~ -]{1,300}\.\w{1,30}_-?\d+_-?\d)[\w.~]",
)
_START = re.compile(b"|".join(_STARTS)).search
# A folder's name may hold nearly anything, so a path runs to its line's end or its closing quote.
# A `{}` is where a format puts a value.
_END = re.compile(rb'[\x00-\x1f]|(?<!\\)\\*"| \{\}|</|[,;|:] ?(?=/)|\Z').search
_END_OF_QUOTED = re.compile(rb"[\x00-\x1f']|\Z").search
# Random bytes hold slashes too, so among them it takes three parts, or a well-known first one.
_AMONG_BYTES = re.compile(
    rb"(?:/(?:" + _ROOTS + rb"\w"
    rb"|[A-Za-z]{3}\w{0,30}/[\w.-]{2,}/[\w.-]{2})"
    rb"|~[a-z][a-z0-9_-]{2,31}/[\w.-]{2,}[/.][\w.-]{2}"
    rb"|:(?://\w[\w.-]{2,}/|\\\w[\w .-]{2,}\\))[\w./\\@+~ -]*"
).finditer
_SCHEME_OR_DRIVE = re.compile(rb"(?:gs|s3|hdfs|file|[A-Za-z])\Z").search
_IN_A_NAME = re.compile(rb"[\w./)>\]}*-]").match
_BEFORE_A_LENGTH = b'\n\x12\x1a"*z\xda\xfa'  # The tags of strings, in protobuf and in `marshal`.
_DISGUISES = re.compile(rb"\\(?=/)|\x1b\[[\d;]{0,20}m")  # An escaped slash, and a colour.
# Keras stores a Lambda layer's bytecode, and with it its file's path, as base64 in JSON.
_BYTECODE = re.compile(rb'"([4Y][w-z][A-Za-z0-9+/]{74}\\n[A-Za-z0-9+/=\\]+)"').finditer
_LAYER_NAME = re.compile(rb'"class_name": ?"Lambda", ?"config": ?\{"name": ?"([^"]*)"').findall

# Between them these match wherever a path may be in a message's bytes. Each starts with a literal,
# which is ten times as quick to search for as their union.
_SIGNS = [
    re.compile(each, re.S).search
    for each in (
        rb"""/(?:(?<![\w.)-]/)(?<!lambda>/)|(?<=table_/)|(?<=\\[nt]/)|(?<=[\n\x12\x1a"*:\x80-\xff]./)"""
        rb"|(?=" + _ROOTS + rb"))[ \w.@+~\x80-\xff-]+/",
        rb"hash_table_",
        rb"~[\w.-]{0,32}/",
        rb"\.\\",
        rb":[/\\]",
        rb"\\\\\w",
        rb'lambda_*"',
        rb"\x08\x07(?<!\x12\x02\x08\x07)[\x12B]",  # A tensor of strings.
    )
]


def may_hold_a_path(b: bytes, start: int, stop: int) -> bool:
    """A quick test of a message's bytes, which spares looking at most nodes' strings."""
    for search in _SIGNS:  # noqa: SIM110  A generator would take as long as the searches.
        if search(b, start, stop):
            return True
    return False


def is_text(value: bytes) -> bool:
    """Whether a value is text, and so has no lengths inside it. A newline is also a tag."""
    return not has_control(value) and not (value[:1] == b"\n" and is_well_formed(value))


def spans_in_text(text: bytes) -> Iterator[tuple[int, int]]:
    """Where each path starts and stops."""
    stop = 0
    while found := _START(text, stop):
        if (start := _start_of(text, found.start())) is None:
            stop = found.start() + 1
            continue
        start = max(start, stop)
        end = (_END_OF_QUOTED if text[start - 1 : start] == b"'" else _END)(text, found.end())
        stop = end.start() if end else len(text)
        yield start, stop


def _start_of(text: bytes, at: int) -> int | None:
    """None if the slash at `at` follows a folder such as `c++` or `café` in a relative path."""
    if text[at : at + 1] != b"/" or re.compile(rb"/" + _HOMES + rb"/").match(text, at):
        return at
    before = text[max(0, at - 96) : at].decode("utf-8", "ignore")
    word = re.search(r"\w+\Z", before)
    if word and "\u2e80" <= word[0][-1] < "\uac00" and text[at + 1] < 128:
        # Chinese and Japanese put no space before a path, so the word may be a label or a folder.
        return at - len(word[0].encode())
    return None if (word and not before[-1].isascii()) or re.search(r"\w[+%~#@]+\Z", before) else at


def lambdas_in(value: bytes) -> Iterator[tuple[str, str]]:
    """`(layer, path)` for each path in the bytecode of a Keras Lambda layer."""
    for code in _BYTECODE(value) if b"\\n" in value else ():
        # The layer's name is the first key of the config that holds its function.
        names = _LAYER_NAME(value, max(0, code.start() - 4096), code.start())
        layer = names[-1].decode("utf-8", "replace") if names else ""
        with suppress(ValueError):
            for path in _among_bytes(a2b_base64(code[1].replace(b"\\n", b""))):
                yield layer, shown(path)


def hidden_paths(value: bytes) -> Iterator[bytes]:
    """The paths that cannot simply be cut out: in what is not plain text."""
    if not is_text(value):
        yield from _among_bytes(value)
    if value[:2] in (b"\xff\xfe", b"\xfe\xff"):
        yield from _in_text(value.decode("utf-16", "replace").encode())
    elif b"\\/" in value or b"\x1b[" in value:
        yield from set(_in_text(_DISGUISES.sub(b"", value))).difference(_in_text(value))


def _in_text(value: bytes) -> list[bytes]:
    return [value[start:stop] for start, stop in spans_in_text(value)] if is_text(value) else []


def _among_bytes(data: bytes) -> Iterator[bytes]:
    for found in _AMONG_BYTES(data):
        start, path = found.start(), found[0]
        before = data[max(0, start - 11) : start]
        if path[:1] == b":":
            opening = _SCHEME_OR_DRIVE(before)
            if opening and (len(opening[0]) == 1) == (path[1:2] == b"\\"):
                yield opening[0] + path
        elif len(before) > 1 and before[-2] in _BEFORE_A_LENGTH and 0 <= len(path) - before[-1] < 3:
            yield path[: before[-1]]
        elif (
            not _IN_A_NAME(before[-1:])
            or before == b"hash_table_"
            or path[:6] in (b"/home/", b"/Users")
        ):
            yield path


def paths_in(value: bytes) -> list[bytes]:
    """Every path in one string, or in a piece of a file."""
    return [
        *_in_text(value),
        *hidden_paths(value),
        *(path.encode() for _, path in lambdas_in(value)),
    ]


def shown(path: bytes) -> str:
    return path.decode("utf-8", "replace").rstrip()
