"""The direct paths for `StackTrace.file_line_cols`: one stack, and a whole map of stacks."""

from __future__ import annotations

from struct import Struct

from ...wire import LEN, decode_span
from ..schema.descriptor import Field, describe
from ..schema.frames import holds_frames
from ..schema.kinds import String
from .loop import GIVE_UP, container

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .loop import Run

    Build: TypeAlias = Callable[[bytes, int, int], Any]

_MOST_REMEMBERED = 4096
_USUAL = ("file_index", "line", "func")
_header = Struct("9B").unpack_from
_new = object.__new__


def run_for(tag: int, field: Field) -> Run | None:
    """For frames of a file's index, a line, and maybe a function's name."""
    if not holds_frames(field):
        return None
    cls: Any = field.message

    def run(held: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        into = container(held, field)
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
        except GIVE_UP:
            pass
        return p

    return run


def stacks_builder(field: Field, build: Build) -> Build | None:
    """For a waiting map from names to stacks. Thousands of nodes share a few dozen stacks.

    `build` is the general way. Each distinct stack is read by it once, and is then copied.
    """
    stack: Any = field.message
    frames = describe(stack).by_attribute.get("file_line_cols") if stack else None
    if not (
        isinstance(field.key, String) and frames and holds_frames(frames) and field.number < 16
    ):
        return None
    frame: Any = frames.message

    def values_of(m: Any) -> list[tuple[int, int, str]] | None:
        """A stack's frames as tuples, if it holds nothing more."""
        each = [vars(one) for one in m.file_line_cols]
        if list(vars(m)) == ["file_line_cols"] and all(tuple(one) == _USUAL for one in each):
            return [tuple(one.values()) for one in each]
        return None

    def build_stacks(b: bytes, p: int, end: int) -> Any:
        into: dict[str, Any] = {}
        known: dict[bytes, Any] = {}
        while p < end:
            start = p
            q, p = decode_span(b, p + 1, end)
            at = q + 2 + b[q + 1] if p - q > 2 and b[q] == 1 << 3 | LEN and b[q + 1] < 128 else p
            values = known.get(rest := b[at:p])
            if values is not None and (name := b[q + 2 : at]).isascii():
                m = into[name.decode()] = _new(stack)
                m.__dict__["file_line_cols"] = copies = []
                for file_index, line, func in values:
                    one = _new(frame)
                    one.file_index = file_index
                    one.line = line
                    one.func = func
                    copies.append(one)
                continue
            if len(known) >= _MOST_REMEMBERED:  # The stacks do not recur, so this cannot pay.
                return into | build(b, start, end)
            ((key, m),) = build(b, start, p).items()
            into[key] = m
            # The rest of the entry must be the value alone, or it might hold another key.
            is_value = at < p and b[at] == 2 << 3 | LEN and decode_span(b, at + 1, p)[1] == p
            known[rest] = values_of(m) if is_value else None
        return into

    return build_stacks
