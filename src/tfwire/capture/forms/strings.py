"""Bytes as strings: base64, and the escaped strings of Python, C and TensorFlow."""

from __future__ import annotations

import re
from binascii import a2b_base64
from collections.abc import Iterator
from itertools import pairwise

from ...errors import DecodeError, error_in_text
from ...text.literals import hide_escaped_quotes, unescape
from ..schemaless.guess import is_message
from .lines import by_lines
from .numbers import is_postgres
from .table import Decoded

_NOT_BASE64 = re.compile(r"""[^A-Za-z0-9+/_=\s,"'-]""").search
_QUOTED = re.compile(r""""[^"\n]*"|'[^'\n]*'""")
_LONGEST_LABEL = 300
_BLOCK = 1 << 20


def read_base64(text: str, max_size: int) -> Iterator[Decoded]:
    """Either alphabet, with or without padding."""
    if "%" in text:  # As in a URL or a form.
        text = re.sub(r"(?i)%(2b|2f|3d|0a|0d)", lambda found: chr(int(found[1], 16)), text)
    # Plain words and hex are valid base64 too, but real base64 is never all hex digits.
    start = text[:4096]
    is_hex = len(text) > 16 and not re.search(r"[^\da-fA-F\s,]", start)
    if is_hex or re.search(r"\w +\w", start) or _NOT_BASE64(text):
        return
    text = text.replace("-", "+").replace("_", "/").replace('"', "").replace("'", "")
    if step := _wrapped_at(text):
        # Whole lines at a time: a list of all the lines would take three times the text.
        starts = range(0, len(text), block := step * 4096)
        yield Decoded(
            [b"".join(_unbase64(text[at : at + block].replace("\n", "")) for at in starts)]
        )
        return
    # Padding belongs to the line before it, and ends what it pads.
    text = re.sub(r"=(?=[^=\s])", "=\n", re.sub(r"\n[ \t]*=", "=", re.sub(r"\n\s*\n", "\n", text)))
    lines = text.replace(",", " ").split()
    apart = "," in text or any(line.endswith("=") for line in lines[:-1])
    yield from by_lines(lines, _unbase64, apart=apart)


def _wrapped_at(text: str) -> int:
    """The length of a line with its end, if long text is plainly one wrapped message. Else 0."""
    step, last = text.find("\n") + 1, len(text) - 100
    ends = text[step - 1 : last : step] if step % 4 == 1 and 8 < step < 200 else ""
    if len(text) < _BLOCK or not ends or ends.strip("\n") or text.count("\n", 0, last) != len(ends):
        return 0
    if text.find("=", 0, len(text) - 4) >= 0 or any(mark in text for mark in ", \t\r"):
        return 0
    if text.count("\n", last, -1) != text[step - 1 + len(ends) * step : -1 : step].count("\n"):
        return 0
    first = map(_unbase64, text[: step * 32].split())
    return 0 if all(is_message(line, 0, len(line)) for line in first) else step


def _unbase64(text: str) -> bytes:
    # gRPC-Web's text mode pads each chunk of a stream, so padding may fall anywhere.
    chunks = text.split("=")
    if any(len(chunk) % 4 == 1 for chunk in chunks):
        raise DecodeError(
            "the base64 has a character too many or too few; it may have been cut off"
        )
    return b"".join(a2b_base64(chunk + "==") for chunk in chunks if chunk)


def read_escaped(text: str, max_size: int) -> Iterator[Decoded]:
    """Quoted strings with any short words around them, such as `tf.Tensor(b'...', shape=())`."""
    has_prefix = re.match(r"""[^"']*\b[bB]["']""", text)
    if ("\\" not in text and not has_prefix) or is_postgres(text):
        return
    is_bare = text.lstrip().startswith("\\")
    text = hide_escaped_quotes(text)

    def convert(body: str, start: int, end: int) -> bytes:
        pieces, at = [], start
        try:
            while at < end:  # In blocks that start at an escape, since unescaping copies often.
                cut = found if (found := body.find("\\", at + _BLOCK, end)) > 0 else end
                pieces.append(unescape(body[at:cut]))
                at = cut
        except DecodeError as error:
            raise error_in_text(error.reason, text, max(start - 1, 0)) from None
        return b"".join(pieces)

    if is_bare or not ('"' in text or "'" in text):
        bare = "".join(line.strip() for line in text.split("\n"))
        yield Decoded([convert(bare, 0, len(bare))])
        return
    # A label may have an apostrophe of its own, as in "can't parse b'...'".
    label = re.match(r"""[^"'\n]*\w'\w[^"'\n]* (?=b["'])""", text[:_LONGEST_LABEL])
    strings = list(_QUOTED.finditer(text, label.end() if label else 0))
    # Beside Python's bytes, a plain string is a label, such as a key or a dtype.
    strings = [s for s in strings if text[s.start() - 1 : s.start()] in ("b", "B")] or strings
    if not strings:
        raise error_in_text("the string does not end on its line", text, len(text.rstrip()))
    before, after = text[: strings[0].start()].strip(), text[strings[-1].end() :].strip()
    is_message_text = "{" in before[:-2] and not before.endswith(("': b", '": b'))
    if len(after) > _LONGEST_LABEL or len(before) > _LONGEST_LABEL or is_message_text:
        return
    if re.search(r"""\b[bB]["']""", after):
        raise error_in_text("the string does not end on its line", text, len(text.rstrip()))
    gaps = [text[a.end() : b.start()].removesuffix("b").strip() for a, b in pairwise(strings)]
    if any(len(gap) > _LONGEST_LABEL for gap in gaps):
        return
    if any("..." in gap for gap in [*gaps, after]):
        raise DecodeError("the paste is cut off: what printed it left out a part", code="cut")
    # Adjoining strings are one, but TensorFlow parts a tensor's elements with spaces alone.
    is_list = re.search(r"\[\s*[bB]?$", before)
    groups = [[convert(text, strings[0].start() + 1, strings[0].end() - 1)]]
    for gap, string in zip(gaps, strings[1:], strict=True):
        if is_list or gap.strip("+\\ \t\nB"):
            groups.append([])
        groups[-1].append(convert(text, string.start() + 1, string.end() - 1))
    if len(groups) < len(strings) and has_prefix and not (any(gaps) or before[:-1]):
        # With no brackets around them, they may as well be what a loop printed.
        yield Decoded(groups[0], "split", is_favoured=True)
        yield Decoded([b"".join(groups[0])], "join")
    else:
        yield Decoded([b"".join(parts) for parts in groups])
