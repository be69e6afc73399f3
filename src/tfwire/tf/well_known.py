"""The one well-known type that TensorFlow uses."""

from __future__ import annotations

from .._core.schema.declaring import field, message
from .._core.schema.kinds import (
    BYTES,
    STRING,
)
from .._core.schema.message import Message


@message("google.protobuf.Any")
class Any(Message):
    """The bytes of some other message, and a URL that ends in its type's full name."""

    type_url: str = field(1, STRING)
    value: bytes = field(2, BYTES)
