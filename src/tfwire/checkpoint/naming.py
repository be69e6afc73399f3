"""The names that a model's author knows its variables by."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection

from .objects import VALUE, WEIGHT, Objects


def names_for(
    keys: Collection[str], objects: Objects, readers: Callable[[], dict[int, str]]
) -> dict[str, str]:
    """By key: the variable's own name, with as much in front of it as makes it unique.

    That is the scope of the op that `readers` gives for it, or else its path among the objects.
    """
    paths = {key: key.removesuffix(VALUE) for key in keys}
    own, numbers = {}, {}
    for number, node in enumerate(objects.nodes):
        for key, name in node.values.items():
            if (
                key.endswith(VALUE)
                and key in paths
                and name not in ("", "Variable", "ShardedVariable")
            ):
                own[key], numbers[key] = name, number
    names: dict[str, str] = {}
    taken = {*paths.values(), *keys}

    def give(wanted: dict[str, str]) -> dict[str, str]:
        """Take those that no other variable has or wants. Returns the own names of the rest."""
        times = Counter(wanted.values())
        for key, name in wanted.items():
            if name and times[name] == 1 and (name not in taken or name == paths[key]):
                taken.add(names.setdefault(key, name))
        return {key: own[key] for key in wanted if key not in names}

    shared = give(own)
    if any("/" in name and objects.roles.get(key) == WEIGHT for key, name in shared.items()):
        ops = readers()
        shared = give(
            {key: _scoped(name, ops.get(numbers[key], "")) for key, name in shared.items()}
        )
    give({key: _behind_path(name, paths[key]) for key, name in shared.items()})
    return paths | names


def _scoped(name: str, op: str) -> str:
    """`proj/kernel`, read by `net/user/proj/MatMul`, is `net/user/proj/kernel`."""
    layer = re.escape(name.partition("/")[0])
    found = re.match(rf"(.+/){layer}(?:_\d+)?/", op)
    return found[1] + name if found else ""


def _behind_path(name: str, path: str) -> str:
    outer, _, last = path.rpartition("/")
    return (
        f"{outer}/{name}"
        if outer and last.lstrip("_") == name.rpartition("/")[2]
        else f"{path}/{name}"
    )
