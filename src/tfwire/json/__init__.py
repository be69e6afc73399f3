"""The proto3 JSON mapping. Of the well-known types, only `Any` has its special form."""

from __future__ import annotations

import json

from .._core.schema.descriptor import describe
from .._formats.printing import printed
from .._formats.reading import as_text
from ..errors import DecodeError, error_in_text
from ..wire import MAX_DEPTH, MAX_SIZE
from .parser import Parser
from .printer import Printer
from .syntax import documents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeVar

    from .._core.schema.message import Message
    from ..wire import Buffer

    M = TypeVar("M", bound=Message)

__all__ = ["decode", "decode_each", "encode"]


def encode(m: Message, *, indent: int | None = None, drop_unknown: bool = False) -> str:
    """`m` as ASCII JSON that `decode` reads back to the same bytes. Raises EncodeError.

    What the mapping cannot hold goes under the key "@unknown". Other parsers refuse that, so
    `drop_unknown` omits it.
    """
    compact = printed(m, Printer(drop_unknown).run)
    return compact if indent is None else json.dumps(json.loads(compact), indent=indent)


def decode(
    text: str | Buffer,
    message_type: type[M],
    *,
    ignore_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> M:
    """Parse `text` as one message. A DecodeError gives the path, or the line and column.

    A key or an enum name that the schema lacks is an error, unless `ignore_unknown` is set.
    """
    describe(message_type)
    text = as_text(text, max_size)
    found = documents(text)
    _, document = next(found)
    for start, _ in found:
        raise error_in_text("more follows the end of the document", text, start)
    return Parser(ignore_unknown).run(document, message_type, max_depth, len(text))


def decode_each(
    text: str | Buffer,
    message_type: type[M],
    *,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
) -> Iterator[M]:
    """Parse each of several documents that follow one another, as in JSON Lines."""
    text = as_text(text, max_size)
    for number, (_, document) in enumerate(documents(text), 1):
        try:
            yield Parser(False).run(document, message_type, max_depth, len(text))
        except DecodeError as error:
            error.context = f"document {number}" if number > 1 else ""
            raise
