"""Fields that wait: holding a list's or a map's bytes, and building them when it is first read."""

from __future__ import annotations

from ...errors import DecodeError
from ...wire import MAX_DEPTH, decode_span
from ..schema.descriptor import describe
from ..schema.message import span_of
from ..schema.text_only import ascii_shapes
from . import loop, nodes
from .checker import is_good
from .loop import CHECKED, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field, Unread
    from ..schema.message import Message
    from .loop import Passed, Row, Run
    from .plan import Plan

_SHORTEST_LIST = 64  # In bytes. A shorter one is as quick to build as to hold.
_SHORTEST_SPAN = 4096  # Fewer bytes are copied, and so do not keep the whole input alive.


def can_wait(row: Row, build_run: Run | None) -> bool:
    """Not what is as quick to build as to check: strings, tasks, ids, frames and jobs."""
    field = row.field
    if field.key:
        return bool(field.message or not build_run)
    if field.message:
        return not (build_run or ascii_shapes(describe(field.message)))
    return row.op == loop.PACKED


def run_for(tag: int, row: Row, plan: Plan, build_run: Run | None) -> Run:
    """The run that holds `row`'s field unread, and where it may not, hands over to `build_run`."""
    field, name, key = row.field, row.name, row.field.unread
    build_list = nodes.builder(row.using) if row.op == loop.ADD_MESSAGE else None
    shortest = 0 if field.key else _SHORTEST_LIST
    needed = 0 if build_list else shortest

    def build(unread: Unread) -> Any:
        b, p, end = span_of(unread)
        if build_list:
            return build_list(b, p, end)
        held: dict[str, Any] = {name: {} if field.key else []}
        if build_run:
            p = build_run(held, b, p, end, MAX_DEPTH, CHECKED)
        if p < end:
            read(held, plan, b, p, end, MAX_DEPTH, CHECKED)
        return held[name]

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int, passed: Passed) -> int:
        # Only a field's first elements can wait. Any that come after other fields are added.
        if end - p < needed:
            return p
        if passed is not None and name not in held and key not in held:
            q = p
            try:
                while q < end and b[q] == tag:
                    if (n := b[q + 1]) < 128:
                        q += n + 2
                    elif (high := b[q + 2]) < 128:
                        q += n + (high << 7) - 125
                    else:
                        q = decode_span(b, q + 1, end)[1]
            except (IndexError, DecodeError):
                q = end + 1
            if q - p < shortest:
                if build_list and passed is CHECKED:
                    held[name] = build_list(b, p, q)
                    return q
            elif passed is CHECKED or (
                q <= end and is_good(plan.descriptor, b, p, q, depth, passed)
            ):
                held[key] = b[p:q] if q - p < _SHORTEST_SPAN else (b, p, q)
                return q
        return build_run(held, b, p, end, depth, passed) if build_run else p

    field.build = build
    return run


def packed_payload(m: Message, field: Field) -> memoryview | None:
    """The numbers of a list as they were packed, if it is unread and they are in one block."""
    unread = None if field.attribute in m.__dict__ else m.__dict__.get(field.unread)
    if unread is None:
        return None
    b, p, end = span_of(unread)
    start, stop = decode_span(b, p + 1, end)
    return memoryview(b)[start:stop] if stop == end else None
