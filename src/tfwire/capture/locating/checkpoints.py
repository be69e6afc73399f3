"""From whatever names a checkpoint to its prefix, and from that to its files."""

from __future__ import annotations

import os
import re

from ...errors import DecodeError, quote
from .folders import is_inside

DATA_SHARD = r"\.data-\d+-of-\d+"  # How the name of a checkpoint's shard ends.
STATE = "checkpoint"  # The file that names the latest checkpoint of a folder.
TABLE_MAGIC = bytes.fromhex("57fb808b247547db")

_LARGEST_STATE = 16 << 20


def is_one_file(path: str) -> bool:
    """Whether `path` is a whole V1 checkpoint. Its table ends as an index's does."""
    if not os.path.isfile(path) or path.endswith(".index") or os.path.isfile(path + ".index"):
        return False
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - len(TABLE_MAGIC)))
        return file.read() == TABLE_MAGIC


def exists(prefix: str) -> bool:
    return os.path.isfile(prefix + ".index") or is_one_file(prefix)


def prefix_named_by(path: str) -> str | None:
    """The prefix that `path` is, or whose index, shard or state file it is."""
    if not os.path.exists(path):
        return path if os.path.isfile(path + ".index") else None
    folder, name = os.path.split(path)
    if is_one_file(path):
        return path
    return _named_by_state(folder or ".") if name == STATE else prefix_of_part(path)


def prefix_of_part(path: str) -> str | None:
    """The prefix of a file that is named as an index or a shard."""
    found = re.fullmatch(rf"(?s)(.+)(?:\.index|{DATA_SHARD})", path)
    return found[1] if found else None


def prefix_in(folder: str) -> str | None:
    """The checkpoint that a folder's state file names, or else its only one."""
    if os.path.isfile((own := os.path.join(folder, "variables", "variables")) + ".index"):
        return own
    if os.path.isfile(os.path.join(folder, STATE)):
        return _named_by_state(folder)
    names = sorted(name[:-6] for name in os.listdir(folder) if name.endswith(".index"))
    old = (name for name in os.listdir(folder) if "ckpt" in name)
    names = names or sorted(name for name in old if is_one_file(os.path.join(folder, name)))
    if names[1:]:
        example = quote(names[-1])
        raise DecodeError(f"this folder holds several checkpoints, such as {example}; name one")
    return os.path.join(folder, names[0]) if names else None


def _named_by_state(folder: str) -> str:
    from ...text import decode
    from ...tf.checkpoint import CheckpointState

    with open(os.path.join(folder, STATE), "rb") as file:
        named = decode(file.read(_LARGEST_STATE + 1), CheckpointState, max_size=_LARGEST_STATE)
    if (relative := resolve(folder, named.model_checkpoint_path)) is None:
        raise DecodeError(
            f"its checkpoint file names {quote(named.model_checkpoint_path)}, which is not in "
            "the folder; name the checkpoint that you mean"
        )
    return os.path.join(folder, *relative.split("/"))


def resolve(folder: str, named: str) -> str | None:
    """The prefix that a state file names, relative to its `folder`, if it is there and inside."""
    named = named.replace("-?????-of-00001", "-00000-of-00001")  # A V1 checkpoint's only shard.
    parts = [part for part in re.split(r"[/\\]", named) if part not in ("", ".")]
    if named.rpartition("/")[2] in ("", "."):  # The prefix is a folder, so the index is `.index`.
        parts.append("")
    if re.match(r"[/\\]|\w+:", named):
        # This is a path of the machine that wrote it. Its longest end that is here is meant.
        starts = list(range(max(0, len(parts) - 64), len(parts)))
    else:
        # Old versions wrote a path from their working directory, which ends with this folder.
        own = os.path.abspath(folder).split(os.sep)
        starts = [0, *(n for n in range(1, min(len(parts), len(own))) if parts[:n] == own[-n:])]
    for start in starts:
        prefix = os.path.join(folder, *parts[start:])
        if exists(prefix) and is_inside(os.path.dirname(prefix), folder):
            inner = os.path.relpath(os.path.dirname(prefix), folder).replace(os.sep, "/")
            return f"{inner}/{parts[-1]}".removeprefix("./")
    return None


def files_of(prefix: str) -> list[str]:
    """Those that are there of a checkpoint's index, shards, graph and state file."""
    folder, name = os.path.split(prefix)
    own = re.compile(rf"{re.escape(name)}(?:\.index|\.meta|{DATA_SHARD}|)|{STATE}").fullmatch
    return [os.path.join(folder, each) for each in sorted(os.listdir(folder or ".")) if own(each)]
