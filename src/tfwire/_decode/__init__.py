"""Bytes to messages: the entry points around the general loop."""

from __future__ import annotations

from collections import defaultdict
from functools import partial

from .._ascii_shape import LEVELS
from .._collector import pause, resume
from ..errors import TOO_DEEP_FOR_STACK, DecodeError
from ..wire import MAX_DEPTH, MAX_SIZE, check_size
from .loop import finish, read
from .plan import Plan, full_plan, partial_plan
from .runs import ascii_reader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from .._message import Message
    from ..wire import Buffer
    from .loop import Memo

    M = TypeVar("M", bound=Message)

_SHALLOW = 256  # Too few bytes to nest deeper than Python's stack allows.
_REPETITIVE = 2048
_WORTH_A_VIEW = 16384
_READERS: dict[Any, tuple[Plan, Any]] = {}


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
        plan, read_ascii = _READERS[message_type]
    except (KeyError, TypeError):
        plan, read_ascii = _READERS[message_type] = (
            plan_for(message_type, None),
            ascii_reader(message_type),
        )
    if type(data) is not bytes:
        data = sliceable(data, max_size, copy=only is None)
        read_ascii = read_ascii if type(data) is bytes else None
    size = len(data)
    if only is not None:
        plan = plan_for(message_type, only)
    elif read_ascii and size <= max_size and max_depth >= LEVELS and data.isascii():
        m = read_ascii(data, data.decode(), 0, size)
        if m is not None:
            return m
    if size > max_size or max_depth < 0:
        check_limits(size, max_size, max_depth)
    m = plan.cls()
    if size < _SHALLOW:
        read(m, plan, data, 0, size, max_depth, None)
    else:
        merge_bytes(m, plan, data, 0, size, max_depth, False)
    return m


def merge_bytes(m: Any, plan: Plan, b: Any, start: int, end: int, depth: int, used: bool) -> None:
    """Run the general loop as one call. `used` says that `m` is not new."""
    memo: Memo = defaultdict(dict) if end - start > _REPETITIVE else None
    paused = pause(end - start)
    try:
        read(m, plan, b, start, end, depth, memo, used)
    except RecursionError:
        raise DecodeError(f"is {TOO_DEEP_FOR_STACK}", offset=start) from None
    finally:
        if memo:
            finish(memo)
            memo.clear()
        resume(paused)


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


class _InPlace:
    """A buffer whose slices are bytes, so that the loop can read it without one whole copy."""

    def __init__(self, view: memoryview) -> None:
        self.view = view

    def __len__(self) -> int:
        return len(self.view)

    def __getitem__(self, index: Any) -> Any:
        return self.view[index].tobytes() if index.__class__ is slice else self.view[index]


def sliceable(data: Buffer, max_size: int, *, copy: bool = True) -> Any:
    """`data` as something whose items are ints and whose slices are bytes."""
    if isinstance(data, bytes) or type(data).__module__ == "mmap":
        return data
    try:
        view = memoryview(data)
    except TypeError:
        raise TypeError(f"expected bytes or a buffer, got a {type(data).__qualname__}") from None
    check_size(view.nbytes, max_size)
    if copy or view.nbytes <= _WORTH_A_VIEW or not view.c_contiguous:
        return view.tobytes()
    return _InPlace(view.cast("B"))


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
