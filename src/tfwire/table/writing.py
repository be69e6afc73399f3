"""Rows as CSV and as JSON Lines."""

from __future__ import annotations

import json
import math
import pickle
import re
from binascii import b2a_base64
from collections.abc import Callable, Collection, Iterable
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from ..errors import DecodeError, printable, quote
from .reading import Row, batches_of

MOST_COLUMNS = 16_384  # A spreadsheet has no more.

_HELD = 1 << 20  # A table of fewer bytes needs no temporary file.
_MOST_CELLS = 1 << 16  # How many are formatted at once.
_BYTES = "base64:"
# What a spreadsheet would run, and what would pass for bytes. Marks that are already there count
# too, so that taking one off always gives the text back.
_needs_mark = re.compile(rf"'*(?:[\t\r]|\s*[-+=@\uff0d\uff0b\uff1d\uff20]|{_BYTES})").match
_needs_quotes = re.compile(r'[",;\t\r\n]').search
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def _base64(value: object) -> str:
    if not isinstance(value, bytes):
        raise TypeError(f"a cell holds Python's numbers, text, bytes or lists, not {quote(value)}")
    return b2a_base64(value, newline=False).decode()


def _encoder(ensure_ascii: bool) -> Callable[[Any], str]:
    return json.JSONEncoder(
        ensure_ascii=ensure_ascii,
        check_circular=False,
        allow_nan=False,
        separators=(",", ":"),
        default=lambda value: {"base64": _base64(value)},
    ).encode


_AS_IT_IS, _ESCAPED = _encoder(False), _encoder(True)


def _json(value: Any) -> str:
    try:
        text = _AS_IT_IS(value)
    except ValueError:
        text = _AS_IT_IS(value := _with_words(value))
    is_plain = "\x7f" not in text if text.isascii() else text.isprintable()
    return text if is_plain else _ESCAPED(value)


def _with_words(value: Any) -> Any:
    """JSON has no NaN and no infinity, so they become the strings that protobuf's JSON has."""
    if isinstance(value, dict):
        return {name: _with_words(each) for name, each in value.items()}
    if isinstance(value, (list, tuple)):
        return list(map(_with_words, value))
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value


def write_json_lines(stream: TextIO, rows: Iterable[dict[str, Any]]) -> None:
    """Write rows as they are read. Bytes that are not text become `{"base64": ...}`."""
    for batch in batches_of(rows):
        # One call for many rows is quicker than one for each, so a marker shows where they part.
        parted: list[Any] = ["\0"] * (2 * len(batch) - 1)
        parted[::2] = batch
        lines = _json(parted)[1:-1].split(',"\\u0000",')
        stream.write("\n".join(lines if len(lines) == len(batch) else map(_json, batch)) + "\n")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text


def _text(text: str) -> str:
    if text.isalnum():
        return text
    if not text.isprintable():  # Only a name can hold one. A value that does is bytes.
        text = _CONTROL.sub(lambda found: printable(found[0]), text)
    return _quoted("'" + text if _needs_mark(text) else text) or '""'


def _other(cell: Any) -> str:
    return _text(cell) if isinstance(cell, str) else _quoted(_json(cell))


_CELLS: dict[type, Callable[[Any], str]] = {
    int: repr,
    float: repr,
    str: _text,
    bytes: lambda value: _BYTES + _base64(value),
    type(None): lambda _: "",
}


def write_csv(stream: TextIO, rows: Iterable[dict[str, Any]]) -> int:
    """Write a header and the rows, or on an error nothing. Returns how many cells got a `'`.

    Any record may bring a new column, so a long table waits in a temporary file until the end.
    """
    columns: dict[str, None] = {}
    marks: list[int] = []
    with SpooledTemporaryFile(_HELD) as spool:
        batches = 0
        for batch in batches_of(rows):
            names = getattr(rows, "columns", None) or sorted(set().union(*batch) - columns.keys())
            columns.update(dict.fromkeys(names))
            if len(columns) > MOST_COLUMNS:
                raise DecodeError(f"there are over {MOST_COLUMNS:,} columns", code="wide")
            step = _MOST_CELLS // (len(columns) or 1)
            for at in range(0, len(batch), step):
                pickle.dump((len(columns), _lines(batch[at : at + step], columns, marks)), spool)
                marks[:] = [sum(marks)]
                batches += 1
        if not (header := getattr(rows, "columns", None) or columns):
            return 0
        stream.write(",".join(_cells(list(header), marks)) + "\n")
        spool.seek(0)
        for width, lines in (pickle.load(spool) for _ in range(batches)):
            ending = "," * (len(header) - max(width, 1)) + "\n"
            if len(header) == 1:  # Readers skip a blank line.
                lines = [line or '""' for line in lines]
            stream.write(ending.join(lines) + ending)
    return sum(marks)


def _lines(batch: list[Row], columns: Collection[str], marks: list[int]) -> list[str]:
    cells = [_cells([row.get(name) for row in batch], marks) for name in columns]
    return list(map(",".join, zip(*cells, strict=True))) if cells else [""] * len(batch)


def _cells(column: list[Any], marks: list[int]) -> Iterable[str]:
    """`marks` gets the number of cells that are given one."""
    types = set(map(type, column))
    if types <= {int, float}:
        return map(repr, column)
    if str in types:  # Most columns of text repeat a few values.
        texts = {text: _text(text) for text in {each for each in column if type(each) is str}}
        marked = {text for text, cell in texts.items() if "'" in cell[:2] and _needs_mark(text)}
        marks += [sum(type(each) is str and each in marked for each in column)] if marked else []
        if len(types) == 1:
            return map(texts.__getitem__, column)
    return [_CELLS.get(type(cell), _other)(cell) for cell in column]
