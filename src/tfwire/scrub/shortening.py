"""What a path is replaced with. Paths that differed still differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from .._paths.patterns import spans_in_text
from ..trace.blame import public_part

_SEPARATOR = re.compile(r"[/\\]+")
_HAS_EXTENSION = re.compile(
    r"""(?ix) \w\. (?: txt|[ct]sv|jsonl?|ya?ml|xml|config|log|py|ipynb|pb|pbtxt|proto|tfrecords?
    |vocab|model|ckpt|h5|keras|np[yz]|pkl|db|bin|dat|gz|zip|tar ) (?![a-z]) """
).search
_HOMES = ("home", "Users")
_REMOVED = "removed"


def as_str(value: bytes) -> str:
    return value.decode("utf-8", "surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def short_sources(paths: Sequence[str]) -> dict[str, str]:
    """By a source file's path: its name, or as much of it as shows that it is a library's."""
    short = {path: public_part(path) or _SEPARATOR.split(path)[-1] for path in paths}
    times, numbers = Counter(short.values()), Counter[str]()
    for path, name in short.items():
        if times[name] > 1:
            numbers[name] += 1
            short[path] = f"{numbers[name]}/{name}"
    return short


class Shortener:
    """Shortens the paths in strings, but those that start with any of `keep`."""

    def __init__(self, keep: tuple[str, ...]) -> None:
        self._keep = keep
        self._short: dict[str, str] = {}
        self._times = Counter[str]()

    def shorten(self, text: bytes) -> tuple[bytes, list[tuple[str, str]]]:
        """The new text, and each path that it held with what stands for that now."""
        pieces: list[bytes] = []
        changes, copied = [], 0
        for start, stop in spans_in_text(text):
            if not (path := as_str(text[start:stop])).startswith(self._keep):
                short = self._short.get(path) or self._short.setdefault(path, self._new(path))
                changes.append((path, short))
                pieces += text[copied:start], as_bytes(short)
                copied = stop
        return b"".join([*pieces, text[copied:]]), changes

    def _new(self, path: str) -> str:
        scheme = "file://" * path.startswith("file://")  # `tf.print` needs it.
        is_windows = path[0] == "\\" or path[1] == ":" or ":\\" in path or "..\\" in path
        *folders, name = _SEPARATOR.split(path) if is_windows else path.split("/")
        # The last part may be a folder's name, or a person's.
        if not _HAS_EXTENSION(name) or folders[-1] in _HOMES or path.endswith("://" + name):
            name = _REMOVED
        # Short names stay distinct, since TensorFlow shares tables that have one name.
        self._times[name] += 1
        while (times := self._times[name]) > 1 and f"{times}_{name}" in self._times:
            self._times[name] += 1
        if times > 1:
            self._times[name := f"{times}_{name}"] += 1
        return scheme + name
