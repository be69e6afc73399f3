"""What a SavedModel's graph adds to its checkpoint. Objects have the same numbers in both."""

from __future__ import annotations

import os
from typing import Any

from ..capture import Capture
from ..capture.locating.location import FilePath
from ..capture.locating.models import model_in
from ..errors import DecodeError

_CALLS = ("PartitionedCall", "StatefulPartitionedCall")


def _meta_graph(prefix: str, *only: str) -> Any:
    """Some fields of the model whose variables are at `prefix`, if it can be read."""
    variables, name = os.path.split(prefix)
    folder, parent = os.path.split(os.path.abspath(variables))
    if (parent, name) != ("variables", "variables") or not (found := model_in(folder)) or found[1]:
        return None
    try:
        with Capture(FilePath(found[0]), "tensorflow.SavedModel", force=True) as capture:
            model: Any = next(capture.messages([f"meta_graphs.{path}" for path in only]))
    except (DecodeError, OSError):
        return None
    return next((each for each in model.meta_graphs if each.object_graph_def), None)


def trainable_objects(prefix: str) -> set[int] | None:
    if (meta := _meta_graph(prefix, "object_graph_def.nodes.variable.trainable")) is None:
        return None
    nodes = enumerate(meta.object_graph_def.nodes)
    return {number for number, node in nodes if node.variable and node.variable.trainable}


def readers(prefix: str) -> dict[int, str]:
    """By a variable's number: the name of an op that reads it, which has its layers' scopes."""
    only = "object_graph_def.concrete_functions.bound_inputs", "graph_def.library"
    meta = _meta_graph(prefix, *only)
    if not (meta and meta.graph_def and meta.graph_def.library):
        return {}
    functions = {e.signature.name: e for e in meta.graph_def.library.function if e.signature}
    # What a function captures comes last among its arguments.
    queue = [
        (name, dict(zip(range(-len(each.bound_inputs), 0), each.bound_inputs, strict=True)))
        for name, each in sorted(meta.object_graph_def.concrete_functions.items())
    ]
    found: dict[int, str] = {}
    for name, by_position in queue:
        if (function := functions.pop(name, None)) is None:
            continue
        arguments = function.signature.input_arg
        numbers = {arguments[at].name: n for at, n in by_position.items() if -at <= len(arguments)}
        for node in function.node_def:
            inputs = [each for each in node.input if each[:1] != "^"]
            used = {at: numbers[e] for at, e in enumerate(inputs, -len(inputs)) if e in numbers}
            if node.op in _CALLS and "f" in node.attr and node.attr["f"].func:
                queue.append((node.attr["f"].func.name, used))
            else:
                found |= {n: max(found.get(n, ""), node.name, key=len) for n in used.values()}
    return found
