"""One message's bytes, out of their form and framing, with what their container knew of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from .._core import Message
from ..errors import DecodeError
from .calls.call import Origin


class Payload(NamedTuple):
    """The bytes of message `number`. `damage` is set if what carried them was cut or broken."""

    data: bytes
    number: int
    damage: DecodeError | None = None
    trailer: bool = False  # These are gRPC-Web's closing headers, and no message.
    parsed_as: type[Message] | None = None  # Set if the message was given as text or JSON.
    origin: Origin | None = None
    typed_as: type[Message] | None = None  # In a call, its type, if that is known.


class Batch(NamedTuple):
    """Consecutive intact messages, of which the first is message `number`. Streams are read so."""

    messages: list[bytes]
    number: int
    parsed_as: type[Message] | None = None

    def payloads(self) -> Iterator[Payload]:
        numbered = enumerate(self.messages, self.number)
        return (Payload(data, number, None, False, self.parsed_as) for number, data in numbered)


Part: TypeAlias = Payload | Batch


def each_payload(parts: Iterable[Part]) -> Iterator[Payload]:
    for part in parts:
        if isinstance(part, Batch):
            yield from part.payloads()
        else:
            yield part
