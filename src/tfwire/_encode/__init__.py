"""Messages to bytes: the entry point around the general loop."""

from __future__ import annotations

from ..errors import TOO_DEEP_FOR_STACK, EncodeError, quote
from ..wire import MAX_SIZE
from .loop import find_cycle, write
from .plan import Plan, plan_for
from .runs import ascii_rows, write_ascii

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .._message import Message

_WRITERS: dict[type, tuple[Plan, list[Any]]] = {}


def encode(m: Message, *, deterministic: bool = False) -> bytes:
    """The bytes of `m`: fields in number order, then unknown fields. Raises EncodeError.

    Maps are written in dict order, so what a standard writer wrote comes back byte for byte.
    `deterministic` sorts their keys.
    """
    try:
        plan, rows = _WRITERS[type(m)]
    except KeyError:
        if not hasattr(type(m), "__descriptor__"):
            raise EncodeError(f"expected a message, got {quote(m)}") from None
        plan = plan_for(type(m), False, True)
        plan, rows = _WRITERS[type(m)] = plan, ascii_rows(plan)
    if deterministic:
        plan = plan_for(type(m), True, True)
    elif rows:
        try:
            return write_ascii(m, rows).encode("ascii")
        except (LookupError, TypeError, UnicodeEncodeError):
            pass
    try:
        out = write(m, plan, 0, {})
    except RecursionError:
        if path := find_cycle(m):
            raise EncodeError("the message contains itself", path) from None
        raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None
    if len(out) > MAX_SIZE:
        raise EncodeError(f"{len(out)} bytes are past protobuf's size limit of 2 GiB")
    return out.encode("latin-1")
