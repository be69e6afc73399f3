"""A call, and where in it a message belongs."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ..._core import Registry

SIDES = ("request", "response")


class Choice(NamedTuple):
    """What the caller wants of some traffic. Each of `calls` is a number or a method's path."""

    calls: Sequence[str] = ()
    side: str | None = None
    failed: bool = False
    port: int | None = None
    keylog: Any = None
    framing: str | None = None


class Call:
    """One call. Its counts and its outcome fill in as it is read. What was not captured is None.

    `number` counts from 1. `time` is in seconds since 1970, and `duration` in seconds. If the
    server did not state the `status`, `inferred_from` says what shows it.
    """

    path: str | None = None
    client: str | None = None
    server: str | None = None
    duration: float | None = None
    status: int | None = None
    status_message = inferred_from = damage = ""
    details: Sequence[Any] = ()  # Each is a google.protobuf.Any.
    headers: dict[str, list[tuple[str, str]]] | None = None
    is_detected = False  # Whether the path was detected from the messages.
    candidates: Sequence[str] = ()  # If it has no path, the methods that fit.
    method_key: Hashable = None  # Calls that share one have the same method.
    endpoints: Sequence[str | None] = (None, None)
    json_messages = 0

    def __init__(self, number: int, time: float, protocol: str = "grpc") -> None:
        self.number, self.time, self.protocol = number, time, protocol
        self.messages: dict[str | None, int] = {"request": 0, "response": 0, None: 0}  # By side.
        self.sizes = self.messages.copy()

    @property
    def has_failed(self) -> bool:
        """A message is sent only with a failure, so it shows one whose status was not captured."""
        return bool(self.status or (self.status is None and self.status_message))

    def __str__(self) -> str:
        if self.path is None and self.protocol in ("tcp", "udp"):
            return f"call {self.number} ({self.protocol}, from {self.client})"
        detected = ", detected" if self.is_detected else ""
        return f"call {self.number} ({self.path[:200] if self.path else 'no path'}{detected})"

    def to_json(self, schema: Registry | None = None) -> dict[str, Any]:
        """Plain data, as `tfwire info --json` prints it. `schema` has the details' types."""
        from .status import details_as_json

        return {
            "number": self.number,
            "path": self.path,
            "detected": self.is_detected,
            "candidates": list(self.candidates),
            "protocol": self.protocol,
            "status": self.status,
            "status_message": self.status_message,
            "inferred_from": self.inferred_from or None,
            "details": details_as_json(self.details, schema),
            "time": self.time,
            "duration": self.duration,
            "client": self.client,
            "server": self.server,
            "endpoints": list(self.endpoints),
            "messages": sum(self.messages.values()),
            "size": sum(self.sizes.values()),
            "requests": self.messages["request"],
            "request_size": self.sizes["request"],
            "responses": self.messages["response"],
            "response_size": self.sizes["response"],
            "json_messages": self.json_messages,
            "damage": self.damage or None,
        } | ({} if self.headers is None else {"headers": self.headers})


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
        if not 0 < self.time < 253_402_300_799:
            return None
        seconds, micros = divmod(round(self.time % 1 * 1e6), 1_000_000)
        return f"{_to_the_second(int(self.time) + seconds)}.{micros:06}Z"


@lru_cache(16)
def _to_the_second(seconds: int) -> str:
    from datetime import datetime, timedelta

    return (datetime(1970, 1, 1) + timedelta(0, seconds)).isoformat()
