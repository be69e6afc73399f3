"""proto2's required fields. They are looked for once a message is whole, since parts may merge."""

from __future__ import annotations

from .descriptor import Descriptor, reachable, schema_table

MISSING = "this field is required, and is missing"


@schema_table
def has_required(descriptor: Descriptor) -> bool:
    """Whether a message of this type, or any inside it, can lack a required field."""
    return any(field.required for each in reachable(descriptor) for field in each.fields)
