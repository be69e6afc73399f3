"""Choosing a type: among those that the caller gave, or from the catalogue by content."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from ..._core import DECLARED, Message, Registry, decode, describe
from ...errors import DecodeError
from ...tf.catalogue import DETECTED, REQUEST_NEEDS, Detected
from ..calls.call import SIDES
from ..source import as_bytes
from .fit import Fit

Types: TypeAlias = Sequence[type[Message]]

_ENOUGH_FOR_ONE = 4
_ENOUGH_IN_RECORDS = 8
_ENOUGH = 15.0  # The net evidence on which a type may be named.
PLENTY = 24  # With this much, it need only beat the other detected types.
MARGIN = 3  # How far ahead of every other type it must be.
_MOST_LISTED = 6
MARKER_WITHIN = 1024


class UnknownTypeError(DecodeError):
    """The type cannot be detected. `candidates` names those that fit, best first."""

    def __init__(self, reason: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(reason, code="type")
        self.candidates = list(candidates)


class Verdict(NamedTuple):
    """The best fit that was good enough, if any, and whether the evidence for it is plenty."""

    fit: Fit | None = None
    is_settled: bool = False


def name_of(cls: type[Message]) -> str:
    return describe(cls).full_name


class Judge:
    """Weighs messages against the `given` types, or with none, against the detected ones.

    `spec` is a class, a name, or a gRPC method's path, which gives its request and its response,
    or the one of them that `side` names.
    With a `schema`, names are looked up in it, and it is its messages that are detected.
    """

    def __init__(
        self,
        spec: str | type[Message] | None = None,
        schema: Registry | None = None,
        side: str | None = None,
    ) -> None:
        self.registry = schema or DECLARED
        self.given: Types = ()
        if isinstance(spec, str):
            is_path = "/" in spec
            self.given = (
                self.registry.method_types(spec) if is_path else [self.registry.message_type(spec)]
            )
        elif spec:
            self.given, self.registry = [describe(spec).cls], schema or describe(spec).registry
        self.method = (self.given[0], self.given[1]) if len(self.given) == 2 else None
        if side and self.method:
            self.given = [self.given[SIDES.index(side)]]
        self.given = list(dict.fromkeys(self.given))
        self._rows, self._enough = DETECTED, _ENOUGH
        if self.registry.is_loaded:
            names = dict.fromkeys(self.registry.names())
            known = {row.name: row for row in DETECTED if row.name in names}
            self._rows = [*known.values(), *(Detected(name) for name in names if name not in known)]
            # The fewer types there are, the less likely it is that one fits by chance.
            self._enough = min(_ENOUGH, _ENOUGH_FOR_ONE + math.log2(len(names) or 1))
        self._needs = {row.name: row.needs for row in self._rows}

    def detected(self, start: bytes) -> Iterator[tuple[Detected, type[Message]]]:
        """Each type that an input with this `start` may be detected as, imported when reached."""
        rows = (row for row in self._rows if row.marker in start)
        return ((row, self.registry.message_type(row.name)) for row in rows)

    def everything(self) -> Types:
        """Every type that the bytes might be, the detected ones first."""
        unmarked = (row.name for row in self._rows if not row.marker)
        names = dict.fromkeys([*unmarked, *self.registry.names()])
        return [cls for name in names if (cls := self.registry.find(name))]

    def method_at(self, path: str) -> tuple[type[Message], type[Message]] | None:
        """The request and the response of a call's method, if it is known."""
        own = "/" + "/".join(path.split("/")[-2:])  # A gateway may put a prefix before the service.
        homes = (each for each in (self.registry, DECLARED) if own in each.methods)
        return next((home.method_types(own) for home in homes), None)

    def method_of(self, request: type[Message]) -> tuple[str, type[Message]] | None:
        """The path and the response of a method that takes `request`."""
        for path, (name, response) in self.registry.methods.items():
            if name == name_of(request):
                return path, self.registry.message_type(response)
        return None

    def weigh(self, messages: Sequence[bytes], in_records: bool = False) -> Verdict:
        """The verdict on the first messages of one reading of an input."""
        if not self.given and in_records and (likely := self._as_records(messages)):
            return Verdict(likely, True)
        if not self.given:
            return self._by_content(messages[:1])
        fit = max((Fit(cls, messages) for cls in self.given), key=lambda fit: fit.net)
        if len(self.given) > 1 and fit.against:  # A request, and then its response.
            fit = _ranked(messages[0], self.given)[0]
        return Verdict(fit, fit.net >= PLENTY) if fit.evidence > fit.against else Verdict()

    def _as_records(self, messages: Sequence[bytes]) -> Fit | None:
        for row in self._rows:
            if row.in_records:
                fit = Fit(self.registry.message_type(row.name), messages)
                if fit.net >= _ENOUGH_IN_RECORDS and not fit.against and self._has_needs(fit):
                    return fit
        return None

    def _has_needs(self, fit: Fit) -> bool:
        needs = self._needs.get(name_of(fit.cls))
        return not (needs and fit.names.isdisjoint(needs.split()))

    def _by_content(self, messages: Sequence[bytes]) -> Verdict:
        fits = []
        for row, cls in self.detected(messages[0][:MARKER_WITHIN]):
            fit = Fit(cls, messages)
            if not self._has_needs(fit):
                continue
            if self.could_name(fit):
                if row.unmistakable and fit.net >= PLENTY and not fit.against:
                    return Verdict(fit, True)
                fits.append(fit)
        if not fits:
            return Verdict()
        best = max(fits, key=lambda fit: fit.net)
        return Verdict(best, best.net >= PLENTY and len(_level_with(best, fits)) == 1)

    def conclude(self, verdict: Verdict, data: bytes) -> type[Message]:
        """The type of `data`, whose verdict this is. Raises UnknownTypeError if it is in doubt."""
        best = verdict.fit
        if best and verdict.is_settled:
            return best.cls
        fits = [Fit(cls, [data]) for cls in self.everything()]
        fits.sort(key=lambda fit: -fit.evidence)
        if best is None:
            raise too_little([fit.cls for fit in fits if fit.evidence and not fit.against])
        row = next((row for row in self._rows if row.name == name_of(best.cls)), None)
        rivals = [
            f for f in fits if self._has_needs(f) and not (row and name_of(f.cls) == row.twin)
        ]
        if len(tied := _level_with(best, rivals)) > 1:
            raise tie(tied)
        return best.cls

    def could_name(self, fit: Fit) -> bool:
        """Whether there is as much evidence as it takes to name a type that was not given."""
        return self.is_enough(fit.net) and 2 * fit.net >= fit.evidence

    def is_enough(self, net: float) -> bool:
        return net >= self._enough

    def is_plausible(self, data: bytes, cls: type[Message]) -> bool:
        fit = Fit(cls, [data])
        return fit.evidence >= fit.against

    def check(self, data: bytes, cls: type[Message]) -> bool:
        """Whether `data` is plausibly a `cls`. Raises DecodeError if it plainly is another type."""
        fit = Fit(cls, [data])
        if 4 * fit.against <= fit.evidence:
            return True
        other = self._by_content([data]).fit
        if other and other.net > fit.net + MARGIN and other.against < fit.against:
            reason = f"this does not fit {name_of(cls)}, and it fits {name_of(other.cls)}"
            raise DecodeError(reason, code="misfit")
        return fit.evidence >= fit.against


