"""The table of forms."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from typing import NamedTuple

from ...errors import DecodeError


class Decoded(NamedTuple):
    """What some text may stand for. Each chunk is a message, or a stream of them."""

    chunks: list[bytes]
    lines: str = ""  # "join" or "split", if its lines could be taken either way.
    is_favoured: bool = False  # Whether the widths and padding of the lines speak for that way.
    damage: DecodeError | None = None  # Set if the text says that it leaves bytes out.


class Form(NamedTuple):
    """`reader` is `module.function`. A form is `telling` if other text seldom looks like it."""

    name: str
    reader: str
    telling: bool = True

    def read(self, text: str, max_size: int) -> Iterator[Decoded]:
        module, function = self.reader.split(".")
        found: Iterator[Decoded] = getattr(import_module(f".{module}", __package__), function)(
            text, max_size
        )
        return found


# Where two read equally well, the earlier is taken.
TABLE = [
    Form("hexdump", "dumps.read_dump"),
    Form("decimal", "numbers.read_decimal"),
    Form("hex", "numbers.read_hex"),
    Form("escaped", "strings.read_escaped"),
    Form("base64", "strings.read_base64", telling=False),
]
FORMS = ("binary", "gzip", "zlib", *(form.name for form in TABLE), "text", "json")
LINES = ("join", "split")
