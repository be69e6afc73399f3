"""Protobuf with no HTTP around it, on the port that the caller names."""

from __future__ import annotations

from io import BytesIO

from ....errors import DecodeError
from ...detection.fit import is_well_formed
from ...framing.frame import each_frame
from ...framing.reading import batched_frames
from ...source import HEAD, Source
from ..call import Call
from ..traffic import Traffic
from . import links
from .stage import Link, Stage
from .tcp import SNAPPED

_MOST_PEERS = 1 << 14


def _messages(data: bytes, traffic: Traffic) -> tuple[list[bytes], int, DecodeError | None]:
    """The whole messages that `data` starts with, where they end, and what stops the rest."""
    if (framing := traffic.choice.framing or "none") == "none":
        return [data], len(data), None
    messages: list[bytes] = []
    for frame in each_frame(batched_frames(Source(BytesIO(data)), framing, traffic.max_size)):
        if frame.damage:
            return messages, frame.offset, frame.damage
        if not frame.trailer:
            messages.append(frame.data)
    return messages, len(data), None


class Datagrams:
    """A UDP datagram is a message, and those between two ends are a call."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._calls: dict[bytes, Call] = {}

    def take(self, key: bytes, time: float, data: bytes, missing: int) -> None:
        traffic = self._traffic
        sender = int(links.ports_of(key)[1] != traffic.choice.port)
        key = links.reversed_key(key) if sender else key
        if key not in self._calls:
            if len(self._calls) > _MOST_PEERS:
                self.close()
            self._calls[key] = traffic.begin(time, "udp", links.names_of(key), 0)
        if missing:
            traffic.damage(f"a datagram is in IP fragments, or {SNAPPED}", self._calls[key])
            return
        messages, _, damage = _messages(data, traffic)
        for each in messages:
            traffic.message(self._calls[key], sender, 0, each, time)
        if damage:
            traffic.damage(str(damage), self._calls[key])

    def close(self) -> None:
        for call in self._calls.values():
            self._traffic.end(call, 0, call.time)
        self._calls.clear()


class BareStream(Stage):
    """Each direction is a stream under the caller's framing. Nothing can be read past a gap."""

    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._client = 1 - (link.port or 0) if link.client is None else link.client
        self._call: Call | None = None
        self._buffers: list[bytearray | None] = [bytearray(), bytearray()]
        self._retry_at = [0, 0]

    def _the_call(self, time: float) -> Call:
        link = self.link
        self._call = self._call or link.traffic.begin(time, "tcp", link.names, self._client)
        return self._call

    def take(self, sender: int, data: bytes, time: float) -> None:
        if not (framing := self.link.traffic.choice.framing):
            reason = (
                "the TCP stream on that port is not HTTP, and nothing says where its messages end"
            )
            raise DecodeError(reason, code="framing")
        self._the_call(time)
        if (buffer := self._buffers[sender]) is not None:
            buffer += data
            if framing != "none" and len(buffer) >= self._retry_at[sender]:
                self._read(sender, buffer, time, is_last=False)

    def _read(self, sender: int, buffer: bytearray, time: float, is_last: bool) -> None:
        traffic = self.link.traffic
        messages, end, damage = _messages(bytes(buffer), traffic)
        for each in messages:
            if not (self.link.is_from_start or is_well_formed(each, sampled=False)):
                self.lose(sender, None, "the capture seems to begin inside one of its messages")
                return
            traffic.message(self._the_call(time), sender, self._client, each, time)
        del buffer[:end]
        # Trying a long message again only when it has doubled keeps the time linear.
        self._retry_at[sender] = 2 * len(buffer) if len(buffer) > HEAD else 0
        if damage and (is_last or damage.code != "cut"):
            self._buffers[sender] = None
            traffic.damage(f"{damage.subject} {damage.reason}".strip(), self._the_call(time))

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        self._buffers[sender] = None
        self.link.traffic.damage(reason, self._the_call(0.0))

    def close(self, is_over: bool, time: float) -> None:
        for sender in (self._client, 1 - self._client):
            if buffer := self._buffers[sender]:
                self._read(sender, buffer, time, is_last=True)
        if self._call:
            self.link.traffic.end(self._call, self._client, time)
