"""The direct paths for maps with string keys: a node's attrs, and the ids in debug info."""

from __future__ import annotations

from struct import Struct

from ...errors import DecodeError, quote
from ...wire import LEN, VARINT, decode_span
from ..schema.kinds import Fixed, String
from . import loop
from .loop import GIVE_UP, container, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import Passed, Row, Run

_new = object.__new__


def run_for(tag: int, row: Row) -> Run | None:
    field = row.field
    if not isinstance(field.key, String):
        return None
    if field.message:
        return _to_messages(tag, row)
    return _to_fixed(tag, row.name, field.kind) if isinstance(field.kind, Fixed) else None


def _to_messages(tag: int, row: Row) -> Run:
    row.using.build()
    field, name, plan = row.field, row.name, row.using.rows[16 | LEN].using
    cls = plan.cls
    small = {
        f.number << 3: loop.Row(loop.VARINT, f, loop.varint_values(f.kind))
        for f in plan.descriptor.fields
        if f.number < 16
        and f.singular
        and f.kind.wire_type == VARINT
        and plan.reads(f)
        and not f.is_closed
    }

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        into = held.get(name)
        if into is None:
            into = container(held, field)
        while depth > 1 and p < end and b[p] == tag:
            try:
                n = b[p + 1]
                q = p + 2
                if n > 127:
                    q, stop = decode_span(b, p + 1, end)
                else:
                    stop = q + n
                n = b[q + 1]
                at = q + n + 2
                if b[q] != 8 | LEN or n > 127 or b[at] != 16 | LEN or stop > end:
                    break
                key = b[q + 2 : at].decode()
                n = b[at + 1]
                if n > 127:
                    at, n = decode_span(b, at + 1, stop)
                else:
                    at += 2
                    n += at
                if n != stop:
                    break
            except GIVE_UP:
                break
            m = _new(cls)
            if stop - at == 2 and (row := small.get(b[at])) and (n := b[at + 1]) < 128:
                setattr(m, row.name, row.using[n])  # Half of all attrs are a dtype.
            else:
                try:
                    read(m.__dict__, plan, b, at, stop, depth - 2, passed)
                except DecodeError as error:
                    error.prepend(f"[{quote(key)}]")
                    raise
            into[key] = m
            p = stop
        return p

    return run


def _to_fixed(tag: int, name: str, kind: Fixed) -> Run:
    # An entry's length settles its whole layout, so one `unpack` reads it.
    around, value_tag = 3 + kind.size, 16 | kind.wire_type
    layouts = {
        n: (
            Struct(f"<4s{n - around}sB{kind.code}").unpack_from,
            bytes((tag, n, 10, n - around)),
            n + 2,
        )
        for n in range(around, 128)
    }

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        into = held.setdefault(name, {})
        try:
            while p < end and depth:
                unpack, expected, size = layouts[b[p + 1]]
                opening, key, found, value = unpack(b, p)
                if opening != expected or found != value_tag or (stop := p + size) > end:
                    break
                into[key.decode()] = value
                p = stop
        except GIVE_UP:
            pass
        return p

    return run
