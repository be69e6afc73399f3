"""Bytes as numbers: bare hex, and the lists that programming languages print."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...errors import DecodeError, count
from .lines import by_lines
from .table import Decoded

_LONGEST_LABEL = 300
_BLOCK = 1 << 16
_BYTES = {str(number): number & 255 for number in range(-128, 256)}
_NOT_HEX = re.compile(r"""[^0-9a-fA-FxX\s,:;"'\[\](){}-]""").search
_HEX_PUNCTUATION = str.maketrans(dict.fromkeys(":;\"'[](){}-", " "))
# Node's way to say that it has shortened a list, and NumPy's.
_MORE = r"(?:\.\.\.\s*(?P<more>\d{1,12}) more \w+\s*|(?P<gap>\.\.\.[-\d\s,]*))?"
_DECIMALS = re.compile(rf"[\[{{(](?P<list>[\s-]*\d[-\d\s,]*){_MORE}[\]}})]")
_HEX_LIST = re.compile(
    rf"(?:[\[{{(]|<\w*Buffer)(?P<list>(?<=r)[\da-f\s]+|\s*0x[\da-fx\s,]+){_MORE}[\]}})>]", re.I
)
_INDEXED = re.compile(r'\{\s*"0"\s*:[\s\d":,]+\}').fullmatch


def _labelled(pattern: re.Pattern[str], text: str) -> tuple[str, DecodeError | None] | None:
    """The one list in `text`, whatever short words stand around it, and any sign of a cut.

    That reads `[]byte{...}`, `Uint8Array(3) [...]`, `char m[] = {...};` and the like.
    """
    opener = re.compile(r"[\[{(<]")
    starts = (found.start() for found in opener.finditer(text, 0, _LONGEST_LABEL))
    lists = [found for start in starts if (found := pattern.match(text, start))]
    found = max(lists, key=lambda each: len(each["list"]), default=None)
    if not found or len(after := text[found.end() :]) > _LONGEST_LABEL:
        return None
    if any(len(other["list"].split(",")) > 2 for other in lists if other is not found):
        return None  # Taking one list of several would lose the rest.
    if any("," in other["list"].rstrip(", ") for other in pattern.finditer(after)):
        return None
    if not (found["more"] or found["gap"]):
        return found["list"], None
    missing = count(int(found["more"]), "more byte") if found["more"] else "the middle"
    reason = f"the paste is cut off: what printed it left out {missing}; print it as hex or base64"
    return found["list"], DecodeError(reason, code="cut")


def read_decimal(text: str, max_size: int) -> Iterator[Decoded]:
    """A list of bytes in decimal. Java's are signed."""
    text, damage = text.strip(), None
    if _INDEXED(text):  # A Uint8Array in JSON.
        text = re.sub(r'"\d+"\s*:|[{}]', "", text)
    elif found := _labelled(_DECIMALS, text):
        text, damage = found
    elif "," not in text[:16]:
        return
    data, start = bytearray(), 0
    gap = re.compile(r"[\s,]|\Z")
    while start < len(text):  # In blocks, because a list of words takes 15 times their size.
        end = next(gap.finditer(text, min(start + _BLOCK, len(text)))).end()
        try:
            data.extend(map(_BYTES.__getitem__, text[start:end].replace(",", " ").split()))
        except KeyError:
            return
        start = end
    if data:
        yield Decoded([bytes(data)], damage=damage)


def is_postgres(text: str) -> bool:
    """Whether each line is a `bytea` as PostgreSQL prints it, with one `\\x` before all its hex."""
    return bool(re.fullmatch(r"""(?:\s*["']?\\\\?x[\da-f]{4,}["']?(?:::bytea)?)+\s*""", text, re.I))


def read_hex(text: str, max_size: int) -> Iterator[Decoded]:
    """Hex with any punctuation. Bytes that are set apart need no leading zero."""
    if is_postgres(text):
        text = re.sub(r"\\+[xX]|::bytea", "", text)
    if _NOT_HEX(text):
        if not (found := _labelled(_HEX_LIST, text.strip())):
            return
        yield Decoded(
            [_unhex(found[0].lower().replace("0x", "").replace(",", " "))], damage=found[1]
        )
        return
    if re.match(r"\s*\d{1,9}\t\w{4}", text):
        raise DecodeError("there is a column before the hex; have tshark print one field alone")
    text = text.lower().replace("\t", " ")
    if re.search(r"x(?:(?<!0x)|(?<=\w0x))", text):
        return
    # Commas part whole messages in tshark's output, and single bytes in a list.
    is_list = "," in text and not re.search(r"[\da-f]{3}|:", text[:_BLOCK])
    text = text.replace("0x", "").replace(":\n", "\n")
    if is_list:
        yield Decoded([_unhex(text.replace(",", " "))])
        return
    lines = [
        line
        for line in map(str.strip, text.replace(",", "\n").split("\n"))
        if line.strip("[](){};")
    ]
    gap = " " * any(" " in line for line in lines[:64])
    yield from by_lines(lines, _unhex, gap=gap, apart="," in text)


def _unhex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        text = text.translate(_HEX_PUNCTUATION)
    if re.search(r"\b\w\b", text):
        text = re.sub(r"\b(?=\w\b)", "0", text)
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise DecodeError("the hex has an odd number of digits; it may have been cut off") from None
