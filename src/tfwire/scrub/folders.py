"""Searching bytes for many folders at once, in time that does not grow with their number."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .shortening import as_bytes

# The first two folders of an absolute path, as the first with its separators, and the second.
_TWO = re.compile(r"(?:[a-z3]+:/|[A-Za-z]:|[./\\]*?)([/\\][^/\\]+[/\\]+)([^/\\]+)(?=[/\\])").match
_FIRST = re.compile(rb"[/\\](?=([^/\\\0-\x1f]{1,255}[/\\]{1,8}))").finditer
_FEW = 8


def folders_of(paths: Iterable[str]) -> Iterator[re.Match[str]]:
    """The start of each path that has two folders."""
    return filter(None, map(_TWO, paths))


class Folders:
    """A set of paths' starts, such as `/home/ann`, indexed by their first folders."""

    def __init__(self, starts: Iterable[re.Match[str]]) -> None:
        # By the first folder, then by the second's length, and then by the second: its whole text.
        self._index: dict[bytes, dict[int, dict[bytes, str]]] = {}
        self._discarded: set[str] = set()
        for start in starts:
            first, second = map(as_bytes, start.groups())
            self._index.setdefault(first, {}).setdefault(len(second), {})[second] = start[0]

    def __bool__(self) -> bool:
        return bool(self._index)

    def discard(self, folders: Iterable[str]) -> None:
        self._discarded.update(folders)

    def found_in(self, data: bytes) -> set[str]:
        # Weights are many megabytes, and `in` is twenty times as fast as the pattern.
        if len(self._index) <= _FEW and not any(first in data for first in self._index):
            return set()
        found = set()
        for match in _FIRST(data):
            at = match.end(1)
            for size, seconds in self._index.get(data[match.start() : at], {}).items():
                if folder := seconds.get(data[at : at + size]):
                    found.add(folder)
        return found - self._discarded
