"""Protobuf's text format, as in .pbtxt files."""

from __future__ import annotations

import re

from .._core.schema.descriptor import describe
from .._formats.printing import printed
from .._formats.reading import as_text
from ..errors import DecodeError
from ..wire import MAX_DEPTH, MAX_SIZE
from .parser import Parser
from .printer import Printer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeVar

    from .._core.schema.message import Message
    from ..wire import Buffer

    M = TypeVar("M", bound=Message)

__all__ = ["decode", "decode_each", "encode", "separator"]


def encode(m: Message, *, drop_unknown: bool = False) -> str:
    """`m` as text that `decode` reads back to the same bytes. Raises EncodeError.

    Unknown fields are printed by number. Other parsers refuse that, so `drop_unknown` omits them.
    """
    return printed(m, Printer(drop_unknown).run)


def decode(
    text: str | Buffer,
    message_type: type[M],
    *,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Parse `text` as one message. A DecodeError gives the line and column."""
    describe(message_type)
    return Parser(as_text(text, max_size)).run(message_type, max_depth)


def separator(number: int) -> str:
    """The comment line that opens message `number` of several. The first has none."""
    return f"# ---- message {number} ----\n" if number > 1 else ""


def decode_each(
    text: str | Buffer,
    message_type: type[M],
    *,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[M]:
    """Parse each of the messages between `separator` lines."""
    lines = 0
    for part in re.split(r"# ---- message \d+ ----[ \t\r]*$", as_text(text, max_size), flags=re.M):
        try:
            yield decode(part, message_type, max_depth=max_depth)
        except DecodeError as error:
            error.line = (error.line or 1) + lines
            raise
        lines += part.count("\n")
