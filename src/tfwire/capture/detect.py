"""Telling a message's type from its content, by how well a sample of its fields fits.

A parse that succeeds proves nothing: what does not fit just becomes unknown fields. So fields are
counted. One that the schema lacks may be from a newer version, and counts a little against. One
that contradicts the schema counts a lot: a wrong wire type, a string that is a message, a single
field that recurs, a sub-message that is not well-formed.
"""

from __future__ import annotations

import re
from contextlib import suppress

from .._descriptor import Descriptor, Field, describe
from .._kinds import String
from .._registry import message_type
from ..errors import DecodeError
from ..wire import LEN, decode_field, decode_opening, skip_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import TypeAlias

    from .._message import Message

    Types: TypeAlias = Sequence[type[Message]]


_CONTRADICTION = 4
_FITS = 0.8
_FIELDS_WEIGHED = 200
_ELEMENTS_WEIGHED = 4  # Of each repeated field.
_FIELDS_STEPPED_OVER = 4096
_BYTES_STEPPED_OVER = 8 << 20  # Each step through a mapped file brings in more of it.
_DEEPEST = 12

# What no ordinary text holds, and nearly every encoded message does.
has_control = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]").search


class Fit:
    """The count for `data` as `cls`. `names` are the top-level fields that were found."""

    def __init__(self, data: bytes, cls: type[Message]) -> None:
        self.cls = cls
        self.good = self.against = 0
        self.has_text = False
        self.names: set[str] = set()
        self._data = data
        self.whole = self._message(describe(cls), 0, len(data), 0, may_be_cut=True)

    @property
    def score(self) -> float:
        return self.good / (self.good + self.against or 1)

    @property
    def fits(self) -> bool:
        return self.score >= _FITS

    def _message(
        self, descriptor: Descriptor, p: int, end: int, depth: int, may_be_cut: bool
    ) -> bool:
        """Count the fields of one message. Returns whether it was well-formed."""
        data = self._data
        times: dict[int, int] = {}
        for _ in range(_FIELDS_STEPPED_OVER if depth == 0 else 64):
            weighed = self.good + self.against
            if (
                p == end
                or p > _BYTES_STEPPED_OVER
                or (depth and weighed > _FIELDS_WEIGHED)
                or self.against > 40 + self.good
            ):
                break
            try:
                if times.get(data[p], 0) >= _ELEMENTS_WEIGHED and data[p] < 128:
                    if self.against > 4 * _CONTRADICTION and not self.fits:
                        break
                    p = skip_field(data, p, end)
                    continue
                found = decode_field(data, p, end)
            except DecodeError:
                if may_be_cut:
                    self._cut_field(descriptor, p, end, depth)
                return False
            tag = found.number << 3 | found.wire_type
            times[tag] = times.get(tag, 0) + 1
            field = descriptor.by_number.get(found.number)
            if field is None:
                self.against += 1
            elif not field.takes(found.wire_type) or (field.singular and times[tag] > 1):
                self.against += _CONTRADICTION
            else:
                self._field(field, found.start, found.stop, depth, may_be_cut=False)
            p = found.end
        return True

    def _cut_field(self, descriptor: Descriptor, p: int, end: int, depth: int) -> None:
        """Count what there is of a field that runs past the end of the input."""
        try:
            number, wire_type, start, _ = decode_opening(self._data, p, end)
        except DecodeError:
            self.against += _CONTRADICTION if depth and end - p > 2 else 0
            return
        field = descriptor.by_number.get(number)
        if field and not field.takes(wire_type):
            self.against += _CONTRADICTION if depth else 0
        elif field and wire_type == LEN and start < end:
            self._field(field, start, end, depth, may_be_cut=True)

    def _field(self, field: Field, start: int, stop: int, depth: int, may_be_cut: bool) -> None:
        if self.good > _FIELDS_WEIGHED:  # Enough is known; looking inside may cost an import.
            good = True
        elif inner := field.inner:
            good = depth == _DEEPEST or self._message(inner, start, stop, depth + 1, may_be_cut)
            good = good or may_be_cut
        else:
            good = not isinstance(field.kind, String) or self._could_be_text(
                start, stop, may_be_cut
            )
        if not good:
            self.against += _CONTRADICTION
            return
        self.good += 1
        if depth == 0:
            self.names.add(field.name)

    def _could_be_text(self, start: int, stop: int, may_be_cut: bool) -> bool:
        """Not if it holds what text seldom does, and is well-formed as a message."""
        sample = self._data[start : min(stop, start + 512)]
        if not (has_control(sample) or (sample[:1] == b"\n" and sample[1:])):
            self.has_text |= stop > start
            return True
        if may_be_cut or is_well_formed(self._data, 8, start, stop):
            return False
        self.against += 1
        return True


def is_well_formed(
    data: bytes, most: int | None = _FIELDS_STEPPED_OVER, p: int = 0, end: int | None = None
) -> bool:
    """Whether the first `most` fields of `data`, or all of them, have valid tags and lengths."""
    end, last = len(data) if end is None else end, p + _BYTES_STEPPED_OVER
    try:
        for _ in range(end if most is None else most):
            if p == end or (most and p > last):
                break
            p = skip_field(data, p, end)
    except DecodeError:
        return False
    return True


