"""Which types hold only text. Whole messages of them have a fast path in each direction."""

from __future__ import annotations

from .descriptor import Descriptor, Field, describe
from .kinds import String

LEVELS = 2  # The deepest that such a type goes: a list of messages, and their map entries.

STRINGS, ONE_STRING, ENTRIES, MESSAGES = range(4)


def ascii_shapes(descriptor: Descriptor, nested: bool = False) -> list[tuple[Field, int]]:
    """The shape of each field, or nothing if any has another.

    ENTRIES map integers to strings. MESSAGES have only the other three shapes.
    """
    shapes = []
    for field in descriptor.fields:
        is_text = isinstance(field.kind, String) and not field.has_presence
        if field.number > 15 or field.group or field.required:
            return []
        if is_text and (not field.key or field.key.is_plain):
            shapes.append(
                (field, ENTRIES if field.key else STRINGS if field.repeated else ONE_STRING)
            )
        elif (
            field.repeated
            and field.message
            and not nested
            and ascii_shapes(describe(field.message), True)
        ):
            shapes.append((field, MESSAGES))
        else:
            return []
    return shapes
