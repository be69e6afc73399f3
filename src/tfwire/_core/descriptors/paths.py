"""Paths into a message, such as `node[3].attr['value']`."""

from __future__ import annotations

from ...errors import quote
from .descriptor import Descriptor, Field, describe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    # A field, and the index or the key that follows it. That is None if there is none.
    Step: TypeAlias = tuple[Field, Any]

_STEP = (
    r"""(\w+)(?:\[\s*(-?\d{1,20}|True|False|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')\s*\])?(\.|\Z)"""
)


def steps_of(descriptor: Descriptor, path: str) -> list[Step]:
    """Raises ValueError if a message of this type can have no such path."""
    if not isinstance(path, str):
        raise TypeError(f"a path is a str, such as 'node.name', and not {quote(path)}")
    steps: list[Step] = []
    for name, key in _split(path.strip()):
        if steps:
            if (inner := steps[-1][0].message) is None:
                raise ValueError(f"{steps[-1][0].name} has no fields of its own")
            descriptor = describe(inner)
        field = descriptor._field(name)
        if key is not None and (field.is_singular or isinstance(key, str) != _has_names(field)):
            raise ValueError(f"{field.name} takes {subscript_of(field)}")
        steps.append((field, key))
    return steps


def subscript_of(field: Field) -> str:
    """In words, what may stand in brackets after `field`."""
    if field.is_singular:
        return "no subscript"
    return "a key in quotes" if _has_names(field) else "a key" if field.key else "an index"


def _has_names(field: Field) -> bool:
    return field.key is not None and field.key.name == "string"


def _split(path: str) -> list[tuple[str, Any]]:
    if "[" not in path:  # Most paths need neither of these imports, which take milliseconds.
        return [(name, None) for name in path.split(".")]
    import re
    from ast import literal_eval

    found, at = [], 0
    while step := re.compile(_STEP).match(path, at):
        try:
            found.append((step[1], literal_eval(step[2] or "None")))
        except (SyntaxError, ValueError):
            break
        if not step[3]:
            return found
        at = step.end()
    wanted = "a path such as node[3].attr['value'], with quotes around a string"
    raise ValueError(f"expected {wanted}, got {quote(path)}")


def narrow(m: Any, paths: list[list[Step]]) -> None:
    """Take out of `m` all that none of `paths` leads to."""
    for field in describe(m).fields:
        own = [path for path in paths if path[0][0] is field]
        if not own:
            m.__dict__.pop(field.attribute, None)
            m.__dict__.pop(field.lazy_key, None)
        if not own or [(field, None)] in own or (value := getattr(m, field.attribute)) is None:
            continue
        kept = {}
        for key, each in field._items_in(value):
            names = (None, key, key - len(value)) if field.repeated else (None, key)
            if rests := [path[1:] for path in own if path[0][1] in names]:
                kept[key] = each
                if all(rests):
                    narrow(each, rests)
        if not field.is_singular:
            setattr(m, field.attribute, kept if field.key else list(kept.values()))
