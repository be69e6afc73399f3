"""Bytes to messages. Every byte is checked at once, and most lists and maps are built on demand.

`loop` holds every rule. It is driven by a `plan`, the table of how to read each tag of one type.
The other modules are direct paths in front of it: `checker` passes bytes without building them, and
`names`, `jobs`, `frames` and `maps` build the commonest shapes quickly.
"""

from __future__ import annotations

from functools import partial

from ...errors import TOO_DEEP_FOR_STACK, DecodeError
from ...wire import MAX_DEPTH, MAX_SIZE, check_size
from ..schema.required import MISSING, first_missing, has_required
from ..schema.text_only import LEVELS
from .buffers import sliceable
from .jobs import ascii_reader
from .loop import read
from .plan import Plan, full_plan, partial_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from ...wire import Buffer
    from ..schema.message import Message

    M = TypeVar("M", bound=Message)

SMALL = 256  # Fewer bytes than this are built at once.

_READERS: dict[Any, tuple[Plan, Any, bool]] = {}
_new = object.__new__


def decode(
    data: Buffer,
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Read `data` as one message of `message_type`, or raise DecodeError.

    `only` lists the dotted paths to read, such as `node.name`. The rest, unknown fields included,
    is stepped over, neither copied nor looked into.
    """
    m: M
    try:
        plan, read_ascii, may_lack = _READERS[message_type]
    except (KeyError, TypeError):
        plan = plan_for(message_type, None)
        read_ascii, may_lack = ascii_reader(plan.cls), has_required(plan.descriptor)
        _READERS[message_type] = plan, read_ascii, may_lack
    if type(data) is not bytes:
        data = sliceable(data, max_size, copy=only is None)
    size = len(data)
    if only is not None:
        plan = plan_for(message_type, only)
    elif read_ascii and size <= max_size and max_depth >= LEVELS and data.isascii():
        m = read_ascii(data, data.decode(), 0, size)
        if m is not None:
            return m
    if size > max_size or max_depth < 0:
        check_limits(size, max_size, max_depth)
    m = _new(plan.cls)
    merge_bytes(m, plan, data, 0, size, max_depth, False)
    if may_lack and only is None and (error := incomplete(m)):
        raise error
    return m


def incomplete(m: Message) -> DecodeError | None:
    """The error for a required field that `m` lacks, if it lacks one."""
    missing = first_missing(m)
    return DecodeError(MISSING, missing, code="required") if missing else None


def decode_part(b: bytes, cls: type[M], depth: int, *, at_once: bool = False) -> M:
    """As `decode`, but required fields may be missing. With `at_once`, no spelling is kept."""
    plan = full_plan(cls, True)
    m: M = _new(plan.cls)
    if at_once:
        read(m.__dict__, plan, b, 0, len(b), depth, None)
    else:
        merge_bytes(m, plan, b, 0, len(b), depth, False)
    return m


def merge_bytes(m: Any, plan: Plan, b: Any, start: int, end: int, depth: int, used: bool) -> None:
    """Run the general loop as one call. `used` says that `m` is not new."""
    may_wait = end - start >= SMALL and type(b) is bytes
    try:
        read(m.__dict__, plan, b, start, end, depth, {} if may_wait else None, used)
    except RecursionError:
        raise DecodeError(f"is {TOO_DEEP_FOR_STACK}", offset=start) from None


def plan_for(message_type: type[Message], only: Iterable[str] | None) -> Plan:
    """The plan for a call's arguments. Raises TypeError or ValueError if they are wrong."""
    if not isinstance(message_type, type):
        raise TypeError(f"expected a message class, got a {type(message_type).__qualname__}")
    if only is None:
        return full_plan(message_type, True)
    if isinstance(only, str):
        raise TypeError(f"only takes a list of paths, such as [{only!r}]")
    return partial_plan(message_type, tuple(only))  # type: ignore[arg-type]


def check_limits(size: int, max_size: int, max_depth: int) -> None:
    if max_depth < 0:
        raise ValueError("max_depth cannot be negative")
    check_size(size, max_size)


def decoder(
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Callable[[Buffer], M]:
    """`decode` with all but the bytes given. With `encode`, it serves as a grpcio serializer."""
    only = only if only is None or isinstance(only, str) else tuple(only)
    plan_for(message_type, only)
    return partial(
        decode, message_type=message_type, only=only, max_depth=max_depth, max_size=max_size
    )
