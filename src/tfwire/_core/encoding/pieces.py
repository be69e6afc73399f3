"""An output buffer that defers concatenation.

It is `bytes` or a `bytearray`. Where a payload is large it is `Pieces`, which adds up and measures
as bytes do but copies nothing until the end.
"""

from __future__ import annotations

from functools import lru_cache
from operator import itemgetter

from ..descriptors.varints import encode_varint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGE = 4096


class Pieces:
    """`parts` are buffers, and more of these."""

    __slots__ = ("parts", "size")

    def __init__(self, parts: list[Any], size: int) -> None:
        self.parts, self.size = parts, size

    def __len__(self) -> int:
        return self.size

    def __add__(self, other: Any) -> Pieces:
        return Pieces([self, other], self.size + len(other))

    def __radd__(self, other: Any) -> Pieces:
        return Pieces([other, self], len(other) + self.size)

    def __iadd__(self, other: Any) -> Pieces:
        # Many small parts are gathered in one, so that they take no more memory than their bytes.
        self.size += (size := len(other))
        if size >= LARGE or type(other) is Pieces:
            self.parts.append(other)
        elif type(self.parts[-1]) is _Gathered:
            self.parts[-1] += other
        else:
            self.parts.append(_Gathered(other))
        return self

    def __bytes__(self) -> bytes:
        buffers, stack = [], [self]
        while stack:
            part: Any = stack.pop()
            if type(part) is Pieces:
                stack += part.parts[::-1]
            else:
                buffers.append(part)
        return b"".join(buffers)


class _Gathered(bytearray):
    """A buffer of our own, which is therefore safe to add to."""


def uncopied(raw: Any) -> Any:
    """Output that will not be copied again at each level above it, if it is large."""
    return raw if len(raw) < LARGE or type(raw) is Pieces else Pieces([raw], len(raw))


def delimited(tag: bytes, payload: Any) -> Any:
    """A tag, a length and a payload."""
    size = len(payload)
    head = tag + encode_varint(size)
    return head + payload if size < LARGE else Pieces([head, payload], len(head) + size)


@lru_cache(maxsize=256)
def heads_of(tag: bytes) -> list[bytes]:
    """`tag` followed by each one-byte varint. The list is shared, so it must not be changed."""
    return [tag + encode_varint(n) for n in range(128)]


@lru_cache(maxsize=16)
def text_heads(tag: int) -> list[str]:
    """As `heads_of`, for a one-byte tag and as text, which the fast paths join quickly."""
    return [chr(tag) + chr(n) for n in range(128)]


def looked_up(table: Any, keys: Any) -> Any:
    """`[table[key] for key in keys]`, in half the time."""
    return itemgetter(*keys)(table) if len(keys) > 1 else [table[key] for key in keys]


class _TextVarints(dict):  # type: ignore[type-arg]
    """The varints of one and two bytes, as text. Each is made when it is first needed."""

    def __missing__(self, number: int) -> str:
        if not 0 <= number < 16384:
            raise KeyError(number)
        encoded = self[number] = encode_varint(number).decode("latin-1")
        return encoded


TEXT_VARINTS = _TextVarints()
