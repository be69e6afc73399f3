"""The files of records that a folder holds."""

from __future__ import annotations

import os
import re
from itertools import count as count_from
from typing import NamedTuple

from ...errors import DecodeError, Notice, count, some_of
from ..containers import snappy
from ..containers.compression import compression_of, inflate_start
from ..framing import tfrecord
from ..source import HEAD
from .folders import tree_of

_EXPORTS = (".csv", ".json", ".jsonl", ".txt", ".png", ".md5", ".sha256")


class Shards(NamedTuple):
    """The `files` to read, sorted, notices of the others, and the error for a missing one."""

    files: list[str]
    notices: list[Notice]
    missing: DecodeError | None


def is_log(path: str) -> bool:
    """Whether a file is named as an event log is, and not as something made from one."""
    return "tfevents" in os.path.basename(path) and not path.lower().endswith(_EXPORTS)


def shards_in(folder: str, *, logs: bool) -> Shards:
    """The event logs at any depth if `logs` are wanted and there, and else the TFRecord files."""
    paths = [p for p in tree_of(folder, hidden=True) if _is_hidden(p) or not os.path.isdir(p)]
    # Hadoop's `.crc` files and macOS's `._` files are hidden, and are named after a shard.
    visible = [path for path in paths if not _is_hidden(path)]
    events, others = list(filter(is_log, visible)), [p for p in visible if not is_log(p)]
    # A shard that is empty or damaged is known by being named as an intact one is.
    patterns = {re.sub(r"\d+", "0", path) for path in others if _holds_records(path)}
    records = [path for path in others if re.sub(r"\d+", "0", path) in patterns]
    files, displaced = (events, records) if logs and events else (records, events)
    notices = []
    if displaced:
        read, noun = ("logs", "other file") if files is events else ("records", "event log")
        unread = count(len(displaced), noun) + (" of records" if files is events else "")
        notices.append(Notice(f"{folder}: read its {read}, and not its {unread}"))
    if rest := sorted(set(paths).difference(events, records)):
        names = some_of((os.path.relpath(path, folder) for path in rest), 3)
        text = f"passed over {count(len(rest), 'hidden or other file')} in it: {names}"
        notices.append(Notice(f"{folder}: {text}"))
    return Shards(files, notices, _missing(folder, files))


def _is_hidden(path: str) -> bool:
    return os.path.basename(path).startswith(".")


def _holds_records(path: str) -> bool:
    is_named = tfrecord.is_named(path) and not path.lower().endswith(_EXPORTS)
    if not os.path.isfile(path):
        return is_named and not os.path.exists(path)  # Opening a broken link gives the error.
    if is_named:
        return True
    with open(path, "rb") as file:
        start = file.read(HEAD)
    inside = inflate_start(start) if compression_of(start) else snappy.start_of_records(start)
    return any(tfrecord.first_header(each) is not None for each in (start, inside))


def _missing(folder: str, files: list[str]) -> DecodeError | None:
    """The error for the first gap among names such as `train-00001-of-00004`."""
    groups: dict[tuple[str, str, str], list[re.Match[str]]] = {}
    for path in files:
        if found := re.fullmatch(r"(?s)(.*?-)(\d{1,18})-of-(\d{1,18})(?!\d)([^/\\]*)", path):
            ending = re.sub(r"\.(?:gz|gzip|z|zz|zlib|snappy)$", "", found[4])
            groups.setdefault((found[1], found[3], ending), []).append(found)
    for (start, total, _), group in groups.items():
        numbers = {int(found[2]) for found in group}
        first = 1 if int(total) in numbers and 0 not in numbers else 0  # Some tools count from 1.
        gap = next(number for number in count_from(first) if number not in numbers)
        if gap < first + int(total):
            name = f"{start}{gap:0{len(group[0][2])}}-of-{total}{group[0][4]}"
            more = int(total) - len(numbers) - 1
            also = f", and {more} more of its {int(total)}" if more > 0 else ""
            error = DecodeError(f"the shard {os.path.relpath(name, folder)} is missing{also}")
            error.hint = "name the files to read them as given"
            return error
    return None
