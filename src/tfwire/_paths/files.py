"""The files of a model's folder: what each is, and the paths in it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress

from .._core import Descriptor, describe, message_type
from ..capture.locating import checkpoints
from ..capture.locating.folders import tree_of
from ..capture.locating.location import Location
from ..capture.locating.models import checkpoint_beside, is_saved_model
from ..errors import DecodeError
from .patterns import paths_in, shown
from .strings import Place, rewrite

_PIECE = 1 << 20
_OVERLAP = 4096  # A path that the end of one piece cuts is whole in the next.
_KEPT_BESIDE = ("assets", "assets.extra", "variables", "keras_metadata.pb", "checkpoint")
_TYPES = {
    "saved_model.pb": "tensorflow.SavedModel",
    "saved_model.cpb": "tensorflow.SavedModel",
    "saved_model.pbtxt": "tensorflow.SavedModel",
    "saved_model_debug_info.pb": "tensorflow.GraphDebugInfo",
    "keras_metadata.pb": "third_party.tensorflow.python.keras.protobuf.SavedMetadata",
    "checkpoint": "tensorflow.CheckpointState",
}


def type_by_name(path: str) -> str | None:
    """The type of a message that TensorFlow keeps under such a name. An asset can be anything."""
    folder, name = os.path.split(path)
    if name.endswith(".meta") and checkpoint_beside(path):
        return "tensorflow.MetaGraphDef"
    if name == "graph.pbtxt" and os.path.isfile(os.path.join(folder, checkpoints.STATE)):
        return "tensorflow.GraphDef"
    return None if os.path.basename(folder) == "assets" else _TYPES.get(name)


def paths_in_message(descriptor: Descriptor, data: bytes) -> list[str]:
    """Those in `data`, sorted, less those of its debug info. Damage hides what follows it."""
    found: set[bytes] = set()

    def note(place: Place, value: bytes) -> bytes:
        found.update(paths_in(value))
        return value

    with suppress(DecodeError):
        rewrite(descriptor, data, note, is_quick=True)
    return sorted(set(map(shown, found)))


def paths_beside(location: Location) -> dict[str, list[str]]:
    """By file: the paths in the rest of a SavedModel's folder, or in a checkpoint's files."""
    main = location.files[0] if location.files else location.checkpoint or ""
    folder, files = os.path.dirname(main) or ".", list[str]()
    if location.files and is_saved_model(main):
        # The folder may be one of downloads, so only what a model is known to keep is searched.
        for each in _KEPT_BESIDE:
            path = os.path.join(folder, each)
            files += tree_of(path) if os.path.isdir(path) else [path]
    elif location.checkpoint:
        folder = location.name if os.path.isdir(location.name) else folder
        own = [*checkpoints.files_of(location.checkpoint), os.path.join(folder, checkpoints.STATE)]
        files = [path for path in own if path != main]
    found = {path: paths_in_file(path) for path in filter(os.path.isfile, files)}
    return {os.path.relpath(f, folder).replace(os.sep, "/"): ps for f, ps in found.items() if ps}


def paths_in_file(path: str) -> list[str]:
    """The paths in any file but a model's own graph and debug info, sorted.

    Those in a checkpoint's strings count as its index's.
    """
    if prefix := checkpoints.prefix_of_part(path):
        with suppress(DecodeError, FileNotFoundError):  # Then it is searched as any bytes are.
            return _in_checkpoint(prefix, is_index=path.endswith(".index"))
    if path.endswith((".meta", "keras_metadata.pb")) and (name := type_by_name(path)):
        with open(path, "rb") as file:
            return paths_in_message(describe(message_type(name)), file.read())
    found: set[bytes] = set()
    for piece, is_last in pieces_of(path):
        found.update(
            each
            for each in paths_in(piece)
            if is_last or not piece.endswith(each) or len(each) > _OVERLAP
        )
    return sorted(set(map(shown, found)))


def pieces_of(path: str) -> Iterator[tuple[bytes, bool]]:
    """A file in pieces that overlap and that start where a line does, and which is the last."""
    with open(path, "rb") as file:
        tail = b""
        while block := file.read(_PIECE):
            piece = tail + block
            yield piece, len(block) < _PIECE or not file.peek(1)
            tail = piece[-2 * _OVERLAP :]
            tail = tail[tail.find(b"\n", 0, _OVERLAP) + 1 :]


def _in_checkpoint(prefix: str, is_index: bool) -> list[str]:
    from ..checkpoint import Checkpoint
    from ..checkpoint.objects import OBJECT_GRAPH
    from ..tf.graph import DataType

    weights = Checkpoint(prefix)
    if not is_index:
        return []
    keys = [each.key for each in weights.variables() if each.dtype == DataType.DT_STRING]
    keys += [OBJECT_GRAPH] * (OBJECT_GRAPH in weights)
    strings = (each for key in keys for each in weights[key].string_val)
    names = (key.encode("utf-8", "surrogateescape") for key in weights)
    return sorted({shown(path) for each in (*names, *strings) for path in paths_in(each)})
