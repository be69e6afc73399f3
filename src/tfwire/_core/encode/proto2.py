"""Writing a message between tags instead of behind a length: a group, or a message set's item."""

from __future__ import annotations

from ...errors import EncodeError
from ...wire import END_GROUP, START_GROUP, encode_tag, encode_varint
from .loop import write
from .pieces import joined, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..schema.descriptor import Field
    from .plan import Plan


def enclosed(field: Field, body: Any) -> Any:
    """One value of a field that is a group or an item, around its written `body`."""
    if field.group:
        opening, closing = (encode_tag(field.number, each) for each in (START_GROUP, END_GROUP))
    else:
        opening = b"\x0b\x10" + encode_varint(field.number) + b"\x1a" + encode_varint(len(body))
        closing = b"\x0c"
    return payload(opening) + body + payload(closing)


def writer(field: Field, child: Plan) -> Callable[[Any, Any, int], Any]:
    def write_field(held: Any, value: Any, depth: int) -> Any:
        if field.singular:
            return "" if value is None else enclosed(field, write(value, child, depth + 1))
        parts: list[Any] = []
        for each in field.checked_container(value):
            try:
                parts.append(enclosed(field, write(each, child, depth + 1)))
            except EncodeError as error:
                error.prepend(f"[{len(parts)}]")
                raise
        return joined(parts)

    return write_field
