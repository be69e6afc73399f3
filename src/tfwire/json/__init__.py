"""Protobuf's JSON mapping, with the special forms of the well-known types."""

from __future__ import annotations

from .._core.decode import decode as decode_bytes
from .._core.schema.descriptor import describe
from .._formats.reading import as_text
from ..errors import DecodeError, error_in_text
from ..wire import MAX_DEPTH, MAX_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeVar

    from .._core.schema.message import Message
    from .._core.schema.registry import Registry
    from .._formats.reading import TextWriter
    from ..wire import Buffer

    M = TypeVar("M", bound=Message)

__all__ = ["decode", "decode_each", "encode", "write"]


def encode(
    m: Message,
    *,
    indent: int | None = None,
    drop_unknown: bool = False,
    sort: bool = False,
    schema: Registry | None = None,
) -> str:
    """`m` as ASCII JSON that `decode` reads back to the same bytes. Raises EncodeError.

    What the mapping cannot hold goes under the key "@unknown". Other parsers refuse that, so
    `drop_unknown` omits it. `sort` prints maps by key. The type in an `Any` is looked up in
    `schema`, or else in `m`'s own.
    """
    from .printer import Printer

    pieces: list[str] = []
    Printer(pieces.append, schema, indent=indent, drop_unknown=drop_unknown, sort=sort).run(m)
    return "".join(pieces)


def write(
    stream: TextWriter,
    m: Message,
    *,
    indent: int | None = None,
    drop_unknown: bool = False,
    sort: bool = False,
    schema: Registry | None = None,
) -> None:
    """As `encode`, but to a text stream as it goes."""
    from .printer import Printer

    Printer(stream.write, schema, indent=indent, drop_unknown=drop_unknown, sort=sort).run(m)


def decode(
    text: str | Buffer,
    message_type: type[M],
    *,
    ignore_unknown: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> M:
    """Parse `text` as one message. A DecodeError gives the path, or the line and column.

    A key or an enum name that the schema lacks is an error, unless `ignore_unknown` is set.
    """
    from .parser import parse
    from .syntax import documents

    descriptor, text = describe(message_type), as_text(text, max_size)
    found = documents(text)
    data = parse(next(found)[1], descriptor, schema, max_depth, ignore_unknown)
    for start, _ in found:
        raise error_in_text("more follows the end of the document", text, start)
    return decode_bytes(data, message_type, max_depth=max_depth)


def decode_each(
    text: str | Buffer,
    message_type: type[M],
    *,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> Iterator[M]:
    """Parse each of several documents that follow one another, as in JSON Lines."""
    from .parser import parse
    from .syntax import documents

    for number, (_, document) in enumerate(documents(as_text(text, max_size)), 1):
        try:
            data = parse(document, describe(message_type), schema, max_depth)
            yield decode_bytes(data, message_type, max_depth=max_depth)
        except DecodeError as error:
            error.context = f"document {number}" if number > 1 else ""
            raise
