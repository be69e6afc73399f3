"""The general decode loop. It holds every rule of decoding, and decoding is merging.

It reads one-byte tags, lengths and varints inline, and leaves longer ones, and so every framing
error, to `wire`. It writes straight into a message's `__dict__`.
"""

from __future__ import annotations

from struct import error as StructError

from ...errors import DecodeError, quote
from ...wire import LEN, decode_span, decode_tag, decode_varint, overrun, skip_field, too_deep
from ..schema.descriptor import UNKNOWN, UNREAD_UNKNOWN, MapEntry, schema_table
from .buffers import release_pages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ..schema.descriptor import Field
    from ..schema.kinds import Kind
    from .plan import Plan

    # None builds everything at once. CHECKED is for bytes that have passed already. Any other
    # dict lets fields wait once the checker has passed them, and is its memory for this call.
    Passed: TypeAlias = dict[bytes, int] | None
    # A direct path: it takes `(held, b, p, end, depth, passed)` with `p` at a tag, reads as many
    # plain elements of one field as it can, and returns where it stopped. It holds no rule: at
    # anything unusual or damaged it stops, and the general loop reads that element.
    Run: TypeAlias = Callable[[dict[str, Any], bytes, int, int, int, Passed], int]

# What stops a run: the end of the input, bad UTF-8, or `struct` given a view that is read in place.
GIVE_UP = (LookupError, ValueError, StructError, TypeError)
CHECKED: dict[bytes, int] = {}

# What a row does. Within each group, the commonest is tested first.
RUN = 0
STRING, MESSAGE, ADD_MESSAGE, SKIP, BYTES, PACKED, ADD_BYTES, ADD_ENTRY = range(1, 9)
VARINT, ADD_VARINT, FIXED, ADD_FIXED, KEEP, DROP = range(9, 15)
LAST_WITH_LENGTH = ADD_ENTRY

_new = object.__new__


class Row:
    """How to read one tag of `field`, whose attribute is `name`.

    `using` is a child's plan for a message, a kind for a scalar, and a function for a run. For a
    varint it is its `varint_values`.
    """

    __slots__ = ("field", "name", "op", "rivals", "using")

    def __init__(
        self, op: int, field: Field | None = None, using: Any = None, rivals: tuple[str, ...] = ()
    ) -> None:
        self.op, self.using, self.rivals = op, using, rivals
        self.field: Any = field
        self.name = field.attribute if field else ""


@schema_table
def varint_values(kind: Kind) -> list[Any]:
    """The value of each one-byte varint, and then the function for any other."""
    return [*map(kind.decode, range(128)), kind.decode]


def container(held: dict[str, Any], field: Field) -> Any:
    """The list or dict of `field`, to add to."""
    into = held.get(field.attribute)
    if into is None:
        into = held[field.attribute] = field.peek(held)
        held.pop(field.unread, None)
    return into


def choose(held: dict[str, Any], row: Row) -> None:
    """Clear the other members of a field's oneof."""
    for rival in row.rivals:
        if rival != row.name:
            held.pop(rival, None)


