"""An Example or a SequenceExample as a row."""

from __future__ import annotations

import re
from struct import Struct
from typing import Any

from .._core import FLOAT, INT64
from .._formats.floats import shortest_single
from ..example.converting import values_of
from ..example.fast_path import FLOATS, INTS, STRING, STRINGS, Convert, FastReader, split_strings
from ..example.reading import decode_strictly, to_list
from ..tf.example import SequenceExample
from ..wire import decode_varints

# Text has no control character but tabs and line ends. Most arrays of small numbers are UTF-8 too.
_has_control = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]").search


class Dataset:
    """Reads records of either type: on the wire, an Example is a SequenceExample's context."""

    def __init__(self, lists: bool) -> None:
        self._cell = _list if lists else _cell
        self._read_fast = FastReader(_to_list if lists else _to_cell).read

    def add_rows(self, data: bytes, rows: list[dict[str, Any]]) -> None:
        """Add the one row of a record. Raises DecodeError."""
        rows.append(self._read_fast(data) or self._row_of(decode_strictly(data, SequenceExample)))

    def _row_of(self, m: SequenceExample) -> dict[str, Any]:
        context = m.context.feature if m.context else {}
        sequences = m.feature_lists.feature_list if m.feature_lists else {}
        row = {name: self._cell(values_of(feature)) for name, feature in context.items()}
        for name, steps in sequences.items():
            column = name
            while column in row or (column != name and column in sequences):
                column += "[]"
            row[column] = [self._cell(values_of(step)) for step in steps.feature]
        return row


def _list(values: list[Any]) -> list[Any]:
    if values and type(values[0]) is not int:
        return list(map(shortest_single if type(values[0]) is float else _text_or_bytes, values))
    return values


def _cell(values: list[Any]) -> Any:
    return _list(values)[0] if len(values) == 1 else _list(values)


def _few_ints(raw: bytes) -> Any:
    """Under ten bytes, a lone varint cannot be negative or too large, so it needs no check."""
    values = decode_varints(raw)
    return values[0] if len(values) == 1 else values


def _text_or_bytes(value: bytes) -> str | bytes:
    try:
        text = value.decode()
    except UnicodeDecodeError:
        return value
    return text if text.isprintable() or not _has_control(text) else value


_TO_CELL: dict[int, Convert] = {
    STRING: _text_or_bytes,
    STRINGS: lambda raw: _cell(split_strings(raw)),
    FLOATS: lambda raw: _cell(FLOAT.decode_packed(raw)),
    INTS: lambda raw: _cell(INT64.decode_packed(raw)),
}
_ONE_FLOAT = Struct("<f").unpack
_BY_SIZE: dict[tuple[int, int], Convert] = {
    (FLOATS, 4): lambda raw: shortest_single(_ONE_FLOAT(raw)[0]),
    (INTS, 1): {bytes([number]): number for number in range(128)}.__getitem__,
} | {(INTS, size): _few_ints for size in range(2, 10)}


def _to_cell(sort: int, size: int) -> Convert:
    return _BY_SIZE.get((sort, size), _TO_CELL[sort])


def _to_list(sort: int, size: int) -> Convert:
    exact = to_list(sort, size)
    return exact if sort == INTS else lambda raw: _list(exact(raw))
