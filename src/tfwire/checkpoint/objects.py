"""A checkpoint's graph of objects, and what each variable is for."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from .entries import numbers_in, parts

OBJECT_GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE = "/.ATTRIBUTES/VARIABLE_VALUE"
WEIGHT, OPTIMIZER, METRICS, SEEDS, OTHER = "weight", "optimizer", "metrics", "seeds", "other"

_IS_IN_KERAS = re.compile(r"layer_with_weights-\d+|_operations|_inbound_nodes|keras_api").fullmatch
# The attributes of an optimizer that has no slots, in each version of Keras.
_OPTIMIZERS = (
    {"_iterations", "_variables"},
    {"iterations", "_variables"},
    {"iter", "decay", "learning_rate"},
)
_TO_METRICS = {"metrics", "_metrics", "layer_metrics", "_compile_metrics", "_loss_tracker"}
_OF_A_METRIC = re.compile(r"total|count|(?:true|false)_(?:posi|nega)tives|accumulator").fullmatch
_TRAINABLE = "trainable_variables"


class Node(NamedTuple):
    """`values` has the name of each tensor by its key. `slots` are an optimizer's variables."""

    children: dict[str, int]
    values: dict[str, str]
    slots: list[int]


class Objects:
    """`roles` has what each key's tensor is for. One that it lacks counts as a weight."""

    def __init__(self, graph: bytes) -> None:
        raw = parts(graph, 1)
        self.nodes = [_node(each, len(raw)) for each in raw]
        self.is_keras = any(map(self._is_model, self.nodes))
        self.roles: dict[str, str] = {}
        self._optimizers: list[Node] = []
        self._assign_roles()

    def _assign_roles(self) -> None:
        """What the root reaches other than through an optimizer or a metric is a weight."""
        starts: dict[str, list[int]] = {WEIGHT: [0], METRICS: [], OPTIMIZER: [], OTHER: []}
        seen = set[int]()
        for role, queue in starts.items() if self.nodes else ():
            for number in queue:
                if number in seen:
                    continue
                seen.add(number)
                node = self.nodes[number]
                self.roles |= {
                    key: self._refined(role, key, name) for key, name in node.values.items()
                }
                starts[OPTIMIZER] += node.slots
                for name, child in node.children.items():
                    inner = self._role_of(name, child, not number) if role == WEIGHT else role
                    starts[inner].append(child)
                    if inner == OPTIMIZER != role:  # Keras 3's also holds what it trains.
                        self._optimizers.append(optimizer := self.nodes[child])
                        queue += filter(None, [optimizer.children.get("_" + _TRAINABLE)])

    def _role_of(self, name: str, number: int, is_top: bool) -> str:
        node = self.nodes[number]
        if node.slots or any(node.children.keys() >= each for each in _OPTIMIZERS):
            return OPTIMIZER
        if self.is_keras and name in ("states", "_states"):  # Of a stateful RNN.
            return OTHER
        is_metric = is_top and node.children and all(map(_OF_A_METRIC, node.children))
        if self.is_keras and (
            name in _TO_METRICS or (is_metric and not self._is_model(self.nodes[0]))
        ):
            return METRICS
        return OTHER if is_top and name == "save_counter" else WEIGHT

    def _refined(self, role: str, key: str, name: str) -> str:
        if not (role == WEIGHT and self.is_keras):
            return role
        if re.search(r"(?:seed_generator_state|StateVar)(?:_\d+)?$", name):
            return SEEDS
        # What is no variable is such as a lookup table.
        return WEIGHT if key.endswith(VALUE) and not name.endswith("/rnn_state") else OTHER

    @staticmethod
    def _is_model(node: Node) -> bool:
        return _TRAINABLE in node.children or any(map(_IS_IN_KERAS, node.children))

    def loose_keys(self) -> set[str]:
        """The variables that are saved beside a Keras model, and not in it."""
        if not self.is_keras or self._is_model(self.nodes[0]):
            return set()
        return set(self._keys_of(self.nodes[0].children.values()))

    def trainable(self, weights: Container[str], flags: set[int] | None) -> set[str] | None:
        """The keys that are trained, or None if that is not recorded.

        `flags` are the nodes that a SavedModel marks. Freezing a Keras layer does not unmark them,
        nor take it off an optimizer's list.
        """
        found, queue, seen = set[str](), [0], {0}
        for number in queue:
            node = self.nodes[number]
            if _TRAINABLE in node.children:
                found.update(self._keys_of(self.nodes[node.children[_TRAINABLE]].children.values()))
            elif self._is_model(node):
                return None
            elif own := [key for key in node.values if key in weights]:
                if flags is None:
                    return None
                found.update(own if number in flags else ())
            elif node not in self._optimizers:
                queue += (inner := set(node.children.values()) - seen)
                seen |= inner
        return found

    def _keys_of(self, numbers: Iterable[int]) -> Iterator[str]:
        return (key for number in numbers for key in self.nodes[number].values)


def _node(data: bytes, count: int) -> Node:
    def text(part: bytes, number: int) -> str:
        return b"".join(parts(part, number)).decode("utf-8", "surrogateescape")

    children = {text(each, 2): numbers_in(each).get(1, 0) for each in parts(data, 1)}
    slots = [numbers_in(each).get(3, 0) for each in parts(data, 3)]
    return Node(
        {name: number for name, number in children.items() if 0 <= number < count},
        {text(each, 3): text(each, 2) for each in parts(data, 2)},
        [number for number in slots if 0 <= number < count],
    )
