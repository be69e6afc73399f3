"""The general encode loop. It holds every rule of encoding, and goes through what is set."""

from __future__ import annotations

from ...errors import DecodeError, EncodeError, quote
from ...wire import LEN, MAX_DEPTH, MINUS_ONE, skip_field
from ..schema.descriptor import UNKNOWN
from .cycle import find_cycle
from .pieces import LARGE, Pieces, head, joined, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ..schema.descriptor import Field
    from ..schema.kinds import Kind
    from .plan import Plan

    # A direct path: it takes `(values, depth)` and returns a whole list or map, written. It
    # holds no rule: at anything unusual it returns nothing, and the general loop takes over.
    Run: TypeAlias = Callable[[Any, int], Any]

# What a row does. CALL is for anything rare: `using` takes `(held, value, depth)`.
STRING, MANY, MESSAGE, VARINT, UNREAD, BYTES, CALL = range(7)


_MINUS_ONE = MINUS_ONE.decode("latin-1")


class Row:
    """How to write what a message's `__dict__` has under `key`.

    `usual` is the type of value that the op takes at speed. `using` is a child's plan, a run, or
    for a varint the least value that is written as it is: zero only if the field has presence.
    `heads` holds the tag followed by each byte below 128, and then the tag alone.
    """

    __slots__ = ("field", "heads", "key", "op", "using", "usual")

    def __init__(
        self, op: int, key: str, field: Any, heads: Any = (), usual: Any = None, using: Any = None
    ) -> None:
        self.op, self.key, self.field = op, key, field
        self.heads, self.usual, self.using = heads, usual, using


def write(m: Any, plan: Plan, depth: int) -> Any:
    """The fields of `m`, which is `depth` levels down."""
    if type(m) is not plan.cls and not isinstance(m, plan.cls):
        raise EncodeError(f"expected a {plan.cls.__qualname__}, got {quote(m)}")
    if depth == MAX_DEPTH and find_cycle(m):
        raise RecursionError  # As it would in the end, after writing the cycle many more times.
    held = m.__dict__
    rows = plan.shapes[tuple(held)]
    out = ""
    try:
        for row in rows:
            value = held[row.key]
            op = row.op
            if type(value) is not row.usual:
                out += _unusual(held, value, row, plan, depth)
            elif op == MANY:
                if value:
                    out += row.using(value, depth) or write_many(value, row, plan, depth)
            elif op == MESSAGE:
                value = write(value, row.using, depth + 1)
                size = len(value)
                out += (row.heads[size] if size < 128 else head(row.heads, size)) + value
            elif op == STRING and 0 < (size := len(value)) < 128 and value.isascii():
                out += row.heads[size] + value
            elif op == VARINT and row.using <= value < 2**31:
                out += row.heads[value] if value < 128 else head(row.heads, value)
            elif op == BYTES and 0 < (size := len(value)) < 128:
                out += row.heads[size] + value.decode("latin-1")
            elif op == UNREAD:
                out += value.decode("latin-1") if len(value) < LARGE else payload(value)
            elif op == VARINT and value == -1 and row.field.kind.low:
                out += row.heads[128] + _MINUS_ONE
            else:
                out += _unusual(held, value, row, plan, depth)
    except KeyError:
        if row.key in held:
            raise
        return write(m, plan, depth)  # Another thread has just read an unread field.
    except EncodeError as error:
        if row.field:
            error.prepend(row.field.name)
        raise
    return out


def _unusual(held: dict[str, Any], value: Any, row: Row, plan: Plan, depth: int) -> Any:
    """Any one field, the slow way."""
    field, op = row.field, row.op
    if op == CALL:
        return row.using(held, value, depth)
    if op == UNREAD:
        if type(value) is tuple:
            data, start, end = value
            return Pieces([memoryview(data)[start:end]], end - start)
        return payload(bytes(value))
    if op == MANY:
        value = field.checked_container(value)
        return (row.using(value, depth) or write_many(value, row, plan, depth)) if value else ""
    if value is None and field.has_presence:
        return ""
    if op == MESSAGE:
        body = write(value, row.using, depth + 1)
        return head(row.heads, len(body)) + body
    raw = field.kind.encode(value)
    return scalar(raw, field.kind, row.heads) if field.is_written(raw) else ""


def write_unread(held: dict[str, Any], field: Field, plan: Plan, depth: int) -> Any:
    """An unread field as it is written once built."""
    return _unusual(held, field.peek(held), plan.row(field), plan, depth)


def scalar(raw: bytes, kind: Kind, heads: list[str]) -> Any:
    """One field of any kind but a message, from what `kind.encode` gave."""
    return (head(heads, len(raw)) if kind.wire_type == LEN else heads[128]) + payload(raw)


def write_many(values: Any, row: Row, plan: Plan, depth: int) -> Any:
    """A list or a map, one element at a time."""
    field, heads, kind = row.field, row.heads, row.field.kind
    if field.key and plan.deterministic:
        values = by_key(values, field)
    child = plan.child(field)
    key_heads, value_heads = plan.entry_heads(field) if field.key else (heads, heads)
    parts = []
    for key, value in values.items() if field.key else enumerate(values):
        try:
            if child:
                part = write(value, child, depth + 1)
                part = head(value_heads, len(part)) + part
            elif field.packed:
                part = kind.encode(value).decode("latin-1")
            else:
                part = scalar(kind.encode(value), kind, value_heads)
        except EncodeError as error:
            error.prepend(f"[{quote(key)}]")
            raise
        if field.key:  # An entry has both its halves, zero or not, as in every standard writer.
            part = scalar(_checked_key(key, field), field.key, key_heads) + part
            parts.append(head(heads, len(part)))
        parts.append(part)
    out = joined(parts)
    return head(heads, len(out)) + out if field.packed else out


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


def check_oneof(held: dict[str, Any], members: list[Field]) -> str:
    """Refuse two members of one oneof. It writes nothing."""
    chosen = [field for field in members if held.get(field.attribute) is not None]
    if len(chosen) > 1:
        raise EncodeError(chosen[1].beside(chosen[0].attribute), chosen[1].name)
    return ""


def checked_unknown(raw: Any) -> bytes:
    """Unknown fields that the caller has set."""
    if not isinstance(raw, (bytes, bytearray)):
        raise EncodeError(f"expected bytes, got {quote(raw)}", UNKNOWN)
    position, end = 0, len(raw)
    try:
        while position < end:
            position = skip_field(raw, position, end, end)
    except DecodeError as error:
        raise EncodeError(str(error), UNKNOWN) from None
    return bytes(raw)
