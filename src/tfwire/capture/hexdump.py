"""Reading dumps with an offset column: xxd, hexdump, tcpdump and Wireshark."""

from __future__ import annotations

import re

from ..errors import DecodeError
from ..wire import check_size

_OFFSET = r"[ \t]*(?:0x)?([0-9a-f]{4,16})"
# Groups have one space between them. Without a colon, there may be two after the eighth byte.
_ROW = re.compile(
    _OFFSET + r"(?::\s+([0-9a-f]+(?: [0-9a-f]+)*)"
    r"|\s+((?:[0-9a-f]{2} ){8}(?: [0-9a-f]{2}){1,8}|[0-9a-f]{2,4}(?: [0-9a-f]{2,4})*))"
    r"(?:\s\s|\t|\s\||\s?$)",
    re.I,
).match
_LONGEST_LINE = 2048
_END = re.compile(_OFFSET + r"\s*", re.I).fullmatch
_FIRST = re.compile(
    r"^[ \t]*(?:0x)?[0-9a-f]{4,16}(?::\s|\s\s|\t|(?<=000\w{3}) |(?<=000\w{4}) )\s*[0-9a-f]{2}",
    re.I | re.M,
).search


def read_dump(text: str, max_size: int) -> list[bytes] | None:
    """The bytes of each dump in `text`; a new one starts where the offset returns to zero."""
    first = _FIRST(text, 0, 1024)
    if not first:
        return None
    dumps: list[bytearray] = []
    base = total = 0
    row, repeats, is_words = b"", False, False
    skipped = text.count("\n", 0, first.start())  # A prompt, or a title.
    for number, line in enumerate(text[first.start() :].split("\n"), skipped + 1):
        match = len(line) <= _LONGEST_LINE and (_END(line) or _ROW(line))
        if not match:
            repeats |= line.strip() == "*"
            if line.strip() in ("", "*") or line.rstrip().endswith((":", "$", "%", "#", ">")):
                continue
            raise DecodeError("expected an offset and then bytes in hex", line=number, column=1)
        offset = int(match[1], 16)
        if not dumps or (offset == 0 and dumps[-1]):
            total += len(dumps[-1]) if dumps else 0
            dumps.append(bytearray())
            base = offset
        out = dumps[-1]
        missing = offset - base - len(out)
        if repeats and row and missing > 0 and missing % len(row) == 0:
            check_size(total + offset - base, max_size, "the dump")
            out += row * (missing // len(row))
        elif missing == -1 and is_words:
            del out[-1]
            is_words = False
        elif missing:
            reason = (
                f"expected the hex offset {base + len(out):x}; lines are missing, or not in hex"
            )
            raise DecodeError(reason, line=number, column=1)
        repeats = False
        if match.lastindex != 1:
            groups = match[match.lastindex or 0].split()
            # Plain `hexdump` prints little-endian words, and pads an odd length.
            is_words = match.lastindex == 3 and len(groups[0]) == 4
            try:
                row = b"".join(bytes.fromhex(group)[:: -1 if is_words else 1] for group in groups)
            except ValueError:
                raise DecodeError("a byte is not two hex digits", line=number, column=1) from None
            out += row
    return list(map(bytes, dumps))
