"""The functions that `tfwire.text` exports."""

from __future__ import annotations

import re
from functools import cache

from .._core import as_type, describe
from .._formats.reading import as_text
from ..errors import DecodeError
from ..wire import MAX_DEPTH, MAX_SIZE
from .printer import Printer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, TextIO, TypeVar

    from .._core import Message, Registry
    from ..wire import Buffer

    M = TypeVar("M", bound=Message)


@cache
def _parser() -> Any:
    """It is imported on first use, because printing need not wait for its patterns to compile."""
    from .parser import parse

    return parse


def encode(
    m: Message, *, drop_unknown: bool = False, sort: bool = False, schema: Registry | None = None
) -> str:
    """`m` in the text format, which `decode` reads back. Raises EncodeError.

    Unknown fields are printed by number. Other parsers refuse that, so `drop_unknown` omits them.
    `sort` prints maps by key. The type in an `Any` is looked up in `schema`, or else in `m`'s own.
    """
    return Printer(None, schema, drop_unknown, sort).run(m)


def write(
    stream: TextIO,
    m: Message,
    *,
    drop_unknown: bool = False,
    sort: bool = False,
    schema: Registry | None = None,
) -> None:
    """As `encode`, but to a text stream as it goes. On an EncodeError, nothing is written."""
    Printer(stream.write, schema, drop_unknown, sort).run(m)


def decode(
    text: str | Buffer,
    message_type: type[M],
    *,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> M:
    """Parse `text` as one message. A DecodeError gives the line and column.

    `partial` lets required fields be missing.
    """
    m = _parser()(as_text(text, max_size), describe(message_type), schema, max_depth, partial)
    return as_type(m, message_type)


def separator(number: int) -> str:
    """The comment line that opens message `number` of several. The first has none."""
    return f"# ---- message {number} ----\n" if number > 1 else ""


def decode_each(
    text: str | Buffer,
    message_type: type[M],
    *,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> Iterator[M]:
    """Parse each of the messages between `separator` lines."""
    lines = 0
    for part in re.split(
        r"^[ \t]*# ---- message \d+ ----[ \t\r]*$", as_text(text, max_size), flags=re.M
    ):
        try:
            yield decode(part, message_type, partial=partial, max_depth=max_depth, schema=schema)
        except DecodeError as error:
            error.line = error.line and error.line + lines
            raise
        lines += part.count("\n")
