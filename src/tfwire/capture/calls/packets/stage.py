"""What the readers of a connection's bytes have in common."""

from __future__ import annotations

from ..exchange import Peers
from ..traffic import Traffic
from .keylog import KeyLog


class Link(Peers):
    """What is known of one connection. `port` is the index of the end at the caller's port."""

    def __init__(self, names: list[str], traffic: Traffic, keys: KeyLog, port: int | None) -> None:
        super().__init__(names, None)
        self.traffic, self.keys, self.port = traffic, keys, port
        self.is_from_start = False  # Whether its opening was captured.

    def damage(self, reason: str) -> None:
        """Bytes are missing that no known call accounts for."""
        self.traffic.damage(f"between {self.names[0]} and {self.names[1]}, {reason}")


class Stage:
    """It is given what each end sends, in order. This one only counts the connection as `what`."""

    def __init__(self, link: Link, what: str = "") -> None:
        self.link, self.what = link, what

    def take(self, sender: int, data: bytes, time: float) -> None:
        """Some bytes."""

    def lose(self, sender: int, size: int | None, reason: str) -> None:
        """A gap, of `size` bytes if that is known."""

    def close(self, is_over: bool, time: float) -> None:
        """There is no more. `is_over` says that the connection ended, and not just the capture."""
        if self.what:
            self.link.traffic.passed_over[self.what] += 1
