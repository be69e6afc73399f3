"""Checking bytes without building them, so that they can wait. It says "good" or "unsure".

What it is unsure of is built at once, and that gives the value or the error. Graphs repeat the same
attrs, shapes and stacks thousands of times, so within one call it remembers the short byte strings
that it has passed. A node's name is its own but its attrs seldom are, so it is what follows a
message's opening strings and numbers that is remembered.
"""

from __future__ import annotations

from ...errors import DecodeError
from ...wire import (
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    decode_span,
    decode_tag,
    decode_varint,
    skip_field,
)
from ..schema.descriptor import Descriptor, schema_table
from ..schema.kinds import String

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_REMEMBERED = 2048
_MOST_REMEMBERED = 4096  # Of each type.
_NEVER = MAX_DEPTH + 1

# What a tag holds, if it is not a message. A packed list of fixed-width numbers is their width.
_TEXT, _BYTES, _NUMBER, _VARINTS, _UNSURE = -1, -2, -3, -4, -5
_IS_CONTINUED = bytes(128) + b"\1" * 128
_TOO_LONG = b"\1" * 10
_BLOCK = 1 << 20


class _Unsure(Exception):
    pass


class Memory(dict):  # type: ignore[type-arg]
    """By type: the byte strings that have passed, each with the depth that was allowed it."""

    def __missing__(self, checks: _Checks) -> dict[bytes, int]:
        passed: dict[bytes, int] = self.setdefault(checks, {})
        return passed


class _Checks:
    """One type's tags. Each list is by a tag's first byte, and has nothing for a longer tag."""

    __slots__ = ("by_tag", "descriptor", "inner", "masks", "sorts")

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.by_tag: dict[int, Any] = {}
        self.inner: list[Any] = []  # The checks of a message or an entry.
        self.sorts: list[Any] = [None] * 256
        self.sorts[8:128:8] = [_NUMBER] * 15
        # ANDed with the byte after a tag, a mask gives a string's length, or 0 for a number.
        self.masks = [128 if sort else 0 for sort in self.sorts]
        for field in descriptor.fields:
            if field.number < 16 and isinstance(field.kind, String) and not field.key:
                self.masks[field.number << 3 | LEN] = 127

    def build(self) -> list[Any]:
        inner_checks: list[Any] = [None] * 256
        for field in self.descriptor.fields:
            kind, tag = field.kind, field.number << 3 | (START_GROUP if field.group else LEN)
            sort: Any
            if field.group:
                inner, sort = None, _UNSURE
            elif inner := field.nested_type:
                sort = _checks(inner)
            elif kind.wire_type == LEN or field.is_singular:
                sort = _TEXT if isinstance(kind, String) else _BYTES
            else:
                sort = _VARINTS if kind.wire_type == VARINT else getattr(kind, "size", 0)
            self.by_tag[tag] = sort
            if tag < 128 and not field.group:
                (inner_checks if inner else self.sorts)[tag] = sort
        if self.descriptor.is_message_set:
            self.by_tag[1 << 3 | START_GROUP] = _UNSURE
        self.inner = inner_checks
        return inner_checks


_checks = schema_table(_Checks)


def is_good(
    descriptor: Descriptor, b: bytes, p: int, end: int, depth: int, memory: Memory | None = None
) -> bool:
    """Whether the fields in `b[p:end]` are sure to be read with no error, `required` aside."""
    memory = Memory() if memory is None else memory
    try:
        # Deeper than the default, building might run out of stack, and a later read may not fail.
        _check(_checks(descriptor), b, p, end, min(depth, MAX_DEPTH), memory)
    except (_Unsure, DecodeError, IndexError, UnicodeDecodeError):
        memory.clear()  # Bytes are entered before they are checked.
        return False
    return True


def _check(checks: _Checks, b: bytes, p: int, end: int, depth: int, memory: Memory) -> None:
    inner = checks.inner or checks.build()
    while p < end:
        child = inner[b[p]]
        n = b[p + 1]
        if child is None:
            sort = checks.sorts[b[p]]
            if sort is _NUMBER:
                if n < 128:
                    p += 2
                else:
                    p = p + 3 if b[p + 2] < 128 else decode_varint(b, p + 1, end)[1]
            elif n > 127 or not sort:
                p = _check_other(checks, b, p, end, depth, memory)
            elif sort is _BYTES:
                p += n + 2
            elif sort is _TEXT:
                p += n + 2
                b[p - n : p].decode()
            elif sort is _VARINTS and b[p + 2 : p + n + 2].isascii():
                p += n + 2
            else:
                p = _check_other(checks, b, p, end, depth, memory)
            continue
        if n < 128:
            q = p + 2
            p = q + n
        elif (high := b[p + 2]) < 128:
            q = p + 3
            p = q + n + (high << 7) - 128
        else:
            q, p = decode_span(b, p + 1, end)
        if not depth:
            raise _Unsure
        masks, first = child.masks, q
        while q < p and (mask := masks[b[q]]) and (n := b[q + 1]) < 128:
            q += (n & mask) + 2
        # Those tags, lengths and numbers are ASCII, so the strings are valid if the whole run is.
        if q - first > 2:
            b[first:q].decode()
        if q == p:
            continue
        if q > p or p > end:
            raise _Unsure
        if p - q > _LONGEST_REMEMBERED:
            _check(child, b, q, p, depth - 1, memory)
        elif (passed := memory[child]).get(rest := b[q:p], _NEVER) > depth:
            if len(passed) > _MOST_REMEMBERED:
                passed.clear()
            passed[rest] = depth
            _check(child, rest, 0, p - q, depth - 1, memory)
    if p != end:
        raise _Unsure


def _check_other(checks: _Checks, b: bytes, p: int, end: int, depth: int, memory: Memory) -> int:
    """Any one field. Returns where it ends."""
    tag, after = b[p], p + 1
    if tag > 127:
        number, wire_type, after = decode_tag(b, p, end)
        tag = number << 3 | wire_type
    sort = checks.by_tag.get(tag)
    if sort is None or sort is _BYTES:
        return skip_field(b, p, end, depth)
    if sort is _UNSURE:
        raise _Unsure
    p, q = decode_span(b, after, end)
    if sort is _TEXT:
        b[p:q].decode()
    elif sort is _VARINTS:
        if p < q and b[q - 1] > 127:
            raise _Unsure
        for at in range(p, q - 9, _BLOCK):
            if _TOO_LONG in b[at : min(q, at + _BLOCK + 9)].translate(_IS_CONTINUED):
                raise _Unsure
    elif type(sort) is int:
        if (q - p) % sort:
            raise _Unsure
    elif depth:
        _check(sort, b, p, q, depth - 1, memory)
    else:
        raise _Unsure
    return q
