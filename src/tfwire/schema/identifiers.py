"""A schema's names as Python's."""

from __future__ import annotations

from collections.abc import Iterable
from keyword import iskeyword


def python_names(names: Iterable[str], *, in_enum: bool = False) -> list[str]:
    """Each name as an attribute: itself if that is harmless, else with underscores after it."""

    def is_awkward(name: str) -> bool:
        is_special = name[0] == "_" and (
            in_enum or (name[:2] == name[-2:] == "__" and name[-3:] != "___")
        )
        return (
            iskeyword(name)
            or is_special
            or name in (("mro", "name", "value") if in_enum else ("unknown_fields", "mro"))
        )

    names = list(names)
    taken, found = {name for name in names if not is_awkward(name)}, []
    given = set()
    for name in names:
        if is_awkward(name) or name in given:
            # An enum gives every name that starts with an underscore some meaning.
            name = "V" + name if in_enum and name[0] == "_" else name + "_"
            stem, number = name, 1
            while name in taken:
                number += 1
                name = f"{stem}{number}"
            taken.add(name)
        given.add(name)
        found.append(name)
    return found
