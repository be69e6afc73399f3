"""From a capture's packets to its calls' messages."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterator

from ....errors import DecodeError
from ...payload import Payload
from ...source import Source
from ..traffic import Traffic

try:
    from .calls import Connection
    from .files import Endpoint, segments
    from .tcp import ACK, SYN, Budget
except ModuleNotFoundError as _missing:
    raise DecodeError(
        f"this is a packet capture, and reading one needs {_missing.name}; "
        "run `pip install 'tfwire[pcap]'`"
    ) from None

_REMEMBERED = 1 << 14  # Closed connections, whose packets may yet be sent again.


def payloads(source: Source, traffic: Traffic, max_size: int) -> Iterator[Payload]:
    """Each sound message, as its last byte arrives. Any damage is raised after the last."""
    live: dict[tuple[Endpoint, Endpoint], Connection] = {}
    closed: OrderedDict[tuple[Endpoint, Endpoint], int | None] = OrderedDict()
    budget, ready = Budget(), traffic.ready
    for segment in segments(source, traffic):
        ends = segment.sender, segment.receiver
        is_second = ends[0] > ends[1]
        key = (ends[1], ends[0]) if is_second else ends
        opening = segment.number if segment.flags & (SYN | ACK) == SYN else None
        connection = live.get(key)
        if connection and opening is not None and connection.is_another(is_second, opening):
            connection.close()
            connection = None
        if connection is None:
            if key in closed and opening in (None, closed[key]):
                continue
            connection = live[key] = Connection(key, traffic, budget, max_size)
        if connection.take(is_second, segment):
            connection.close()
            closed[key] = live.pop(key).opening
            if len(closed) > _REMEMBERED:
                closed.popitem(last=False)
        while ready:
            yield ready.popleft()
    for connection in live.values():
        connection.close()
        while ready:
            yield ready.popleft()
    if not (traffic.call_count or traffic.problems):
        found = traffic.passed_over_in_words()
        traffic.passed_over.clear()
        tls = "; TLS is encrypted, so capture where the calls are plain" * ("TLS" in found)
        raise DecodeError(f"this packet capture has no gRPC call; it has {found or 'no data'}{tls}")
    traffic.finish()
