"""The absolute paths in a message's own strings: vocabulary files, checkpoints and the like."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .._core import Descriptor
from ..wire import LEN, decode_span, decode_tag, skip_field

_PART = rb"[\w.@+~\x80-\xff-]+"
# A table that is read from a file is named `hash_table_` and then the path.
_PATH = re.compile(
    rb"(?:(?:(?<![\w./:)>\]}*-])|(?<=hash_table_))/(?!dev/|tensorflow\.)"
    + _PART
    + rb"/|(?:\b|(?<=hash_table_))(?:(?:gs|s3|hdfs|file)://(?=[\w/])|[A-Za-z]:\\))"
    rb"""[^\x00-\x1f"',;|]*"""
)
# Most slashes are inside nodes' names. A path's follows no word, but for its own length. Each of
# these starts with a literal, which is ten times as quick to search for as their union.
_SLASH = re.compile(
    rb"""/(?:(?<![\w.>)-]/)|(?<=table_/)|(?<=[\n\x12\x1a"]./))""" + _PART + rb"/", re.S
).search
_SCHEME_OR_DRIVE = re.compile(rb":(?://[\w/]|\\)").search
_STRING_TENSOR = re.compile(rb"\x08\x07(?<!\x12\x02\x08\x07)[\x12B]").search
_HOLD_WEIGHTS = ("NodeDef", "AttrValue", "TensorProto")
_LARGEST_SEARCHED = 1 << 16  # Weights are not searched, and need not even be in memory.


def absolute_paths(descriptor: Descriptor, data: bytes) -> list[str]:
    """Those in `data`, sorted, less those of its debug info. Damage hides what follows it."""
    found = set()
    try:
        for path in _paths(descriptor, data, 0, len(data)):
            found.add(path.decode("utf-8", "replace").rstrip())
    except (ValueError, RecursionError):
        pass
    return sorted(found)


def _may_hold_one(b: bytes, p: int, end: int) -> object:
    return _SLASH(b, p, end) or _SCHEME_OR_DRIVE(b, p, end) or _STRING_TENSOR(b, p, end)


def _paths(descriptor: Descriptor, b: bytes, p: int, end: int) -> Iterator[bytes]:
    is_text = descriptor.name != "TensorProto" or b[p : p + 2] == b"\x08\x07"
    while p < end:
        start = p
        number, wire_type, p = (b[p] >> 3, b[p] & 7, p + 1) if b[p] < 128 else decode_tag(b, p, end)
        if wire_type != LEN:
            p = skip_field(b, start, end)
            continue
        q, p = decode_span(b, p, end)
        field = descriptor.by_number.get(number)
        if field is None:
            continue
        if inner := field.inner:
            is_small = p - q <= _LARGEST_SEARCHED * (
                1 if field.key or inner.name in _HOLD_WEIGHTS else 8
            )
            if inner.name != "GraphDebugInfo" and (not is_small or _may_hold_one(b, start, p)):
                yield from _paths(inner, b, q, p)
        elif field.kind.wire_type == LEN and is_text and p - q <= _LARGEST_SEARCHED:
            yield from _PATH.findall(b[q:p])
