"""Direct paths: tight loops over a whole list or map, chosen by the field's shape.

A run takes `(values, depth, memo)` and returns the field, written. It holds no rule of its own: at
anything unusual or wrong it returns nothing, and the general loop writes the field or says why not.
"""

from __future__ import annotations

import marshal
from operator import attrgetter

from .._ascii_shape import ENTRIES, ONE_STRING, STRINGS, ascii_shapes
from .._kinds import INT32, INT64, Fixed, String
from ..errors import EncodeError, quote
from ..wire import LEN, MAX_DEPTH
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
_FEW = 16  # Longer runs have direct paths that suit them better.
_KEYS = {key: f"\x08{chr(key)}" for key in range(128)}
_VALUE_HEADS = [f"\x12{chr(size)}" for size in range(128)]


def no_run(values: Any, depth: int, memo: Memo) -> str:
    return ""


def for_field(field: Field, plan: Plan) -> Run:
    """The direct path for a list or a map, if its shape has one."""
    heads, child = plan.heads(field), plan.child(field)
    if field.repeated:
        if child:
            return _flat_messages(heads, child) or _messages(heads, child)
        if field.packed:
            return _packed(heads, field.kind, plan.small_type(field))
        return _strings(heads) if isinstance(field.kind, String) else no_run
    assert field.key is not None
    if child:
        return _entries_of_messages(heads, *plan.entry_heads(field), field.key, child)
    if field.key.is_plain and isinstance(field.kind, String):
        return _entries_int_to_string(heads, plan.entry_heads(field)[1])
    if isinstance(field.key, String) and isinstance(field.kind, Fixed):
        return _entries_string_to_fixed(heads, *plan.entry_heads(field), field.kind)
    return no_run


def _packed(heads: list[str], kind: Kind, small: Any) -> Run:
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


def _strings(heads: list[str]) -> Run:
    short = heads[:128]
    as_bytes = [each.encode("latin-1") for each in short]

    def run(values: Any, depth: int, memo: Memo) -> str:
        try:
            if len(values) < 16:
                parts = []
                for value in values:
                    parts.append(short[len(value)])
                    parts.append(value)
            else:
                parts = [*values, *values]
                parts[::2] = [short[len(value)] for value in values]
                parts[1::2] = values
            out = "".join(parts)
            if out.isascii():
                return out
        except (IndexError, TypeError):
            pass
        raw = []
        try:
            for value in map(str.encode, values):
                size = len(value)
                raw.append(as_bytes[size] if size < 128 else head(heads, size).encode("latin-1"))
                raw.append(value)
        except (TypeError, UnicodeEncodeError):
            return ""
        return b"".join(raw).decode("latin-1")

    return run


def _entries_int_to_string(heads: list[str], value_heads: list[str]) -> Run:
    # By the value's length: all that comes before a key of one byte, or of two.
    before_one = [heads[size + 4] + "\x08" for size in range(123)]
    before_two = [heads[size + 5] + "\x08" for size in range(123)]
    low_byte = CHAR[128:] * 128

    def run(entries: Any, depth: int, memo: Memo) -> str:
        parts = []
        try:
            if not "".join(entries.values()).isascii():
                return ""
            for key, value in entries.items():
                size = len(value)
                if type(key) is not int or key < 0:
                    return ""
                if key < 128:
                    parts.append(before_one[size])
                    parts.append(CHAR[key])
                else:
                    parts.append(before_two[size])
                    parts.append(low_byte[key])
                    parts.append(CHAR[key >> 7])
                parts.append(value_heads[size])
                parts.append(value)
        except (IndexError, TypeError):
            return ""
        return "".join(parts)

    return run


def _entries_string_to_fixed(
    heads: list[str], key_heads: list[str], value_heads: list[str], kind: Fixed
) -> Run:
    tail = 1 + kind.size

    def run(entries: Any, depth: int, memo: Memo) -> str:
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
            after = {value: scalar(value, kind, value_heads) for value in set(values)}
        except (TypeError, ValueError):
            return ""
        parts = keys * 3
        parts[::3] = [before[size] for size in sizes]
        parts[1::3] = keys
        parts[2::3] = [after[value] for value in values]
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


def _entries_of_messages(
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


def ascii_rows(plan: Plan) -> list[tuple[int, str, Any, list[str], Any]]:
    """The table for `write_ascii`, or nothing if the type has another shape."""
    rows = []
    for field, shape in ascii_shapes(plan.descriptor):
        child = plan.child(field)
        rows.append(
            (
                shape,
                field.attribute,
                field.empty_type,
                plan.heads(field)[:128],
                child and (child.cls, ascii_rows(child)),
            )
        )
    return rows


def write_ascii(m: Any, rows: Any) -> str:
    """A whole small message that holds only text. Raises LookupError or TypeError to give up.

    It assumes one-byte lengths and keys, and ASCII. An index past a table, or the caller's final
    conversion, fails if that is not so.
    """
    out = ""
    for shape, name, container, heads, child in rows:
        value = getattr(m, name)
        if shape == ONE_STRING:
            if type(value) is not str:
                raise TypeError
            if value:
                out += heads[len(value)] + value
        elif type(value) is not container or len(value) > _FEW:
            raise TypeError
        elif shape == STRINGS:
            for each in value:
                if type(each) is not str:
                    raise TypeError
                out += heads[len(each)] + each
        elif shape == ENTRIES:
            for key, each in value.items():
                if type(key) is not int or type(each) is not str:
                    raise TypeError
                size = len(each)
                out += f"{heads[size + 4]}{_KEYS[key]}{_VALUE_HEADS[size]}{each}"
        else:
            for each in value:
                if type(each) is not child[0]:
                    raise TypeError
                each = write_ascii(each, child[1])
                out += heads[len(each)] + each
    if m.unknown_fields != b"":
        raise TypeError
    return out
