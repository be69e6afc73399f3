"""One message's bytes, out of their form and framing."""

from __future__ import annotations

from typing import NamedTuple

from .._core import Message
from ..errors import DecodeError


class Payload(NamedTuple):
    """The bytes of message `number`. `damage` is set if what carried them was cut or broken."""

    data: bytes
    number: int
    damage: DecodeError | None = None
    trailer: bool = False  # These are gRPC-Web's closing headers, and no message.
    parsed_as: type[Message] | None = None  # Set if the message was given as text or JSON.
