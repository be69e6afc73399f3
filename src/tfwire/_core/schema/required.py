"""proto2's required fields. They are looked for once a message is whole, since parts may merge."""

from __future__ import annotations

from ...errors import quote
from .descriptor import Descriptor, Field, describe, reachable, schema_table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base import Message

MISSING = "this field is required, and is missing"


@schema_table
def has_required(descriptor: Descriptor) -> bool:
    """Whether a message of this type, or any inside it, can lack a required field."""
    return any(field.required for each in reachable(descriptor) for field in each.fields)


@schema_table
def _fields_to_look_at(descriptor: Descriptor) -> list[Field]:
    return [
        f
        for f in descriptor.fields
        if f.required or (f.message and has_required(describe(f.message)))
    ]


def first_missing(m: Message) -> str | None:
    """The path of the first required field that a valid `m` lacks, if there is one."""
    for field in _fields_to_look_at(m.__descriptor__):
        value = m.__dict__.get(field.attribute)  # Nothing that holds a required field waits.
        if value is None and field.required:
            return field.name
        if value is not None and field.message:
            for key, each in field._items_in(value):
                if missing := first_missing(each):
                    return f"{field.name}{'' if field.is_singular else f'[{quote(key)}]'}.{missing}"
    return None
