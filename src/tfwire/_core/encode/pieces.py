"""Output in the making.

It is a `str` with one character a byte, because Python joins text faster than bytes and an ASCII
string needs no conversion. Where a payload is large, it is `Pieces`, which adds up and measures as
a `str` does but copies nothing until the end.
"""

from __future__ import annotations

from operator import itemgetter

from ...wire import encode_varint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CHAR = [chr(n) for n in range(256)]
LARGE = 4096


class _Varints(dict):  # type: ignore[type-arg]
    """Those of one and two bytes, each made when it is first needed."""

    def __missing__(self, number: int) -> str:
        if not 0 <= number < 16384:
            raise KeyError(number)
        spelt = self[number] = encode_varint(number).decode("latin-1")
        return spelt


SHORT_VARINTS = _Varints()


def looked_up(table: Any, keys: Any) -> Any:
    """`[table[key] for key in keys]`, in half the time."""
    return itemgetter(*keys)(table) if len(keys) > 1 else [table[key] for key in keys]


class Pieces:
    """`parts` are text, buffers, and more of these."""

    __slots__ = ("parts", "size")

    def __init__(self, parts: list[Any], size: int) -> None:
        self.parts, self.size = parts, size

    def __len__(self) -> int:
        return self.size

    def __add__(self, other: Any) -> Pieces:
        return Pieces([self, other], self.size + len(other))

    def __radd__(self, other: str) -> Pieces:
        return Pieces([other, self], len(other) + self.size)

    def encode(self, encoding: str) -> bytes:
        buffers, waiting = [], [self]
        while waiting:
            part: Any = waiting.pop()
            if type(part) is Pieces:
                waiting += part.parts[::-1]
            else:
                buffers.append(part.encode(encoding) if type(part) is str else part)
        return b"".join(buffers)


def payload(raw: Any) -> Any:
    """Bytes as output."""
    return Pieces([raw], len(raw)) if len(raw) >= LARGE else str(raw, "latin-1")


def joined(parts: list[Any]) -> Any:
    """A list of output as one. A long one is not copied again at each level above it."""
    try:
        out = "".join(parts)
    except TypeError:
        return Pieces(parts, sum(map(len, parts)))
    return out if len(out) < 16 * LARGE else payload(out.encode("latin-1"))


def head(heads: list[str], number: int) -> str:
    """A tag and a length or varint. `heads` holds those of one byte, and then the tag alone."""
    if number < 128:
        return heads[number]
    if number < 16384:
        return f"{heads[128]}{CHAR[number & 127 | 128]}{CHAR[number >> 7]}"
    return heads[128] + encode_varint(number).decode("latin-1")
