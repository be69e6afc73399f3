"""A connection's HTTP/2 streams as exchanges."""

from __future__ import annotations

from hyperframe.exceptions import HyperframeError
from hyperframe.frame import Frame

from ..exchange import Exchange
from ..headers import UNKNOWN, Headers
from ..status import UNAVAILABLE, Outcome, of_reset
from .frames import CONTINUATION, DATA, GOAWAY, HEADERS, PREFACE, PROMISE, RESET, Framer
from .hpack_state import LARGEST_HEADERS, HeaderDecoder
from .stage import Link, Stage
from .tcp import SNAPPED

__all__ = ["PREFACE", "Http2"]

_END_STREAM, _END_HEADERS, _PADDED, _PRIORITY = 1, 4, 8, 32
_MOST_OPEN = 1 << 13
_REMEMBERED = 1024  # Closed streams, for which frames may still be on their way.
_UNREADABLE = Headers([(UNKNOWN, UNKNOWN)])


class _End:
    """The state of what one end sends."""

    def __init__(self) -> None:
        self.framer = Framer(is_aligned=False)
        self.opening: bytes | None = b""  # Until it is known whether the preface is there.
        self.decoder: HeaderDecoder | None = None
        self.block: tuple[int, int, bytearray] | None = None  # Headers that are still coming.
        self.exposed: dict[int, Exchange] = {}  # The streams that a gap would damage.
        self.loss = ""  # Why bytes were last lost that could have been any stream's.


