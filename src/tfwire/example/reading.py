"""Examples' bytes straight to dicts, with no message in between.

The records of a file have the same few features, so nearly every entry opens with bytes that have
been seen before: its tags, its lengths and its name. Those settle all of its structure. This is a
direct path, and holds no rule: what it is unsure of goes to `decode`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from struct import Struct
from typing import Any

from .._core import FLOAT, INT64, Descriptor, decode, describe
from ..errors import DecodeError
from ..tf.example import Example
from ..wire import decode_span, scan
from .converting import to_dict

_BYTES, _FLOATS, _INTS = 0x0A, 0x12, 0x1A
_STRINGS = -1
_HEADS = 10  # A tag and a length each for the entry, its name, its value, the list and its payload.
_MOST_REMEMBERED = 1 << 14
_ONE_FLOAT = Struct("<f").unpack_from


def read(records: Iterable[Any], *, ignore_unknown: bool = False) -> Iterator[dict[str, list[Any]]]:
    """`to_dict` of each record: the bytes of an Example, or a frame that holds them.

    Raises DecodeError on damage, and unless `ignore_unknown` on a record that holds anything else.
    """
    if hasattr(records, "read") or isinstance(records, (str, bytes)):
        raise TypeError('expected records, such as read_frames(file, "tfrecord") gives')
    known: dict[bytes, tuple[str, int, int]] = {}
    for number, record in enumerate(records, 1):
        if damage := getattr(record, "damage", None):
            raise damage
        data = getattr(record, "data", record)
        try:
            found = _direct(data, known) if type(data) is bytes else None
        except (IndexError, ValueError):
            found = None
        yield _decoded(data, number, ignore_unknown) if found is None else found


def _decoded(data: Any, number: int, ignore_unknown: bool) -> dict[str, list[Any]]:
    try:
        m = decode(data, Example)
        if not ignore_unknown and _holds_more(bytes(data), describe(Example), 0, len(data)):
            guess = "; is it a SequenceExample?" * bool(m.unknown_fields)
            raise DecodeError("it holds more than an Example does" + guess)
    except DecodeError as error:
        error.context = f"record {number}"
        raise
    return to_dict(m)


def _holds_more(b: bytes, schema: Descriptor, p: int, end: int) -> bool:
    """Whether there is an unknown field at any depth. `decode` drops those of a map's entry."""
    for found in scan(b, p, end):
        field = schema.by_number.get(found.number)
        if not (field and field.takes(found.wire_type)):
            return True
        if field.inner and _holds_more(b, field.inner, found.start, found.stop):
            return True
    return False


def _direct(b: bytes, known: dict[bytes, tuple[str, int, int]]) -> dict[str, list[Any]] | None:
    p, end = decode_span(b, 1, len(b))
    if b[0] != 0x0A or end != len(b):
        return None
    found: dict[str, list[Any]] = {}
    while p < end:
        at = usual = p + b[p + 3] + _HEADS  # The name's length is the entry's fourth byte.
        entry = known.get(b[p:at])
        if entry is None:
            name, sort, at, stop = _entry(b, p, end)
            if at == usual and len(known) < _MOST_REMEMBERED:
                known[b[p:at]] = name, sort, stop - at
            entry = name, sort, stop - at
        name, sort, size = entry
        p = at + size
        if sort == _INTS:
            found[name] = (
                [b[at]] if size == 1 and b[at] < 128 else list(INT64.decode_packed(b[at:p]))
            )
        elif sort == _BYTES:
            found[name] = [b[at:p]]
        elif sort == _STRINGS:
            found[name] = _strings(b, at, p)
        elif size == 4 and p <= end and (value := _ONE_FLOAT(b, at)[0]) == value:
            found[name] = [value]
        else:
            found[name] = list(FLOAT.decode_packed(b[at:p]))
    return found if p == end else None


def _entry(b: bytes, p: int, end: int) -> tuple[str, int, int, int]:
    """`(name, sort, start, stop)`: of one string or one packed list, or of several strings."""
    at, stop = decode_span(b, p + 1, end)
    start, after = decode_span(b, at + 1, stop)
    kind, kind_stop = decode_span(b, after + 1, stop)
    values, values_stop = decode_span(b, kind + 1, stop)
    sort = b[kind]
    if (b[p], b[at], b[after]) != (0x0A, 0x0A, 0x12) or not stop == kind_stop == values_stop:
        raise ValueError
    if sort not in (_BYTES, _FLOATS, _INTS):
        raise ValueError
    name = b[start:after].decode()
    first, first_stop = decode_span(b, values + 1, stop) if values < stop else (stop, stop)
    if values < stop == first_stop and b[values] == 0x0A:
        return name, sort, first, stop
    if sort == _BYTES or values == stop:
        return name, _STRINGS, values, stop
    raise ValueError


def _strings(b: bytes, p: int, end: int) -> list[bytes]:
    found = []
    while p < end:
        if b[p] != 0x0A:
            raise ValueError
        start, p = decode_span(b, p + 1, end)
        found.append(b[start:p])
    return found
