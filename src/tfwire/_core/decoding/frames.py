"""The fast paths for `StackTrace.file_line_cols`: one stack, and a whole map of stacks."""

from __future__ import annotations

from struct import Struct

from ...wire import LEN
from ..descriptors.descriptor import Field, describe
from ..descriptors.frames import holds_frames
from .loop import FALL_BACK, container
from .maps import LazyValue

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .loop import FastPath
    from .plan import Plan

_MOST_REMEMBERED = 256
_USUAL = ("file_index", "line", "func")
_header = Struct("9B").unpack_from
_new = object.__new__


def fast_path_for(tag: int, field: Field, plan: Plan) -> FastPath | None:
    """For frames of a file's index, a line, and maybe a function's name."""
    if not holds_frames(field):
        return None
    cls: Any = field.message

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        into = container(fields, field)
        try:
            while depth and p < end:
                found, size, tag_1, file_index, tag_2, line, after, n, spare = _header(b, p)
                stop = p + (size + 2)
                if found != tag or size > 127 or tag_1 != 8 or file_index > 127 or tag_2 != 16:
                    break
                if line > 127:
                    if after > 127:
                        break
                    line += after - 1 << 7
                    after, n, size = n, spare, size - 1
                m = _new(cls)
                m.file_index = file_index
                m.line = line
                if size != 4:
                    if after != 4 << 3 | LEN or n != size - 6:
                        break
                    m.func = b[stop - n : stop].decode()
                into.append(m)
                p = stop
        except FALL_BACK:
            pass
        return p

    return fast_path


def holds_stacks(field: Field) -> bool:
    """Whether `field` is a map of stacks."""
    stack = describe(field.message) if field.key and field.message else None
    frames = stack.by_attribute.get("file_line_cols") if stack else None
    return frames is not None and holds_frames(frames)


def build_stacks(field: Field, stacks: dict[Any, Any], build: Callable[[bytes], Any]) -> None:
    """Build those of `stacks` that are `LazyValue`. Thousands of nodes share a few dozen stacks.

    `build` is the general way. Each distinct stack is read by it once, and is then copied.
    """
    stack: Any = field.message
    frame: Any = describe(stack).by_attribute["file_line_cols"].message
    known: dict[bytes, Any] = {}
    for key, raw in stacks.items():
        if type(raw) is not LazyValue:
            continue
        if (values := known.get(raw)) is None:
            m = stacks[key] = build(raw)
            if len(known) < _MOST_REMEMBERED and raw not in known:
                known[raw] = _values_of(m)
            continue
        m = stacks[key] = _new(stack)
        copies = m.__dict__["file_line_cols"] = []
        for file_index, line, func in values:
            one = _new(frame)
            one.file_index = file_index
            one.line = line
            one.func = func
            copies.append(one)


def _values_of(stack: Any) -> list[tuple[Any, ...]] | None:
    """A stack's frames as tuples, if it holds nothing more."""
    frames = [vars(one) for one in stack.file_line_cols]
    if list(vars(stack)) == ["file_line_cols"] and all(tuple(one) == _USUAL for one in frames):
        return [tuple(one.values()) for one in frames]
    return None
