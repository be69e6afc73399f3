"""Working on a message through its descriptor: set, clear, which oneof, validate, merge."""

from __future__ import annotations

from ..errors import EncodeError, quote, suggest
from ..wire import MAX_DEPTH, MAX_SIZE
from .base import Message
from .decoding.api import check_limits, merge_bytes
from .decoding.buffers import sliceable
from .decoding.loop import Kept
from .descriptors.descriptor import UNKNOWN, Field, describe, describe_instance
from .encoding.api import check_part, encode, encode_part
from .encoding.writers import checked_unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..wire import Buffer


def validate(m: Message) -> None:
    """Raise EncodeError, with the path, unless `m` can be encoded."""
    encode(m)


def set_field(m: Message, field: str | Field, value: Any) -> None:
    """Set a field and clear the rest of its oneof. A bad value raises EncodeError instead."""
    descriptor = describe_instance(m)
    field = descriptor._field(field)
    check_part(descriptor.cls(**{field.attribute: value}))
    if value is not None:
        descriptor._clear_rivals(field, m.__dict__)
    setattr(m, field.attribute, list(value) if isinstance(value, tuple) else value)


def clear_field(m: Message, field: str | Field) -> None:
    """Return a field, or every member of the oneof of that name, to its default."""
    descriptor = describe_instance(m)
    members = descriptor.oneofs.get(field) if isinstance(field, str) else None
    for each in members or (descriptor._field(field),):
        m.__dict__.pop(each.lazy_key, None)
        m.__dict__.pop(each.attribute, None)


def which_oneof(m: Message, oneof: str) -> str | None:
    """The name of the member of `oneof` that is set, or None. Two set raise EncodeError."""
    descriptor = describe_instance(m)
    if oneof not in descriptor.oneofs:
        near = suggest(oneof, descriptor.oneofs)
        raise ValueError(f"{descriptor.name} has no oneof {quote(oneof)}{near}")
    names = [f.name for f in descriptor.oneofs[oneof] if getattr(m, f.attribute) is not None]
    if len(names) > 1:
        raise EncodeError(descriptor.by_name[names[1]].oneof_conflict(names[0]), names[1])
    return names[0] if names else None


def merge(
    m: Message, other: Message | Buffer, *, max_depth: int = MAX_DEPTH, max_size: int = MAX_SIZE
) -> None:
    """Merge a message or its bytes into `m`, as protobuf does. On an error `m` is unchanged.

    Single values are replaced, lists extended, maps updated and sub-messages merged. Nothing
    mutable is shared with `other`.
    """
    cls = describe_instance(m).cls
    if isinstance(other, Message):
        if not isinstance(other, cls):
            raise TypeError(f"cannot merge a {type(other).__qualname__} into a {cls.__qualname__}")
        other = encode_part(other)
    data = sliceable(other, max_size)
    check_limits(len(data), max_size, max_depth)
    # These change no value, and come first so that nothing can fail once `m` has begun to change.
    for fields, key, value in list(_in_other_forms(m, max_depth)):
        fields[key] = value
    merge_bytes(m.__dict__, describe(m), data, max_depth)


def _in_other_forms(m: Message, depth: int) -> Iterator[tuple[dict[str, Any], str, Any]]:
    """The values in `m` that a merge cannot append to, each with one that it can.

    Those are tuples, arrays and the caller's unknown fields. Raises EncodeError on anything worse.
    """
    descriptor, fields = describe(m), m.__dict__
    for key, value in fields.items():
        field = descriptor.by_attribute.get(key)
        try:
            if key == UNKNOWN and type(value) is not Kept:
                yield fields, key, Kept([checked_unknown(value)])
            elif field is None or (field.is_singular and (value is None or not field.message)):
                continue
            elif field.repeated and not isinstance(value, list):
                yield fields, key, list(field.checked_container(value))
            elif not isinstance(
                value, (field.is_singular and field.message) or type(field.new_default())
            ):
                raise EncodeError(f"cannot merge into {quote(value)}")
            elif field.is_singular and depth:
                yield from _in_other_forms(value, depth - 1)
        except EncodeError as error:
            error.prepend(descriptor._name_of(key))
            raise
