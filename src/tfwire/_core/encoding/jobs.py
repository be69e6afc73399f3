"""The fast paths for `ClusterDef.job`: a map of tasks, and a whole message that is only text."""

from __future__ import annotations

from operator import add

from ...wire import LEN
from ..descriptors.descriptor import describe
from ..descriptors.kinds import String
from ..descriptors.text_only import ENTRIES, ONE_STRING, STRINGS, ascii_shapes
from .pieces import TEXT_VARINTS, looked_up, text_heads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Descriptor, Field
    from .writers import FastPath

_FEW = 16  # Longer lists and maps have fast paths that suit them better.
_KEYS = {key: f"\x08{chr(key)}" for key in range(128)}
_VALUE_HEADS = text_heads(2 << 3 | LEN)


def fast_path_for(field: Field) -> FastPath | None:
    """For a map from integers to strings."""
    if (
        not (field.key and field.key.is_plain and isinstance(field.kind, String))
        or field.number > 15
    ):
        return None
    heads = text_heads(field.number << 3 | LEN)
    # By the lengths of the key and the value together: all that comes before the key.
    before = [heads[size + 3] + "\x08" for size in range(125)]

    def fast_path(entries: Any) -> bytes:
        values = list(entries.values())
        try:
            if set(map(type, entries)) != {int}:
                return b""
            keys, sizes = looked_up(TEXT_VARINTS, entries), list(map(len, values))
            parts = values * 4
            parts[::4] = looked_up(before, list(map(add, sizes, map(len, keys))))
            parts[1::4] = keys
            parts[2::4] = looked_up(_VALUE_HEADS, sizes)
            parts[3::4] = values
            if "".join(values).isascii():
                return "".join(parts).encode("latin-1")
        except (LookupError, TypeError):
            pass
        return b""

    return fast_path


def ascii_rows(descriptor: Descriptor) -> list[tuple[int, str, Any, list[str], Any]]:
    """The table for `write_ascii`, or nothing if the type is not only text."""
    rows = []
    for field, shape in ascii_shapes(descriptor):
        inside = field.message and (field.message, ascii_rows(describe(field.message)))
        heads = text_heads(field.number << 3 | LEN)
        rows.append((shape, field.attribute, type(field.new_default()), heads, inside))
    return rows


def write_ascii(m: Any, rows: Any) -> str:
    """A whole small message that holds only text. Raises LookupError or TypeError to fall back.

    It assumes one-byte lengths and keys, and ASCII. An index past a table, or the caller's final
    conversion, fails if that is not so.
    """
    out = ""
    fields = m.__dict__
    left = len(fields)
    for shape, name, usual, heads, child in rows:
        if name not in fields:
            continue
        value = fields[name]
        left -= 1
        if type(value) is not usual:
            raise TypeError
        if shape == ONE_STRING:
            if value:
                out += heads[len(value)] + value
        elif len(value) > _FEW:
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
    if left:
        raise TypeError
    return out
