"""Reading Examples from files and from records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike
from struct import Struct
from typing import TYPE_CHECKING, Any, TypeVar

from .._core import FLOAT, INT64, Descriptor, Message, decode, describe
from ..errors import DecodeError, in_file
from ..tf.example import Example
from ..wire import LEN, decode_field
from .converting import to_dict
from .direct import FLOATS, INTS, STRING, STRINGS, Convert, DirectReader, split_strings

if TYPE_CHECKING:
    from ..capture.source import Reader

M = TypeVar("M", bound=Message)

_TO_LIST: dict[int, Convert] = {
    STRING: lambda value: [value],
    STRINGS: split_strings,
    FLOATS: FLOAT.decode_packed,
    INTS: INT64.decode_packed,
}
_ONE_FLOAT = Struct("<f").unpack


def _one_float(raw: bytes) -> list[float]:
    (value,) = _ONE_FLOAT(raw)
    return [value] if value == value else FLOAT.decode_packed(raw)  # That keeps a NaN's bits.


def _to_list(sort: int, size: int) -> Convert:
    return _one_float if (sort, size) == (FLOATS, 4) else _TO_LIST[sort]


def read(
    *sources: str | PathLike[str] | Reader | Iterable[Any], ignore_unknown: bool = False
) -> Iterator[dict[str, list[Any]]]:
    """`to_dict` of each record in some TFRecord files, folders of them or binary streams.

    A source may also be an iterable of those, of Examples' bytes, or of frames. Raises DecodeError
    on damage, and unless `ignore_unknown` on a record that holds anything else.
    """
    if any(isinstance(each, (bytes, bytearray, memoryview)) for each in sources):
        raise TypeError("expected a path, a binary stream or a list of records, got bytes")
    return _read(chain.from_iterable([s] if _is_file(s) else s for s in sources), ignore_unknown)  # type: ignore[misc]


def _is_file(source: object) -> bool:
    return isinstance(source, (str, PathLike)) or hasattr(source, "read")


def _read(records: Iterable[Any], ignore_unknown: bool) -> Iterator[dict[str, list[Any]]]:
    read_directly = DirectReader(_to_list).read
    for number, record in enumerate(records, 1):
        data = getattr(record, "data", record)
        if type(data) is not bytes and _is_file(data):
            yield from _read_files(data, ignore_unknown)
            continue
        if damage := getattr(record, "damage", None):
            raise damage
        if getattr(record, "trailer", False):
            continue
        if (found := read_directly(data)) is None:
            try:
                m = decode(data, Example) if ignore_unknown else decode_strictly(data, Example)
            except DecodeError as error:
                error.context = f"record {number}"
                raise
            found = to_dict(m)
        yield found


def _read_files(source: Any, ignore_unknown: bool) -> Iterator[dict[str, list[Any]]]:
    from ..capture import read_frames
    from ..capture.shards import shards_of

    if hasattr(source, "read"):
        yield from _read(read_frames(source, "tfrecord"), ignore_unknown)
        return
    for path in shards_of(source, logs=False):
        with open(path, "rb") as file, in_file(path):
            yield from _read_files(file, ignore_unknown)


def decode_strictly(data: Any, cls: type[M]) -> M:
    """As `decode`, but an unknown field at any depth is an error."""
    m = decode(data, cls)
    if _holds_more(bytes(data), describe(cls), 0, len(data)):
        guess = "; is it a SequenceExample?" * bool(m.unknown_fields and cls is Example)
        raise DecodeError("it holds more than an Example does" + guess)
    return m


def _holds_more(b: bytes, schema: Descriptor, p: int, end: int) -> bool:
    """Whether there is an unknown field at any depth. `decode` drops those of a map's entry."""
    while p < end:
        if b[p] in (0x0A, 0x12, 0x1A) and b[p + 1] < 128:  # Nearly every field of these types.
            number, wire_type, start = b[p] >> 3, LEN, p + 2
            stop = p = start + b[p + 1]
        else:
            number, wire_type, _, start, stop, p, _ = decode_field(b, p, end)
        field = schema.by_number.get(number)
        if not (field and field.accepts(wire_type)):
            return True
        if field.nested_type and _holds_more(b, field.nested_type, start, stop):
            return True
    return False
