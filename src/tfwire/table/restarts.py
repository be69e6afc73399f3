"""Dropping what a restart superseded, as TensorBoard does.

`SessionLog.START` at a step discards all that its run has logged from that step on.
"""

from __future__ import annotations

import pickle
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

from ..errors import Notice, count
from ..tf.event import Event, SessionLog

_HELD = 1 << 20  # Fewer bytes need no temporary file.


def restart_step(event: Event) -> int | None:
    is_start = event.session_log and event.session_log.status == SessionLog.SessionStatus.START
    return event.step if is_start else None


class Steps:
    """Takes the rows of one run after another. A row has a "step" and a "tag".

    Only a run's end shows which of its rows stand, so until then they wait in a temporary file.
    """

    def __init__(self) -> None:
        self.dropped = self.repeated = 0
        self._spool: Any = None
        self._batches = self._rows = 0
        self._restarts: list[tuple[int, int]] = []  # The rows before each, and its step. Both rise.
        self._last: dict[str, int] = {}

    def hold(self, batch: list[dict[str, Any]]) -> None:
        self._spool = self._spool or SpooledTemporaryFile(_HELD)  # noqa: SIM115
        pickle.dump(batch, self._spool)
        self._batches, self._rows = self._batches + 1, self._rows + len(batch)

    def restart(self, step: int, unheld: int) -> None:
        """There is a restart after the rows so far, the last `unheld` of which are yet to come."""
        while self._restarts and self._restarts[-1][1] >= step:
            self._restarts.pop()
        self._restarts.append((self._rows + unheld, step))

    def end_run(self) -> Iterator[list[dict[str, Any]]]:
        """The rows that were held and that stand."""
        restarts, number = self._restarts[::-1], 0
        if self._spool:
            with self._spool as spool:
                spool.seek(0)
                for batch in (pickle.load(spool) for _ in range(self._batches)):
                    kept = []
                    for row in batch:
                        while restarts and restarts[-1][0] <= number:
                            restarts.pop()
                        if not restarts or row["step"] < restarts[-1][1]:
                            kept.append(row)
                        number += 1
                    self.dropped += len(batch) - len(kept)
                    yield self.counted(kept)
        self._spool, self._batches, self._rows, self._restarts, self._last = None, 0, 0, [], {}

    def counted(self, batch: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Count the rows whose tag has already reached their step."""
        last = self._last
        for row in batch:
            if (tag := row["tag"]) in last and row["step"] <= last[tag]:
                self.repeated += 1
            else:
                last[tag] = row["step"]
        return batch


def notices(dropped: int, repeated: int, noun: str) -> Iterator[Notice]:
    if dropped:
        yield Notice(f"dropped {count(dropped, noun)} that a restart superseded", "steps")
    if repeated:
        yield Notice(f"kept {count(repeated, noun)} at a repeated or earlier step of the same tag")
