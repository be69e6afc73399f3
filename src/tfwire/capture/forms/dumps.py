"""Dumps: rows of an offset and then cells, as xxd, hexdump, od, tcpdump and PowerShell print.

There is one reader for them all. The first row shows what a cell may be. Each way to read cells and
offsets is then tried, and stands only if every row starts where the one before it ended.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ...errors import DecodeError
from ...wire import check_size
from .table import Decoded

_LONGEST_LINE = 2048
_OFFSET = re.compile(r"[ \t]*(?:0x)?([0-9a-f]{4,16})(:|(?=\s)|$)", re.I).match
_FIRST = re.compile(
    r"^[ \t]*(?:0x)?[0-9a-f]{4,16}(?::\s|\s\s|\t|(?<=000\w{3}) |(?<=000\w{4}) )\s*(?:[0-9a-f]|\\)",
    re.I | re.M,
).search
_CHARACTERS = {
    f"\\{letter}": code for letter, code in zip("0abtnvfr", b"\0\a\b\t\n\v\f\r", strict=True)
}
_CHARACTERS |= {"": 32} | {chr(n): n for n in range(33, 127)} | {f"{n:03o}": n for n in range(256)}


class Layout(NamedTuple):
    """How a row reads. A cell holds `size` bytes in `base`; base 0 is the characters of `od -c`."""

    row: re.Pattern[str]  # Matches all the cells, and none of the text beside them.
    base: int
    size: int
    is_little_endian: bool
    radix: int  # Of the offsets.

    def read(self, cells: str) -> bytes:
        if self.base == 0:
            return bytes(_CHARACTERS[cells[at : at + 4].strip()] for at in range(0, len(cells), 4))
        if self.base != 16:
            numbers = (int(cell, self.base) for cell in cells.split())
            mask = 256**self.size - 1
            return b"".join((n & mask).to_bytes(self.size, "little") for n in numbers)
        if self.is_little_endian:
            return b"".join(bytes.fromhex(cell)[::-1] for cell in cells.split())
        return bytes.fromhex(cells)


def read_dump(text: str, max_size: int) -> Iterator[Decoded]:
    """The bytes of each dump in `text`; a new one starts where the offset returns to zero."""
    first = _FIRST(text, 0, 1024)
    if not first:
        return
    found, errors = [], []
    for layout in _layouts(text[first.start() : first.start() + 2 * _LONGEST_LINE]):
        try:
            chunks = _read(text, first.start(), layout, max_size)
        except DecodeError as error:
            errors.append(error)
            continue
        if chunks not in found:
            found.append(chunks)
            yield Decoded(chunks)
    if errors and not found:
        raise max(errors, key=lambda error: error.line or len(text))


def _layouts(start: str) -> Iterator[Layout]:
    """The ways that the first row may read, likeliest first."""
    line, *later = filter(str.strip, start.split("\n"))
    offset = _OFFSET(line)
    assert offset is not None
    has_colon, body = bool(offset[2]), line[offset.end() :]
    radixes = [16] if has_colon else [16, 8, 10]
    cells = re.match(r"\s+([0-9a-f]+)(\s*)", body, re.I)
    width = len(cells[1]) if cells else 0
    if cells and width % 2 == 0:
        gap = len(cells[2]) if len(cells[2]) == 4 and not has_colon else 1
        following = _OFFSET(later[0]) if later else None
        stride = int(following[1], 16) - int(offset[1], 16) if following else 0
        # Only the next offset tells the cells from text that follows after a single space.
        most = -(-2 * stride // width) if stride > 0 else _LONGEST_LINE
        orders = [False] if width == 2 else [not has_colon, has_colon] if width <= 16 else [False]
        for radix in radixes:
            for order in orders:
                row = _hex_row(width, gap, most, has_colon, order)
                yield Layout(row, 16, width // 2, order, radix)
    if not has_colon:
        for pattern, base, size in [
            (r"(?: [0-7]{6}\b)+", 8, 2),
            (r"(?: [0-3][0-7]{2}\b)+", 8, 1),
            (r"(?: +-?\d{1,3}\b)+", 10, 1),
            (r"(?: [ \\0-3][ \\0-7].)+", 0, 1),
        ]:
            row = re.compile(rf"({pattern})(?:\s*$|  >)")
            yield from (Layout(row, base, size, True, radix) for radix in (8, 16, 10))


def _hex_row(width: int, gap: int, most: int, has_colon: bool, is_little: bool) -> re.Pattern[str]:
    digit = "[0-9a-fA-F]"
    cell = f"{digit}{{{width}}}"
    # A last cell may be short: flush left, or in a little-endian dump flush right.
    sizes = range(2, width, 2)
    short = "|".join(" " * (gap + is_little * (width - n)) + f"{digit}{{{n}}}" for n in sizes)
    more = f"(?: {{{gap}}}{cell}\\b){{0,{most - 1}}}" + (f"(?:(?:{short})\\b)?" if short else "")
    if width == 2 and most > 8:  # There may be a wider gap, or a dash, after the eighth byte.
        second = f"(?:(?:  |-){cell}\\b(?: {cell}\\b){{0,7}})"
        more = f"(?:(?: {cell}){{7}}{second}|{more})" if not has_colon else more
    return re.compile(rf"\s+({cell}{more}|{digit}{{2,{width}}})(?:\s|$)")


def _read(text: str, start: int, layout: Layout, max_size: int) -> list[bytes]:
    dumps: list[bytes] = []
    out, row, base, repeats, stray = bytearray(), b"", None, False, None
    number = text.count("\n", 0, start)
    for found in re.compile(r".*\n?").finditer(text, start):
        number += 1
        line = found[0].rstrip()
        opening = _OFFSET(line) if len(line) <= _LONGEST_LINE else None
        cells = opening and layout.row.match(line, opening.end())
        if not opening or not (cells or opening.end() == len(line)):
            repeats |= line.strip() == "*"
            if line.strip() not in ("", "*") and not line.endswith((":", "$", "%", "#", ">")):
                stray = stray or _fault("expected an offset and then bytes in hex", number)
            continue
        offset = -1
        with suppress(ValueError):
            offset = int(opening[1], layout.radix)
        # A new dump starts here, and words may stand between two.
        if (base is None and not stray) or (offset == 0 and out):
            if out:
                dumps.append(bytes(out))
                max_size -= len(out)
            out, base, stray = bytearray(), offset, None
        if stray or base is None:
            break
        missing = offset - base - len(out)
        if repeats and row and missing > 0 and missing % len(row) == 0:
            check_size(offset - base, max_size, "the dump")
            out += row * (missing // len(row))
        elif layout.is_little_endian and -layout.size < missing < 0 and not any(out[missing:]):
            del out[missing:]  # The last word was padded.
        elif layout.base == 0 and 0 < missing <= 16 - len(row):
            out += b" " * missing  # Spaces are blank cells, which an editor may strip.
        elif missing:
            expected = format(base + len(out), {16: "x", 8: "o", 10: "d"}[layout.radix])
            raise _fault(f"expected the offset {expected}; lines are missing", number)
        repeats = False
        try:
            row = layout.read(cells[1]) if cells else b""
        except (ValueError, KeyError):
            raise _fault("a cell is not a whole number of bytes", number) from None
        out += row
    if stray:
        raise stray
    return [*dumps, bytes(out)]


def _fault(reason: str, line: int) -> DecodeError:
    return DecodeError(reason, line=line, column=1)
