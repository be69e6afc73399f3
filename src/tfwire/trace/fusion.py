"""Which ops were likely fused into a node. Fusion keeps only the name of the last."""

from __future__ import annotations

import re

from .graph import Graph
from .stacks import Stacks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .stacks import Key


_ACTIVATION = "Relu6?|LeakyRelu|Elu|Selu|Gelu|Tanh|Sigmoid|Softplus"
_BETWEEN = r"BiasAdd|Add(?:V2)?|FusedBatchNorm(?:V\d)?"
_IS_LAST = re.compile(f"{_ACTIVATION}|{_BETWEEN}").fullmatch
_IS_BETWEEN = re.compile(_BETWEEN).fullmatch
_IS_FIRST = re.compile(r"(?:Batch)?MatMul(?:V\d)?|Conv[23]D|DepthwiseConv2dNative").fullmatch
_DEFAULT_NAME = re.compile(rf"(.*/|)({_ACTIVATION}|BiasAdd)(_\d+|)").fullmatch
_FIRST_NAMES = ("MatMul", "Conv2D", "Conv3D", "convolution", "depthwise")


def fused_into(key: Key, graph: Graph, stacks: Stacks, *, is_fused: bool) -> list[Key]:
    """The MatMul or convolution, then what lay between. `is_fused` says that it did happen."""
    node = graph.node(key)
    if node is not None and _IS_LAST(node.op):
        return _by_inputs(key, graph, 3)
    # With no graph from before fusion, only the default names of one layer's nodes are left.
    parts = _DEFAULT_NAME(key[0])
    if not parts or not (is_fused or not any(graph.functions.values())):
        return []
    scope, last, number = parts.groups()
    first = [(scope + name + number, key[1]) for name in _FIRST_NAMES]
    first = [each for each in first if stacks.get(each)]
    return first + ([(f"{scope}BiasAdd{number}", key[1])] if first and last != "BiasAdd" else [])


def _by_inputs(key: Key, graph: Graph, steps: int) -> list[Key]:
    node = graph.node(key)
    assert node is not None
    for name in node.input[: 2 if node.op.startswith("Add") else 1]:
        before = name.partition(":")[0], key[1]
        op = getattr(graph.node(before), "op", "")
        if _IS_FIRST(op):
            return [before]
        if steps and _IS_BETWEEN(op) and (chain := _by_inputs(before, graph, steps - 1)):
            return [*chain, before]
    return []
