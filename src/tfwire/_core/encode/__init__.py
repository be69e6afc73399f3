"""Messages to bytes. What was never read is written back as the bytes that it came in.

`loop` holds every rule. It is driven by a `plan`, the table of how to write each field of one type.
`names`, `jobs`, `frames` and `maps` are direct paths in front of it, for the commonest shapes.
"""

from __future__ import annotations

from ...errors import TOO_DEEP_FOR_STACK, EncodeError, quote
from ...wire import MAX_SIZE
from ..schema.required import MISSING, first_missing, has_required
from .cycle import find_cycle
from .jobs import ascii_rows, write_ascii
from .loop import write
from .plan import Plan, plan_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.message import Message

_WRITERS: dict[type, tuple[list[Any], bool]] = {}


def encode(m: Message, *, deterministic: bool = False) -> bytes:
    """The bytes of `m`: fields in number order, then unknown fields. Raises EncodeError.

    Maps are written in dict order, and a list or map that was never read keeps its input's
    spelling. `deterministic` sorts the keys and spells everything afresh.
    """
    try:
        rows, may_lack = _WRITERS[type(m)]
    except KeyError:
        plan = _plan(m, False)
        rows, may_lack = _WRITERS[type(m)] = ascii_rows(plan), has_required(plan.descriptor)
    if rows and not deterministic:
        try:
            return write_ascii(m, rows).encode("ascii")
        except (LookupError, TypeError, UnicodeEncodeError):
            pass
    data = encode_part(m, deterministic)
    if may_lack and (missing := first_missing(m)):
        raise EncodeError(MISSING, missing)
    return data


def _plan(m: Message, deterministic: bool) -> Plan:
    if not hasattr(type(m), "__descriptor__"):
        raise EncodeError(f"expected a message, got {quote(m)}") from None
    return plan_for(type(m), bool(deterministic), True)


def encode_part(m: Message, deterministic: bool = False) -> bytes:
    """As `encode`, but required fields may be missing."""
    try:
        out = write(m, _plan(m, deterministic), 0)
    except RecursionError:
        if path := find_cycle(m):
            raise EncodeError("the message contains itself", path) from None
        raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None
    if len(out) > MAX_SIZE:
        raise EncodeError(f"{len(out)} bytes are past protobuf's size limit of 2 GiB")
    data: bytes = out.encode("latin-1")
    return data