class Http2(Stage):
    """`first` is the request that was upgraded from HTTP/1.1, which is stream 1."""

    def __init__(self, link: Link, first: Exchange | None = None) -> None:
        super().__init__(link)
        self._ends, link.shows_trailers = (_End(), _End()), True
        self._streams: dict[int, Exchange] = {1: first} if first else {}
        self._closed: dict[int, None] = {}
        self._time, self._tables = 0.0, 0
        self._loss = ""  # Why bytes were first lost outside any known call.
        self._has_preface = self._has_streams = False

    @property
    def has_frames(self) -> bool:
        return any(end.framer.has_frames for end in self._ends)

    def take(self, sender: int, data: bytes, time: float, is_last: bool = False) -> None:
        end, self._time = self._ends[sender], time
        if end.opening is not None and not (data := self._open(sender, end.opening + data)):
            return
        for kind, flags, number, payload in end.framer.frames(data, is_last):
            if flags & (_PADDED | _PRIORITY) or kind == PROMISE:
                if (inside := _without_extras(kind, flags, payload)) is None:
                    self._derail(sender, "an HTTP/2 frame is malformed")
                    continue
                payload = inside
            if kind == DATA:
                if exchange := self._stream(sender, number):
                    exchange.data(sender, payload)
                    if flags & _END_STREAM:
                        self._end(sender, number, exchange)
            elif kind == HEADERS and flags & _END_HEADERS:
                self._headers(sender, number, flags, payload)
            elif kind in (HEADERS, PROMISE, CONTINUATION):
                self._header_part(sender, kind, number, flags, payload)
            elif kind == RESET and number in self._streams:
                who = {sender: "the client", 1 - sender: "the server"}.get(self.link.client)  # type: ignore[arg-type]
                self._abort(number, of_reset(int.from_bytes(payload[:4], "big"), who or "one end"))
            elif kind == GOAWAY and self.link.client == 1 - sender:
                last = int.from_bytes(payload[:4], "big") & 0x7FFFFFFF
                for each in [each for each in self._streams if each > last]:
                    self._abort(each, Outcome(UNAVAILABLE, inferred_from="the server's GOAWAY"))

    def _open(self, sender: int, start: bytes) -> bytes:
        """What follows any preface, once it is known whether there is one."""
        end = self._ends[sender]
        if len(start) < 9 or (len(start) < len(PREFACE) and PREFACE.startswith(start)):
            end.opening = start
            return b""
        end.opening, is_client = None, start.startswith(PREFACE)
        if is_client:
            self.link.client, self._has_preface = sender, True
        is_settings = start[3:9] == b"\4\0\0\0\0\0"
        if is_client or (is_settings and (self.link.is_from_start or self._has_preface)):
            end.decoder, end.framer.is_aligned = HeaderDecoder(True), True
        return start.removeprefix(PREFACE)

    def _stream(self, sender: int, number: int) -> Exchange | None:
        if (exchange := self._streams.get(number)) is None:
            if number in self._closed or not number:
                return None
            if len(self._streams) > 2 * _MOST_OPEN:  # Their ends were lost, or were not captured.
                for each in sorted(self._streams, key=lambda n: self._streams[n].time)[:_MOST_OPEN]:
                    self._drop(each).close()
            exchange = self._streams[number] = Exchange(self.link.traffic, self.link, self._time)
            self._ends[1 - sender].exposed[number] = exchange
            self._has_streams = True
        exchange.time = self._time
        end = self._ends[sender]
        end.exposed[number] = exchange
        if end.loss and not exchange.has_headers(sender):
            exchange.loss(sender, end.loss)
        return exchange

    def _end(self, sender: int, number: int, exchange: Exchange) -> None:
        exchange.end(sender)
        self._ends[sender].exposed.pop(number, None)
        if exchange.is_closed:
            self._drop(number)

    def _drop(self, number: int) -> Exchange:
        self._closed[number] = None
        if len(self._closed) > 2 * _REMEMBERED:
            self._closed = dict.fromkeys(list(self._closed)[_REMEMBERED:])
        for end in self._ends:
            end.exposed.pop(number, None)
        return self._streams.pop(number)

    def _abort(self, number: int, outcome: Outcome) -> None:
        exchange = self._drop(number)
        exchange.time = self._time
        exchange.abort(outcome)

    def _header_part(self, sender: int, kind: int, number: int, flags: int, part: bytes) -> None:
        end = self._ends[sender]
        if kind != CONTINUATION:  # A promise is no call, but it changes the table.
            end.block = number if kind == HEADERS else 0, flags, bytearray()
        if end.block is None:
            return
        number, first_flags, block = end.block
        block += part
        if len(block) > LARGEST_HEADERS:
            self._derail(sender, f"some headers are over the limit of {LARGEST_HEADERS >> 20} MB")
        elif flags & _END_HEADERS:
            end.block = None
            self._headers(sender, number, first_flags, bytes(block))

    def _headers(self, sender: int, number: int, flags: int, block: bytes) -> None:
        end, link = self._ends[sender], self.link
        if end.decoder is None:
            self._tables += 1
            end.decoder = HeaderDecoder(False, self._tables)
        if (headers := end.decoder.decode(block)) is None:
            headers, end.decoder = _UNREADABLE, None
        if link.client is None and (":method" in headers or ":path" in headers):
            link.client = sender
        elif link.client is None and (":status" in headers or "grpc-status" in headers):
            link.client = 1 - sender
        if headers.get(":status", "").startswith("1"):  # Such as 100 Continue.
            return
        loss, end.loss = end.loss, ""  # A stream that starts with its headers has lost nothing.
        exchange, end.loss = self._stream(sender, number), loss
        if exchange:
            exchange.headers(sender, headers)
            if flags & _END_STREAM:
                self._end(sender, number, exchange)

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        end = self._ends[sender]
        end.opening = None
        self.take(sender, b"", self._time, is_last=True)
        self._cut(sender, reason, (DATA,))
        if not end.framer.lose(size):
            self._derail(sender, reason)

    def _cut(self, sender: int, reason: str, kinds: tuple[int, ...]) -> None:
        found = self._ends[sender].framer.unfinished()
        if found and found[0] in kinds and (exchange := self._stream(sender, found[1])):
            exchange.loss(sender, reason)

    def _derail(self, sender: int, reason: str) -> None:
        """Bytes are lost that could have been any stream's."""
        end = self._ends[sender]
        end.decoder, end.block, end.loss = None, None, reason
        hit, end.exposed = end.exposed.values(), {}
        # Whole calls may be in the gap, and those may be the wanted ones.
        if self.link.traffic.is_by_path or not any(each.call for each in hit):
            self._loss = self._loss or reason
        for exchange in hit:
            exchange.loss(sender, reason)

    def close(self, is_over: bool, time: float) -> None:
        link = self.link
        for sender in (client := link.client or 0, 1 - client):
            self._ends[sender].opening = None
            self.take(sender, b"", self._time, is_last=True)
            self._cut(sender, "the capture ends inside one of its frames", (DATA, HEADERS))
        is_dropped = (
            is_over and link.client is not None and self._ends[1 - client].framer.has_frames
        )
        for exchange in self._streams.values():
            if is_dropped and not (exchange.call and exchange.call.damage):
                exchange.time = time
                exchange.abort(Outcome(UNAVAILABLE, inferred_from="its connection closing"))
            exchange.close()
        if self._loss and (link.has_calls or self._has_preface or self._loss is SNAPPED):
            link.damage(self._loss)
        elif not self._has_streams:
            link.traffic.passed_over["other connection"] += 1


def _without_extras(kind: int, flags: int, payload: bytes) -> bytes | None:
    """A frame's data, less any padding, priority and promised stream. None if it is malformed."""
    if kind not in (DATA, HEADERS, PROMISE):
        return payload
    try:
        header = len(payload).to_bytes(3, "big") + bytes((kind, flags, 0, 0, 0, 1))
        frame, _ = Frame.parse_frame_header(memoryview(header))
        frame.parse_body(memoryview(payload))
    except HyperframeError:
        return None
    return bytes(getattr(frame, "data"))  # noqa: B009
