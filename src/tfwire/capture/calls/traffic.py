"""The calls of one input: which are wanted, what their messages are, and what was lost."""

from __future__ import annotations

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...errors import DecodeError, count, quote
from ..detection.judge import Judge
from ..payload import Payload
from .call import Call, Choice, Origin
from .methods import Event, Methods

_MOST_NAMED = 20
_MOST_HELD = 256 << 20  # Bytes of calls that may yet fail.


class Traffic:
    """Exchanges report to this, and `payloads` gives what is wanted of that.

    Calls are kept only if `calls` is set to a list, so that memory follows the open ones.
    """

    def __init__(self, choice: Choice, judge: Judge, max_size: int) -> None:
        self.choice, self.max_size = choice, max_size
        self.calls: list[Call] | None = None
        self.keeps_headers = self.is_live = self.has_unlabelled = False
        self.call_count = 0
        self.passed_over: Counter[str] = Counter()  # By what it was, such as "TLS connection".
        self.is_late = False  # Whether some call's headers were not captured.
        self.ready: deque[Event] = deque()
        self.is_by_path = not all(each.isdigit() for each in choice.calls)
        self.has_type = bool(judge.given)
        self._unknown_outcomes = 0  # Counted only if failed calls are wanted.
        self.methods = Methods(judge, choice.side)
        self._problems: list[tuple[str, Call | None]] = []
        self._unmatched = dict.fromkeys(choice.calls)
        self._more_problems = 0

    def begin(
        self, time: float, protocol: str, names: Sequence[str | None], client: int | None
    ) -> Call:
        self.call_count += 1
        call = Call(self.call_count, time, protocol)
        call.endpoints = names
        if client is not None:
            call.client, call.server = names[client], names[1 - client]
        if self.calls is not None:
            self.calls.append(call)
        return call

    def message(
        self, call: Call, sender: int, client: int | None, data: bytes, time: float
    ) -> None:
        self.ready.append((call, sender, client, data, time))

    def end(self, call: Call, client: int | None, time: float) -> None:
        self.ready.append((call, 0, client, None, time))

    def names_path(self, path: str) -> bool:
        """Whether the caller has asked for this path."""
        return self.is_by_path and any(_ends_with(path, each) for each in self.choice.calls)

    def overrides_content_type(self, call: Call) -> bool:
        return bool(self.has_type or self.choice.calls or self.methods.types_of(call.path))

    def is_chosen(self, call: Call) -> bool:
        """Whether `calls` selects it."""
        if not self.choice.calls:
            return True
        path, number = call.path or "", str(call.number)
        matches = [each for each in self.choice.calls if each == number or _ends_with(path, each)]
        for each in matches:
            self._unmatched.pop(each, None)
        return bool(matches)

    def is_wanted(self, call: Call) -> bool:
        return self.is_chosen(call) and (call.has_failed or not self.choice.failed)

    def damage(self, reason: str, call: Call | None = None) -> None:
        """Only the first damage to a call is reported, and only if the call may be wanted."""
        if call and call.damage:
            return
        if call:
            call.damage = reason
        if call is None or self.is_chosen(call) or (call.path is None and self.is_by_path):
            if len(self._problems) < _MOST_NAMED:
                self._problems.append((reason, call))
            else:
                self._more_problems += 1

    @property
    def is_empty(self) -> bool:
        return not (self.call_count or self._problems)

    def payloads(self, steps: Iterable[object]) -> Iterator[Payload]:
        """The wanted messages, as the carrier takes its `steps`. A failure comes as a trailer.

        Any loss is raised after the last, as is a call that was asked for and is not there.
        """
        number, wanted_side, is_all = 0, self.choice.side, not self.choice.calls
        events = self.methods.typed(self._events(steps), self.is_live)
        for call, side, data, time, cls in (
            self._if_failed(events) if self.choice.failed else events
        ):
            if data is not None:
                call.messages[side] += 1
                call.sizes[side] += len(data)
            self.is_late |= call.path is None and call.protocol == "grpc"
            # A message whose side is not known may be of the one that is wanted.
            if not (is_all or self.is_chosen(call)) or (side and wanted_side not in (None, side)):
                continue
            if data is not None:
                number += 1
                yield Payload(data, number, None, False, None, Origin(call, side, time), cls)
            elif call.has_failed:
                from .status import as_trailer

                trailer = as_trailer(call.status, call.status_message)
                yield Payload(trailer, number, trailer=True, origin=Origin(call, side, time))
        if self.has_unlabelled and not number and self.calls is None and not self._problems:
            found = self.passed_over_in_words()
            self.passed_over.clear()
            raise DecodeError(f"no body is said to be protobuf; it has {found}")
        self._finish()

    def _events(self, steps: Iterable[object]) -> Iterator[Event]:
        ready = self.ready
        for _ in steps:
            while ready:
                yield ready.popleft()
        while ready:
            yield ready.popleft()

    def _if_failed(self, events: Iterable[Any]) -> Iterator[Any]:
        """Hold each call's messages until its outcome is known."""
        held: dict[Call, list[Any]] = {}
        size = 0
        for event in events:
            call, _, data, _, _ = event
            if not self.is_chosen(call):
                continue
            if call.has_failed and call not in held:
                yield event
                continue
            held.setdefault(call, []).append(event)
            size += len(data or b"") + 200
            if data is None:
                own = held.pop(call)
                size -= sum(len(each[2] or b"") + 200 for each in own)
                self._unknown_outcomes += call.status is None and not call.has_failed
                yield from own if call.has_failed else ()
            elif size > _MOST_HELD and self.calls is None:
                reason = f"the calls that may yet fail hold over {_MOST_HELD >> 20} MB"
                raise DecodeError(reason, code="call")

    def _finish(self) -> None:
        if self._problems:
            reasons = [f"{call}: {reason}" if call else reason for reason, call in self._problems]
            reasons += [f"and {self._more_problems} more"] if self._more_problems else []
            raise DecodeError("; ".join(reasons), code="lost")
        for wanted in self._unmatched:
            among = count(self.call_count, "call")
            raise DecodeError(f"{quote(wanted)} is not among its {among}", code="call")

    def passed_over_in_words(self) -> str:
        nouns = r"(connection|packet|request|message|datagram)\b"
        return ", ".join(
            f"{n} " + (what if n == 1 else re.sub(nouns, r"\1s", what, count=1))
            for what, n in self.passed_over.items()
        )

    def notes(self) -> list[str]:
        """What a reader of the messages should also know."""
        notes = []
        if self.is_late:
            late = "the capture began after a connection did, so it lacks that one's header table"
            notes.append(f"some calls lack their paths or their first messages: {late}")
        if self._unknown_outcomes:
            notes.append(f"the outcome of {count(self._unknown_outcomes, 'call')} was not captured")
        if self.passed_over:
            notes.append(f"passed over {self.passed_over_in_words()}")
        return notes


def _ends_with(path: str, wanted: str) -> bool:
    """A path may be given by any of its ends that is whole names: `Shop/Place`, or `Place`."""
    end = wanted.removeprefix("/")
    return not wanted.isdigit() and path.endswith(("/" + end, "." + end))