def read(
    held: dict[str, Any],
    plan: Plan,
    b: bytes,
    p: int,
    end: int,
    depth: int,
    passed: Passed,
    chosen: bool = False,
) -> None:
    """Merge `b[p:end]` into the `__dict__` of a message, with `depth` more levels allowed below it.

    `chosen` says that a oneof may be set already. A new message skips the clearing.
    """
    table = plan.table or plan.build()
    try:
        while p < end:
            start = p
            tag = b[p]
            if tag < 128:
                row = table[tag]
                p += 1
            else:
                row = plan.other
                if p + 1 < end and (n := b[p + 1]) < 128:
                    tag += (n << 7) - 128
                    p += 2
                else:
                    n, tag, p = decode_tag(b, p, end)
                    tag |= n << 3
                row = plan.rows.get(tag, row)
            op = row.op
            if op == RUN:
                q = row.using(held, b, start, end, depth, passed)
                if q > start:
                    p = q
                    if row.rivals:
                        chosen = True
                    continue
                row = plan.rows[tag]
                op = row.op
            elif row.rivals:
                if chosen:
                    choose(held, row)
                chosen = True
            n = b[p] if p < end else 128
            if op <= LAST_WITH_LENGTH:
                q = p + n + 1
                if n < 128 and q <= end:
                    p += 1
                else:
                    p, q = decode_span(b, p, end)
                if op == STRING:
                    try:
                        held[row.name] = b[p:q].decode()
                    except UnicodeDecodeError:
                        held[row.name] = row.using.decode(b[p:q])
                elif op == MESSAGE:
                    if not depth:
                        raise too_deep(start)
                    child = held.get(row.name)
                    if child is None:
                        child = held[row.name] = _new(row.using.cls)
                        read(child.__dict__, row.using, b, p, q, depth - 1, passed)
                    else:
                        read(child.__dict__, row.using, b, p, q, depth - 1, passed, True)
                elif op == ADD_MESSAGE:
                    if not depth:
                        raise too_deep(start)
                    child = _new(row.using.cls)
                    read(child.__dict__, row.using, b, p, q, depth - 1, passed)
                    if row.name in held:
                        held[row.name].append(child)
                    elif row.field.unread in held:
                        container(held, row.field).append(child)
                    else:
                        held[row.name] = [child]
                elif op == SKIP:
                    if q >> 23 != p >> 23:
                        release_pages(b, q)
                elif op == BYTES:
                    held[row.name] = b[p:q]
                elif op == PACKED:
                    values = row.using.decode_packed(b[p:q])
                    if row.name in held or row.field.unread in held:
                        container(held, row.field).extend(values)
                    else:
                        held[row.name] = list(values)
                elif op == ADD_BYTES:
                    container(held, row.field).append(row.using.decode(b[p:q]))
                elif not depth:
                    raise too_deep(start)
                else:
                    read_entry(container(held, row.field), row, b, p, q, depth - 1, passed)
                p = q
            elif op <= ADD_VARINT:
                if n < 128:
                    value = row.using[n]
                    p += 1
                elif p + 1 < end and b[p + 1] < 128:
                    value = row.using[128](n - 128 + (b[p + 1] << 7))
                    p += 2
                else:
                    n, p = decode_varint(b, p, end)
                    value = row.using[128](n)
                if op == VARINT:
                    held[row.name] = value
                else:
                    container(held, row.field).append(value)
            elif op <= ADD_FIXED:
                q = p + row.using.size
                if q > end:
                    raise overrun("needs", q - p, end - p, start)
                if op == FIXED:
                    held[row.name] = row.using.decode(b[p:q])
                else:
                    container(held, row.field).append(row.using.decode(b[p:q]))
                p = q
            else:
                p = skip_field(b, start, end, depth)
                if op == KEEP:
                    while p + 1 < end:  # Take all the unknown fields that follow, too.
                        n = b[p] if b[p] < 128 else b[p] + (b[p + 1] << 7) - 128
                        if n in plan.rows or n >= 16384:
                            break
                        p = skip_field(b, p, end, depth)
                    keep_unknown(held, b[start:p])
    except DecodeError as error:
        if row.field:
            _locate(error, held, row, tag, start)
        raise


def read_entry(
    into: dict[Any, Any], row: Row, b: bytes, p: int, end: int, depth: int, passed: Passed
) -> None:
    entry = MapEntry()
    try:
        read(entry.__dict__, row.using, b, p, end, depth, passed)
    except DecodeError as error:
        # The halves of an entry are not steps of a path; the key is, once inside the value.
        half, _, error.path = error.path.partition(".")
        if half and (error.path or error.subject):
            error.prepend(f"[{quote(row.field.key.default if entry.key is None else entry.key)}]")
        elif half:
            error.subject = f"the {half}"
        raise
    entry.store(row.field, into)


def keep_unknown(held: dict[str, Any], raw: bytes) -> None:
    """Add to a message's unknown fields."""
    if UNKNOWN in held:  # The caller of `merge` had set them, so they have not been checked.
        held[UNKNOWN] = held[UNKNOWN] + raw
    elif (kept := held.get(UNREAD_UNKNOWN)) is None:
        held[UNREAD_UNKNOWN] = raw
    elif type(kept) is bytearray:
        kept += raw
    else:  # Adding to bytes copies them, which a message that recurs would make quadratic.
        held[UNREAD_UNKNOWN] = bytearray(kept) + raw


def _locate(error: DecodeError, held: dict[str, Any], row: Row, tag: int, start: int) -> None:
    """Add the field being read to the error's path. The innermost field gives the offset."""
    field = row.field
    if not (error.path or error.subject):
        error.offset = start
    is_element = tag & 7 != LEN or field.kind.wire_type == LEN
    has_index = field.repeated and row.op != SKIP and is_element
    error.prepend(f"{field.name}[{len(field.peek(held))}]" if has_index else field.name)
