"""The message inside an `Any`."""

from __future__ import annotations

from .._core.decode import decode_part
from .._core.encode import encode_part
from .._core.schema.descriptor import Descriptor
from .._core.schema.kinds import BYTES, String
from .._core.schema.message import Message
from .._core.schema.registry import Registry
from ..errors import DecodeError
from ..wire import MAX_DEPTH

ANY = "google.protobuf.Any"


def is_any(descriptor: Descriptor) -> bool:
    if descriptor.full_name != ANY or list(descriptor.by_attribute) != ["type_url", "value"]:
        return False
    url, value = descriptor.declared
    kinds_fit = isinstance(url.kind, String) and value.kind is BYTES
    return kinds_fit and (url.number, value.number) == (1, 2) and url.singular and value.singular


def packed_type(url: str, registry: Registry) -> type[Message] | None:
    """The class that an Any's URL names, if the registry has it."""
    _, slash, name = url.rpartition("/")
    return registry.find(name) if slash else None


def unpack(
    url: str, value: bytes, registry: Registry, depth: int, *, exactly: bool
) -> type[Message] | None:
    """The class of what is in an Any that is `depth` levels down, if it can be read as that.

    With `exactly`, only if writing it again gives the same bytes.
    """
    cls = packed_type(url, registry)
    if cls is None or depth >= MAX_DEPTH:
        return None
    try:
        inner = decode_part(value, cls, MAX_DEPTH - depth - 1, at_once=exactly)
    except DecodeError:
        return None
    return None if exactly and encode_part(inner) != value else cls
