"""Finding the required field that a decoded message lacks."""

from __future__ import annotations

from ...errors import DecodeError, quote
from ..descriptors.descriptor import Descriptor, Field, describe, schema_table
from ..descriptors.required import MISSING, has_required
from .checker import is_complete
from .materializing import elements, peek, span_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..base import Message


def incomplete(m: Message, *, skips_lazy: bool = False) -> DecodeError | None:
    """The error for the first required field that a valid `m` lacks, if it lacks one."""
    missing = _first_missing(m, skips_lazy)
    return DecodeError(MISSING, missing, code="required") if missing else None


@schema_table
def _fields_to_look_at(descriptor: Descriptor) -> list[Field]:
    return [
        f
        for f in descriptor.fields
        if f.required or (f.message and has_required(describe(f.message)))
    ]


def _first_missing(m: Message, skips_lazy: bool) -> str | None:
    fields = m.__dict__
    for field in _fields_to_look_at(m.__descriptor__):
        if (value := fields.get(field.attribute)) is not None:
            items = field._items_in(value) if field.message else ()
        elif field.required:
            return field.name
        elif (
            skips_lazy
            or not (lazy := fields.get(field.lazy_key))
            or is_complete(field, *span_of(lazy))
        ):
            continue
        else:
            items = peek(field, fields).items() if field.key else enumerate(elements(field, fields))
        for key, each in items:
            if missing := _first_missing(each, skips_lazy):
                return f"{field.name}{'' if field.is_singular else f'[{quote(key)}]'}.{missing}"
    return None
