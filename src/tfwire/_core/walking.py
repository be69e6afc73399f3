"""Going through a message and all that is inside it."""

from __future__ import annotations

from ..errors import EncodeError, quote
from .decoding.materializing import elements, peek
from .descriptors.descriptor import (
    Descriptor,
    Field,
    describe,
    describe_instance,
    reachable,
    schema_table,
)
from .descriptors.kinds import BYTES
from .descriptors.paths import steps_of, subscript_of
from .descriptors.shapes import Shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from .base import Message

_TRUE_IF_WRITTEN = frozenset([str, int, list, dict])


def list_fields(m: Message) -> list[tuple[Field, Any]]:
    """Each field of `m` that is set, with its value, in number order."""
    try:
        shapes = type(m).__descriptor__._tables[list_fields]
    except (AttributeError, KeyError):
        descriptor = describe_instance(m)
        shapes = descriptor._tables[list_fields] = Shapes(descriptor, _listed, checks=False)
    found = []
    for field, name, has_presence in shapes[tuple(m.__dict__)]:
        value = getattr(m, name)
        is_plainly = (
            value is not None if has_presence else type(value) in _TRUE_IF_WRITTEN and value
        )
        if is_plainly or (field and field.is_written(value)):
            found.append((field, value))
    return found


def _listed(field: Field | None, key: str) -> tuple[Field | None, str, bool]:
    return field, field.attribute if field else key, bool(field and field.has_presence)


@schema_table
def _fields_toward(descriptor: Descriptor, types: tuple[type[Message], ...]) -> list[Field]:
    """The fields that can hold one of `types` at some depth, or with none given, any message."""
    return [
        field
        for field in descriptor.fields
        if field.message
        and (
            not types
            or any(issubclass(each.cls, types) for each in reachable(describe(field.message)))
        )
    ]


def walk(m: Message, *types: type[Message], keep: bool = True) -> Iterator[tuple[str, Any]]:
    """`(path, message)` for `m` and every message inside it, outer before inner.

    The path of `m` is "", and others read as in errors: `node[3].attr['value']`. Given `types`,
    only those are yielded, and nothing else is built. Without `keep`, what was lazy stays so:
    that takes little memory, but a change to what is yielded may be lost.
    """
    describe_instance(m)
    if not types or isinstance(m, types):
        yield "", m
    trail = {id(m): _children(m, "", types, keep)}
    while trail:
        for path, child in trail[next(reversed(trail))]:
            if id(child) in trail:
                raise EncodeError("the message contains itself", path)
            if not types or isinstance(child, types):
                yield path, child
            trail[id(child)] = _children(child, path + ".", types, keep)
            break
        else:
            trail.popitem()


def _children(
    m: Message, prefix: str, types: tuple[type[Message], ...], keep: bool
) -> Iterator[tuple[str, Message]]:
    fields = m.__dict__
    for field in _fields_toward(describe(m), types):
        if field.is_singular:
            if (child := fields.get(field.attribute)) is not None:
                yield prefix + field.name, child
        elif field.attribute in fields or field.lazy_key in fields:
            if keep or field.key:
                items = field._items_in(
                    getattr(m, field.attribute) if keep else peek(field, fields)
                )
            else:
                items = enumerate(elements(field, fields))
            for key, child in items:
                yield f"{prefix}{field.name}[{key!r}]", child


def message_at(m: Message, path: str) -> Message:
    """The message at a path such as `node[3].attr["value"]`.

    Raises ValueError if the type has no such path, and LookupError if this message lacks it.
    """
    found: Message = value_at(m, path, or_bytes=False)
    return found


def value_at(m: Any, path: str, *, or_bytes: bool = True) -> Any:
    """As `message_at`, but the path may also end at a value of a `bytes` field."""
    reached = ""
    for field, key in steps_of(describe_instance(m), path) if path.strip() else ():
        if not (field.message or (or_bytes and field.kind is BYTES)):
            raise ValueError(
                f"{field.name} does not hold a message{' or bytes' if or_bytes else ''}"
            )
        if key is None and not field.is_singular:
            raise ValueError(f"{field.name} takes {subscript_of(field)}")
        reached += "." * bool(reached) + field.name + f"[{key!r}]" * (key is not None)
        value = getattr(m, field.attribute)
        try:
            m = value if key is None else value[key]
        except LookupError:
            keys = ", ".join(map(quote, list(value)[:8])) if field.key else ""
            there = f"its keys are {keys}" if keys else f"it has {len(value)}"
            raise LookupError(f"there is no {reached}; {there}") from None
        if m is None:
            raise LookupError(f"{reached} is not set")
    return m
