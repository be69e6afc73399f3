"""Bytes spelt as text: hex, dumps, decimal, base64 and escaped strings.

Each reader gives the possible readings of some text, likeliest first; a reading is a list of
messages. It gives none if the text is not in its form, and raises if it is but has a fault.
"""

from __future__ import annotations

import re
from binascii import a2b_base64

from ..errors import DecodeError, error_in_text
from ..text.literals import hide_escaped_quotes, unescape
from ..wire import check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    Readings: TypeAlias = list[list[bytes]]


_WRAP_WIDTHS = (32, 60, 64, 72, 76, 80, 100, 120, 128)  # xxd, OpenSSL, MIME and terminals.
_NOT_HEX = re.compile(r"""[^0-9a-fA-FxX\s,:;"'\[\](){}-]""").search
_NOT_BASE64 = re.compile(r"""[^A-Za-z0-9+/_=\s,"'-]""").search
_C_ARRAY = re.compile(r"[^{}]*=\s*\{([^{}]*)\}[^{}]*").fullmatch
_HEX_PUNCTUATION = str.maketrans(dict.fromkeys(":;\"'[](){}-", " "))
_BYTES = {str(number): number & 255 for number in range(-128, 256)}
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_BETWEEN_STRINGS = re.compile(r"[\s,+\\]*[bB]?").fullmatch


def _by_lines(text: str, convert: Callable[[str], bytes]) -> Readings:
    """One message wrapped over lines, or one to each line and comma, as tshark prints them."""
    parts = [part for part in map(str.strip, text.replace(",", "\n").split("\n")) if part]
    width = len(parts[0]) if parts else 0
    wrapped = (
        all(len(part) == width for part in parts[:-1]) and len(parts[-1:] and parts[-1]) <= width
    )
    spaced = any(" " in part for part in parts[:64])
    ways: list[Callable[[], list[bytes]]]
    ways = [lambda: [convert((" " if spaced else "").join(parts))]] if "," not in text else []
    if len(parts) > 1 or not ways:
        ways.append(lambda: list(map(convert, parts)))
    if not spaced and not (wrapped and width in _WRAP_WIDTHS):
        ways.reverse()
    readings, errors = [], []
    for way in ways:
        try:
            readings.append(way())
        except DecodeError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    return readings


def read_hex(text: str) -> Readings:
    array = _C_ARRAY(text) if "=" in text else None
    text = array[1] if array else text
    if _NOT_HEX(text):
        return []
    if re.match(r"\s*\d{1,9}\t\w{4}", text):
        raise DecodeError("there is a column before the hex; have tshark print one field alone")
    text = text.lower().replace("\t", " ")
    if re.search(r"x(?:(?<!0x)|(?<=\w0x))", text):
        return []
    # tshark separates bytes with colons or not at all, and then a line is a whole message.
    by_lines = "0x" not in text and re.search(r"\w{3}|:", text)
    text = text.replace("0x", "")
    if not by_lines:
        return [[_unhex(text.replace(",", " ").translate(_HEX_PUNCTUATION))]]
    return _by_lines(text.replace(":\n", "\n").replace(":\r\n", "\n"), _unhex_line)


def _unhex_line(text: str) -> bytes:
    return _unhex(text.translate(_HEX_PUNCTUATION))


def _unhex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        groups = text.split()
    if any(len(group) % 2 and (len(group) > 1) for group in groups):
        raise DecodeError("the hex has an odd number of digits; it may have been cut off")
    return bytes.fromhex("".join(group.zfill(2) for group in groups))


def read_decimal(text: str) -> Readings:
    """A list in brackets, as Python, Java and Go print bytes. Java's are signed."""
    listed = re.fullmatch(r"[\[{]([-0-9,\s]+)[\]}]", text.strip())
    numbers = listed[1].replace(",", " ").split() if listed else []
    if not numbers or not _BYTES.keys() >= set(numbers):
        return []
    return [[bytes(map(_BYTES.__getitem__, numbers))]]


def read_base64(text: str) -> Readings:
    if _NOT_BASE64(text):
        return []
    text = text.replace("-", "+").replace("_", "/").replace('"', "").replace("'", "")
    return _by_lines(text, _unbase64)


def _unbase64(text: str) -> bytes:
    # gRPC-Web's text mode pads each chunk of a stream, so padding may fall anywhere.
    chunks = "".join(text.split()).split("=")
    if any(len(chunk) % 4 == 1 for chunk in chunks):
        raise DecodeError(
            "the base64 has a character too many or too few; it may have been cut off"
        )
    return b"".join(a2b_base64(chunk + "==") for chunk in chunks if chunk)


def read_escaped(text: str) -> Readings:
    """Python's `b'...'` and C's strings, with any label or brackets around them."""
    if "\\" not in text and not re.match(r"""[^"']*\b[bB]["']""", text):
        return []
    is_bare = text.lstrip().startswith("\\")
    text = hide_escaped_quotes(text)
    strings = list(_QUOTED.finditer(text))
    if is_bare or not (strings or '"' in text or "'" in text):
        return [[_unescape("".join(line.strip() for line in text.splitlines()), text, 0)]]
    if not strings:
        raise error_in_text("the string does not end on its line", text, len(text.rstrip()))
    if "\n" in text[: strings[0].start()].strip() or text[strings[-1].end() :].strip("]),; \t\r\n"):
        return []
    is_list = text.lstrip().startswith("[")
    messages: list[list[bytes]] = [[]]
    for before, string in zip([None, *strings], strings, strict=False):
        between = text[before.end() : string.start()] if before else ""
        if not _BETWEEN_STRINGS(between):
            return []
        # Adjoining strings are one, but TensorFlow separates a tensor's elements with spaces.
        if "," in between or (before and is_list):
            messages.append([])
        messages[-1].append(_unescape(string[0][1:-1], text, string.start()))
    return [[b"".join(parts) for parts in messages]]


def _unescape(body: str, text: str, start: int) -> bytes:
    try:
        return unescape(body)
    except DecodeError as error:
        raise error_in_text(error.reason, text, start) from None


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
