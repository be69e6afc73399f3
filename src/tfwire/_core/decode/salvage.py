"""Reading what lies before the damage.

A failed decode gives the offset of the damage. The fields before it are decoded as usual. If the
field that holds it is a message, the same is done inside that, as far as its bytes go.
"""

from __future__ import annotations

from contextlib import suppress

from ...errors import DecodeError
from ...wire import MAX_DEPTH, MAX_SIZE, VARINT, decode_opening, decode_varint, skip_field
from ..schema.descriptor import MapEntry
from . import check_limits, incomplete, loop, merge_bytes, plan_for
from .buffers import sliceable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, TypeVar

    from ...wire import Buffer
    from ..schema.message import Message
    from .plan import Plan

    M = TypeVar("M", bound=Message)

_new = object.__new__


def salvage(
    data: Buffer,
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> tuple[M, DecodeError | None]:
    """`(message, error)`: all that is readable before the damage, down to the innermost field.

    The error is the one that `decode` raises, or None if the bytes are whole.
    """
    plan = plan_for(message_type, only)
    m: M = _new(plan.cls)
    try:
        b = sliceable(data, max_size)
        check_limits(len(b), max_size, max_depth)
    except DecodeError as too_large:
        return m, too_large
    error = _attempt(m, plan, b, 0, len(b), max_depth)
    if error:
        m = _new(plan.cls)
        with suppress(DecodeError, RecursionError):  # Only Python's stack can run out here.
            _read_before(m, plan, b, 0, len(b), max_depth, error.offset or 0)
    return m, error or (incomplete(m) if only is None else None)


def _attempt(m: Any, plan: Plan, b: bytes, start: int, end: int, depth: int) -> DecodeError | None:
    try:
        merge_bytes(m, plan, b, start, end, depth, False)
    except DecodeError as error:
        return error.with_traceback(None)
    return None


def _read_before(m: Any, plan: Plan, b: bytes, start: int, end: int, depth: int, bad: int) -> None:
    """Merge `b[start:end]` into `m` up to the offset `bad`, and into the field that holds it."""
    at = start
    with suppress(DecodeError):
        while at < end and (after := skip_field(b, at, end, depth)) <= bad:
            at = after
    merge_bytes(m, plan, b, start, at, depth, True)
    try:
        number, wire_type, p, stop = decode_opening(b, at, end)
    except DecodeError:
        return
    row = plan.rows.get(number << 3 | wire_type, plan.other)
    op, name, arg = row.op, row.name, row.using
    if op == loop.PACKED:
        getattr(m, name).extend(_whole_values(arg, b[p:stop]))
    if op not in (loop.MESSAGE, loop.ADD_MESSAGE, loop.ADD_ENTRY) or not depth:
        return
    if bad == at:  # The field itself runs past the end, so nothing inside it has been tried.
        error = _attempt(_new(arg.cls), arg, b, p, stop, depth - 1)
        bad = stop if error is None else error.offset or 0
    held = getattr(m, name)
    child = held if op == loop.MESSAGE and held is not None else _new(arg.cls)
    _read_before(child, arg, b, p, stop, depth - 1, bad)
    if op == loop.MESSAGE:
        loop.choose(m.__dict__, row)
        setattr(m, name, child)
    elif not isinstance(child, MapEntry):
        held.append(child)
    elif child.key is not None and child.value is not None:  # A lost half is not a zero.
        child.store(row.field, held)


def _whole_values(kind: Any, block: bytes) -> Any:
    """The values of a packed block that come before its damage."""
    if kind.wire_type != VARINT:
        return kind.decode_packed(block[: len(block) - len(block) % kind.size])
    whole = 0
    with suppress(DecodeError):
        while True:
            whole = decode_varint(block, whole)[1]
    return kind.decode_packed(block[:whole])
