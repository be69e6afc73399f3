"""The fast loop: it reads any message that is canonically encoded.

It names no error. At damage, or at anything rare, it raises one of `FALL_BACK` and its work is
thrown away, and `validating` then reads the same bytes. So it tests no bounds as it goes: a field
that runs past its message leaves `p` beyond `end`, and one that runs past the input raises
IndexError.
"""

from __future__ import annotations

from struct import error as StructError

from ...wire import decode_span
from ..descriptors.descriptor import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ..descriptors.descriptor import Field
    from .plan import Plan

    # How to read one tag: `(op, attribute, using, field, form, special)`. The op says what `using`
    # is. `special` is the bit of the field's oneof, -1 for an op from GROUP_END on, or else 0.
    Row: TypeAlias = tuple[int, str, Any, Any, str, int]
    # It takes `(fields, b, p, end, depth)` with `p` at a tag, reads one field or many, and returns
    # where it stopped. If that is `p`, the row behind it takes over.
    FastPath: TypeAlias = Callable[[dict[str, Any], bytes, int, int, int], int]

# `struct` raises TypeError on a view that is read in place.
FALL_BACK = (LookupError, ValueError, StructError, TypeError)

# The ops, in four groups. Within each group the commonest is tested first.
STRING, MESSAGE, MESSAGES, ENTRY, STRINGS, BYTES, PACKED, MORE_BYTES, SKIP = range(9)  # A length.
INTEGER, INTEGERS, LOOKUP, LOOKUPS = range(9, 13)  # A varint.
FIXED, MORE_FIXED, GROUP = range(13, 16)
GROUP_END, LONG_TAG, DEFER, FAST_PATH = range(16, 20)  # All but the first lead to another row.

LENGTH, NUMBER = "length", "number"  # The forms of the first two groups.

# For each byte of a varint after the first: what it adds, less the top bit of the byte before.
_WORTHS = [[byte - 1 << shift for byte in range(256)] for shift in range(14, 64, 7)]
_new = object.__new__


class Unusual(ValueError):
    """The fast loop falls back."""


class Kept(list):  # type: ignore[type-arg]
    """A message's unknown fields, checked. They are in pieces so that adding one copies none."""

    def joined(self) -> bytes:
        if len(self) > 1:
            self[:] = [b"".join(self)]
        whole: bytes = self[0]
        return whole


def keep_unknown(fields: dict[str, Any], raw: bytes) -> None:
    """Add to the unknown fields in a message's `__dict__`."""
    if UNKNOWN in fields:
        fields[UNKNOWN].append(raw)
    else:
        fields[UNKNOWN] = Kept((raw,))


def container(fields: dict[str, Any], field: Field) -> Any:
    """The list or the dict of `field`, to add to. If it was lazy, it is materialised."""
    if field.attribute not in fields:
        vars(field.containing_type.cls)[field.attribute].fill(fields)
    return fields[field.attribute]


