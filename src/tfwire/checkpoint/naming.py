"""The names that a model's author knows its variables by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from .entries import parts

OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"

_VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"


def names_for(keys: Collection[str], graph: bytes) -> dict[str, str]:
    """By key: the variable's own name if no other has it, and else its path among the objects.

    `graph` is a TrackableObjectGraph, whose nodes' attributes each have a name and a key.
    """
    own = {}
    for node in parts(graph, 1):
        for attribute in parts(node, 2):
            name, key = (b"".join(parts(attribute, n)).decode("utf-8", "replace") for n in (2, 3))
            if key.endswith(_VALUE) and name not in ("", "Variable", "ShardedVariable"):
                own[key] = name
    paths = {key: key.removesuffix(_VALUE) for key in keys}
    times = Counter(name for key in keys for name in {own.get(key), paths[key]})
    return {key: own[key] if key in own and times[own[key]] == 1 else paths[key] for key in keys}
