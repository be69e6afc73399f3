"""An Example's bytes straight to a dict, with no message in between.

The records of a file have the same few features, so nearly every entry opens with bytes that have
been seen before: its tags, its lengths and its name. Those settle all of its structure. This
reports no errors: a record with any other layout is left to `decode`.
"""

from __future__ import annotations

from collections.abc import Callable
from struct import error as StructError
from typing import Any, TypeAlias

from ..wire import decode_span

# What a feature's bytes are: one string, packed numbers, or the fields of a list of strings.
STRING, FLOATS, INTS, STRINGS = 0x0A, 0x12, 0x1A, -1

Convert: TypeAlias = Callable[[bytes], Any]

_HEAD = 10  # A tag and a length each for the entry, its name, its value, the list and its payload.
_MOST_REMEMBERED = 1 << 14


class FastReader:
    """`converter` takes the sort and the size of a feature's bytes, and gives what reads them."""

    def __init__(self, converter: Callable[[int, int], Convert]) -> None:
        self._converter = converter
        self._heads: dict[bytes, tuple[str, Convert, int]] = {}

    def read(self, b: Any) -> dict[str, Any] | None:
        """The features of an Example that is canonically encoded, or else None."""
        heads, found, end = self._heads, {}, len(b)
        try:
            if type(b) is not bytes or b[0] != 0x0A:
                return None
            p, stop = (2, 2 + b[1]) if b[1] < 128 else decode_span(b, 1, end)
            while p < end:
                # The name's length comes after the entry's. In a long entry, four take two bytes.
                at = p + b[p + 3] + _HEAD if b[p + 1] < 128 else p + b[p + 4] + _HEAD + 4
                if (head := heads.get(b[p:at])) is None:
                    name, sort, start, after = _entry(b, p, end)
                    head = name, self._converter(sort, after - start), after - start
                    if start == at and len(heads) < _MOST_REMEMBERED:
                        heads[b[p:at]] = head
                    at = start
                name, convert, size = head
                p = at + size
                found[name] = convert(b[at:p])
        except (LookupError, ValueError, StructError):
            return None
        return found if p == stop == end else None


def _entry(b: bytes, p: int, end: int) -> tuple[str, int, int, int]:
    """`(name, sort, start, stop)`: of one string or one packed list, or of several strings."""
    at, stop = decode_span(b, p + 1, end)
    start, after = decode_span(b, at + 1, stop)
    kind, kind_stop = decode_span(b, after + 1, stop)
    values, values_stop = decode_span(b, kind + 1, stop)
    sort = b[kind]
    if (b[p], b[at], b[after]) != (0x0A, 0x0A, 0x12) or not stop == kind_stop == values_stop:
        raise ValueError
    if sort not in (STRING, FLOATS, INTS):
        raise ValueError
    name = b[start:after].decode()
    first, first_stop = decode_span(b, values + 1, stop) if values < stop else (stop, stop)
    if values < stop == first_stop and b[values] == 0x0A:
        return name, sort, first, stop
    if sort == STRING or values == stop:
        return name, STRINGS, values, stop
    raise ValueError


def split_strings(b: bytes) -> list[bytes]:
    """The strings in the fields of a BytesList. Raises ValueError if it holds anything else."""
    found, p, end = [], 0, len(b)
    while p < end:
        if b[p] != 0x0A:
            raise ValueError
        start, p = decode_span(b, p + 1, end)
        found.append(b[start:p])
    return found
