"""Checking bytes without building them, so that they can be lazy. It says "good" or "unsure".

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
    decode_field,
    decode_span,
    decode_tag,
    decode_varint,
    skip_field,
)
from ..descriptors.descriptor import Descriptor, describe, schema_table
from ..descriptors.kinds import STRING, String
from ..descriptors.required import has_required

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field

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


_FAILURES = (_Unsure, DecodeError, IndexError, UnicodeDecodeError)


class Checker(dict):  # type: ignore[type-arg]
    """Checks parts of one input. By type, it holds the byte strings that have passed.

    `is_complete` stays true while every message that it has seen has its required fields.
    """

    is_complete = True
    met_group = False

    def __init__(self, b: bytes) -> None:
        self.b = b
        self.stops: dict[tuple[int, int], int] = {}  # By a message's depth and end.

    def __missing__(self, checks: _Checks) -> dict[bytes, int]:
        passed: dict[bytes, int] = self.setdefault(checks, {})
        return passed

    def passes(self, descriptor: Descriptor, p: int, end: int, depth: int) -> bool:
        """Whether the fields from `p` to `end` are sure to be read with no error."""
        try:
            # Deeper than the default, building might run out of stack, and a read may not fail.
            _check(_checks(descriptor), self.b, p, end, min(depth, MAX_DEPTH), self)
        except _FAILURES:
            self.clear()  # Bytes are entered before they are checked.
            if depth > MAX_DEPTH:
                self.stops.clear()
            return False
        return True

    def good_until(self, descriptor: Descriptor, p: int, end: int, depth: int) -> int:
        """Where the first field that does not pass starts, or else `end`.

        One failed check answers this for every long message on the way down to that field.
        """
        if (depth, end) not in self.stops and self.passes(descriptor, p, end, depth):
            self.stops[depth, end] = end
        return self.stops.get((depth, end), p)


def is_complete(field: Field, b: bytes, p: int, end: int) -> bool:
    """Whether the messages in a lazy field's bytes surely have all their required fields."""
    checker = Checker(b)
    return checker.passes(field.containing_type, p, end, MAX_DEPTH) and checker.is_complete


class _Checks:
    """One type's tags. Each list is by a tag's first byte, and has nothing for a longer tag."""

    __slots__ = ("by_tag", "descriptor", "inner", "masks", "required", "rules")

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.by_tag: dict[int, Any] = {}
        self.inner: list[Any] = []  # The checks of a message or an entry.
        self.rules: list[Any] = [None] * 256
        self.rules[8:128:8] = [_NUMBER] * 15
        # ANDed with the byte after a tag, a mask gives a string's length, or 0 for a number.
        self.masks = [128 if rule else 0 for rule in self.rules]
        for field in descriptor.fields:
            if field.number < 16 and isinstance(field.kind, String) and not field.key:
                self.masks[field.number << 3 | LEN] = 127
        # By tag, each field that must be present, with the values that a closed enum takes.
        self.required = {
            f.number << 3 | (START_GROUP if f.group else f.kind.wire_type): _members(f)
            for f in descriptor.fields
            if f.required or (descriptor.is_map_entry and _may_lack(f))
        }

    def build(self) -> list[Any]:
        inner_checks: list[Any] = [None] * 256
        for field in self.descriptor.fields:
            kind, tag = field.kind, field.number << 3 | (START_GROUP if field.group else LEN)
            rule: Any
            if field.group:
                inner, rule = None, _UNSURE
            elif inner := field.nested_type:
                rule = _checks(inner)
            elif kind.wire_type == LEN or field.is_singular:
                rule = _TEXT if kind is STRING else _BYTES
            else:
                rule = _VARINTS if kind.wire_type == VARINT else getattr(kind, "size", 0)
            self.by_tag[tag] = rule
            if tag < 128 and not field.group:
                (inner_checks if inner else self.rules)[tag] = rule
        if self.descriptor.is_message_set:
            self.by_tag[1 << 3 | START_GROUP] = _UNSURE
        self.inner = inner_checks
        return inner_checks


_checks = schema_table(_Checks)


