"""What the text format and JSON share: their input, their floats, `Any`, and finding set fields.

A printer only notices that a value is wrong. `encode` holds the rules, and gives the error.
"""

from __future__ import annotations

import math
import struct
from json import detect_encoding

from ._decode import decode
from ._descriptor import Descriptor, Field
from ._encode import encode
from ._encode.loop import CONTAINERS, checked_unknown
from ._kinds import BYTES, Enum, Float, Integer, Kind, String
from ._registry import find_exact
from .errors import TOO_DEEP_FOR_STACK, DecodeError, EncodeError
from .wire import LEN, MAX_DEPTH, VARINT, check_size, decode_varint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from ._message import Message
    from .wire import Buffer

    Show: TypeAlias = Callable[[Any], str]
    Row: TypeAlias = tuple[Field, str, Show]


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


def printed(m: Message, printer: Callable[[Any], str]) -> str:
    """Run a printer on `m`, and turn whatever stops it into the right EncodeError."""
    try:
        return printer(m)
    except (EncodeError, RecursionError, AttributeError):
        encode(m)
        raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None


def checked(kind: Kind, show: Show) -> Show:
    """`show`, for values that are first checked against `kind` and brought to its own type."""

    def show_any(value: Any) -> str:
        raw = kind.encode(value)
        return show(kind.decode(decode_varint(raw)[0] if kind.wire_type == VARINT else raw))

    if isinstance(kind, String):
        return lambda value: (
            show(value) if type(value) is str and value.isascii() else show_any(value)
        )
    if kind is BYTES:
        return lambda value: show(value if type(value) is bytes else kind.encode(value))
    if not isinstance(kind, Integer):
        return show_any
    own = kind.enum if isinstance(kind, Enum) else type(kind.default)
    low, high = kind.low, kind.high
    small = {
        value: show(value) for value in map(kind.decode, range(128 * (kind.wire_type == VARINT)))
    }

    def show_integer(value: Any) -> str:
        if type(value) is not own:
            return show_any(value)
        return small.get(value) or (show(value) if low <= value <= high else show_any(value))

    return show_integer


class Layout:
    """One message type as one printer sees it: a `(field, label, show)` row for each field."""

    def __init__(self, descriptor: Descriptor, row: Callable[[Field], Row]) -> None:
        self.cls = descriptor.cls
        self.is_any = descriptor.full_name == ANY
        self.rows = [
            (f.attribute, f.default(), f.empty_type, f.oneof, row(f)) for f in descriptor.fields
        ]

    def set_fields(self, m: Any, depth: int) -> list[tuple[Row, Any]]:
        """The row and value of each field to print. Containers are checked; scalars are not."""
        if type(m) is not self.cls and not isinstance(m, self.cls):
            raise EncodeError("wrong class")
        if MAX_DEPTH <= depth < MAX_DEPTH + 2:
            encode(m)  # Stops a cycle before it is printed many more times.
        found = []
        chosen: tuple[str, ...] = ()
        for attribute, unset, empty, oneof, row in self.rows:
            value = getattr(m, attribute)
            if value is unset:
                continue
            if type(value) is empty:
                if not value:
                    continue
            elif oneof:
                if oneof in chosen:
                    raise EncodeError("two members")
                chosen += (oneof,)
            elif unset is not None and not _is_written(value, row[0], empty):
                continue
            found.append((row, value))
        if m.unknown_fields != b"":
            checked_unknown(m.unknown_fields)
        return found


def _is_written(value: Any, field: Field, empty: Any) -> bool:
    """For a value of another type than the field's own, or a float."""
    if field.singular:
        raw = field.kind.encode(value)
        return bool(raw) if field.kind.wire_type == LEN else any(raw)
    if not isinstance(value, CONTAINERS[empty]):
        raise EncodeError("wrong container")
    return bool(value)
