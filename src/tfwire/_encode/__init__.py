"""Messages to bytes: the entry point around the general loop."""

from __future__ import annotations

from ..errors import EncodeError, quote
from ..wire import MAX_SIZE
from .cycle import find_cycle
from .loop import write
from .plan import Plan, plan_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._message import Message

_PLANS: dict[type, Plan] = {}


def encode(m: Message, *, deterministic: bool = False) -> bytes:
    """The bytes of `m`: fields in number order, then unknown fields. Raises EncodeError.

    Maps are written in dict order, so what a standard writer wrote comes back byte for byte.
    `deterministic` sorts their keys.
    """
    plan = _PLANS.get(m.__class__)
    if plan is None or deterministic:
        if not hasattr(m.__class__, "__descriptor__"):
            raise EncodeError(f"expected a message, got {quote(m)}")
        _PLANS[m.__class__] = plan_for(m.__class__, False, True)
        plan = plan_for(m.__class__, bool(deterministic), True)
    try:
        out = write(m, plan, 0, {})
    except RecursionError:
        if path := find_cycle(m):
            raise EncodeError("the message contains itself", path) from None
        raise EncodeError("the message is nested too deeply for Python's stack") from None
    if len(out) > MAX_SIZE:
        raise EncodeError(f"{len(out)} bytes are past protobuf's size limit of 2 GiB")
    return out.encode("latin-1")
