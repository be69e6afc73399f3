"""What both printers do alike: write as they go, and remember the text of what recurs.

Each of a printer's methods returns the text that it has not yet written. Before anything large it
writes what it has, so the text of a large message is never held. Nothing small writes anything, and
so its text can be remembered for the rest of the call: graphs repeat their attrs and shapes.
"""

from __future__ import annotations

from .._core.encode import encode_part
from .._core.schema.descriptor import describe
from ..errors import TOO_DEEP_FOR_STACK, EncodeError
from .outline import LARGE, Outline, outline_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._core.schema.message import Message
    from .._core.schema.registry import Registry

LONGEST_VALUE = 200  # In bytes, and in elements of a list, where long values are shortened.
MOST_ELEMENTS = 50

_MOST_REMEMBERED = 4 << 20  # Characters.


class BasePrinter:
    def __init__(
        self,
        write: Callable[[str], object],
        registry: Registry | None,
        drop_unknown: bool,
        sort: bool,
        shorten: bool,
    ) -> None:
        self.write, self.drop_unknown, self.sort = write, drop_unknown, sort
        self.registry: Any = registry
        self.shorten, self.was_shortened = shorten, False  # For a terminal: long values are cut.
        self.known: dict[Any, str] = {}
        self._remembered = 0
        self._is_holding = False

    def whole(self, of: Outline, b: bytes) -> str:
        raise NotImplementedError

    def run(self, m: Message) -> None:
        """Print `m`. Raises EncodeError."""
        self.run_on(type(m), encode_part(m))

    def run_on(self, cls: type[Message], data: bytes) -> None:
        """Print bytes that are known to be a good `cls`."""
        self.registry = self.registry or describe(cls).registry
        try:
            self.write(self.whole(outline_of(describe(cls)), data))
        except RecursionError:
            raise EncodeError(f"the message is {TOO_DEEP_FOR_STACK}") from None

    def flush(self, out: str) -> str:
        """Write `out`, and return what is left of it."""
        if self._is_holding:
            return out
        self.write(out)
        return ""

    def must_hold(self, size: int) -> bool:
        """For a message that was written afresh: it was small, but may have grown large parts."""
        return size <= LARGE and not self._is_holding

    def held(self, method: Callable[..., str], *arguments: Any) -> str:
        """All of a method's text, with none of it written."""
        self._is_holding = True
        text = method(*arguments)
        self._is_holding = False
        return text

    def remember(self, key: Any, text: str) -> str:
        self._remembered += len(text) + 200
        if self._remembered > _MOST_REMEMBERED:
            self.known.clear()
            self._remembered = 0
        self.known[key] = text
        return text
