"""Working on a message through its descriptor: set, clear, which oneof, validate, merge."""

from __future__ import annotations

from ..errors import EncodeError, quote, suggest
from ..wire import MAX_DEPTH, MAX_SIZE
from .decode import check_limits, decode_part, merge_bytes, plan_for
from .decode.buffers import sliceable
from .encode import encode, encode_part
from .schema.descriptor import Field, describe
from .schema.message import Message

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
    descriptor = describe(m)
    field = descriptor.field(field)
    encode_part(descriptor.cls(**{field.attribute: value}))
    if value is not None:
        for rival in descriptor.rivals(field):
            m.__dict__.pop(rival, None)
    setattr(m, field.attribute, list(value) if isinstance(value, tuple) else value)


def clear_field(m: Message, field: str | Field) -> None:
    """Return a field, or every member of the oneof of that name, to its default."""
    descriptor = describe(m)
    members = descriptor.oneofs.get(field) if isinstance(field, str) else None
    for each in members or (descriptor.field(field),):
        m.__dict__.pop(each.unread, None)
        m.__dict__.pop(each.attribute, None)


def which_oneof(m: Message, oneof: str) -> str | None:
    """The name of the member of `oneof` that is set, or None. Two set raise EncodeError."""
    descriptor = describe(m)
    if oneof not in descriptor.oneofs:
        near = suggest(oneof, descriptor.oneofs)
        raise ValueError(f"{descriptor.name} has no oneof {quote(oneof)}{near}")
    names = [f.name for f in descriptor.oneofs[oneof] if getattr(m, f.attribute) is not None]
    if len(names) > 1:
        raise EncodeError(descriptor.by_name[names[1]].beside(names[0]), names[1])
    return names[0] if names else None


def merge(
    m: Message, other: Message | Buffer, *, max_depth: int = MAX_DEPTH, max_size: int = MAX_SIZE
) -> None:
    """Merge a message or its bytes into `m`, as protobuf does. On an error `m` is unchanged.

    Single values are replaced, lists extended, maps updated and sub-messages merged. Nothing
    mutable is shared with `other`.
    """
    cls = describe(m).cls
    if isinstance(other, Message):
        if not isinstance(other, cls):
            raise TypeError(f"cannot merge a {type(other).__qualname__} into a {cls.__qualname__}")
        other = encode_part(other)
    data = sliceable(other, max_size)
    # A trial run and a check of `m`, so that nothing can fail once `m` has begun to change.
    check_limits(len(data), max_size, max_depth)
    decode_part(data, cls, max_depth)
    for holder, name, values in list(_not_lists(m, max_depth)):
        setattr(holder, name, values)
    merge_bytes(m, plan_for(cls, None), data, 0, len(data), max_depth, True)


def _not_lists(m: Any, depth: int) -> Iterator[tuple[Message, str, list[Any]]]:
    """Where a merge could reach a tuple or an array. Raises EncodeError on anything worse."""
    for field in describe(m).fields:
        if field.attribute not in m.__dict__:
            continue
        held = m.__dict__[field.attribute]
        try:
            if field.repeated and not isinstance(held, list):
                yield m, field.attribute, list(field.checked_container(held))
            elif field.singular and (held is None or not field.message):
                continue
            elif not isinstance(
                held, field.message if field.singular and field.message else type(field.default())
            ):
                raise EncodeError(f"cannot merge into {quote(held)}")
            elif field.singular and depth:
                yield from _not_lists(held, depth - 1)
        except EncodeError as error:
            error.prepend(field.name)
            raise
    if not isinstance(m.unknown_fields, (bytes, bytearray)):
        raise EncodeError(f"cannot merge into {quote(m.unknown_fields)}", "unknown_fields")
