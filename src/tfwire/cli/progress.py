"""How far a long read has got, on one line of a terminal."""

from __future__ import annotations

import sys
from time import monotonic

_PATIENCE = 1.0  # Seconds. Anything quicker shows nothing.
_PAUSE = 0.2


class Progress:
    """Call it with the messages and bytes read so far, and the bytes in all if that is known."""

    def __init__(self) -> None:
        self._due, self._width = monotonic() + _PATIENCE, 0

    def __call__(self, messages: int, done: int, total: int | None) -> None:
        if monotonic() >= self._due:
            share = f" ({done / total:.0%})" if total else ""
            self._show(f"tfwire: {messages:,} messages, {done >> 20:,} MB{share}")
            self._due = monotonic() + _PAUSE

    def clear(self) -> None:
        if self._width:
            self._show("")

    def _show(self, line: str) -> None:
        sys.stderr.write(f"\r{line:{self._width}}\r")
        sys.stderr.flush()
        self._width = len(line)
