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
from ..capture.locating.checkpoints import DATA_SHARD
from ..capture.locating.folders import is_inside
from ..checkpoint import Checkpoint
from ..errors import DecodeError
from ..text import decode as decode_text
from ..wire import LEN, MAX_SIZE, VARINT, check_size, scan

# By FingerprintDef's field numbers: five hashes, a version and a UUID.
_FINGERPRINT = dict.fromkeys(range(1, 6), VARINT) | {6: LEN, 7: LEN}
_LARGEST_FINGERPRINT = 160


def leads_outside(path: str, model: str) -> bool:
    """Whether `path` is a link to what is not copied anyway: outside the model, or hidden in it."""
    if not os.path.islink(path):
        return False
    if not is_inside(path, model):
        return True
    inner = os.path.relpath(os.path.realpath(path), os.path.realpath(model))
    return inner != "." and any(part.startswith(".") for part in inner.split(os.sep))


def is_what_its_name_says(path: str) -> bool:
    """Whether a file is one that TensorFlow keeps for a model, and reads as that."""
    if not os.path.isfile(path):
        return False
    try:
        if found := re.fullmatch(rf"(?s)(.+)(\.index|{DATA_SHARD})", path):
            checkpoint = Checkpoint(found[1])
            return found[2] == ".index" or checkpoint.accounts_for(path)
        if (name := type_by_name(path)) or os.path.basename(path) == "fingerprint.pb":
            check_size(os.path.getsize(path), MAX_SIZE if name else _LARGEST_FINGERPRINT)
            with open(path, "rb") as file:
                return _is_message(file.read(), name, path.endswith((".pbtxt", "checkpoint")))
    except (DecodeError, FileNotFoundError):
        pass
    return False


def _is_message(data: bytes, name: str | None, is_text: bool) -> bool:
    if name is None:
        return all(_FINGERPRINT.get(field.number) == field.wire_type for field in scan(data))
    cls = message_type(name)
    m = decode_text(data, cls) if is_text else decode(data, cls)
    fit = Fit(cls, [] if is_text else [data])
    return not m.unknown_fields and fit.evidence >= 4 * fit.against
