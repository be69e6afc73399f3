"""Direct paths: tight loops over a whole list or map, chosen by the field's shape.

A run takes `(values, depth, memo)` and returns the field, written. It holds no rule of its own: at
anything unusual or wrong it returns nothing, and the general loop writes the field or says why not.
"""

from __future__ import annotations

import marshal
from operator import attrgetter

from .._kinds import INT32, INT64, Enum, Fixed, String
from ..errors import EncodeError, quote
from ..wire import LEN
from .loop import CHAR, head, scalar, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .._descriptor import Field
    from .._kinds import Kind
    from .loop import Memo
    from .plan import Plan

    Run: TypeAlias = Callable[[Any, int, Memo], str]

_FEWEST_REMEMBERED = 5
_MOST_REMEMBERED = 4096


def no_run(values: Any, depth: int, memo: Memo) -> str:
    return ""


def for_field(field: Field, plan: Plan) -> Run:
    """The direct path for a list or a map, if its shape has one."""
    heads, child = plan.heads(field), plan.child(field)
    if field.repeated:
        if child:
            return _flat_messages(heads, child) or _messages(heads, child)
        if field.packed:
            return _packed(heads, field.kind)
        return _strings(heads, field.kind) if isinstance(field.kind, String) else no_run
    assert field.key is not None
    if child:
        return _entries_of_messages(heads, *plan.entry_heads(field), field.key, child)
    if field.key.is_plain and isinstance(field.kind, String):
        return _entries_int_to_string(heads, plan.entry_heads(field)[1])
    if isinstance(field.key, String) and isinstance(field.kind, Fixed):
        return _entries_string_to_fixed(heads, *plan.entry_heads(field), field.key, field.kind)
    return no_run


def _packed(heads: list[str], kind: Kind) -> Run:
    small = type(kind.default) if kind.is_plain or isinstance(kind, Enum) else None

    def run(values: Any, depth: int, memo: Memo) -> str:
        if small and len(values) < 16:  # Strides, axes and the like.
            out = heads[len(values)]
            for value in values:
                if type(value) is not small or not 0 <= value < 128:
                    break
                out += CHAR[value]
            else:
                return out if values else ""
        block = kind.encode_packed(values)
        return head(heads, len(block)) + block.decode("latin-1") if block else ""

    return run


def _strings(heads: list[str], kind: Kind) -> Run:
    short = heads[:128]

    def run(values: Any, depth: int, memo: Memo) -> str:
        parts = []
        try:
            for value in values:
                parts.append(short[len(value)])
                parts.append(value)
            out = "".join(parts)
            if out.isascii():
                return out
        except IndexError:
            pass
        except TypeError:
            return ""
        parts.clear()
        try:
            for value in map(str.encode, values):
                size = len(value)
                parts.append(heads[size] if size < 128 else head(heads, size))
                parts.append(value.decode("latin-1"))
        except (TypeError, UnicodeEncodeError):
            return ""
        return "".join(parts)

    return run


def _messages(heads: list[str], child: Plan) -> Run:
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


def _flat_messages(heads: list[str], child: Plan) -> Run | None:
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
    cls, general = child.cls, _messages(heads, child)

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


def _entries_int_to_string(heads: list[str], value_heads: list[str]) -> Run:
    # By the value's length: all that comes before a key of one byte, or of two.
    before_one = [heads[size + 4] + "\x08" for size in range(123)]
    before_two = [heads[size + 5] + "\x08" for size in range(123)]

    def run(entries: Any, depth: int, memo: Memo) -> str:
        parts = []
        try:
            for key, value in entries.items():
                if type(key) is not int or key < 0 or type(value) is not str or not value.isascii():
                    return ""
                size = len(value)
                if key < 128:
                    parts.append(before_one[size])
                    parts.append(CHAR[key])
                elif key < 16384:
                    parts.append(before_two[size])
                    parts.append(CHAR[key & 127 | 128])
                    parts.append(CHAR[key >> 7])
                else:
                    return ""
                parts.append(value_heads[size])
                parts.append(value)
        except IndexError:
            return ""
        return "".join(parts)

    return run


def _entries_string_to_fixed(
    heads: list[str], key_heads: list[str], value_heads: list[str], key_kind: Kind, kind: Fixed
) -> Run:
    tail = 1 + kind.size
    before = [heads[size + 2 + tail] + key_heads[size] for size in range(126 - tail)]
    longest = len(before)

    def run(entries: Any, depth: int, memo: Memo) -> str:
        if set(map(type, entries.values())) != {int} or set(map(type, entries)) != {str}:
            return ""
        parts = []
        try:
            # The values are ids, and many keys share each one.
            written = {value: scalar(value, kind, value_heads) for value in set(entries.values())}
            for key, value in entries.items():
                if len(key) < longest and key.isascii():
                    parts.append(before[len(key)])
                else:
                    key = scalar(key, key_kind, key_heads)
                    parts.append(head(heads, len(key) + tail))
                parts.append(key)
                parts.append(written[value])
        except EncodeError:
            return ""
        return "".join(parts)

    return run


def _entries_of_messages(
    heads: list[str], key_heads: list[str], value_heads: list[str], key_kind: Kind, child: Plan
) -> Run:
    text_keys = key_kind.wire_type == LEN

    def run(entries: Any, depth: int, memo: Memo) -> str:
        parts = []
        for key, value in entries.items():
            try:
                body = write(value, child, depth + 1, memo)
            except EncodeError as error:
                error.prepend(f"[{quote(key)}]")
                raise
            size = len(body)
            if text_keys and type(key) is str and len(key) < 128 and key.isascii():
                key = key_heads[len(key)] + key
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
