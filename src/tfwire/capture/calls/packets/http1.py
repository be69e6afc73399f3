"""A connection's bytes as exchanges of HTTP/1.1, which h11 parses."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from typing import Any

import h11

from ..exchange import Exchange
from ..headers import Headers
from ..status import UNAVAILABLE, Outcome
from .http2 import Http2
from .stage import Link, Stage

_LARGEST_HEADERS = 1 << 20
_MOST_UNANSWERED = 1024
_STEP = 4096  # h11 copies what follows a message, so it is given little at a time.
_REQUEST = re.compile(rb"[A-Z]{3,16} [!-~]+ HTTP/1\.([01])\r?\n")
_RESPONSE = re.compile(rb"HTTP/1\.[01] \d\d\d[ \r\n]")


class _Pending:
    """An exchange, with what its request says of how the response is framed."""

    def __init__(self, exchange: Exchange, method: bytes = b"GET", upgrade: str = "") -> None:
        self.exchange, self.method, self.upgrade = exchange, method, upgrade


class Http1(Stage):
    """Each message gets a parser of its own, since either end's may be missing from a capture.

    After CONNECT or an upgrade, the rest goes to a stage that `sniffer` makes.
    """

    def __init__(self, link: Link, sniffer: Callable[[Link, Stage | None], Stage]) -> None:
        super().__init__(link)
        self._sniffer = sniffer
        self._tunnel: Stage | None = None
        self._unanswered: deque[_Pending] = deque()
        self._parsers: list[Any] = [None, None]
        self._current: list[_Pending | None] = [None, None]
        self._unparsed = [bytearray(), bytearray()]  # Between messages.
        self._loss = ""

    def take(self, sender: int, data: bytes, time: float) -> None:
        unparsed = self._unparsed[sender]
        unparsed += data
        while unparsed and not self._tunnel:
            if not (self._parsers[sender] or self._begin(sender, unparsed, time)):
                return
            piece = bytes(unparsed[:_STEP])
            del unparsed[:_STEP]
            unparsed[:0] = self._feed(sender, piece, time)
        for each in (1 - sender, sender) if self._tunnel else ():
            if self._tunnel and (rest := bytes(self._unparsed[each])):
                self._unparsed[each].clear()
                self._tunnel.take(each, rest, time)

    def _begin(self, sender: int, unparsed: bytearray, time: float) -> bool:
        """Start on the message that `unparsed` opens, and return True. Anything else is dropped."""
        link, last = self.link, self._unanswered[-1] if self._unanswered else None
        if sender == link.client and last and (last.upgrade or last.method == b"CONNECT"):
            del unparsed[_LARGEST_HEADERS:]
            return False  # The answer will say what this is.
        if b"\n" not in unparsed and len(unparsed) < _LARGEST_HEADERS:  # A URL may be long.
            return False
        if request := _REQUEST.search(unparsed):
            request = None if _RESPONSE.search(unparsed, 0, request.start()) else request
        role: Any
        if request and link.client != 1 - sender:
            unparsed[request.start(1)] = ord("0")  # So that h11 does not insist on a Host.
            link.client, role = sender, h11.SERVER
            del unparsed[: request.start()]
        elif link.client != sender and (response := _RESPONSE.search(unparsed)):
            link.client, role = 1 - sender, h11.CLIENT
            del unparsed[: response.start()]
        else:
            del unparsed[: max(unparsed.rfind(b"\n") + 1, len(unparsed) - 4 * _STEP)]
            return False
        parser = self._parsers[sender] = h11.Connection(role, _LARGEST_HEADERS)
        is_answer = role is h11.CLIENT and self._unanswered
        pending = (
            self._unanswered.popleft()
            if is_answer
            else _Pending(Exchange(link.traffic, link, time))
        )
        self._current[sender] = pending
        if role is h11.CLIENT:  # h11 reads a response only after it has sent a request.
            headers = [("Host", "x"), ("Upgrade", "x")]
            parser.send(h11.Request(method=pending.method, target="/", headers=headers))
            parser.send(h11.EndOfMessage())
        return True

    def _feed(self, sender: int, data: bytes, time: float) -> bytes:
        """Parse some of the current message. Returns what follows its end."""
        parser, pending = self._parsers[sender], self._current[sender]
        assert pending is not None
        exchange = pending.exchange
        exchange.time = time
        try:
            parser.receive_data(data)
            while (event := parser.next_event()) not in (h11.NEED_DATA, h11.PAUSED):
                if isinstance(event, h11.Data):
                    exchange.data(sender, bytes(event.data))
                elif isinstance(event, h11.Request):
                    self._request(sender, pending, event)
                elif isinstance(event, h11.EndOfMessage):
                    if event.headers:
                        exchange.headers(sender, _headers(event))
                    exchange.end(sender)
                    break
                elif isinstance(event, h11.ConnectionClosed) or self._response(
                    sender, pending, event
                ):
                    break
            else:
                return b""
        except h11.RemoteProtocolError:
            self.lose(
                sender,
                None,
                "it ends inside its HTTP body" if not data else "its HTTP is malformed",
            )
            return b""
        if sender != self.link.client and not (
            self._tunnel or self._current[1 - sender] is pending
        ):
            exchange.close()
        self._parsers[sender] = self._current[sender] = None
        return bytes(parser.trailing_data[0])

    def _request(self, sender: int, pending: _Pending, event: Any) -> None:
        target = event.target.decode("latin-1")
        headers = _headers(event, (":method", event.method.decode()), (":path", target))
        pending.method, pending.upgrade = event.method, headers.get("upgrade", "").lower()
        if event.method != b"CONNECT":
            pending.exchange.headers(sender, headers)
        self._unanswered.append(pending)
        if len(self._unanswered) > _MOST_UNANSWERED:
            self._unanswered.popleft().exchange.close()

    def _response(self, sender: int, pending: _Pending, event: Any) -> bool:
        """Returns whether the connection has stopped being HTTP/1.1."""
        link, status = self.link, event.status_code
        if pending.method == b"CONNECT" and 200 <= status < 300:
            link.is_from_start, self._tunnel = True, self._sniffer(link, None)
        elif status == 101 and "h2c" in pending.upgrade:
            link.is_from_start = True
            self._tunnel = self._sniffer(link, Http2(link, pending.exchange))
        elif status == 101:
            self._tunnel = Stage(link, "upgraded connection")
        elif status >= 200:
            pending.exchange.headers(sender, _headers(event, (":status", str(status))))
        return self._tunnel is not None

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        if self._tunnel:
            self._tunnel.lose(sender, size, reason)
            return
        hit = list(filter(None, [self._current[sender]]))
        if is_server := sender != self.link.client:  # Any of the answers may be in the gap.
            hit += self._unanswered
            self._unanswered.clear()
        for each in hit:
            each.exchange.loss(sender, reason)
            if is_server or (
                each not in self._unanswered and each is not self._current[1 - sender]
            ):
                each.exchange.close()
        if not any(each.exchange.call for each in hit):
            self._loss = self._loss or reason
        self._parsers[sender] = self._current[sender] = None
        self._unparsed[sender].clear()

    def close(self, is_over: bool, time: float) -> None:
        if self._tunnel:
            self._tunnel.close(is_over, time)
            return
        if is_over and self.link.client is not None and self._parsers[1 - self.link.client]:
            self._feed(1 - self.link.client, b"", time)  # A body with no length ends here.
        for each in filter(None, [*self._current, *self._unanswered]):
            if is_over and not each.exchange.is_closed:
                each.exchange.time = time
                each.exchange.abort(Outcome(UNAVAILABLE, inferred_from="its connection closing"))
            each.exchange.close()
        if self._loss and self.link.has_calls:
            self.link.damage(self._loss)


def _headers(event: Any, *pseudo: tuple[str, str]) -> Headers:
    pairs = ((name.decode("latin-1"), value.decode("latin-1")) for name, value in event.headers)
    return Headers([*pseudo, *pairs])
