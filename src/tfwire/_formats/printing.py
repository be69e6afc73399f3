"""What both printers share: finding the fields that are set, and checking their values.

A printer only notices that a value is wrong. `encode` holds the rules, and gives the error.
"""

from __future__ import annotations

from .._core.encode import encode
from .._core.encode.loop import checked_unknown
from .._core.schema.descriptor import Descriptor, Field, Shapes
from .._core.schema.kinds import BYTES, Enum, Integer, Kind, String
from ..errors import TOO_DEEP_FOR_STACK, EncodeError
from ..wire import MAX_DEPTH, VARINT, decode_varint
from .packed import ANY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .._core.schema.message import Message

    Show: TypeAlias = Callable[[Any], str]
    Row: TypeAlias = tuple[Field, str, Show]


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
        self.shapes = Shapes(descriptor, lambda found: [row(f) for f, _ in found if f])

    def set_fields(self, m: Any, depth: int) -> list[tuple[Row, Any]]:
        """The row and value of each field to print. Containers are checked; scalars are not."""
        if type(m) is not self.cls and not isinstance(m, self.cls):
            raise EncodeError("wrong class")
        if MAX_DEPTH <= depth < MAX_DEPTH + 2:
            encode(m)  # Stops a cycle before it is printed many more times.
        found, held = [], m.__dict__
        for row in self.shapes[tuple(held)]:
            field = row[0]
            value = field.peek(held)
            if not field.singular:
                value = field.checked_container(value)
            if field.is_set(value):
                found.append((row, value))
        oneofs = [row[0].oneof for row, _ in found if row[0].oneof]
        if len(oneofs) > len(set(oneofs)):
            raise EncodeError("two members")
        if "unknown_fields" in held:
            checked_unknown(m.unknown_fields)
        return found
