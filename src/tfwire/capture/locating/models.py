"""The files of a SavedModel, and those beside a `.meta` file."""

from __future__ import annotations

import os

from .checkpoints import is_one_file

_NAMES = ("saved_model.pb", "saved_model.pbtxt", "saved_model.cpb")


def model_in(folder: str) -> tuple[str, str] | None:
    """`(file, version)` of the model in a folder, or of the newest in a folder of its versions."""
    versions = [name for name in os.listdir(folder) if name.isascii() and name.isdigit()]
    for version in ["", *sorted(versions, key=int, reverse=True)]:
        for name in _NAMES:
            if os.path.isfile(found := os.path.join(folder, version, name)):
                return found, version
    return None


def is_saved_model(path: str) -> bool:
    """Whether a file is named as a SavedModel's graph is."""
    return os.path.basename(path).startswith(_NAMES)


def debug_info_beside(model: str) -> str | None:
    """The debug info that TensorFlow saves beside a model's file, if it is there."""
    return _beside(model, ("debug", "saved_model_debug_info.pb"), ".debug")


def checkpoint_beside(model: str) -> str | None:
    """The prefix of the variables that are saved beside a model's file, if they are there."""
    index = _beside(model, ("variables", "variables.index"), ".index")
    if not index and model.endswith(".meta") and is_one_file(model.removesuffix(".meta")):
        return model.removesuffix(".meta")
    return index and index.removesuffix(".index")


def _beside(model: str, in_folder: tuple[str, str], ending: str) -> str | None:
    """The file `in_folder` of a SavedModel, or that with `ending` in place of a `.meta`'s."""
    if is_saved_model(model):
        found = os.path.join(os.path.dirname(model), *in_folder)
    elif model.endswith(".meta"):
        found = model.removesuffix(".meta") + ending
    else:
        return None
    return found if os.path.isfile(found) else None
