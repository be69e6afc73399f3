"""`locate`: from any source to what is to be read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ...errors import DecodeError, Notice, in_file, quote
from ..containers.foreign import CHECKPOINT_PART
from ..framing import tfrecord
from . import checkpoints, models

# What a folder can stand for. RECORDS is its event logs if it has any, and else its DATASET.
MODEL, CHECKPOINT, RECORDS, DATASET = "model", "checkpoint", "records", "dataset"
MESSAGES = (MODEL, RECORDS)
ANYTHING = (MODEL, CHECKPOINT, RECORDS)

_LACKS = {
    MODEL: "no saved_model.pb",
    CHECKPOINT: "no checkpoint",
    RECORDS: "no event log and no TFRecord file",
    DATASET: "no TFRecord file",
}


class FilePath(os.PathLike):  # type: ignore[type-arg]
    """Marks a string as a path and not a paste. Importing `pathlib` would slow every command."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)

    def __fspath__(self) -> str:
        return self.path


class Location(NamedTuple):
    """What one source is. `name` is its path as it was given, and is empty for bytes or a stream.

    Its messages are in `files`, or else in `content`. `checkpoint` is a prefix. `missing` is the
    error for a shard that a folder lacks. `is_records` says that TFRecord files are expected.
    """

    name: str = ""
    files: Sequence[str] = ()
    content: Any = None
    checkpoint: str | None = None
    debug_info: str | None = None
    is_sharded: bool = False
    is_records: bool = False
    notices: Sequence[Notice] = ()
    missing: DecodeError | None = None

    @property
    def has_messages(self) -> bool:
        return bool(self.files) or self.content is not None

    def inputs(self) -> list[Any]:
        """Every file that may be read for this source, as a path or as an open stream."""
        weights = checkpoints.files_of(self.checkpoint) if self.checkpoint else []
        state = [os.path.join(self.name, checkpoints.STATE)] if self.checkpoint else []
        stream = self.content if hasattr(self.content, "fileno") else None
        return [each for each in (*self.files, *weights, *state, self.debug_info, stream) if each]


def locate(source: Any, kinds: Sequence[str] = MESSAGES) -> Location:
    """What `source` is. Only an `os.PathLike` is a path, and a `str` is pasted text.

    A folder may hold several things, and stands for the first of `kinds` that it has. Raises
    DecodeError if it has none.
    """
    if isinstance(source, Location):
        return source
    if not isinstance(source, os.PathLike):
        return Location(content=source)
    path = os.fsdecode(source)
    with in_file(path):
        if kinds[0] == CHECKPOINT and os.path.isfile(path + ".index"):
            return Location(path, checkpoint=path)
        if os.path.isdir(path):
            return _folder(path, kinds)
        if CHECKPOINT in kinds and (prefix := checkpoints.prefix_named_by(path)):
            return Location(path, checkpoint=prefix)
        if not os.path.exists(path) and checkpoints.prefix_named_by(path):
            raise DecodeError(f"this is {CHECKPOINT_PART}")
        os.stat(path)  # A misspelt name is refused before any other file has been printed.
        return _file(path, path)


def locate_all(
    sources: Iterable[Any], kinds: Sequence[str] = MESSAGES, *, names: bool = False
) -> list[Location]:
    """`locate` for each source, or each in a list of them. With `names`, a `str` is a path."""
    found = []
    for source in sources:
        for each in [source] if is_source(source) else _each_in(source):
            found.append(locate(FilePath(each) if names and isinstance(each, str) else each, kinds))
    return found


def is_source(given: Any) -> bool:
    """Whether this is one source, and not a list of them."""
    single = (str, os.PathLike, bytes, bytearray, memoryview, Location)
    return isinstance(given, single) or hasattr(given, "read") or hasattr(given, "tobytes")


def is_sibling(path: str, first: str) -> bool:
    """Whether `path` is a file whose name ends as that of `first` does, or is a shard's."""
    ending = os.path.splitext(first)[1]
    is_alike = (ending and path.endswith(ending)) or tfrecord.is_named(path)
    return bool(is_alike) and os.path.isfile(path) and os.path.isfile(first)


def _each_in(sources: Any) -> Iterable[Any]:
    if not isinstance(sources, Iterable):
        raise TypeError(f"expected a path, bytes or a binary stream, got {quote(sources)}")
    return sources


def _file(name: str, path: str, notices: Sequence[Notice] = ()) -> Location:
    checkpoint, debug_info = models.checkpoint_beside(path), models.debug_info_beside(path)
    return Location(name, [path], None, checkpoint, debug_info, notices=notices)


def _folder(path: str, kinds: Sequence[str]) -> Location:
    for kind in kinds:
        if kind == MODEL and (model := models.model_in(path)):
            file, version = model
            text = f"reading version {version}, the newest in {path} that holds a model"
            return _file(path, file, [Notice(text, "version")] if version else [])
        if kind == CHECKPOINT and (prefix := checkpoints.prefix_in(path)):
            return Location(path, checkpoint=prefix)
        if kind in (RECORDS, DATASET):
            from .shards import shards_in

            files, notices, missing = shards_in(path, logs=kind == RECORDS)
            if files:
                missing = missing and in_file(path).named(missing)
                return Location(
                    path, files, is_sharded=True, is_records=True, notices=notices, missing=missing
                )
    error = DecodeError(f"this folder holds {', '.join(_LACKS[kind] for kind in kinds)}")
    if CHECKPOINT not in kinds and any(name.endswith(".index") for name in os.listdir(path)):
        error.hint = f"it has {CHECKPOINT_PART}"
    raise error
