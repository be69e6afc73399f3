"""A direct path for a whole input that is ASCII, of a type that holds only text.

Names and small clusters are such inputs. Every tag, length and key in them is one byte and every
string is valid, so the input is decoded once and then only sliced. At anything else this gives up.
"""

from __future__ import annotations

from .._ascii_shape import ENTRIES, STRINGS, ascii_shapes
from .._descriptor import describe
from ..wire import LEN
from .copier import initializer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_new = object.__new__


def ascii_reader(cls: Any) -> Callable[[bytes, str, int, int], Any] | None:
    """If `cls` has the shape: a function of `(bytes, the same as text, start, end)`.

    It gives the message, or None if the fields are not just those of `cls`, in number order.
    """
    shapes = ascii_shapes(describe(cls))
    if not shapes or cls is not describe(cls).cls:
        return None
    rows: list[tuple[int, int, str, Any]] = [
        (f.number << 3 | LEN, shape, f.attribute, f.message and ascii_reader(f.message))
        for f, shape in shapes
    ]
    fill = initializer(cls)

    def read_ascii(b: bytes, text: str, p: int, end: int) -> Any:
        m = _new(cls)
        fill(m)
        try:
            for tag, shape, name, read_child in rows:
                into = getattr(m, name)
                if shape == STRINGS:
                    while p < end and b[p] == tag:
                        q = p + 2
                        p = q + b[p + 1]
                        into.append(text[q:p])
                    continue
                while p < end and b[p] == tag:
                    q = p + 2
                    p = q + b[p + 1]
                    if shape == ENTRIES:
                        if b[q] != 8 or b[q + 2] != 18 or (at := q + 4) + b[q + 3] != p:
                            return None
                        into[b[q + 1]] = text[at:p]
                    elif not read_child:
                        setattr(m, name, text[q:p])
                    elif (child := read_child(b, text, q, p)) is None:
                        return None
                    else:
                        into.append(child)
        except IndexError:
            return None
        return m if p == end else None

    return read_ascii
