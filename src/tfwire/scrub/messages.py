"""Taking the paths out of one message, where that is safe."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from .._core import Message, decode, describe, walk
from .._paths.patterns import hidden_paths, is_text, lambdas_in, paths_in, shown
from .._paths.strings import Place, Step, rewrite
from ..capture.locating.checkpoints import resolve
from ..errors import quote
from ..tf.debug_info import GraphDebugInfo
from ..wire import LEN, scan
from .shortening import Shortener, as_bytes, as_str, short_sources
from .usage import used_nodes

# Attrs that name a resource or say something, and attrs that are always computed with.
_LABELS = ("shared_name", "container", "output_stream", "message", "error_msg")
_OPERANDS = ("pattern", "rewrite", "separator", "_class")
_DESCRIPTIVE = {
    "GraphDebugInfo.FileLineCol.code",
    "GraphDebugInfo.FileLineCol.func",
    "SavedUserObject.metadata",
    "SavedObject.metadata",
    "CollectionDef.BytesList.value",
    "MetaGraphDef.MetaInfoDef.meta_graph_version",
}
_SOURCES = "GraphDebugInfo.files"
_VALUES = (
    "AttrValue.s",
    "AttrValue.ListValue.s",
    "TensorProto.string_val",
    "TensorProto.tensor_content",
)
_IN_LAMBDA = (
    "it is in the bytecode of {}; save the model with model.export() or tf.saved_model.save(), "
    "which store no bytecode"
)
COMPUTED = "the model computes with it"


class Change(NamedTuple):
    """At `place` in `file`, `old` is now `new`. For a file that was left out, both are empty."""

    file: str
    place: str
    old: str
    new: str


class Obstacle(NamedTuple):
    """At `place` in `file`, `path` could not be changed, and `why`."""

    file: str
    place: str
    path: str
    why: str


class MessageScrubber:
    """`scrubbed` gives the new bytes, and fills `changes` and `obstacles`."""

    def __init__(
        self,
        path: str,
        file: str,
        cls: type[Message],
        data: bytes,
        keep: tuple[str, ...],
        constants: bool,
    ) -> None:
        self.changes: dict[Change, None] = {}
        self.obstacles: dict[Obstacle, None] = {}
        self._file, self._data, self._keep, self._constants = file, data, keep, constants
        self._folder = os.path.dirname(path) or "."
        self._model, self._shortener = decode(data, cls), Shortener(keep)
        infos = walk(self._model, GraphDebugInfo)
        self._sources = short_sources([path for _, info in infos for path in info.files])

    def scrubbed(self) -> bytes:
        return rewrite(describe(self._model), self._data, self._visit)

    @cached_property
    def _used(self) -> set[tuple[str, str]]:
        return used_nodes(self._model)

    def _visit(self, place: Place, value: bytes) -> bytes:
        if b"/" not in value and b"\\" not in value:
            return value
        name, old = _name(place[-1]), as_str(value)
        if name == _SOURCES:
            return self._replace("debug info", old, self._sources[old])
        if name.startswith("CheckpointState") and (paths_in(value) or old.startswith("..")):
            # It must still name the same checkpoint, which may be in a folder below.
            new = resolve(self._folder, old) or old.replace("\\", "/").rpartition("/")[2]
            return self._replace(self._words(place), old, new)
        for layer, path in lambdas_in(value):
            if not path.startswith(self._keep):
                which = f"the Lambda layer {quote(layer)}" if layer else "a Lambda layer"
                self._refuse(place, path, _IN_LAMBDA.format(which))
        for path in map(shown, hidden_paths(value)):
            if not path.startswith(self._keep):
                self._refuse(place, path, "it is inside encoded data")
        text, changed = self._shortener.shorten(value) if is_text(value) else (value, [])
        why = changed and self._why_not(place, name)
        if not why and name == "AttrValue.s" and text.count(b"{}") != value.count(b"{}"):
            why = COMPUTED  # A format would lose a place for one of its values.
        if why:
            for path, _ in changed:
                self._refuse(place, path, why)
            return value
        for old, new in changed:
            self.changes[Change(self._file, self._words(place), old, new)] = None
        return text

    def _replace(self, place: str, old: str, new: str) -> bytes:
        """The bytes for a value that is one whole path."""
        if old.startswith(self._keep) or new == old:
            return as_bytes(old)
        self.changes[Change(self._file, place, old, new)] = None
        return as_bytes(new)

    def _refuse(self, place: Place, path: str, why: str) -> None:
        self.obstacles[Obstacle(self._file, self._words(place), path, why)] = None

    def _why_not(self, place: Place, name: str) -> str:
        if name in _DESCRIPTIVE:
            return ""
        function, node, attr = self._owners(place)
        if name not in _VALUES or not attr:
            return "other things may refer to it" if name else "the field is not known"
        if attr in _LABELS or self._constants or (attr[0] == "_" and attr not in _OPERANDS):
            return ""
        return COMPUTED if attr in _OPERANDS or (function, node) in self._used else ""

    def _owners(self, place: Place) -> tuple[str, str, str]:
        """The names of the function, the node and the attr that a place is in, or "" for each."""
        function = node = attr = ""
        for step in place:
            holds = step.field.nested_type.name if step.field and step.field.nested_type else ""
            if holds == "FunctionDef":
                function = self._first(self._field_1(step))
            elif holds == "NodeDef":
                node = self._first(step)
            elif _name(step) in ("NodeDef.attr", "FunctionDef.attr", "FunctionDef.ArgAttrs.attr"):
                attr = self._first(step)
        return function, node, attr

    def _field_1(self, of: Step) -> Step:
        """Where a message's first field is. In all of these, that is its name or holds its name."""
        found = (
            f for f in scan(self._data, of.start, of.stop) if (f.number, f.wire_type) == (1, LEN)
        )
        return next((Step(None, f.start, f.stop) for f in found), Step(None, 0, 0))

    def _first(self, of: Step) -> str:
        _, start, stop = self._field_1(of)
        return as_str(self._data[start:stop])

    def _words(self, place: Place) -> str:
        function, node, attr = self._owners(place)
        if not node:
            return ".".join(step.field.name if step.field else "?" for step in place)
        return "@".join(filter(None, (node, function))) + f", attr {attr}" * bool(attr)


def _name(step: Step) -> str:
    """A field by its message and its own name, with no package."""
    if not step.field:
        return ""
    owner = step.field.containing_type.full_name.removeprefix(
        "third_party.tensorflow.python.keras.protobuf."
    )
    return f"{owner.removeprefix('tensorflow.')}.{step.field.name}"
