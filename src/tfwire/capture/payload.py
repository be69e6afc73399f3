"""One message's bytes, out of their form and framing, with what their container knew of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from .._core import Message
from ..errors import DecodeError


class Call:
    """One call in a packet capture or a HAR file. Its counts and `status` fill in as that is read.

    `number` counts from 1, and `time` is in seconds since 1970. What was not captured is None.
    """

    def __init__(self, number: int, time: float) -> None:
        self.number, self.time = number, time
        self.path: str | None = None
        self.client: str | None = None
        self.server: str | None = None
        self.status: int | None = None
        self.status_message = ""
        self.messages: dict[str | None, int] = {"request": 0, "response": 0, None: 0}  # By side.
        self.sizes = dict(self.messages)
        self.damage = ""

    def __str__(self) -> str:
        return f"call {self.number} ({self.path[:200] if self.path else 'no path'})"

    def to_json(self) -> dict[str, Any]:
        """Plain data, as `tfwire info --json` prints it."""
        return {
            "number": self.number,
            "path": self.path,
            "status": self.status,
            "status_message": self.status_message,
            "time": self.time,
            "client": self.client,
            "server": self.server,
            "messages": sum(self.messages.values()),
            "size": sum(self.sizes.values()),
            "requests": self.messages["request"],
            "request_size": self.sizes["request"],
            "responses": self.messages["response"],
            "response_size": self.sizes["response"],
            "damage": self.damage or None,
        }


class Origin(NamedTuple):
    """Which call a message belongs to. `side` is "request", "response" or None."""

    call: Call
    side: str | None
    time: float

    def __str__(self) -> str:
        return ", ".join(filter(None, (str(self.call), self.side or "side unknown", self.moment)))

    @property
    def moment(self) -> str | None:
        """The time as RFC 3339 writes it, in UTC, if one was recorded."""
        from datetime import datetime, timedelta

        if not 0 < self.time < 253_402_300_799:
            return None
        return (datetime(1970, 1, 1) + timedelta(0, self.time)).isoformat("T", "microseconds") + "Z"


class Payload(NamedTuple):
    """The bytes of message `number`. `damage` is set if what carried them was cut or broken."""

    data: bytes
    number: int
    damage: DecodeError | None = None
    trailer: bool = False  # These are gRPC-Web's closing headers, and no message.
    parsed_as: type[Message] | None = None  # Set if the message was given as text or JSON.
    origin: Origin | None = None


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
