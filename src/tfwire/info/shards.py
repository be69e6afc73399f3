"""One summary of several files of records."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ..errors import DecodeError, printable

# By each table of names: the key of its range, and that of its count.
_TABLES = {
    "features": ("lengths", "records"),
    "feature_lists": ("lengths", "records"),
    "tags": ("steps", "values"),
}


def combine(shards: Iterable[tuple[str, dict[str, Any]]]) -> dict[str, Any]:
    """The sum of some `(name, summary)` pairs. Raises DecodeError unless they are alike."""
    whole: dict[str, Any] = dict.fromkeys(("type", "form", "framing"))
    whole |= {"size": 0, "messages": 0, "files": 0}
    for name, facts in shards:
        tables = [key for key in _TABLES if isinstance(facts.get(key), dict)]
        is_alike = not whole["type"] or ("tags" in whole) == ("tags" in tables)
        if facts["messages"] and not (tables and is_alike):
            error = DecodeError(
                f"{printable(name)} holds {facts['type'] or 'calls'}; files are summarised "
                "together only if all hold Examples, or all hold Events"
            )
            error.file = name
            raise error
        for key in ("type", "form", "framing"):
            whole[key] = _either(whole[key], facts[key])
        for key in ("size", "messages"):
            whole[key] += facts[key]
        whole["files"] += 1
        for key in tables:
            _add(whole.setdefault(key, {}), facts[key], *_TABLES[key])
    return whole | {key: dict(sorted(whole[key].items())) for key in _TABLES if key in whole}


def _either(one: str | None, other: str | None) -> str | None:
    names = {name for each in (one, other) if each for name in each.split(" or ")}
    return " or ".join(sorted(names)) or None


def _add(whole: dict[str, Any], part: dict[str, Any], span: str, count: str) -> None:
    for name, new in part.items():
        old = whole.get(name, new | {count: 0})
        whole[name] = {
            "kind": _either(old["kind"], new["kind"]),
            span: [min(old[span][0], new[span][0]), max(old[span][1], new[span][1])],
            count: old[count] + new[count],
        }
