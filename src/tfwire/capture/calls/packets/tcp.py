"""A TCP connection, as each end's bytes in order with the gaps between them.

A segment also waits for the bytes that it acknowledges, so an answer never comes before its
question, however the packets were recorded.
"""

from __future__ import annotations

from heapq import heappop, heappush

from .links import ACK, FIN, RST, SYN
from .stage import Link, Stage

MOST_HELD = 64 << 20  # Bytes that wait for missing ones, over all connections.
LOST, SNAPPED = "a packet is missing", "the snap length cut a packet short (capture with -s 0)"

_PATIENCE = 2  # Seconds to wait for bytes that the peer has received and the capture lacks.
_UPKEEP = 200  # About what Python needs to hold a segment, beside its bytes.


class Budget:
    """How many bytes, over all connections, are held until missing ones arrive."""

    held = 0


class _Flow:
    """What one end sends. Its sequence numbers go on past 2**32."""

    def __init__(self) -> None:
        self.has_begun = False
        self.next = self.furthest = self.received = 0  # To pass on, known of, and acknowledged.
        self.end: int | None = None
        # `(start, time, what it acknowledges, data, missing)` of each segment that waits.
        self.held: list[tuple[int, float, int, bytes, int]] = []

    def unwrapped(self, number: int) -> int:
        return self.next + (number - self.next + 2**31) % 2**32 - 2**31

    @property
    def last_known(self) -> int:
        """A FIN takes up a number, so one that is unaccounted for is no loss."""
        return max(self.furthest, self.received) - 1 if self.end is None else self.end

    @property
    def has_ended(self) -> bool:
        return self.end is not None and self.next >= self.end


class Connection:
    """Gives `stage` each byte once."""

    def __init__(self, link: Link, stage: Stage, budget: Budget) -> None:
        self.link, self._stage, self._budget = link, stage, budget
        self.opening: int | None = None  # The number of the client's SYN.
        self.time, self.has_data = 0.0, False
        self._flows = _Flow(), _Flow()

    def is_another(self, sender: int, opening: int) -> bool:
        """Whether a SYN starts another connection between the same two ports."""
        return self._flows[sender].has_begun and opening != self.opening

    def take(
        self, sender: int, time: float, flags: int, number: int, ack: int, data: bytes, missing: int
    ) -> bool:
        """Returns whether the connection is over."""
        ours, theirs = self._flows[sender], self._flows[1 - sender]
        self.time = time
        is_next = number == ours.next & 0xFFFFFFFF and ack == theirs.next & 0xFFFFFFFF
        if is_next and self.has_data and not (flags & 7 or missing or ours.held or theirs.held):
            if data:
                ours.next += len(data)
                self._stage.take(sender, data, time)
            return False
        if flags & RST:
            return not any(f.held or (f.has_begun and f.last_known > f.next) for f in self._flows)
        needs = theirs.unwrapped(ack) if flags & ACK and theirs.has_begun else 0
        theirs.received = max(theirs.received, needs)
        # A keep-alive probe repeats the last number, with at most one byte, and so is no start.
        if not ours.has_begun and (flags & (SYN | FIN) or len(data) + missing > 1):
            self._begin(sender, flags, number)
        if ours.has_begun:
            start = ours.unwrapped(number + bool(flags & SYN))
            ours.furthest = max(ours.furthest, start)
            if flags & FIN:
                ours.end = start + len(data) + missing
            if data or missing:
                heappush(ours.held, (start, time, needs, data, missing))
                self._budget.held += len(data) + _UPKEEP
                self.has_data = True
        self._drain(is_last=False)
        return ours.has_ended and theirs.has_ended

    def _begin(self, sender: int, flags: int, number: int) -> None:
        flow = self._flows[sender]
        flow.has_begun, flow.next = True, 2**32 + number + bool(flags & SYN)
        if flags & SYN:
            self.link.is_from_start = True
            self.link.client = 1 - sender if flags & ACK else sender
            self.opening = self.opening if flags & ACK else number

    def close(self, is_over: bool) -> None:
        self._drain(is_last=True)
        for sender in (client := self.link.client or 0, 1 - client):
            self._skip_to(sender, self._flows[sender].last_known)
        server = self._flows[1 - client]
        self._stage.close(is_over or server.has_ended, self.time)

    def _drain(self, is_last: bool) -> None:
        flows = self._flows
        while waiting := [sender for sender in (0, 1) if flows[sender].held]:
            waiting.sort(key=lambda sender: flows[sender].held[0][1])
            if (ready := next(filter(self._is_ready, waiting), None)) is not None:
                self._pass_on(ready)
                continue
            is_forced = is_last or self._budget.held > MOST_HELD
            if not any(self._give_up(sender, is_forced) for sender in waiting):
                return

    def _is_ready(self, sender: int) -> bool:
        flow, other = self._flows[sender], self._flows[1 - sender]
        start, _, needs, _, _ = flow.held[0]
        return start <= flow.next and (needs <= other.next + 1 or other.has_ended)

    def _give_up(self, sender: int, is_forced: bool) -> bool:
        """Stop waiting for what the first held segment needs, if it is time. Returns whether."""
        flow, other = self._flows[sender], self._flows[1 - sender]
        start, time, needs, _, _ = flow.held[0]
        # Bytes that the peer has will not be sent again, so they are not waited for long.
        if not (
            is_forced or (self.time - time > _PATIENCE and start <= max(flow.received, flow.next))
        ):
            return False
        if needs > other.next + 1 and not other.has_ended:
            stop = min(needs, other.held[0][0]) if other.held else needs
            if self._skip_to(1 - sender, stop if other.end is None else min(stop, other.end)):
                return True
        if not self._skip_to(sender, start):
            self._pass_on(sender)  # The two ends wait for each other, so a number is wrong.
        return True

    def _skip_to(self, sender: int, number: int, reason: str = LOST) -> bool:
        flow = self._flows[sender]
        if not flow.has_begun or number <= flow.next:
            return False
        size, flow.next = number - flow.next, number
        self._stage.lose(sender, size, reason)
        return True

    def _pass_on(self, sender: int) -> None:
        flow = self._flows[sender]
        start, time, _, data, missing = heappop(flow.held)
        self._budget.held -= len(data) + _UPKEEP
        if (end := start + len(data)) > flow.next:
            fresh, flow.next = data[flow.next - start :], end
            self._stage.take(sender, fresh, time)
        self._skip_to(sender, end + missing, SNAPPED)
