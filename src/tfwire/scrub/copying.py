"""Copying a model file by file, without the paths of the machine that made it."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable
from tempfile import TemporaryDirectory

from .. import json, text
from .._core import Message, decode, describe, message_type
from .._paths.files import paths_in_file, pieces_of, type_by_name
from ..capture import Capture
from ..capture.locating.checkpoints import DATA_SHARD
from ..capture.locating.folders import is_inside, tree_of
from ..capture.locating.location import CHECKPOINT, MODEL, FilePath, locate
from ..errors import DecodeError, count, in_file, printable
from ..wire import MAX_SIZE
from .folders import Folders, folders_of
from .links import is_what_its_name_says, leads_outside
from .messages import COMPUTED, Change, MessageScrubber, Obstacle
from .shortening import as_bytes

_MODELS = [
    f"tensorflow.{name}" for name in ("GraphDef", "MetaGraphDef", "SavedModel", "GraphDebugInfo")
]
_FINGERPRINT = "fingerprint.pb"
_ARCHIVES = (b"\x1f\x8b\x08", b"PK\3\4", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"BZh9")


class ScrubError(ValueError):
    """Some paths cannot safely be changed. `obstacles` names each."""

    def __init__(self, obstacles: list[Obstacle]) -> None:
        super().__init__(
            f"{count(len(obstacles), 'path')} cannot safely be removed, so nothing was written"
        )
        self.obstacles = obstacles
        self.has_constants = any(each.why is COMPUTED for each in obstacles)

    def __reduce__(self) -> tuple[type[ScrubError], tuple[list[Obstacle]]]:
        return ScrubError, (self.obstacles,)


def copy(
    model: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    keep: Iterable[str] = (),
    constants: bool = False,
    max_size: int = MAX_SIZE,
) -> list[Change]:
    """Copy a model's or a checkpoint's folder, or a graph's file, to a new `out`, less its paths.

    `keep` lists the starts of paths that may stay, and files to copy unsearched. `constants` also
    shortens the paths that the model computes with. On any error, nothing is written.
    """
    if isinstance(keep, str):
        raise TypeError(f"keep takes a list, such as [{keep!r}]")
    model, out = os.fspath(model), os.fspath(out)
    location = locate(FilePath(model), [MODEL, CHECKPOINT] if os.path.isdir(model) else [MODEL])
    target = _checked_target(model, out)
    copier = _Copier(tuple(filter(None, keep)), constants, max_size)
    with TemporaryDirectory(prefix=".tfwire-", dir=os.path.dirname(target)) as scratch:
        made = os.path.join(scratch, "copy")
        if os.path.isdir(model):
            copier.copy_folder(model, made, location.checkpoint)
        else:
            copier.copy_message(model, made, os.path.basename(model))
        copier.search_copies()
        if copier.obstacles:
            raise ScrubError(copier.obstacles)
        if os.path.isdir(target):
            os.rmdir(target)
        os.rename(made, target)
    return copier.changes


def _checked_target(model: str, out: str) -> str:
    target = os.path.realpath(out)
    if is_inside(out, model):
        raise ValueError("the copy cannot be the original, or be inside it")
    is_empty_folder = os.path.isdir(model) and os.path.isdir(out) and not os.listdir(out)
    if os.path.exists(out) and not is_empty_folder:
        raise ValueError(f"{printable(out)} exists, and nothing is overwritten; name a new one")
    if not os.path.isdir(os.path.dirname(target)):
        raise ValueError(f"the folder that {printable(out)} would be in does not exist")
    return target


def _is_asset(name: str, path: str) -> bool:
    return "assets" in name.split("/") and os.path.isfile(path) and not name.endswith(".DS_Store")


class _Copier:
    def __init__(self, keep: tuple[str, ...], constants: bool, max_size: int) -> None:
        self.changes: list[Change] = []
        self.obstacles: list[Obstacle] = []
        self._keep, self._constants, self._max_size = keep, constants, max_size
        self._copies: dict[str, str] = {}  # By each file's name in the model.
        self._altered: set[str] = set()  # The folders whose graph is no longer the same bytes.

    def copy_folder(self, model: str, out: str, checkpoint: str | None) -> None:
        fingerprints = []
        os.mkdir(out)
        for path in tree_of(model, hidden=True):
            name = os.path.relpath(path, model).replace(os.sep, "/")
            to = os.path.join(out, name)
            if os.path.basename(path).startswith(".") and not _is_asset(name, path):
                self.changes.append(Change(name, "left out, since it is hidden", "", ""))
                continue
            if leads_outside(path, model):
                self._follow(path, name, checkpoint)
            if os.path.isdir(path):
                os.makedirs(to, exist_ok=True)
            elif not os.path.isfile(path):
                raise DecodeError(f"{printable(path)} is neither a file nor a folder")
            elif os.path.basename(path) == _FINGERPRINT:
                fingerprints.append((path, to, name))
            elif type_by_name(path) and name not in self._keep:
                self.copy_message(path, to, name)
            else:
                self._copy_other(path, to, name)
        for path, to, name in fingerprints:
            if os.path.dirname(path) in self._altered:
                self.changes.append(Change(name, "left out, since it is of the original", "", ""))
            else:
                self._copy_other(path, to, name)

    def _follow(self, path: str, name: str, checkpoint: str | None) -> None:
        """Raise ScrubError, unless a link that leads outside may be followed."""
        if not (name in self._keep or is_what_its_name_says(path, name, checkpoint)):
            why = "it is a link that leads out of the model, and not to the file that it stands for"
            raise ScrubError([Obstacle(name, "", "", why)])
        self.changes.append(
            Change(name, f"copied through a link, from {os.path.realpath(path)}", "", "")
        )

    def _copy_other(self, path: str, to: str, name: str) -> None:
        shutil.copyfile(path, to)
        if name in self._keep:
            return
        self._copies[name] = to
        with open(path, "rb") as file:
            if file.read(6).startswith(_ARCHIVES) and ".data-" not in name:
                self.obstacles.append(Obstacle(name, "", "", "an archive cannot be searched"))
        why = (
            "a checkpoint's values are never changed"
            if name.endswith(".index")
            else "its format is not known"
        )
        found = (each for each in paths_in_file(path) if not each.startswith(self._keep))
        self.obstacles += (Obstacle(name, "", each, why) for each in found)

    def copy_message(self, path: str, to: str, name: str) -> None:
        with in_file(path):
            form, cls, data = self._read(path)
            scrubber = MessageScrubber(path, name, cls, data, self._keep, self._constants)
            new = scrubber.scrubbed()
        self.changes += scrubber.changes
        self.obstacles += scrubber.obstacles
        if form != "binary":  # Printing it afresh also drops its comments.
            new = (text.encode if form == "text" else json.encode)(decode(new, cls)).encode()
        if new != data and name.rpartition("/")[2].startswith("saved_model.pb"):
            self._altered.add(os.path.dirname(path))
        with open(to, "xb") as file:
            file.write(new)
        self._copies[name] = to

    def _read(self, path: str) -> tuple[str, type[Message], bytes]:
        given = type_by_name(path)
        if given and not os.path.getsize(path):
            return "binary", message_type(given), b""
        with Capture(FilePath(path), given, max_size=self._max_size) as capture:
            # The type may be uncertain, but the user wants a model, so one that fits is taken.
            each = capture.current
            likely = next((name for name in _MODELS if name in each.candidates), None)
            cls = message_type(likely) if likely else capture.message_type
            if not given and describe(cls).full_name not in _MODELS:
                raise DecodeError(f"this is a {describe(cls).full_name}, and no model")
            payload, *others = capture.payloads()
            if others or not each.is_plain:
                raise DecodeError(f"this is no plain file of one model, but {each.wrapping}")
            each.decode(cls, payload)
            return capture.form, cls, payload.data[:]

    def search_copies(self) -> None:
        """The last check: a folder that was removed somewhere must be nowhere, even in weights."""
        olds, news = ([getattr(each, side) for each in self.changes] for side in ("old", "new"))
        wanted = Folders(folders_of(olds))
        wanted.discard(wanted.found_in(as_bytes("\n".join([*news, *self._keep]))))
        named = {*self._keep, *(each.file for each in self.obstacles)}
        for name, path in self._copies.items() if wanted else ():
            if re.sub(DATA_SHARD + "$", ".index", name) not in named:
                left = {each for piece, _ in pieces_of(path) for each in wanted.found_in(piece)}
                why = "it is part of something else there"
                self.obstacles += (Obstacle(name, "", each, why) for each in sorted(left))
