"""The message inside an `Any`."""

from __future__ import annotations

from .._core import BYTES, Descriptor, Message, Registry, String, decode_part, encode_part
from ..errors import DecodeError
from ..wire import MAX_DEPTH

ANY = "google.protobuf.Any"


def is_any(descriptor: Descriptor) -> bool:
    if descriptor.full_name != ANY or list(descriptor.by_attribute) != ["type_url", "value"]:
        return False
    url, value = descriptor.declared_fields
    kinds_fit = isinstance(url.kind, String) and value.kind is BYTES
    return (
        kinds_fit and (url.number, value.number) == (1, 2) and url.is_singular and value.is_singular
    )


def packed_type(url: str, registry: Registry) -> type[Message] | None:
    """The class that an Any's URL names, if the registry has it."""
    _, slash, name = url.rpartition("/")
    return registry.find(name) if slash else None


def halves(m: Message) -> tuple[str, bytes]:
    """An Any's URL and bytes. Raises EncodeError if either is of the wrong type."""
    fields = m.__dict__
    url, value = (
        field.kind.checked(fields[field.attribute])
        if field.attribute in fields and field.is_written(fields[field.attribute])
        else field.kind.default
        for field in m.__descriptor__.fields
    )
    return url, value


def unpack(
    url: str, value: bytes, registry: Registry, depth: int, *, exactly: bool
) -> Message | None:
    """What is in an Any that is `depth` levels down, if it can be read.

    With `exactly`, only if writing it again gives the same bytes.
    """
    cls = packed_type(url, registry)
    if cls is None or depth >= MAX_DEPTH:
        return None
    try:
        inner = decode_part(value, cls, MAX_DEPTH - depth - 1)
    except DecodeError:
        return None
    return None if exactly and encode_part(inner, afresh=True) != value else inner
