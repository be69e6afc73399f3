"""JSON text to documents. `json` does the work, with hooks that keep digits and repeated keys."""

from __future__ import annotations

import json
import re

from .._formats.reading import TOO_DEEP
from ..errors import DecodeError, error_in_text, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any


UNKNOWN_KEY = "@unknown"
TYPE_KEY = "@type"


class Number(str):
    """A number as it was written. Whether it is a float or an exact integer is the field's call."""

    __slots__ = ()


class Bare(str):
    """`NaN` or `Infinity` without quotes, which Python writes and JSON does not allow."""

    __slots__ = ()


# An object is a tuple of its pairs.
_SCAN = json.JSONDecoder(
    object_pairs_hook=tuple, parse_int=Number, parse_float=Number, parse_constant=Bare
).raw_decode
_NEXT = re.compile(r"[^ \t\r\n]").search


def documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each document of `text`, with where it starts. There is at least one, or this raises."""
    found = _NEXT(text)
    if not found:
        raise error_in_text("expected a JSON object, got the end", text, 0)
    while found:
        try:
            document, end = _SCAN(text, found.start())
        except json.JSONDecodeError as error:
            reason = error.msg.removesuffix(" at").removesuffix(" starting")
            raise error_in_text(
                f"not JSON: {reason[0].lower()}{reason[1:]}", text, error.pos
            ) from None
        except RecursionError:
            raise error_in_text(f"the document is {TOO_DEEP}", text, found.start()) from None
        yield found.start(), document
        found = _NEXT(text, end)


def mismatch(wanted: str, value: Any) -> DecodeError:
    """The error for a JSON value of the wrong sort."""
    if type(value) is Number:
        shown = f"the number {quote(value)[1:].replace(chr(39), '')}"
    elif type(value) is Bare:
        shown = f"{value} without quotes"
    elif isinstance(value, str):
        shown = quote(value)
    elif isinstance(value, (tuple, list)):
        shown = "a list" if isinstance(value, list) else "an object"
    else:
        shown = json.dumps(value)
    return DecodeError(f"expected {wanted}, got {shown}")
