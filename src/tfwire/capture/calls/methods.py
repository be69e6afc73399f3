"""The type of each message of a call: by its method, or else detected from the messages."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeAlias

from ..._core import Message
from ..detection.judge import Judge
from .call import SIDES, Call
from .evidence import Evidence, Pair

# `(call, sender, client, data, time)`. Data of None says that the call has ended.
Event: TypeAlias = tuple[Call, int, int | None, bytes | None, float]
# `(call, side, data, time, type)`.
Typed: TypeAlias = tuple[Call, str | None, bytes | None, float, type[Message] | None]

_MOST_REMEMBERED = 4096
_MOST_DELAYED = 512  # Events, and then bytes, that wait for later ones to show their method.
_MOST_DELAYED_BYTES = 16 << 20


class Methods:
    def __init__(self, judge: Judge, side: str | None) -> None:
        self._judge, self._side = judge, side
        self._by_path: dict[str | None, Pair | None] = {None: None}
        self._evidence: dict[Hashable, Evidence] = {}
        self._sampled = 0  # Bytes.

    def types_of(self, path: str | None) -> Pair | None:
        """The request and the response of the method at `path`, if it is known."""
        if path not in self._by_path:
            if len(self._by_path) > _MOST_REMEMBERED:
                self._by_path = {None: None}
            self._by_path[path] = self._judge.method_at(str(path))
        return self._by_path[path]

    def typed(self, events: Iterable[Event], is_live: bool) -> Iterator[Typed]:
        """The same events in the same order. Unless `is_live`, some wait for more evidence."""
        delayed: deque[tuple[Event, Evidence | None]] = deque()
        size = 0
        for event in events:
            call, sender, client, data, time = event
            pair = self._by_path.get(call.path) or self.types_of(call.path)
            if pair and client is not None and call.client and not delayed:
                index = data is None or sender != client
                yield call, SIDES[index], data, time, pair[index]
                continue
            evidence = self._evidence_for(call, pair, client)
            if evidence and data is not None:
                self._sampled += evidence.add(call, sender, client, data)
            delayed.append((event, evidence))
            size += len(data or b"")
            while delayed:
                evidence = delayed[0][1]
                has_room = len(delayed) < _MOST_DELAYED and size < _MOST_DELAYED_BYTES
                if evidence and has_room and not (is_live or evidence.is_final):
                    break
                size -= len(delayed[0][0][3] or b"")
                yield self._resolved(*delayed.popleft())
        while delayed:
            yield self._resolved(*delayed.popleft())

    def _evidence_for(self, call: Call, pair: Pair | None, client: int | None) -> Evidence | None:
        """What is pooled for this call, if anything about it has to be detected."""
        judge = self._judge
        known = pair or judge.method
        if client is not None and known:
            return None
        if not known and (judge.given or not judge.registry.is_loaded):
            return None
        key = (
            call.method_key or (call.path, call.protocol) if call.method_key or call.path else call
        )
        if key not in self._evidence:
            if len(self._evidence) > _MOST_REMEMBERED or self._sampled > _MOST_DELAYED_BYTES:
                self._evidence, self._sampled = {}, 0
            is_method = call.path is None and call.protocol not in ("tcp", "udp")
            self._evidence[key] = Evidence(judge, known, is_method)
        return self._evidence[key]

    def _resolved(self, event: Event, evidence: Evidence | None) -> Typed:
        call, sender, client, data, time = event
        judge, cls = self._judge, None
        if evidence:
            found = evidence.verdict()
            client = found.client if client is None else client
            cls, call.candidates = found.types[sender], found.candidates
            if found.path and call.path is None:
                call.path, call.is_detected = found.path, True
        if client is not None:
            call.client, call.server = call.endpoints[client], call.endpoints[1 - client]
        side = "response" if data is None else None if client is None else SIDES[sender != client]
        if pair := self.types_of(call.path) or judge.method:
            asked = side or self._side
            cls = pair[SIDES.index(asked)] if asked else cls
        elif judge.given:
            cls = judge.given[0]
        return call, side, data, time, cls