def _members(field: Field) -> Any:
    return field.kind.members if field._is_closed else None  # type: ignore[attr-defined]


def _may_lack(field: Field) -> bool:
    return bool(field.message and has_required(describe(field.message)))


def _check(checks: _Checks, b: bytes, p: int, end: int, depth: int, checker: Checker) -> None:
    inner = checks.inner or checks.build()
    start = p
    try:
        while p < end:
            child = inner[b[start := p]]
            n = b[p + 1]
            if child is None:
                rule = checks.rules[b[p]]
                if rule is _NUMBER:
                    if n < 128:
                        p += 2
                    else:
                        p = p + 3 if b[p + 2] < 128 else decode_varint(b, p + 1, end)[1]
                elif n > 127 or not rule:
                    p = _check_other(checks, b, p, end, depth, checker)
                elif rule is _BYTES:
                    p += n + 2
                elif rule is _TEXT:
                    p += n + 2
                    b[p - n : p].decode()
                elif rule is _VARINTS and b[p + 2 : p + n + 2].isascii():
                    p += n + 2
                else:
                    p = _check_other(checks, b, p, end, depth, checker)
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
            if child.required:
                _check_required(child.required, b, q, p, checker)
            masks, first = child.masks, q
            while q < p and (mask := masks[b[q]]) and (n := b[q + 1]) < 128:
                q += (n & mask) + 2
            # Those tags, lengths and numbers are ASCII, so the strings are valid if all of it is.
            if q - first > 2:
                try:
                    b[first:q].decode()
                except UnicodeDecodeError:  # proto2 allows that, so each field must be looked at.
                    q = first
            if q == p:
                continue
            if q > p or p > end:
                raise _Unsure
            if p - q > _LONGEST_REMEMBERED:
                _check(child, b, q, p, depth - 1, checker)
            elif (passed := checker[child]).get(rest := b[q:p], _NEVER) > depth:
                if len(passed) > _MOST_REMEMBERED:
                    passed.clear()
                passed[rest] = depth
                _check(child, rest, 0, p - q, depth - 1, checker)
        if p != end:
            raise _Unsure
    except _FAILURES:
        if b is checker.b:
            checker.stops[depth, end] = start
        raise


def _check_required(required: dict[int, Any], b: bytes, p: int, end: int, checker: Checker) -> None:
    """Note if a message lacks one of these. It may yet come in a later part of the message."""
    missing = required.copy()
    while p < end:
        tag = b[p] if b[p] < 128 else decode_varint(b, p, end)[0]
        if (members := missing.pop(tag, None)) and decode_field(b, p, end).value not in members:
            missing[tag] = members
        if not missing:
            return
        p = skip_field(b, p, end)
    checker.is_complete = False


def _check_other(checks: _Checks, b: bytes, p: int, end: int, depth: int, checker: Checker) -> int:
    """Any one field. Returns where it ends."""
    tag, after = b[p], p + 1
    if tag > 127:
        number, wire_type, after = decode_tag(b, p, end)
        tag = number << 3 | wire_type
    rule = checks.by_tag.get(tag)
    if rule is None or rule is _BYTES:
        return skip_field(b, p, end, depth)
    if rule is _UNSURE:
        checker.met_group = True
        raise _Unsure
    p, q = decode_span(b, after, end)
    if rule is _TEXT:
        b[p:q].decode()
    elif rule is _VARINTS:
        if end_of_varints(b, p, q) < q:
            raise _Unsure
    elif type(rule) is int:
        if (q - p) % rule:
            raise _Unsure
    elif depth:
        if rule.required:
            _check_required(rule.required, b, p, q, checker)
        _check(rule, b, p, q, depth - 1, checker)
    else:
        raise _Unsure
    return q


def end_of_varints(b: bytes, p: int, end: int) -> int:
    """Where the well-formed varints that start at `p` stop."""
    for at in range(p, end - 9, _BLOCK):
        if (
            found := b[at : min(end, at + _BLOCK + 9)].translate(_IS_CONTINUED).find(_TOO_LONG)
        ) >= 0:
            return at + found
    while end > p and b[end - 1] > 127:
        end -= 1
    return end
