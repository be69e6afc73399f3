"""Finding a message that contains itself."""

from __future__ import annotations

from ...errors import quote
from ..base import Message

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def find_cycle(root: Message) -> str | None:
    """The path to where a message first recurs inside itself, or None."""
    trail = {id(root): ("", _children(root))}
    cleared = set()
    while trail:
        for step, child in trail[next(reversed(trail))][1]:
            if id(child) in trail:
                return ".".join([*(each for each, _ in trail.values() if each), step])
            if id(child) not in cleared:
                trail[id(child)] = (step, _children(child))
                break
        else:
            cleared.add(trail.popitem()[0])
    return None


def _children(m: Message) -> Iterator[tuple[str, Message]]:
    for field in m.__descriptor__.fields:
        value = m.__dict__.get(field.attribute)
        if isinstance(value, Message):
            yield field.name, value
        elif field.message and isinstance(value, (list, tuple, dict)):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                if isinstance(each, Message):
                    yield f"{field.name}[{quote(key)}]", each
