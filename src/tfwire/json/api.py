"""The functions that `tfwire.json` exports."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from json import dumps, loads

from .._core import as_type, describe
from .._formats.reading import as_text
from ..errors import DecodeError, error_in_text, quote
from ..wire import MAX_DEPTH, MAX_SIZE
from .printer import Printer, style_of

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
    from .syntax import document, documents

    return parse, document, documents


def encode(
    m: Message,
    *,
    indent: int | None = None,
    drop_unknown: bool = False,
    sort: bool = False,
    proto_names: bool = False,
    enum_numbers: bool = False,
    defaults: bool = False,
    schema: Registry | None = None,
) -> str:
    """`m` as ASCII JSON, which `decode` reads back. Raises EncodeError.

    What the mapping cannot hold goes under the key "@unknown". Other parsers refuse that, so
    `drop_unknown` omits it. `sort` prints maps by key. The type in an `Any` is looked up in
    `schema`, or else in `m`'s own.

    `proto_names` keys each field by its name in the .proto file, `enum_numbers` gives enums as
    numbers, and `defaults` also prints the fields that have no presence and are zero or empty.
    """
    style = style_of(proto_names, enum_numbers, defaults)
    return Printer(None, schema, drop_unknown, sort, False, indent, style).run(m)


def write(
    stream: TextIO,
    m: Message,
    *,
    indent: int | None = None,
    drop_unknown: bool = False,
    sort: bool = False,
    proto_names: bool = False,
    enum_numbers: bool = False,
    defaults: bool = False,
    schema: Registry | None = None,
) -> None:
    """As `encode`, but to a text stream as it goes. On an EncodeError, nothing is written."""
    style = style_of(proto_names, enum_numbers, defaults)
    Printer(stream.write, schema, drop_unknown, sort, False, indent, style).run(m)


def decode(
    text: str | Buffer,
    message_type: type[M],
    *,
    ignore_unknown: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> M:
    """Parse `text` as one message. A DecodeError gives the path, or the line and column.

    A key or an enum name that the schema lacks is an error, unless `ignore_unknown` is set.
    `partial` lets required fields be missing.
    """
    parse, document, documents = _parser()
    descriptor, text = describe(message_type), as_text(text, max_size)
    found: Iterator[tuple[int, Any]] | tuple[()] = ()
    if (first := document(text)) is None:
        found = documents(text)
        first = next(found)[1]
    m: M = parse(first, descriptor, schema, max_depth, ignore_unknown, partial)
    for start, _ in found:
        raise error_in_text("more follows the end of the document", text, start)
    return as_type(m, message_type)


def decode_each(
    text: str | Buffer,
    message_type: type[M],
    *,
    ignore_unknown: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    max_size: int = MAX_SIZE,
    schema: Registry | None = None,
) -> Iterator[M]:
    """Parse each of several documents that follow one another, as in JSON Lines."""
    parse, _, documents = _parser()
    for number, (_, document) in enumerate(documents(as_text(text, max_size)), 1):
        try:
            m = parse(document, describe(message_type), schema, max_depth, ignore_unknown, partial)
            yield as_type(m, message_type)
        except DecodeError as error:
            error.context = f"document {number}" if number > 1 else ""
            raise


def to_dict(
    m: Message,
    *,
    drop_unknown: bool = False,
    sort: bool = False,
    proto_names: bool = False,
    enum_numbers: bool = False,
    defaults: bool = False,
    schema: Registry | None = None,
) -> Any:
    """The JSON of `m` as Python's values: a dict, unless `m` is of a type with a special form."""
    text = encode(
        m,
        drop_unknown=drop_unknown,
        sort=sort,
        proto_names=proto_names,
        enum_numbers=enum_numbers,
        defaults=defaults,
        schema=schema,
    )
    return loads(text)


def from_dict(
    values: Any,
    message_type: type[M],
    *,
    ignore_unknown: bool = False,
    partial: bool = False,
    max_depth: int = MAX_DEPTH,
    schema: Registry | None = None,
) -> M:
    """The message whose JSON these values are. A DecodeError gives the path."""
    try:
        text = dumps(values, default=_as_json)
        if "e+" in text:
            text = dumps(loads(text, parse_float=_exactly))
    except (TypeError, ValueError, RecursionError) as error:
        raise DecodeError(f"the values are not JSON's: {error}") from None
    return decode(
        text,
        message_type,
        ignore_unknown=ignore_unknown,
        partial=partial,
        max_depth=max_depth,
        schema=schema,
    )


def _exactly(digits: str) -> float:
    """A float's shortest digits may stand for another whole number than the float is."""
    value = float(digits)
    return int(value) if 2**53 <= abs(value) <= 2**64 else value


def _as_json(value: object) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{quote(value)} is among them")
    return dict(value)