def read(
    fields: dict[str, Any], plan: Plan, b: bytes, p: int, end: int, depth: int, chosen: int
) -> int:
    """Merge `b[p:end]` into a message's `__dict__`, with `depth` more levels allowed below it.

    `chosen` has a bit for each oneof that may be set already. Returns where a group ends.
    """
    table = plan.table if end - p < plan.small else plan.table_for(end - p)
    if depth < 0:
        raise Unusual
    value: Any
    # CPython speeds up a comparison only if its jump is short. So the long jumps are on `is`.
    while True:
        if p >= end:
            break
        op, name, using, field, form, special = table[b[p]]
        if special:
            start = p
            while op == LONG_TAG:
                p += 1
                op, name, using, field, form, special = using.get(b[p], plan.other)
            if special > 0:
                if chosen & special:
                    plan.descriptor._clear_rivals(field, fields)
                chosen |= special
            if op >= GROUP_END:
                if op == GROUP_END:
                    if p >= end or not fields.keys() >= using:
                        raise Unusual
                    return p + 1
                if op == DEFER:
                    shortest, defer, behind = using
                    may_defer = name not in fields and end - start >= shortest
                    if may_defer and (q := defer(fields, b, start, end, depth)) > start:
                        p = q
                        continue
                    op, name, using, field, form, special = behind
                if op == FAST_PATH:
                    fast_path, behind = using
                    if (q := fast_path(fields, b, start, end, depth)) > start:
                        p = q
                        continue
                    op, name, using, field, form, special = behind
        n = b[p + 1]
        if form is LENGTH:
            if n < 128:
                q = p + 2
                p = q + n
            elif (byte := b[p + 2]) < 128:
                q = p + 3
                p = q + n + (byte - 1 << 7)
            else:
                q, p = decode_span(b, p + 1, end)
            if op == STRING:
                try:
                    fields[name] = b[q:p].decode()
                except UnicodeDecodeError:
                    fields[name] = field.kind.decode(b[q:p])
                continue
            if op == MESSAGE:
                if name in fields and (value := fields[name]) is not None:
                    read(value.__dict__, using, b, q, p, depth - 1, -1)
                else:
                    value = fields[name] = _new(using.cls)
                    read(value.__dict__, using, b, q, p, depth - 1, 0)
                continue
            if op == MESSAGES:
                value = _new(using.cls)
                read(value.__dict__, using, b, q, p, depth - 1, 0)
            elif op == ENTRY:
                value = {}
                read(value, using, b, q, p, depth - 1, 0)
                if "key" not in value or "value" not in value:
                    value = using.whole_entry(value)
                if name in fields:
                    fields[name][value["key"]] = value["value"]
                elif field.lazy_key in fields:
                    container(fields, field)[value["key"]] = value["value"]
                else:
                    fields[name] = {value["key"]: value["value"]}
                continue
            elif op == STRINGS:
                # The fast path for names: all that follow are taken here.
                value = [b[q:p].decode()]
                while p < end and b[p] == using:
                    if (n := b[p + 1]) < 128:
                        q = p + 2
                        p = q + n
                    elif (byte := b[p + 2]) < 128:
                        q = p + 3
                        p = q + n + (byte - 1 << 7)
                    else:
                        break
                    value.append(b[q:p].decode())
                if name in fields or field.lazy_key in fields:
                    container(fields, field).extend(value)
                else:
                    fields[name] = value
                continue
            elif op == BYTES:
                fields[name] = b[q:p]
                continue
            elif op == PACKED:
                if name in fields or field.lazy_key in fields:
                    container(fields, field).extend(using(b[q:p]))
                else:
                    fields[name] = using(b[q:p])
                continue
            elif op == MORE_BYTES:
                value = b[q:p]
            else:
                if q >> 23 != p >> 23:
                    using(b, p)
                continue
        elif form is NUMBER:
            if n < 128:
                p += 2
            elif (byte := b[p + 2]) < 128:
                n += byte - 1 << 7
                p += 3
            else:
                n += byte - 1 << 7
                p += 3
                for worths in _WORTHS:
                    byte = b[p]
                    p += 1
                    n += worths[byte]
                    if byte < 128:
                        break
                else:
                    raise Unusual
                if op <= INTEGERS and n > using:
                    n = field.kind.decode(n)
            if op == INTEGER:
                fields[name] = n
                continue
            if op == INTEGERS:
                value = n
            elif (value := using.get(n)) is None:
                value = field.kind.values[n]
                if field._is_closed and value not in field.kind.members:
                    raise Unusual
            if op == LOOKUP:
                fields[name] = value
                continue
        elif op != GROUP:
            unpack, size = using
            (value,) = unpack(b, p)
            if value != value:  # Only the kind keeps every bit of a NaN.
                value = field.kind.decode(b[p + 1 : p + size])
            p += size
            if op == FIXED:
                fields[name] = value
                continue
        else:
            value = fields.get(name) if field.is_singular else None
            value = _new(using.cls) if value is None else value
            p = read(value.__dict__, using, b, p + 1, end, depth - 1, -1)
            if field.is_singular:
                fields[name] = value
                continue
        if name in fields:
            fields[name].append(value)
        elif field.lazy_key in fields:
            container(fields, field).append(value)
        else:
            fields[name] = [value]
    if p != end or (plan.required and not fields.keys() >= plan.required):
        raise Unusual
    return p
