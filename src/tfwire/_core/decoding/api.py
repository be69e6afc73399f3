"""`decode` and its variants: they choose a plan, run the fast loop, and fall back on an error."""

from __future__ import annotations

import functools

from ...errors import TOO_DEEP_FOR_STACK, DecodeError, quote
from ...wire import MAX_DEPTH, MAX_SIZE, check_size
from ..descriptors.descriptor import Descriptor, describe
from ..descriptors.paths import narrow
from ..descriptors.text_only import LEVELS
from .buffers import sliceable
from .checker import Checker
from .jobs import ascii_reader
from .laziness import HUGE_INPUT, WORTH_CHECKING
from .loop import FALL_BACK, read
from .plan import PARTIAL, STRICT, VIEWING, Plan, full_plan, selecting_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from ...wire import Buffer
    from ..base import Message

    M = TypeVar("M", bound=Message)

_FALL_BACK = (*FALL_BACK, RecursionError)
_new = object.__new__


def decode(
    data: Buffer,
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Read `data` as one message of `message_type`, or raise DecodeError.

    `only` lists the dotted paths to read, such as `node.name` or `node[3].name`. The rest, unknown
    fields included, is stepped over, neither copied nor looked into. `partial` lets required fields
    be missing.
    """
    m: M
    try:
        cls, plan, read_ascii = message_type.__descriptor__._reader
    except (AttributeError, TypeError):
        cls = None
    if cls is not message_type:
        cls, plan, read_ascii = _reader(message_type)
    if type(data) is not bytes:
        data = sliceable(data, max_size, copy=only is None)
    size = len(data)
    if size > max_size or max_depth < 0:
        check_limits(size, max_size, max_depth)
    if only is not None or (partial and plan.mode == STRICT):
        plan = plan_for(message_type, only, partial)
    elif read_ascii and size < HUGE_INPUT and data.isascii() and max_depth >= LEVELS:  # noqa: SIM102
        if (m := read_ascii(data, data.decode(), 0, size)) is not None:
            return m
    if size < HUGE_INPUT and only is None:
        m = _new(cls)
        try:
            read(m.__dict__, plan, data, 0, size, max_depth, 0)
            return m
        except _FALL_BACK:
            del m  # The next attempt needs the memory.
        m, error = _validated(cls, plan, data, max_depth, Checker(data))
    else:
        m, error = _decoded(cls, plan, data, max_depth)
    if error:
        del m
        raise error from None
    return m


def _reader(message_type: Any) -> tuple[Any, Plan, Any]:
    """The class to build, the plan, and any fast path for the whole message."""
    plan = plan_for(message_type, None)
    # A subclass that only adds methods is built as itself, and a pickled copy as its original.
    cls = message_type if issubclass(message_type, plan.cls) else plan.cls
    if cls is not plan.cls:
        return cls, plan, None
    descriptor = plan.descriptor
    descriptor._reader = reader = descriptor._reader or (cls, plan, ascii_reader(cls))
    return reader


def as_type(m: Any, message_type: type[M]) -> M:
    """A new message, made an instance of `message_type` if that is a subclass of its own class."""
    if type(m) is not message_type:
        fields, m = m.__dict__, _new(_reader(message_type)[0])
        m.__dict__ = fields
    typed: M = m
    return typed


def _decoded(
    cls: Any, plan: Plan, b: bytes, depth: int, salvaging: bool = False
) -> tuple[Any, DecodeError | None]:
    """`(message, error)`, by whichever way suits the input."""
    checker = Checker(b) if plan.only is None else None
    m = error = None
    if checker is not None and len(b) >= HUGE_INPUT:
        checker.good_until(plan.descriptor, 0, len(b), depth)
    # A huge input is left lazy, whole or damaged, unless the checker cannot follow it.
    if checker is None or not checker.stops or checker.met_group:
        m = _attempt(cls, plan, b, depth)
    if m is None:
        m, error = _validated(cls, plan, b, depth, checker, salvaging)
    if plan.picks and (salvaging or not error):
        narrow(m, plan.picks)
    return m, error


def _attempt(cls: Any, plan: Plan, b: bytes, depth: int) -> Any:
    """The message that the fast loop reads, or None."""
    try:
        read((m := _new(cls)).__dict__, plan, b, 0, len(b), depth, 0)
    except _FALL_BACK:
        return None
    return m


def _validated(
    cls: Any, plan: Plan, b: bytes, depth: int, checker: Checker | None, salvaging: bool = False
) -> tuple[Any, DecodeError | None]:
    """`(message, error)` from the validating decoder. Only `salvaging` makes good use of both."""
    from . import validating
    from .required import incomplete

    # Required fields are looked for at the end, because a message may come in parts.
    m, is_strict = _new(cls), plan.mode == STRICT
    plan = full_plan(plan.descriptor, PARTIAL) if is_strict else plan
    try:
        validating.read(m.__dict__, plan, b, 0, len(b), depth, salvaging=salvaging, checker=checker)
        is_complete = checker is not None and checker.is_complete
        return m, incomplete(m, skips_lazy=is_complete) if is_strict else None
    except DecodeError as error:
        error.__context__ = None
        return m, error.with_traceback(None)
    except RecursionError:
        return m, DecodeError(f"is {TOO_DEEP_FOR_STACK}", offset=0)


def decode_part(b: bytes, cls: type[M], depth: int = MAX_DEPTH, mode: int = PARTIAL) -> M:
    """As `decode`, but required fields may be missing."""
    plan = full_plan(describe(cls), mode)
    m: M = _attempt(plan.cls, plan, b, depth)
    if m is None:
        m, error = _validated(plan.cls, plan, b, depth, None)
        if error:
            raise error from None
    return m


def decode_to_print(b: Any, cls: type[M], partial: bool = False) -> M | None:
    """A message that copies little of `b`, or None if only `decode` can read it.

    Its long lists are lazy, and its large `bytes` values are memoryviews. Raises DecodeError.
    """
    if type(b) is not bytes:
        return None
    plan, checker = plan_for(cls, None, partial), Checker(b)
    if checker.good_until(plan.descriptor, 0, len(b), MAX_DEPTH) == len(b):
        m = decode_part(b, cls, mode=VIEWING)
        if plan.mode != STRICT:
            return m
        from .required import incomplete

        error = incomplete(m, skips_lazy=checker.is_complete)
    elif checker.met_group:
        return None
    else:
        m, error = _validated(plan.cls, plan, b, MAX_DEPTH, checker)
    if error:
        raise error
    return m


def merge_bytes(fields: dict[str, Any], descriptor: Descriptor, b: bytes, depth: int) -> None:
    """Merge into a message's `__dict__`, whose lists are lists. On an error, it is unchanged."""
    plan = full_plan(descriptor, PARTIAL)
    if _attempt(plan.cls, plan, b, depth) is None:
        if error := _validated(plan.cls, plan, b, depth, Checker(b))[1]:
            raise error from None
    # The trial did not build long lists, so only on short input is `read` sure to finish.
    elif len(b) < WORTH_CHECKING:
        read(fields, plan, b, 0, len(b), depth, -1)
        return
    from . import validating

    validating.read(fields, plan, b, 0, len(b), depth)


def salvage(
    data: Buffer,
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> tuple[M, DecodeError | None]:
    """`(message, error)`: all that is readable before the damage, down to the innermost field.

    The error is the one that `decode` raises, or None if the bytes are whole.
    """
    plan, cls = plan_for(message_type, only, partial), _reader(message_type)[0]
    try:
        b = sliceable(data, max_size)
        check_limits(len(b), max_size, max_depth)
    except DecodeError as too_large:
        return _new(cls), too_large
    return _decoded(cls, plan, b, max_depth, salvaging=True)


def plan_for(
    message_type: type[Message], only: Iterable[str] | None, partial: bool = False
) -> Plan:
    """The plan for a call's arguments. Raises TypeError or ValueError if they are wrong."""
    if not isinstance(message_type, type):
        raise TypeError(f"expected a message class, got {quote(message_type)}")
    if only is None:
        return full_plan(describe(message_type), PARTIAL if partial else STRICT)
    if isinstance(only, str):
        raise TypeError(f"only takes a list of paths, such as [{only!r}]")
    return selecting_plan(describe(message_type), tuple(only))


def freeze_paths(only: Iterable[str] | None) -> Iterable[str] | None:
    """`only` as something that can be gone through more than once."""
    return only if only is None or isinstance(only, str) else tuple(only)


def check_limits(size: int, max_size: int, max_depth: int) -> None:
    if max_depth < 0:
        raise ValueError("max_depth cannot be negative")
    check_size(size, max_size)


def decoder(
    message_type: type[M],
    *,
    only: Iterable[str] | None = None,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Callable[[Buffer], M]:
    """`decode` with all but the bytes given. With `encode`, it serves as a grpcio serializer."""
    only = freeze_paths(only)
    plan_for(message_type, only)
    check_limits(0, max_size, max_depth)
    return functools.partial(
        decode,
        message_type=message_type,
        only=only,
        partial=partial,
        max_depth=max_depth,
        max_size=max_size,
    )
