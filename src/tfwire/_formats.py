"""What the text format and JSON share: their input, their floats, and `Any`."""

from __future__ import annotations

import math
import struct
from json import detect_encoding

from ._decode import decode
from ._encode import encode
from ._kinds import Float
from ._registry import find_exact
from .errors import DecodeError
from .wire import MAX_DEPTH, check_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._message import Message
    from .wire import Buffer

ANY = "google.protobuf.Any"
TOO_DEEP = "nested past the depth limit"
SMALL_NUMBERS = {str(number): number for number in range(-1, 1025)}

_SINGLE = struct.Struct("<f")


def as_text(source: str | Buffer, max_size: int) -> str:
    """The text of a string or of a file's bytes, less any BOM. Stray bytes become surrogates."""
    check_size(len(source), max_size)
    try:
        if not isinstance(source, str):
            source = str(source, detect_encoding(bytes(source[:4])), "surrogateescape")
    except UnicodeDecodeError as error:
        raise DecodeError(
            f"is not valid {error.encoding}", offset=error.start, subject="the text"
        ) from None
    # Universal newlines, as `open` gives. A comment must not run on past a lone CR.
    return source.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")


def to_kind(number: float, kind: Float) -> float:
    """The nearest value that `kind` holds. One too large for it is infinite."""
    if kind.size == 8:
        return number
    try:
        rounded: float = _SINGLE.unpack(_SINGLE.pack(number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
    return rounded


def shortest(number: float, kind: Float) -> float:
    """The number with the fewest digits that `kind` reads as the same value."""
    if kind.size == 8 or not math.isfinite(number):
        return number
    exact = to_kind(number, kind)
    # Six digits always survive in a normal float, so anything shorter shows up at six.
    for digits in range(6 if abs(exact) > 1e-37 else 1, 9):
        short = float(f"{exact:.{digits}g}")
        if to_kind(short, kind) == exact:
            return short
    return float(f"{exact:.9g}")


def is_odd_nan(number: Any, kind: Float) -> bool:
    """Whether this is a NaN whose sign or payload the word `nan` would lose."""
    return bool(number != number) and kind.encode(number) != kind.encode(math.nan)


def packed_type(url: str) -> type[Message] | None:
    """The class that an Any's URL names, if it is declared."""
    _, slash, name = url.rpartition("/")
    return find_exact(name) if slash else None


def unpack(m: Any, depth: int, *, exactly: bool) -> Message | None:
    """The message inside an Any that is `depth` levels down, if it can be read.

    With `exactly`, only if writing it again gives the same bytes.
    """
    cls = packed_type(m.type_url)
    if cls is None or depth >= MAX_DEPTH:
        return None
    try:
        inner = decode(m.value, cls, max_depth=MAX_DEPTH - depth - 1)
    except DecodeError:
        return None
    return None if exactly and encode(inner) != m.value else inner