def _level_with(best: Fit, fits: list[Fit]) -> Types:
    return [f.cls for f in fits if f.net > best.net - MARGIN and f.against <= best.against]


def _ranked(data: bytes, types: Types) -> list[Fit]:
    # An empty message is likelier to be of the type that has fewer fields to leave out.
    fits = [Fit(cls, [data]) for cls in types]
    return sorted(fits, key=lambda fit: (-fit.net, len(describe(fit.cls).fields)))


def choose(data: bytes, types: Types) -> type[Message]:
    """Whichever of a method's two types `data` is. Raises DecodeError if it could be either.

    An empty message is not refused, since it has no field under either type.
    """
    if len(types) == 1:
        return types[0]
    best, other = _ranked(data, types)
    doubts = other.against + other.senseless - best.against - best.senseless
    is_clear = doubts >= MARGIN or (other.against and not best.against)
    if is_clear or not len(data):
        return best.cls
    # A fit is only a sample, and knows nothing of UTF-8 or of required fields.
    sound = [fit.cls for fit in (best, other) if decodes(data, fit.cls)]
    for fit in (best, other):
        needs = REQUEST_NEEDS.get(name_of(fit.cls))
        if len(sound) == 2 and needs and fit.names.isdisjoint(needs.split()):
            sound.remove(fit.cls)
    if len(sound) < 2:
        return sound[0] if sound else best.cls
    raise either_side(types)


def decodes(data: bytes, cls: type[Message]) -> bool:
    try:
        decode(data, cls)
    except DecodeError:
        return False
    return True


def either_side(types: Types) -> DecodeError:
    request, response = map(name_of, types)
    return DecodeError(
        f"this fits both the request {request} and the response {response}", code="side"
    )


def tie(types: Types) -> UnknownTypeError:
    return UnknownTypeError(f"it could be {_listed(types)}", list(map(name_of, types)))


def too_little(types: Types) -> UnknownTypeError:
    """The error where no type has the evidence, though `types` have none against them."""
    if not types:
        return UnknownTypeError("it fits no known message")
    reason = f"there is too little to go by; it would fit {_listed(types)}"
    return UnknownTypeError(reason, list(map(name_of, types)))


def _listed(types: Types) -> str:
    more = len(types) - _MOST_LISTED
    return " or ".join(map(name_of, types[:_MOST_LISTED])) + f" or {more} more" * (more > 0)


def detect_type(data: bytes, *, schema: Registry | None = None) -> type[Message]:
    """The type of one bare message. Raises UnknownTypeError unless the evidence is good."""
    judge, data = Judge(None, schema), as_bytes(data)
    return judge.conclude(judge.weigh([data]), data)
