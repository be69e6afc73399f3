"""From a capture's packets to its connections and datagrams."""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Iterator

from ....errors import DecodeError, some_of
from ...source import Source
from ..traffic import Traffic
from . import links
from .bare import Datagrams
from .files import packets_in
from .keylog import KeyLog
from .links import ACK, SYN, UDP, Segment
from .sniffing import Sniffer
from .stage import Link
from .tcp import Budget, Connection

_REMEMBERED = 1 << 14  # Closed connections, whose packets may yet be sent again.
_MOST_OPEN = 1 << 15


def read_packets(source: Source, traffic: Traffic) -> Iterator[None]:
    """Report what the packets hold to `traffic`, and yield whenever that has something new."""
    return _Reader(traffic, KeyLog(traffic.choice.keylog)).read(source)


class _Reader:
    def __init__(self, traffic: Traffic, keys: KeyLog) -> None:
        self._traffic, self._keys, self._port = traffic, keys, traffic.choice.port
        self._open: dict[bytes, tuple[Connection, int]] = {}  # By the key of either direction.
        self._closed: OrderedDict[bytes, int | None] = OrderedDict()
        self._budget, self._datagrams = Budget(), Datagrams(traffic)
        self._ports = Counter[str]()  # Those that carried data.

    def read(self, source: Source) -> Iterator[None]:
        traffic, ready, is_open = self._traffic, self._traffic.ready, self._open.get
        for time, (key, flags, number, acknowledged, data, missing) in self._segments(source):
            found = is_open(key)
            if found is None or flags & (SYN | UDP):
                found = self._connection(time, key, flags, number, data, missing)
            if found and found[0].take(found[1], time, flags, number, acknowledged, data, missing):
                self._close(key, is_over=True)
            if ready:
                yield None
        for key in list(self._open):
            self._close(key, is_over=False)
            yield None
        self._datagrams.close()
        if traffic.is_empty:
            raise self._no_call()

    def _segments(self, source: Source) -> Iterator[tuple[float, Segment]]:
        """Any other packet is counted, and so is damage to the file, which ends it."""
        traffic, read_exported = self._traffic, links.exported_reader()
        try:
            for link, time, packet in packets_in(source, self._keys):
                if links.is_known(link):
                    segment = links.segment_in(link, packet)
                elif link == links.EXPORTED:
                    segment = read_exported(packet)
                else:
                    traffic.passed_over[f"link type {link} packet"] += 1
                    continue
                if segment:
                    yield time, segment
                elif self._port is None:
                    traffic.passed_over["other packet"] += 1
        except DecodeError as error:
            traffic.damage(str(error))
        except links.UNREADABLE:
            traffic.damage(f"the capture file is damaged before offset {source.consumed}")

    def _connection(
        self, time: float, key: bytes, flags: int, number: int, data: bytes, missing: int
    ) -> tuple[Connection, int] | None:
        """Deal with a segment that no open connection simply takes."""
        ports = links.ports_of(key)
        is_wanted = self._port in (None, *ports)
        if flags & UDP or not is_wanted:
            if data:
                self._ports[f"UDP {ports[1]}" if flags & UDP else f"TCP {min(ports)}"] += 1
            if is_wanted and self._port is not None:
                self._datagrams.take(key, time, data, missing)
            elif is_wanted:
                self._traffic.passed_over["UDP datagram"] += 1
            return None
        opening = number if flags & (SYN | ACK) == SYN else None
        if found := self._open.get(key):
            if opening is None or not found[0].is_another(found[1], opening):
                return found
            self._close(key, is_over=True)
        elif key in self._closed and opening in (None, self._closed[key]):
            return None
        if len(self._open) > 2 * _MOST_OPEN:  # Most of these will never be heard of again.
            for each in sorted(self._open, key=lambda k: self._open[k][0].time)[:_MOST_OPEN]:
                self._close(each, is_over=False)
                self._closed.pop(each, None)
        index = None if self._port is None else int(ports[1] == self._port)
        link = Link(links.names_of(key), self._traffic, self._keys, index)
        connection = Connection(link, Sniffer(link), self._budget)
        self._open[links.reversed_key(key)] = connection, 1
        self._open[key] = connection, 0
        return connection, 0

    def _close(self, key: bytes, is_over: bool) -> None:
        if key not in self._open:
            return
        connection, sender = self._open[key]
        connection.close(is_over)
        for each in (key, links.reversed_key(key)):
            self._open.pop(each, None)
            self._closed[each] = connection.opening
        while len(self._closed) > 2 * _REMEMBERED:
            self._closed.popitem(last=False)
        if connection.has_data:
            ports, client = links.ports_of(key), connection.link.client
            self._ports[f"TCP {min(ports) if client is None else ports[client == sender]}"] += 1

    def _no_call(self) -> DecodeError:
        traffic = self._traffic
        found = traffic.passed_over_in_words() or ("no data" if self._port is None else "nothing")
        traffic.passed_over.clear()
        where = "" if self._port is None else f" on port {self._port}"
        error = DecodeError(
            f"this packet capture has no call{where}; it has {found}{where and ' there'}"
        )
        if self._keys.was_needed and not self._keys:
            error.hint, error.code = "TLS is encrypted", "keylog"
        elif self._ports:
            ports = some_of((name for name, _ in self._ports.most_common()), 12)
            error.hint = f"data went to port {ports}"
            error.code = "port" if self._port is None else ""
        return error
