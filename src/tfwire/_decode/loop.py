"""The general decode loop. It holds every rule of decoding, and decoding is merging.

A plan's table maps a tag to `(op, attribute, argument, rivals)`. The loop reads one-byte tags,
lengths and varints inline, and leaves longer ones, and so every framing error, to `wire`.
"""

from __future__ import annotations

from contextlib import suppress

from .._descriptor import MapEntry
from ..errors import DecodeError, quote
from ..wire import LEN, decode_span, decode_tag, decode_varint, overrun, skip_field, too_deep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections import defaultdict
    from typing import Any, TypeAlias

    from .plan import Plan

    # Lives for one call, unless the input is small. Direct paths keep what they have seen in it.
    Memo: TypeAlias = defaultdict[Any, dict[Any, Any]] | None

# Ops before VARINT have a length. Within each group, the commonest is tested first.
(STRING, MESSAGE, SKIP, BYTES, PACKED, ADD_BYTES, ADD_MESSAGE, ADD_ENTRY) = range(8)
(VARINT, ADD_VARINT, FIXED, ADD_FIXED, UNKNOWN, DROP, RUN) = range(8, 15)

GROWING = "messages whose unknown_fields is still a bytearray"


def read(
    m: Any, plan: Plan, b: bytes, p: int, end: int, depth: int, memo: Memo, chosen: bool = False
) -> None:
    """Merge `b[p:end]` into `m`, with `depth` more levels allowed below it.

    `chosen` says that a oneof of `m` may be set already. A new message skips the clearing.
    """
    table = plan.table or plan.build()
    try:
        while p < end:
            start = p
            tag = b[p]
            if tag < 128:
                op, name, arg, rivals = table[tag]
                p += 1
            else:
                if p + 1 < end and (n := b[p + 1]) < 128:
                    tag += (n << 7) - 128
                    p += 2
                else:
                    name = ""
                    n, tag, p = decode_tag(b, p, end)
                    tag |= n << 3
                op, name, arg, rivals = plan.rows.get(tag, plan.other)
            if op == RUN:
                q = arg(getattr(m, name), b, start, end, depth, memo)
                if q > start:
                    p = q
                    continue
                op, name, arg, rivals = plan.rows[tag]
            elif rivals:
                if chosen:
                    for rival in rivals:
                        setattr(m, rival, None)
                chosen = True
            n = b[p] if p < end else 128
            if op < 8:
                q = p + n + 1
                if n < 128 and q <= end:
                    p += 1
                else:
                    p, q = decode_span(b, p, end)
                if op == STRING:
                    try:
                        setattr(m, name, b[p:q].decode())
                    except UnicodeDecodeError:
                        setattr(m, name, arg.decode(b[p:q]))
                elif op == MESSAGE:
                    if not depth:
                        raise too_deep(start)
                    child = getattr(m, name)
                    if child is None:
                        child = arg.cls()
                        setattr(m, name, child)
                        read(child, arg, b, p, q, depth - 1, memo)
                    else:
                        read(child, arg, b, p, q, depth - 1, memo, True)
                elif op == SKIP:
                    if q >> 23 != p >> 23:
                        _release_pages(b, q)
                elif op == BYTES:
                    setattr(m, name, b[p:q])
                elif op == PACKED:
                    getattr(m, name).extend(arg.decode_packed(b[p:q]))
                elif op == ADD_BYTES:
                    getattr(m, name).append(arg.decode(b[p:q]))
                elif not depth:
                    raise too_deep(start)
                elif op == ADD_MESSAGE:
                    child = arg.cls()
                    read(child, arg, b, p, q, depth - 1, memo)
                    getattr(m, name).append(child)
                else:
                    _read_entry(getattr(m, name), arg, b, p, q, depth - 1, memo)
                p = q
            elif op <= ADD_VARINT:
                if n < 128:
                    value = arg[n]
                    p += 1
                elif p + 1 < end and b[p + 1] < 128:
                    value = arg[128](n - 128 + (b[p + 1] << 7))
                    p += 2
                else:
                    n, p = decode_varint(b, p, end)
                    value = arg[128](n)
                if op == VARINT:
                    setattr(m, name, value)
                else:
                    getattr(m, name).append(value)
            elif op <= ADD_FIXED:
                q = p + arg.size
                if q > end:
                    raise overrun("needs", arg.size, end - p, start)
                if op == FIXED:
                    setattr(m, name, arg.decode(b[p:q]))
                else:
                    getattr(m, name).append(arg.decode(b[p:q]))
                p = q
            else:
                p = skip_field(b, start, end, depth)
                if op == UNKNOWN:
                    while p + 1 < end:  # Take all the unknown fields that follow, too.
                        n = b[p] if b[p] < 128 else b[p] + (b[p + 1] << 7) - 128
                        if n in plan.rows or n >= 16384:
                            break
                        p = skip_field(b, p, end, depth)
                    _keep_unknown(m, b[start:p], memo)
    except DecodeError as error:
        if name:
            _locate(error, m, plan, tag, start, op)
        raise


def _read_entry(
    into: dict[Any, Any], plan: Plan, b: bytes, p: int, end: int, depth: int, memo: Memo
) -> None:
    assert plan.map_field is not None
    entry = MapEntry()
    try:
        read(entry, plan, b, p, end, depth, memo)
    except DecodeError as error:
        # The halves of an entry are not steps of a path; the key is, once inside the value.
        half, _, error.path = error.path.partition(".")
        if half and (error.path or error.subject):
            key = plan.descriptor.fields[0].kind.default if entry.key is None else entry.key
            error.prepend(f"[{quote(key)}]")
        elif half:
            error.subject = f"the {half}"
        raise
    entry.store(plan.map_field, into)


def _release_pages(b: Any, before: int) -> None:
    """Unmap what lies behind, in a read-only map: touching one byte may map 2 MB around it."""
    if hasattr(b, "madvise"):
        from mmap import MADV_DONTNEED, PAGESIZE

        with memoryview(b) as view, suppress(OSError):
            if view.readonly:  # A private map would lose its changes.
                b.madvise(MADV_DONTNEED, 0, before - before % PAGESIZE)


def _keep_unknown(m: Any, raw: bytes, memo: Memo) -> None:
    kept = m.unknown_fields
    if memo is not None and len(kept) > 256 and kept.__class__ is not bytearray:
        # Adding to bytes copies them, which a message that recurs would make quadratic.
        kept = bytearray(kept)
        memo[GROWING][id(m)] = m
    kept += raw
    m.unknown_fields = kept


def finish(memo: dict[Any, Any]) -> None:
    """End a call: turn what `_keep_unknown` gathered back into bytes."""
    for m in memo[GROWING].values():
        m.unknown_fields = bytes(m.unknown_fields)


def _locate(error: DecodeError, m: Any, plan: Plan, tag: int, start: int, op: int) -> None:
    """Add the field being read to the error's path. The innermost field gives the offset."""
    field = plan.descriptor.by_number[tag >> 3]
    if not (error.path or error.subject):
        error.offset = start
    step = field.name
    if field.repeated and op != SKIP and (tag & 7 != LEN or field.kind.wire_type == LEN):
        step += f"[{len(getattr(m, field.attribute))}]"
    error.prepend(step)
