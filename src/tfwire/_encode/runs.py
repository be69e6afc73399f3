"""Direct paths: tight loops over a whole list or map, chosen by the field's shape.

A run takes `(values, depth, memo)` and returns the field, written. It holds no rule of its own: at
anything unusual or wrong it returns nothing, and the general loop writes the field or says why not.
"""

from __future__ import annotations

from .._kinds import Fixed, String
from .loop import CHAR, head, scalar
from .message_runs import entries_of_messages, flat_messages, messages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    from .._descriptor import Field
    from .._kinds import Kind
    from .loop import Memo
    from .plan import Plan

    Run: TypeAlias = Callable[[Any, int, Memo], str]


def no_run(values: Any, depth: int, memo: Memo) -> str:
    return ""


def for_field(field: Field, plan: Plan) -> Run:
    """The direct path for a list or a map, if its shape has one."""
    heads, child = plan.heads(field), plan.child(field)
    if field.repeated:
        if child:
            return flat_messages(heads, child) or messages(heads, child)
        if field.packed:
            return _packed(heads, field.kind, plan.small_type(field))
        return _strings(heads) if isinstance(field.kind, String) else no_run
    assert field.key is not None
    if child:
        return entries_of_messages(heads, *plan.entry_heads(field), field.key, child)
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
