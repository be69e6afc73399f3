"""Reading Examples from files and from records."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from os import PathLike
from struct import Struct
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .._core import FLOAT, INT64, Descriptor, Message, decode, describe
from ..errors import DecodeError, Notice, in_file
from ..tf.example import Example
from ..wire import LEN, decode_field
from .converting import to_dict
from .fast_path import FLOATS, INTS, STRING, STRINGS, Convert, FastReader, split_strings

if TYPE_CHECKING:
    from ..capture.input import Input
    from ..capture.locating.location import Location
    from ..capture.source import Reader

M = TypeVar("M", bound=Message)

_TO_LIST: dict[int, Convert] = {
    STRING: lambda value: [value],
    STRINGS: split_strings,
    FLOATS: FLOAT.decode_packed,
    INTS: INT64.decode_packed,
}
_BYTES = (bytes, bytearray, memoryview)
_ONE_FLOAT = Struct("<f").unpack


def _one_float(raw: bytes) -> list[float]:
    (value,) = _ONE_FLOAT(raw)
    return [value] if value == value else FLOAT.decode_packed(raw)  # That keeps a NaN's bits.


def to_list(sort: int, size: int) -> Convert:
    return _one_float if (sort, size) == (FLOATS, 4) else _TO_LIST[sort]


def read(
    *sources: str | PathLike[str] | bytes | Reader | Iterable[Any],
    ignore_unknown: bool = False,
    salvage: bool = False,
    on_note: Callable[[DecodeError | Notice], object] | None = None,
) -> Iterator[dict[str, list[Any]]]:
    """`to_dict` of each record in some files, folders of them, bytes or binary streams.

    A source may also be an iterable of paths and streams, of Examples' bytes, or of frames. Raises
    DecodeError on damage, and unless `ignore_unknown` on a record that holds anything else. Each
    Notice goes to `on_note`, which by default warns. With `salvage`, so does each such error.
    """
    reader = _Reader(ignore_unknown, salvage, on_note or warn)
    given: Any = sources
    return chain.from_iterable(
        reader.files(each) if _is_file(each) or isinstance(each, _BYTES) else reader.records(each)
        for each in given
    )


def warn(notice: DecodeError | Notice) -> None:
    warnings.warn(str(notice), stacklevel=2)


def report_on(
    locations: Iterable[Location], on_note: Callable[[DecodeError | Notice], object], salvage: bool
) -> None:
    """Pass on what was found in the folders. A missing shard is raised, unless `salvage`."""
    for each in locations:
        if each.missing and not salvage:
            raise each.missing
        for notice in filter(None, [*each.notices, each.missing]):
            on_note(notice)


def _is_file(source: object) -> bool:
    return isinstance(source, (str, PathLike)) or hasattr(source, "read")


class _Reader(NamedTuple):
    ignore_unknown: bool
    salvage: bool
    on_note: Callable[[DecodeError | Notice], object]

    def records(self, records: Iterable[Any], path: str = "") -> Iterator[dict[str, list[Any]]]:
        read_fast = FastReader(to_list).read
        for number, record in enumerate(records, 1):
            if type(data := record) is not bytes:
                if _is_file(data := getattr(record, "data", record)):
                    yield from self.files(data)
                    continue
                if damage := getattr(record, "damage", None):
                    self.report(damage, path)
                if damage or getattr(record, "trailer", False):
                    continue
            if (found := read_fast(data)) is None:
                try:
                    found = to_dict(
                        (decode if self.ignore_unknown else decode_strictly)(data, Example)
                    )
                except DecodeError as error:
                    error.context = f"record {number}"
                    self.report(error, path)
                    continue
            yield found

    def report(self, damage: DecodeError, path: str) -> None:
        if not self.salvage:
            raise damage
        self.on_note(in_file(path).named(damage))

    def files(self, source: Any) -> Iterator[dict[str, list[Any]]]:
        from ..capture import Capture
        from ..capture.locating.location import DATASET, locate_all

        (location,) = locate_all([source], [DATASET], names=True)
        report_on([location], self.on_note, self.salvage)
        location = location._replace(is_records=True, missing=None)
        framing = "tfrecord" if self.salvage else None  # Its first record may be the damaged one.
        with Capture([location], Example, framing=framing, force=True) as capture:
            for each in capture.inputs():
                yield from self.records(_records(each), each.path or "")


def _records(source: Input) -> Iterator[Any]:
    """Each record, as bytes or as a Payload."""
    return chain.from_iterable(getattr(part, "messages", (part,)) for part in source.parts())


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
