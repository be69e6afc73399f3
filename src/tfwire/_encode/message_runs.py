"""Direct paths for messages in a list or as a map's values. See `runs` for the contract."""

from __future__ import annotations

import marshal
from operator import attrgetter

from .._kinds import INT32, INT64, String
from ..errors import EncodeError, quote
from ..wire import LEN, MAX_DEPTH
from .loop import CHAR, head, scalar, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .._kinds import Kind
    from .loop import Memo
    from .plan import Plan
    from .runs import Run

_FEWEST_REMEMBERED = 5
_MOST_REMEMBERED = 4096


def messages(heads: list[str], child: Plan) -> Run:
    def run(values: Any, depth: int, memo: Memo) -> str:
        parts: list[str] = []
        try:
            for value in values:
                body = write(value, child, depth + 1, memo)
                size = len(body)
                parts.append(heads[size] if size < 128 else head(heads, size))
                parts.append(body)
        except EncodeError as error:
            error.prepend(f"[{len(parts) // 2}]")
            raise
        return "".join(parts)

    return run


def flat_messages(heads: list[str], child: Plan) -> Run | None:
    """For a message of integers and then strings, such as a stack frame or a dimension."""
    fields = child.descriptor.fields
    ints = [f for f in fields if f.singular and not f.oneof and f.kind.is_plain]
    strings = [f for f in fields if f.singular and not f.oneof and isinstance(f.kind, String)]
    if (*ints, *strings) != fields:
        return None
    # An axis of unknown size is -1, and is common.
    minus_one = {f: scalar(-1, f.kind, child.heads(f)) for f in ints if f.kind in (INT32, INT64)}
    int_rows = [(f.attribute, f.default(), child.heads(f), minus_one.get(f)) for f in ints]
    string_rows = [(f.attribute, f.default(), child.heads(f)) for f in strings]
    get = attrgetter("unknown_fields", *(f.attribute for f in fields))
    cls, general = child.cls, messages(heads, child)

    def run(values: Any, depth: int, memo: Memo) -> str:
        key = None
        if depth and len(values) >= _FEWEST_REMEMBERED and set(map(type, values)) == {cls}:
            # Most stacks in a graph are the same few. Unlike a tuple, this key tells 1 from True.
            try:
                key = run, marshal.dumps(list(map(get, values)), 2)
            except ValueError:
                return general(values, depth, memo)
            if key in memo:
                return memo[key]
        parts = []
        for m in values:
            if type(m) is not cls or m.unknown_fields != b"":
                return general(values, depth, memo)
            body = ""
            for name, unset, tagged, unknown_size in int_rows:
                value = getattr(m, name)
                if value is unset:
                    continue
                if type(value) is not int:
                    return general(values, depth, memo)
                if value < 0:
                    if value != -1 or not unknown_size:
                        return general(values, depth, memo)
                    body += unknown_size
                elif value < 128:
                    body += tagged[value]
                elif value < 16384:
                    body += f"{tagged[128]}{CHAR[value & 127 | 128]}{CHAR[value >> 7]}"
                elif value < 2**31:
                    body += head(tagged, value)
                else:
                    return general(values, depth, memo)
            for name, unset, tagged in string_rows:
                value = getattr(m, name)
                if value is unset:
                    continue
                if type(value) is not str or not value.isascii() or (size := len(value)) > 127:
                    return general(values, depth, memo)
                if size or unset is None:
                    body += tagged[size] + value
            size = len(body)
            parts.append(heads[size] if size < 128 else head(heads, size))
            parts.append(body)
        out = "".join(parts)
        if key and len(memo) < _MOST_REMEMBERED:
            memo[key] = out
        return out

    return run


def entries_of_messages(
    heads: list[str], key_heads: list[str], value_heads: list[str], key_kind: Kind, child: Plan
) -> Run:
    key_type = str if key_kind.wire_type == LEN else int if key_kind.is_plain else None
    write_value = _one_member(child)

    def run(entries: Any, depth: int, memo: Memo) -> str:
        parts = []
        for key, value in entries.items():
            try:
                body = write_value(value, child, depth + 1, memo)
            except EncodeError as error:
                error.prepend(f"[{quote(key)}]")
                raise
            size = len(body)
            if type(key) is key_type is str and len(key) < 128 and key.isascii():
                key = key_heads[len(key)] + key
            elif type(key) is key_type is int and 0 <= key < 2**31:
                key = head(key_heads, key)
            else:
                try:
                    key = scalar(key, key_kind, key_heads)
                except EncodeError:
                    return ""
            key += value_heads[size] if size < 128 else head(value_heads, size)
            size += len(key)
            parts.append(heads[size] if size < 128 else head(heads, size))
            parts.append(key)
            parts.append(body)
        return "".join(parts)

    return run


def _one_member(plan: Plan) -> Callable[[Any, Plan, int, Memo], str]:
    """A stand-in for `write`, for a message that is one oneof and nothing else, such as an attr."""
    fields, cls = plan.descriptor.fields, plan.cls
    if len(plan.descriptor.oneofs) != 1 or not all(field.oneof for field in fields):
        return write
    names = [field.attribute for field in fields]
    rows: dict[str, tuple[str, Kind, Plan | None, Any, list[str]]] = {
        f.attribute: (f.name, f.kind, plan.child(f), plan.small_type(f), plan.heads(f))
        for f in fields
    }

    def write_member(m: Any, plan: Plan, depth: int, memo: Memo) -> str:
        if type(m) is not cls or m.unknown_fields != b"" or depth == MAX_DEPTH:
            return write(m, plan, depth, memo)
        chosen = ""
        for name in names:
            if getattr(m, name) is not None:
                if chosen:
                    return write(m, plan, depth, memo)
                chosen = name
        if not chosen:
            return ""
        value = getattr(m, chosen)
        name, kind, child, small, heads = rows[chosen]
        if type(value) is small and 0 <= value < 128:
            return heads[value]  # type: ignore[no-any-return]
        if child is None:
            try:
                return scalar(value, kind, heads)
            except EncodeError:
                return write(m, plan, depth, memo)
        try:
            body = write(value, child, depth + 1, memo)
        except EncodeError as error:
            error.prepend(name)
            raise
        size = len(body)
        return (heads[size] if size < 128 else head(heads, size)) + body

    return write_member
