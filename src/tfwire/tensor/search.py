"""Finding the tensors in a message, and naming them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._core import DECLARED, Message, describe, walk
from ..tf.graph import TensorProto

_WANTED = ("tensorflow.TensorProto", "tensorflow.NodeDef", "tensorflow.Summary.Value")
_KEY = re.compile(r"""\[('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]$""").search


class Named(NamedTuple):
    """A tensor, with its `name` and its `path` in the message."""

    name: str
    path: str
    tensor: TensorProto


class AtStep(Named):
    """A summary's tensor, with the `step` of its event."""

    step: int

    @classmethod
    def of(cls, named: Named, step: int) -> AtStep:
        found = cls(*named)
        found.step = step
        return found


def find(m: Message, *, keep: bool = True) -> Iterator[Named]:
    """Every tensor in `m`, whose class may be a loaded schema's. `keep` is as for `walk`.

    A Const is named by its node, a summary by its tag, a map's value by its key, and any other
    tensor by its path.
    """
    const, registries = ("", ""), (describe(m).registry, DECLARED)
    types = dict.fromkeys(each.find(name) for each in registries for name in _WANTED)
    for path, each in walk(m, *filter(None, types), keep=keep):
        held = vars(each).get  # A loaded schema may leave out any of these fields.
        if (name := each.__descriptor__.name) == "Value":
            const = f"{path}.tensor".removeprefix("."), held("tag") or held("node_name", "")
        elif name == "NodeDef":
            value = f"{path}.attr['value'].tensor".removeprefix(".")
            const = (value, held("name", "")) if held("op") in ("Const", "HostConst") else ("", "")
        elif const[1] and path == const[0]:
            yield Named(const[1], path, each)
        elif key := _KEY(path):
            from ast import literal_eval

            yield Named(literal_eval(key[1]), path, each)
        else:
            yield Named(path or "tensor", path, each)
