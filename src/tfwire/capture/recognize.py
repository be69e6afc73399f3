"""Deciding an input's form and framing.

Looks alone mislead: binary can be printable, and hex is also base64. So each form that the input
could be in is tried under each framing, and the reading that makes the best messages wins.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import islice

from ..errors import DecodeError
from ..wire import MAX_SIZE
from .detect import CLEAR, best_fits, is_unmistakable, parse_as_some_type
from .fit import is_well_formed
from .framing import raw_frames
from .inflate import GZIP_MAGIC, inflate_start

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .detect import Types

FORMS = ("binary", "gzip", "hex", "hexdump", "base64", "escaped", "text", "json")
HEAD = 1 << 16

# How good a reading is.
NONSENSE, WELL_FORMED, DAMAGED_FIT, FIT = range(4)

_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0e-\x1f]").search
_OPENING = re.compile(
    r"""(?P<json>\{\s*(?:"|\}|$))
    | [A-Za-z_]\w*\s*(?:[:{<]|\[\s*[{<])  # A field of the text format,
    | \d+\s*[{<] | \d+:\s                # or one by number,
    | \[[\w./]+\]\s*:?\s*[{<] | $       # or an Any, or nothing but comments.
    """,
    re.X,
).match


@dataclass(slots=True)
class Reading:
    """One way to take an input. Each chunk is a message, or a stream of them if framed."""

    form: str
    chunks: list[bytes]
    framing: str = "none"
    quality: int = NONSENSE
    score: float = 0.0
    evidence: int = 0  # How many fields fitted.
    types: Types = ()  # Set where finding the reading left no doubt of the type.


def looks_like_text(head: bytes) -> bool:
    """No tag starts with a byte of a BOM, so one settles it."""
    return head[:2] in (b"\xff\xfe", b"\xfe\xff") or not _CONTROL(head[:4096])


def read_as(form: str, chunks: list[bytes], types: Types, framing: str | None) -> Reading:
    """The best reading of `chunks` under `framing`, or under any."""
    start = next((chunk[:2] for chunk in chunks if chunk), b"")
    if start == GZIP_MAGIC and len(chunks) == 1:
        return Reading(form, chunks, quality=FIT)
    # No tag is 0 or 1, nor a padded 0, so gRPC's flags rule a bare message out.
    is_grpc = start[:1] in (b"\0", b"\1") or start == b"\x80\0"
    best = None
    for each in [framing] if framing else ["grpc-web" if is_grpc else "none", "delimited"]:
        reading = _rate(Reading(form, chunks, each), types)
        if best and best.quality == WELL_FORMED and reading.quality != FIT:
            continue
        if best is None or (reading.quality, reading.score) > (best.quality, best.score):
            best = reading
        if best.evidence >= CLEAR or (best.quality == FIT and (best.score == 1 or is_grpc)):
            break
    assert best is not None
    return best


def _rate(reading: Reading, types: Types) -> Reading:
    messages, whole = _first_messages(reading)
    filled = [data for data in messages if len(data)]
    whole = whole and all(map(is_well_formed, filled))
    fits = [fits[0] for data in filled[:2] if (fits := best_fits(data, types))]
    # Almost any bytes start with a plausible length, so a delimited stream needs more to show.
    needed = 2 if reading.framing == "delimited" and not whole else 1
    if not types and len(fits) == len(filled) == 1 and is_unmistakable(fits[0]):
        reading.types = [fits[0].cls]
    reading.evidence = sum(fit.good for fit in fits)
    if reading.evidence >= needed:
        reading.quality = FIT if whole else DAMAGED_FIT
        reading.score = sum(fit.score for fit in fits) / len(filled[:2])
    elif whole and (filled or (messages and reading.framing != "delimited")):
        reading.quality = WELL_FORMED
    return reading


def _first_messages(reading: Reading) -> tuple[list[bytes], bool]:
    """A sample of the messages, and whether their framing was sound."""
    if reading.framing == "none":
        return reading.chunks[:64], True
    messages = []
    for chunk in reading.chunks[:16]:
        for frame in islice(raw_frames(chunk[:HEAD], reading.framing, MAX_SIZE), 64):
            if not frame.trailer:
                messages.append(inflate_start(frame.data) if frame.compressed else frame.data)
            if frame.damage or (frame.compressed and not is_well_formed(messages[-1])):
                # Where only the sample stopped short, a message that ends in one piece is no worse.
                cut_by_us = (
                    len(chunk) >= HEAD
                    and frame.data
                    and (reading.framing != "delimited" or messages[1:])
                )
                return messages[:-1] if cut_by_us and messages[1:] else messages, bool(cut_by_us)
    return messages, True


def recognize(
    data: bytes, types: Types, form: str | None, framing: str | None, max_size: int
) -> Reading:
    """The best reading of the whole input. Raises DecodeError if it is text that has a fault."""
    if form in ("binary", "gzip") or (form is None and not looks_like_text(data[:4096])):
        return read_as("binary", [data], types, framing)
    from .._formats import as_text

    text = as_text(data, max_size)
    binary = None
    if form is None and is_well_formed(data, None):
        binary = read_as("binary", [data], types, framing)
    best, error = None, None
    for name in [form] if form else _forms_of(text):
        try:
            for reading in _readings(name, text, types, framing, max_size):
                if best is None or (reading.quality, reading.score) > (best.quality, best.score):
                    best = reading
        except DecodeError as fault:
            # A fault in the likelier form says more than nonsense from a less likely one.
            error = error or (fault if best is None else None)
        # Hex is valid base64 too, but real base64 of any length is never all hex digits.
        if best and (best.quality == FIT or (name == "hex" and (best.quality or len(text) > 16))):
            break
    if binary and binary.quality == FIT and best and best.quality == FIT:
        raise DecodeError(f"this reads well both as binary and as {best.form}; choose with --from")
    # Digits are well-formed fields too, so short of a fit that alone does not make hex binary.
    to_beat = best.quality if best else WELL_FORMED if error else NONSENSE
    speaks_for_binary = data[:1] in b"\t\n\r" or (best and best.form == "base64" and not form)
    if binary and binary.quality > to_beat and (binary.quality == FIT or speaks_for_binary):
        return binary
    if error and (best is None or best.quality == NONSENSE):
        raise error
    if best is None and form:
        raise DecodeError(f"the input is not {form}")
    is_prose = (
        best
        and best.form == "base64"
        and not form
        and " " in text.strip()[:60].partition("\n")[0].strip()
    )
    if best is None or (best.quality == NONSENSE and is_prose):
        return read_as("binary", [data], types, framing)
    return best


def _forms_of(text: str) -> list[str]:
    """The forms that `text` could be in, likeliest first."""
    start = "\n".join(line.partition("#")[0] for line in text[:HEAD].splitlines())
    opening = _OPENING(start.lstrip())
    pasted = ["hexdump", "hex", "escaped", "base64"]
    if opening and opening["json"]:
        return ["json"]
    if not opening:
        return pasted
    # Hex with colons, and a dump's offset, open as a field and its colon would.
    if re.match(r"\s*(?:[0-9a-fA-F]{1,2}:[0-9a-fA-F]{1,2}:|[0-9a-fA-F]{7,}:)", start):
        return [*pasted, "text"]
    return ["text", *pasted[:3]]


def _readings(
    form: str, text: str, types: Types, framing: str | None, max_size: int
) -> Iterator[Reading]:
    if form in ("text", "json"):
        from .. import json
        from .. import text as text_format
        from .._encode import encode

        each = json.decode_each if form == "json" else text_format.decode_each
        messages = parse_as_some_type(lambda cls: list(each(text, cls)), types)
        yield Reading(
            form, list(map(encode, messages)), "none", FIT, 1.0, types=[type(messages[0])]
        )
        return
    from . import hexdump, pasted

    if form != "escaped":  # Web pages paste their spaces as non-breaking ones.
        text = text.replace("\xa0", " ")
    if form == "hexdump":
        dumps = hexdump.read_dump(text, max_size)
        options = [dumps] if dumps else []
    else:
        readers = {
            "hex": pasted.read_hex,
            "base64": pasted.read_base64,
            "escaped": pasted.read_escaped,
        }
        options = readers[form](text)
    for chunks in options:
        if chunks:
            yield read_as(form, chunks, types, framing)
