"""Direct paths: tight loops over a run of one field, chosen by the field's shape.

A run takes `(container, b, p, end, depth, memo)` with `p` at a tag, reads as many plain elements as
it can, and returns where it stopped. It holds no rule of its own: at anything unusual or damaged
it stops, and the general loop reads that element.
"""

from __future__ import annotations

from struct import Struct

from .._kinds import Fixed, String
from . import loop
from .message_runs import GIVE_UP, entries_of_messages, frames, messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .loop import Memo

    Run: TypeAlias = Callable[[Any, bytes, int, int, int, Memo], int]


def for_field(tag: int, op: int, arg: Any) -> Run | None:
    """The direct path for a row of the general loop, if its shape has one."""
    if op == loop.ADD_BYTES and isinstance(arg, String):
        return _strings(tag)
    if op == loop.ADD_MESSAGE:
        return frames(tag, arg, messages(tag, arg))
    if op != loop.ADD_ENTRY:
        return None
    key, value = arg.descriptor.fields
    if value.message:
        return entries_of_messages(tag, arg)
    if key.kind.is_plain and isinstance(value.kind, String):
        return _entries_int_to_string(tag)
    if isinstance(key.kind, String) and isinstance(value.kind, Fixed):
        return _entries_string_to_fixed(tag, value.kind)
    return None


def _strings(tag: int) -> Run:
    def run(into: list[str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while p < end and b[p] == tag:
                n = b[p + 1]
                q = p + 2
                if n > 127:
                    if (high := b[q]) > 127:
                        break
                    n += (high << 7) - 128
                    q += 1
                if (stop := q + n) > end:
                    break
                into.append(b[q:stop].decode())
                p = stop
        except GIVE_UP:
            pass
        return p

    return run


def _entries_int_to_string(tag: int) -> Run:
    header = Struct("7B").unpack_from

    def run(into: dict[int, str], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while depth and p < end:
                found, n, key_tag, key, first, second, third = header(b, p)
                stop = p + (n + 2)
                if found != tag or n > 127 or key_tag != 8 or stop > end:
                    break
                if key < 128 and first == 18 and second == n - 4:
                    into[key] = b[p + 6 : stop].decode()
                elif first < 128 <= key and second == 18 and third == n - 5:
                    into[first * 128 + (key - 128)] = b[p + 7 : stop].decode()
                else:
                    break
                p = stop
        except GIVE_UP:
            pass
        return p

    return run


def _entries_string_to_fixed(tag: int, kind: Fixed) -> Run:
    # An entry's length settles its whole layout, so one `unpack` reads it.
    around, value_tag = 3 + kind.size, 16 | kind.wire_type
    layouts = {
        n: (
            Struct(f"<4s{n - around}sB{kind.code}").unpack_from,
            bytes((tag, n, 10, n - around)),
            n + 2,
        )
        for n in range(around, 128)
    }

    def run(into: dict[str, int], b: bytes, p: int, end: int, depth: int, memo: Memo) -> int:
        try:
            while p < end and depth:
                unpack, expected, size = layouts[b[p + 1]]
                opening, key, found, value = unpack(b, p)
                if opening != expected or found != value_tag or (stop := p + size) > end:
                    break
                into[key.decode()] = value
                p = stop
        except GIVE_UP:
            pass
        return p

    return run
