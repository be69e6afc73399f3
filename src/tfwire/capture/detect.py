"""Telling a message's type from its content, in binary or in text."""

from __future__ import annotations

from contextlib import suppress

from .._descriptor import describe
from .._registry import message_type
from ..errors import DecodeError
from .fit import Fit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence
    from typing import TypeAlias

    from .._message import Message

    Types: TypeAlias = Sequence[type[Message]]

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
