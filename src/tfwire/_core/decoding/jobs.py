"""The fast paths for `ClusterDef.job`: a map of tasks, and a whole message that is only text."""

from __future__ import annotations

from struct import Struct

from ...wire import LEN
from ..descriptors.descriptor import Field, describe
from ..descriptors.kinds import String
from ..descriptors.text_only import ENTRIES, STRINGS, ascii_shapes
from .loop import FALL_BACK, container

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .loop import FastPath
    from .plan import Plan

_new = object.__new__


def fast_path_for(tag: int, field: Field, plan: Plan) -> FastPath | None:
    """For a map from integers to strings."""
    if not (field.key and field.key.is_plain and isinstance(field.kind, String)):
        return None
    header = Struct("7B").unpack_from

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        into = container(fields, field)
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
        except FALL_BACK:
            pass
        return p

    return fast_path


def ascii_reader(cls: Any) -> Callable[[bytes, str, int, int], Any] | None:
    """If `cls` is only text: a function of `(bytes, the same as text, start, end)`.

    Names and small clusters are ASCII. Every tag, length and key in them is one byte and every
    string is valid, so the input is decoded once and then only sliced.

    It gives the message, or None if the fields are not just those of `cls`, in number order.
    """
    shapes = ascii_shapes(describe(cls))
    if not shapes:
        return None
    rows: list[tuple[int, int, str, Any]] = [
        (f.number << 3 | LEN, shape, f.attribute, f.message and ascii_reader(f.message))
        for f, shape in shapes
    ]

    def read_ascii(b: bytes, text: str, p: int, end: int) -> Any:
        m = _new(cls)
        fields = m.__dict__
        into: Any
        try:
            for tag, shape, name, read_child in rows:
                if shape == STRINGS:
                    into = []
                    while p < end and b[p] == tag:
                        q = p + 2
                        p = q + b[p + 1]
                        into.append(text[q:p])
                elif shape == ENTRIES:
                    into = {}
                    while p < end and b[p] == tag:
                        q = p + 2
                        p = q + b[p + 1]
                        if b[q] != 8 or b[q + 2] != 18 or (at := q + 4) + b[q + 3] != p:
                            return None
                        into[b[q + 1]] = text[at:p]
                elif read_child:
                    into = []
                    while p < end and b[p] == tag:
                        q = p + 2
                        p = q + b[p + 1]
                        if (child := read_child(b, text, q, p)) is None:
                            return None
                        into.append(child)
                elif p < end and b[p] == tag:
                    q = p + 2
                    p = q + b[p + 1]
                    into = text[q:p]
                else:
                    continue
                fields[name] = into
        except IndexError:
            return None
        return m if p == end else None

    return read_ascii
