"""Finding the tensors in a message, and naming them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._core import Message, built_in, walk
from ..tf.graph import NodeDef, TensorProto

_KEY = re.compile(r"""\[('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\]$""").search


class Named(NamedTuple):
    """A tensor, with its `name` and its `path` in the message."""

    name: str
    path: str
    tensor: TensorProto


def find(m: Message, *, keep: bool = True) -> Iterator[Named]:
    """Every tensor in `m`. A Const is named by its node, a summary by its tag, a map's value by its
    key, and any other by its path. `keep` is as for `walk`.
    """
    from ..tf.event import Summary  # Not at the top: a Serving client never needs it.

    if built_in(type(m)) is not type(m):
        raise TypeError("tensors are found in tfwire's own classes, and not in a loaded schema's")
    const = "", ""
    for path, each in walk(m, NodeDef, TensorProto, Summary.Value, keep=keep):
        if isinstance(each, Summary.Value):
            const = f"{path}.tensor".removeprefix("."), each.tag or each.node_name
        elif isinstance(each, NodeDef):
            value = f"{path}.attr['value'].tensor".removeprefix(".")
            const = (value, each.name) if each.op in ("Const", "HostConst") else ("", "")
        elif const[1] and path == const[0]:
            yield Named(const[1], path, each)
        elif key := _KEY(path):
            from ast import literal_eval

            yield Named(literal_eval(key[1]), path, each)
        else:
            yield Named(path or "tensor", path, each)
