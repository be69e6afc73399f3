"""A direct path for a whole small message that holds only text, such as names or a cluster.

It assumes that every length and key is one byte and all text is ASCII, and checks both at no cost:
an index past a table, or the final conversion, fails. Then the general loop starts afresh.
"""

from __future__ import annotations

from .._ascii_shape import ENTRIES, ONE_STRING, STRINGS, ascii_shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .plan import Plan

_FEW = 16  # Longer runs have direct paths that suit them better.
_KEYS = {key: f"\x08{chr(key)}" for key in range(128)}
_VALUE_HEADS = [f"\x12{chr(size)}" for size in range(128)]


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
    """The fields of `m`. Raises LookupError or TypeError to give up."""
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
