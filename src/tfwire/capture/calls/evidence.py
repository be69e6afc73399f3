"""Detecting a call's method, and which end is its client, from its messages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from ..._core import Message
from ..detection.fit import Fit
from ..detection.judge import MARGIN, Judge, UnknownTypeError
from .call import Call

Pair: TypeAlias = tuple[type[Message], type[Message]]

_SAMPLES = 4  # Messages from each end.
_ENOUGH_SEEN = 32
_LONGEST_SAMPLE = 1 << 20


class Verdict(NamedTuple):
    """What the evidence settles: the method, the client, and the type that each end sends."""

    path: str | None = None
    client: int | None = None
    types: Sequence[type[Message] | None] = (None, None)
    candidates: Sequence[str] = ()


class _Candidate(NamedTuple):
    path: str | None
    client: int
    types: Pair  # By sender.
    net: float
    against: float


class Evidence:
    """The first messages of calls that have one method. `known` is its types, if those are given.

    Unless they are of a method (`is_method`), each end's type is detected as a lone message's is.
    """

    def __init__(self, judge: Judge, known: Pair | None, is_method: bool) -> None:
        self._judge, self._known = judge, known
        self._is_method = is_method and bool(judge.registry.methods)
        self._samples: tuple[list[bytes], list[bytes]] = [], []
        self._counts = Counter[tuple[int, int]]()  # By call and sender.
        self._streams = [False, False]
        self._client: int | None = None
        self._verdict: Verdict | None = None
        self._seen = 0

    def add(self, call: Call, sender: int, client: int | None, data: bytes) -> int:
        """Returns how many of the bytes it keeps."""
        if self._seen < _ENOUGH_SEEN:
            self._seen += 1
            self._counts[call.number, sender] += 1
            self._streams[sender] |= self._counts[call.number, sender] > 1
            self._client, self._verdict = client, None
            if data and len(self._samples[sender]) < _SAMPLES:
                self._samples[sender].append(data[:_LONGEST_SAMPLE])
                return len(self._samples[sender][-1])
        return 0

    @property
    def is_final(self) -> bool:
        """Whether more messages would not be looked at."""
        return self._seen >= _ENOUGH_SEEN

    def verdict(self) -> Verdict:
        if self._verdict is None:
            is_by_method = self._known or self._is_method
            self._verdict = self._by_method() if is_by_method else self._by_content()
        return self._verdict

    def _by_content(self) -> Verdict:
        types: list[type[Message] | None] = [None, None]
        for sender, samples in enumerate(self._samples):
            with suppress(UnknownTypeError):
                if samples:
                    data = max(samples, key=len)
                    types[sender] = self._judge.conclude(self._judge.weigh([data]), data)
        return Verdict(types=types)

    def _by_method(self) -> Verdict:
        fitting = sorted(self._candidates(), key=lambda each: -each.net)
        if not fitting:
            return Verdict()
        best = fitting[0]
        # As for a lone message, a rival that is nearly as good leaves the matter open.
        level = [c for c in fitting if c.net > best.net - MARGIN and c.against <= best.against]
        paths = list(dict.fromkeys(each.path for each in level if each.path))
        if not (self._known or self._judge.is_enough(best.net)):
            return Verdict(candidates=paths)
        clients = {each.client for each in level}
        types = [{each.types[sender] for each in level} for sender in (0, 1)]
        return Verdict(
            paths[0] if len(paths) == 1 else None,
            clients.pop() if len(clients) == 1 else None,
            [each.pop() if len(each) == 1 else None for each in types],
            paths if paths[1:] else (),
        )

    def _candidates(self) -> list[_Candidate]:
        """Each method, with either end as its client, that the messages do not contradict."""
        registry = self._judge.registry
        methods = [(None, self._known, (True, True))] if self._known else [
            (path, registry.method_types(path), (each.request_streams, each.response_streams))
            for path, each in registry.methods.items()
        ]  # fmt: skip
        fit: Any = cache(lambda cls, sender: Fit(cls, self._samples[sender]))
        found = []
        for path, pair, streams in methods:
            for client in (0, 1) if self._client is None else (self._client,):
                if any(self._streams[end] > streams[end != client] for end in (0, 1)):
                    continue
                types = pair[client], pair[1 - client]
                fits = [fit(cls, sender) for sender, cls in enumerate(types)]
                if all(2 * each.net >= each.evidence for each in fits):
                    net, against = sum(f.net for f in fits), sum(f.against for f in fits)
                    found.append(_Candidate(path, client, types, net, against))
        return found