# Each type that is told by content, with the fields of which a real one has at least one.
_DETECTED = {
    "SavedModel": "meta_graphs",
    "GraphDef": "node library",
    "GraphDebugInfo": "traces traces_by_id frames_by_id name_to_trace_id",
    "ClusterDef": "job",
    "MetaGraphDef": "graph_def meta_info_def",
    "ServerDef": "cluster",
    "ConfigProto": "",
    "CreateSessionRequest": "graph_def",
    "RegisterGraphRequest": "graph_def",
    "CreateWorkerSessionRequest": "server_def",
    "eager.CreateContextRequest": "server_def",
    "eager.EnqueueRequest": "context_id",
}
# No other type can tie with these, so clear evidence spares importing the rest.
_UNMISTAKABLE = ("SavedModel", "GraphDef", "GraphDebugInfo", "ClusterDef")
CLEAR = 12
_PLAUSIBLE = 0.5  # The score that is enough for a type that the caller named.


class UnknownTypeError(DecodeError):
    """The type cannot be told from the content. `candidates` are the full names of any that tie."""

    def __init__(self, reason: str, candidates: Sequence[str] = ()) -> None:
        super().__init__(reason)
        self.candidates = list(candidates)


def name_of(cls: type[Message]) -> str:
    return describe(cls).full_name


def named_types(spec: str | type[Message] | None) -> Types:
    """The class that a name stands for, or the request and response of a gRPC method's path."""
    if not isinstance(spec, str):
        return [describe(spec).cls] if spec else []
    if "/" not in spec:
        return [message_type(spec)]
    from ..tf.methods import method_types

    return method_types(spec)


def _detected_types() -> Iterator[tuple[str, type[Message]]]:
    return ((name, message_type("tensorflow." + name)) for name in _DETECTED)


def best_fits(data: bytes, types: Types = ()) -> list[Fit]:
    """The fits of those of `types`, or of the detected types, that suit `data` best. Maybe none."""
    fits = [fit for cls in types if (fit := Fit(data, cls)).score >= _PLAUSIBLE]
    for name, cls in () if types else _detected_types():
        fit = Fit(data, cls)
        needed = _DETECTED[name].split()
        if not fit.fits or fit.good < (2 if fit.whole else 3):
            continue
        # Nameless nodes and empty jobs are what almost any nested bytes look like.
        if not needed or (fit.has_text and fit.names.intersection(needed)):
            if is_unmistakable(fit):
                return [fit]
            fits.append(fit)
    best = max((fit.score for fit in fits), default=0)
    return [fit for fit in fits if fit.score == best]


def is_unmistakable(fit: Fit) -> bool:
    return describe(fit.cls).name in _UNMISTAKABLE and fit.good >= CLEAR and not fit.against


def detect_type(data: bytes) -> type[Message]:
    """The type of one bare message. Raises UnknownTypeError if none fits, or if several do."""
    return _the_one([fit.cls for fit in best_fits(data)])


def _the_one(types: Types) -> type[Message]:
    names = [name_of(cls) for cls in types]
    if len(names) > 1:
        raise UnknownTypeError(f"it could be {' or '.join(names)}; choose with --type", names)
    if not names:
        raise UnknownTypeError(
            "it is not a model, graph, debug info, cluster or config, nor a request that carries "
            "one; name its type with --type, or see its fields with `tfwire dump`"
        )
    return types[0]


def choose_type(data: bytes, types: Types) -> type[Message]:
    """Whichever of a method's request and response `data` is."""
    if len(types) == 1:
        return types[0]
    # A response is often its request's first field alone, so a tie goes to the fuller one.
    fits = [Fit(data, cls) for cls in types]
    return max(fits, key=lambda f: (f.score, len(f.names) - len(describe(f.cls).fields))).cls


def check_fit(data: bytes, cls: type[Message]) -> bool:
    """Whether `data` is plausibly a `cls`. Raises DecodeError if it plainly is of another type."""
    fit = Fit(data, cls)
    if fit.fits or not fit.against:
        return True
    better = [other for other in best_fits(data) if other.score > fit.score + 0.2]
    if others := [name_of(other.cls) for other in better if other.good > 2]:
        raise DecodeError(f"this does not fit {name_of(cls)}, and it fits {' or '.join(others)}")
    return fit.score >= _PLAUSIBLE


def parse_as_some_type(
    parse: Callable[[type[Message]], list[Message]], types: Types
) -> list[Message]:
    """Parse text as one of `types`, or as the detected type. Names leave little room for doubt."""
    parsed, errors = [], []
    for name, cls in [("", cls) for cls in types] or _detected_types():
        try:
            parsed.append(parse(cls))
        except DecodeError as error:
            errors.append((cls, error))
            continue
        if name in _UNMISTAKABLE or types:
            break
    if parsed:
        _the_one([type(messages[0]) for messages in parsed])
        return parsed[0]
    # The type meant is the one that got furthest.
    cls, furthest = max(errors, key=lambda e: (e[1].line or 0, e[1].column or 0, len(e[1].path)))
    if types:
        with suppress(DecodeError):
            furthest.hint = (
                f"the whole of it fits {name_of(type(parse_as_some_type(parse, ())[0]))}"
            )
    elif len({(each.line, each.column, each.path) for _, each in errors}) > 1:
        furthest.context = ", ".join(filter(None, (furthest.context, f"read as {name_of(cls)}")))
    elif "has no field" in furthest.reason:
        _the_one([])
    raise furthest
