"""The direct paths for other maps: a node's attrs, and the ids in debug info."""

from __future__ import annotations

from ...errors import EncodeError, quote
from ..schema.kinds import Fixed, String
from .loop import scalar, write
from .pieces import head, joined, looked_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from ..schema.kinds import Kind
    from .loop import Run
    from .plan import Plan


def run_for(field: Field, plan: Plan) -> Run | None:
    if field.key is None:
        return None
    if field.message or isinstance(field.kind, String):
        return _to_messages_or_text(
            plan.heads(field), *plan.entry_heads(field), field.key, plan.child(field)
        )
    if isinstance(field.key, String) and isinstance(field.kind, Fixed):
        return _to_fixed(plan.heads(field), *plan.entry_heads(field), field.kind)
    return None


def _to_messages_or_text(
    heads: list[str],
    key_heads: list[str],
    value_heads: list[str],
    key_kind: Kind,
    child: Plan | None,
) -> Run:
    key_type = str if isinstance(key_kind, String) else int if key_kind.is_plain else None

    def run(entries: Any, depth: int) -> Any:
        parts = []
        for key, value in entries.items():
            if child:
                try:
                    value = write(value, child, depth + 1)
                except EncodeError as error:
                    error.prepend(f"[{quote(key)}]")
                    raise
            elif type(value) is not str or not value.isascii():
                return ""
            size = len(value)
            if type(key) is key_type is str and key.isascii():
                n = len(key)
                if n + size < 124:
                    parts.append(
                        f"{heads[n + size + 4]}{key_heads[n]}{key}{value_heads[size]}{value}"
                    )
                    continue
                opening = (key_heads[n] if n < 128 else head(key_heads, n)) + key
            elif type(key) is key_type is int and 0 <= key < 2**31:
                opening = head(key_heads, key)
            else:
                try:
                    opening = scalar(key_kind.encode(key), key_kind, key_heads)
                except EncodeError:
                    return ""
            opening += value_heads[size] if size < 128 else head(value_heads, size)
            parts.append(head(heads, len(opening) + size) + opening)
            parts.append(value)
        return joined(parts)

    return run


def _to_fixed(heads: list[str], key_heads: list[str], value_heads: list[str], kind: Fixed) -> Run:
    tail = 1 + kind.size

    def run(entries: Any, depth: int) -> Any:
        keys, values = list(entries), list(entries.values())
        if list(map(type, values)).count(int) < len(values):
            return ""
        try:
            if not "".join(keys).isascii():
                keys = [key.encode().decode("latin-1") for key in keys]
            # Keys have few lengths, and values are ids that many keys share.
            sizes = list(map(len, keys))
            before = {size: head(key_heads, size) for size in set(sizes)}
            before = {n: head(heads, len(inner) + n + tail) + inner for n, inner in before.items()}
            after = {value: scalar(kind.encode(value), kind, value_heads) for value in set(values)}
        except (TypeError, ValueError):
            return ""
        parts = keys * 3
        parts[::3] = looked_up(before, sizes)
        parts[1::3] = keys
        parts[2::3] = looked_up(after, values)
        return joined(parts)

    return run
