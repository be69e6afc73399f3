"""Deciding an input's form, through any layers of spelling and compression.

Looks alone mislead: binary can be printable, and hex is also base64. So each form that the input
could be in is tried, and the reading that makes the best messages wins.
"""

from __future__ import annotations

import re

from ..errors import DecodeError
from .detect import has_control, parse_as_some_type
from .diagnose import refuse_foreign, refuse_tf_config
from .inflate import GZIP_MAGIC, inflate
from .reading import FIT, HEAD, NONSENSE, WELL_FORMED, Reading, could_be_binary, read_as

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .detect import Types

FORMS = ("binary", "gzip", "hex", "hexdump", "decimal", "base64", "escaped", "text", "json")

_MOST_LAYERS = 4
_BLANK = rb"(?:\xef\xbb\xbf)?[ \t\r\n]*|\xff\xfe|\xfe\xff"
_OPENING = re.compile(
    r"""(?P<json>\{\s*(?:"|\}|$))
    | [A-Za-z_]\w*\s*(?:[:{<]|\[\s*[{<])  # A field of the text format,
    | \d+\s*[{<] | \d+:\s                # or one by number,
    | \[[\w./]+\]\s*(?::\s*)?[{<] | $  # or an Any, or nothing but comments.
    """,
    re.X,
).match


def looks_like_text(data: bytes) -> bool:
    """No tag starts with a byte of a BOM, so one settles it."""
    return data[:2] in (b"\xff\xfe", b"\xfe\xff") or not has_control(data, 0, 4096)


def _is_ascii_text(data: bytes) -> bool:
    return looks_like_text(data) and data[:64].removeprefix(b"\xef\xbb\xbf").isascii()


def unwrap(
    data: bytes, types: Types, form: str | None, framing: str | None, max_size: int
) -> tuple[Reading, DecodeError | None]:
    """The innermost reading, whose form is like `base64+gzip`, and any damage to compression."""
    layers: list[str] = []
    damage = None
    for _ in range(_MOST_LAYERS):
        if form != "binary" and re.fullmatch(_BLANK, data):
            raise damage or DecodeError("the input is empty")
        reading = _recognize(data, types, form, framing, max_size)
        layers += [] if reading.form == "binary" else [reading.form]
        inner = reading.chunks[0] if len(reading.chunks) == 1 and form != "binary" else b""
        if inner[:2] == GZIP_MAGIC:
            layers.append("gzip")
            data, cut = inflate(inner, max_size)
            damage = damage or cut
        elif form == "gzip":
            raise DecodeError("the input is not gzip")
        elif (
            reading.form != "binary"
            and reading.quality < FIT
            and inner[8:]
            and _is_ascii_text(inner)
        ):
            data = inner  # Such as base64 printed as Python's bytes, or a .pbtxt in base64.
        else:
            reading.form = "+".join(layers) or "binary"
            return reading, damage
        form = None
    raise DecodeError("the input is compressed or spelt too many times over")


def _recognize(
    data: bytes, types: Types, form: str | None, framing: str | None, max_size: int
) -> Reading:
    if form in ("binary", "gzip") or (form is None and not looks_like_text(data)):
        return read_as("binary", [data], types, framing)
    if form in (None, "json"):
        refuse_tf_config(data)
    spelt, fault = _best_spelling(data, types, form, framing, max_size)
    if form is None and could_be_binary(data):
        binary = _as_printable_binary(data, types, framing)
        if binary.quality == FIT and spelt and spelt.quality == FIT and any(spelt.chunks):
            raise DecodeError(f"this reads well as binary and as {spelt.form}; choose with --from")
        # Digits are well-formed fields too, so that alone does not make hex binary.
        is_likely = data[:1] in b"\t\n\r" or not spelt or spelt.form == "base64"
        if binary.quality == FIT or (is_likely and not fault and binary.beats(spelt)):
            return binary
    if spelt and spelt.quality:
        return spelt
    refuse_foreign(data)
    if fault or (form and not spelt):
        raise fault or DecodeError(f"the input is not {form}")
    binary = spelt or _as_printable_binary(data, types, framing)
    # With a type given, what opens as field 1 does is left to the decoder to explain.
    if not (spelt or binary.quality or (types and data[:1] == b"\n")) and _is_ascii_text(data):
        raise DecodeError(
            "this is text, but not hex, base64, an escaped string, text format or JSON; "
            "name its form with --from to see where it departs from that"
        )
    return binary


def _as_printable_binary(data: bytes, types: Types, framing: str | None) -> Reading:
    reading = read_as("binary", [data], types, framing)
    # Even a run of spaces is a well-formed delimited stream.
    return (
        reading if reading.quality == FIT else read_as("binary", [data], types, framing or "none")
    )


def _best_spelling(
    data: bytes, types: Types, form: str | None, framing: str | None, max_size: int
) -> tuple[Reading | None, DecodeError | None]:
    """The best reading of `data` as text, and the fault in its likeliest form if that had one."""
    from .._formats.reading import as_text

    text = as_text(data, max_size)
    best, fault = None, None
    for name in [form] if form else _forms_of(text):
        try:
            for reading in _readings(name, text, types, framing, max_size):
                best = reading if reading.beats(best) else best
        except DecodeError as error:
            fault = fault or (None if best else error)
        # Hex is valid base64 too, but real base64 of any length is never all hex digits.
        is_hex = best and name == "hex" and (best.quality >= WELL_FORMED or len(text) > 16)
        if is_hex or (best and (best.quality == FIT or name == "decimal" == best.form)):
            break
    return best, None if best and best.quality > NONSENSE else fault


def _forms_of(text: str) -> list[str]:
    """The forms that `text` could be in, likeliest first."""
    start = "\n".join(line.partition("#")[0] for line in text[:HEAD].splitlines())
    opening = _OPENING(start.lstrip())
    pasted = ["hexdump", "decimal", "hex", "escaped"]
    if opening and opening["json"]:
        return ["json"]
    if not opening:
        # Any words are base64 too, but base64 has no spaces inside a line.
        return pasted if re.search(r"\w +\w", start[:4096]) else [*pasted, "base64"]
    # Hex with colons, and a dump's offset, open as a field and its colon would.
    if re.match(r"\s*(?:[0-9a-fA-F]{1,2}:[0-9a-fA-F]{1,2}:|[0-9a-fA-F]{7,}:)", start):
        return [*pasted, "text"]
    return ["text", *pasted]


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
    from . import pasted

    if form != "escaped":  # Web pages paste their spaces as non-breaking ones.
        text = text.replace("\xa0", " ")
    if form == "hexdump":
        dumps = pasted.read_dump(text, max_size)
        options = [dumps] if dumps else []
    else:
        readers = {
            "hex": pasted.read_hex,
            "decimal": pasted.read_decimal,
            "base64": pasted.read_base64,
            "escaped": pasted.read_escaped,
        }
        options = readers[form](text)
    for chunks in options:
        if chunks:
            yield read_as(form, chunks, types, framing)
