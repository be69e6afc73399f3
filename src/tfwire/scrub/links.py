"""Which links may be followed out of a model's folder.

A download cache links each of a model's files to a blob. Any other link could bring a private file
into the copy, so the target must check out as the file that the link's name stands for.
"""

from __future__ import annotations

import os
import re

from .._core import decode, message_type
from .._paths.files import type_by_name
from ..capture.detection.fit import Fit
from ..capture.locating.checkpoints import DATA_SHARD, files_of, prefix_of_part
from ..capture.locating.folders import is_inside
from ..checkpoint import Checkpoint
from ..errors import DecodeError
from ..text import decode as decode_text
from ..wire import MAX_SIZE, check_size

_OF_A_MODEL = re.compile(
    r"(?:\d+/)?(?:saved_model\.pb(?:txt)?|(?:keras_metadata|fingerprint|debug/saved_model_debug_info)\.pb"
    rf"|variables/variables(?:\.index|{DATA_SHARD}))"
).fullmatch
# A FingerprintDef: up to five hashes, a version and a UUID in decimal.
_FINGERPRINT = re.compile(
    rb"(?:[\x08\x10\x18\x20\x28][\x80-\xff]{0,9}[\0-\x7f]){1,5}(?:\x32[\0\2](?:\x08.)?)?(?:\x3a.[\da-f-]*)?",
    re.S,
).fullmatch
_LARGEST_FINGERPRINT = 160


def leads_outside(path: str, model: str) -> bool:
    """Whether `path` is a link to what is not copied anyway: outside the model, or hidden in it."""
    if not os.path.islink(path):
        return False
    if not is_inside(path, model):
        return True
    inner = os.path.relpath(os.path.realpath(path), os.path.realpath(model))
    return inner != "." and any(part.startswith(".") for part in inner.split(os.sep))


def is_what_its_name_says(path: str, name: str, checkpoint: str | None) -> bool:
    """Whether the file `name` of a folder is one that its model needs, and reads as that.

    `checkpoint` is the prefix that the folder stands for, if it is a checkpoint's.
    """
    is_needed = _OF_A_MODEL(name) or (checkpoint and path in files_of(checkpoint))
    if not (is_needed and os.path.isfile(path)):
        return False
    try:
        if prefix := prefix_of_part(path):
            stored = Checkpoint(prefix)
            return path.endswith(".index") or stored.accounts_for(path)
        if (type_name := type_by_name(path)) or os.path.basename(path) == "fingerprint.pb":
            check_size(os.path.getsize(path), MAX_SIZE if type_name else _LARGEST_FINGERPRINT)
            with open(path, "rb") as file:
                return _is_message(file.read(), type_name, path.endswith((".pbtxt", "checkpoint")))
    except (DecodeError, FileNotFoundError):
        pass
    return False


def _is_message(data: bytes, name: str | None, is_text: bool) -> bool:
    if name is None:
        return bool(_FINGERPRINT(data))
    cls = message_type(name)
    m = decode_text(data, cls) if is_text else decode(data, cls)
    fit = Fit(cls, [] if is_text else [data])
    return not m.unknown_fields and fit.evidence >= 4 * fit.against
