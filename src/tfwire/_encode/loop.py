"""The general encode loop. It holds every rule of encoding.

Output is built as a `str` with one character a byte, and becomes bytes once, at the end. Python
joins text faster than bytes, and an ASCII string needs no conversion at all.
"""

from __future__ import annotations

from .._message import Message
from ..errors import DecodeError, EncodeError, quote
from ..wire import LEN, MAX_DEPTH, encode_varint, skip_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TypeAlias

    from .._descriptor import Field
    from .._kinds import Kind
    from .plan import Plan

    # Lives for one call. Direct paths keep what they have written in it.
    Memo: TypeAlias = dict[Any, str]


MANY, MESSAGE, STRING, VARINT, BYTES = range(5)

CHAR = [chr(n) for n in range(256)]


def write(m: Any, plan: Plan, depth: int, memo: Memo) -> str:
    """The fields of `m`, which is `depth` levels down."""
    if type(m) is not plan.cls and not isinstance(m, plan.cls):
        raise EncodeError(f"expected a {plan.cls.__qualname__}, got {quote(m)}")
    if depth == MAX_DEPTH and find_cycle(m):
        raise RecursionError  # As it would in the end, after writing the cycle many more times.
    out = ""
    chosen = 0
    try:
        for name, unset, empty, row in plan.rows or plan.build():
            value = getattr(m, name)
            if value is unset or (type(value) is empty and not value):
                continue
            op, arg, heads, oneof, field = row
            if oneof:
                if chosen & oneof:
                    raise _two_members(m, field)
                chosen |= oneof
            if op == MANY:
                if type(value) is not empty:
                    value = field.checked_container(value)
                out += arg(value, depth, memo) or write_many(value, field, plan, depth, memo)
            elif op == MESSAGE:
                value = write(value, arg, depth + 1, memo)
                size = len(value)
                out += (heads[size] if size < 128 else head(heads, size)) + value
            elif type(value) is not arg:
                out += scalar(value, field.kind, heads, field.has_presence)
            elif op == STRING and value.isascii():
                size = len(value)
                out += (heads[size] if size < 128 else head(heads, size)) + value
            elif op == VARINT and 0 <= value < 128:
                out += heads[value]
            elif op == BYTES:
                out += head(heads, len(value)) + value.decode("latin-1")
            else:
                out += scalar(value, field.kind, heads, field.has_presence)
    except EncodeError as error:
        error.prepend(field.name)
        raise
    if m.unknown_fields != b"":
        out += checked_unknown(m.unknown_fields)
    return out


def head(heads: list[str], number: int) -> str:
    """A tag and a length or varint. `heads` holds those of one byte, and then the tag alone."""
    if number < 128:
        return heads[number]
    if number < 16384:
        return f"{heads[128]}{CHAR[number & 127 | 128]}{CHAR[number >> 7]}"
    return heads[128] + encode_varint(number).decode("latin-1")


def scalar(value: Any, kind: Kind, heads: list[str], keep_zero: bool = True) -> str:
    """One field of any kind but a message."""
    payload = kind.encode(value)
    if kind.wire_type == LEN:
        return head(heads, len(payload)) + payload.decode("latin-1") if payload or keep_zero else ""
    return heads[128] + payload.decode("latin-1") if keep_zero or any(payload) else ""


def write_many(values: Any, field: Field, plan: Plan, depth: int, memo: Memo) -> str:
    """A list or a map, one element at a time."""
    if field.key and plan.deterministic:
        values = by_key(values, field)
    child, heads = plan.child(field), plan.heads(field)
    value_heads = plan.entry_heads(field)[1] if field.key else heads
    parts = []
    for key, value in values.items() if field.key else enumerate(values):
        try:
            if child:
                part = write(value, child, depth + 1, memo)
                part = head(value_heads, len(part)) + part
            elif field.packed:
                part = field.kind.encode(value).decode("latin-1")
            else:
                part = scalar(value, field.kind, value_heads)
        except EncodeError as error:
            error.prepend(f"[{quote(key)}]")
            raise
        if field.key:  # An entry has both its halves, zero or not, as in every standard writer.
            _checked_key(key, field)
            part = scalar(key, field.key, plan.entry_heads(field)[0]) + part
            parts.append(head(heads, len(part)))
        parts.append(part)
    out = "".join(parts)
    return head(heads, len(out)) + out if field.packed and out else out


def _checked_key(key: Any, field: Field) -> bytes:
    assert field.key is not None
    try:
        return field.key.encode(key)
    except EncodeError as error:
        raise EncodeError(f"bad key: {error.reason}") from None


def by_key(entries: dict[Any, Any], field: Field) -> dict[Any, Any]:
    """The entries by key: numbers by value, strings by their bytes."""
    encoded = {key: _checked_key(key, field) for key in entries}
    order = sorted(entries, key=lambda key: encoded[key] if isinstance(key, str) else key)
    return {key: entries[key] for key in order}


def _two_members(m: Any, field: Field) -> EncodeError:
    """The error for `field` being set beside another member of its oneof."""
    first = next(name for name in m.__descriptor__.rivals(field) if getattr(m, name) is not None)
    return EncodeError(field.beside(first))


def checked_unknown(raw: Any) -> str:
    if not isinstance(raw, (bytes, bytearray)):
        raise EncodeError(f"expected bytes, got {quote(raw)}", "unknown_fields")
    position, end = 0, len(raw)
    try:
        while position < end:
            position = skip_field(raw, position, end, end)
    except DecodeError as error:
        raise EncodeError(str(error), "unknown_fields") from None
    return raw.decode("latin-1")


def find_cycle(root: Message) -> str | None:
    """The path to where a message first recurs inside itself, or None."""
    trail = {id(root): ("", _children(root))}
    cleared = set()
    while trail:
        for step, child in trail[next(reversed(trail))][1]:
            if id(child) in trail:
                return ".".join([*(each for each, _ in trail.values() if each), step])
            if id(child) not in cleared:
                trail[id(child)] = (step, _children(child))
                break
        else:
            cleared.add(trail.popitem()[0])
    return None


def _children(m: Message) -> Iterator[tuple[str, Message]]:
    for field in m.__descriptor__.fields:
        value = getattr(m, field.attribute)
        if isinstance(value, Message):
            yield field.name, value
        elif field.message and isinstance(value, (list, tuple, dict)):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                if isinstance(each, Message):
                    yield f"{field.name}[{quote(key)}]", each
