"""Choosing what reads a connection, by its first bytes."""

from __future__ import annotations

import re

from .bare import BareStream
from .http2 import PREFACE, Http2
from .stage import Link, Stage

_PROXY_V1, _PROXY_V2 = b"PROXY ", b"\r\n\r\n\0\r\nQUIT\n"
_LONGEST_V1 = 107
_ENOUGH = 9  # Bytes: the header of an HTTP/2 frame.
_TLS = re.compile(rb"[\x14-\x17]\x03[\0-\4]").match
_HELLO = re.compile(rb"\x16\x03[\0-\4]..[\1\2]\0", re.S).match
_HTTP1 = re.compile(rb"HTTP/1\.[01] |(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT) ").match


class Sniffer(Stage):
    """Steps over a load balancer's PROXY header, and then hands over to the right stage."""

    def __init__(self, link: Link, upgraded: Stage | None = None) -> None:
        super().__init__(link)
        self._stage = upgraded
        self._starts: list[bytearray | None] = [bytearray(), bytearray()]  # Until passed on.
        self._is_guess = False
        self._gaps: dict[int, str] = {}
        self._is_framed = link.port is not None and bool(link.traffic.choice.framing)
        self._time = 0.0

    def take(self, sender: int, data: bytes, time: float) -> None:
        if self._stage is None and self._is_framed and self._starts[1 - sender]:
            self._pass_on_start(1 - sender)  # An answer shows that no more of it was to come.
        if (start := self._starts[sender]) is not None:
            start += data
            self._time = time
            if (size := _proxy_header_size(start)) is None:
                return
            del start[:size]
            if not start or (self._stage is None and len(start) < _ENOUGH):
                return
            data, self._starts[sender] = bytes(start), None
        if self._stage is None or (self._is_guess and (_HTTP1(data) or _TLS(data))):
            self._choose(sender, data)
        stage = self._stage
        assert stage is not None
        stage.take(sender, data, time)
        self._is_guess = self._is_guess and isinstance(stage, Http2) and not stage.has_frames
        if self._starts == [None, None] and not self._is_guess:
            self.take = stage.take  # type: ignore[method-assign]

    def _choose(self, sender: int, start: bytes) -> None:
        link, is_late = self.link, not self.link.is_from_start or sender in self._gaps
        is_http2 = PREFACE.startswith(start[: len(PREFACE)]) or start[3:9] == b"\4\0\0\0\0\0"
        self._is_guess = False
        if (_HELLO if self._is_framed else _TLS)(start):  # A length may look like a record.
            from .tls import Tls

            self._stage = Tls(link, Sniffer)
        elif _HTTP1(start):
            from .http1 import Http1

            self._stage = Http1(link, Sniffer)
        elif (
            link.port is not None and not is_http2 and (link.traffic.choice.framing or not is_late)
        ):
            self._stage = BareStream(link)
        elif is_http2 or is_late:
            self._stage, self._is_guess = Http2(link), not is_http2
        else:
            self._stage = Stage(link, "other connection")
        for each, reason in self._gaps.items():
            self._stage.lose(each, None, reason)

    def _pass_on_start(self, sender: int) -> None:
        """Stop waiting for more of a start that is too short to recognise."""
        if start := self._starts[sender]:
            self._starts[sender] = None
            if self._stage is None:
                self._choose(sender, bytes(start))
            assert self._stage is not None
            self._stage.take(sender, bytes(start), self._time)

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        self._starts[sender] = None
        if self._stage:
            self._stage.lose(sender, size, reason)
        else:
            self._gaps[sender] = reason

    def close(self, is_over: bool, time: float) -> None:
        for sender in (0, 1):
            self._pass_on_start(sender)
        if self._stage is None and self._gaps:
            self._choose(next(iter(self._gaps)), b"?")
        if self._stage:
            self._stage.close(is_over, time)


def _proxy_header_size(start: bytearray) -> int | None:
    """By HAProxy's proxy-protocol.txt. It is 0 if there is none, and None if more must arrive."""
    if start.startswith(_PROXY_V2):
        size = 16 + int.from_bytes(start[14:16], "big")
        return size if len(start) >= size else None
    if start.startswith(_PROXY_V1):
        end = start.find(b"\r\n", 0, _LONGEST_V1)
        return end + 2 if end > 0 else None if len(start) < _LONGEST_V1 else 0
    return None if _PROXY_V1.startswith(start) or _PROXY_V2.startswith(start) else 0
