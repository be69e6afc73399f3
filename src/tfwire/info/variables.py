"""The facts about a checkpoint's variables."""

from __future__ import annotations

from collections import Counter
from math import prod
from typing import Any

from ..checkpoint import Checkpoint
from ..checkpoint.objects import WEIGHT
from ..tensor.dtypes import DTYPES
from ..tf.names import dtype_name


def summarize_checkpoint(prefix: str) -> dict[str, Any]:
    """As plain data that `json.dumps` takes. Raises DecodeError."""
    variables, roles = (checkpoint := Checkpoint(prefix)).variables(), checkpoint.roles()
    sizes = Counter[str]()
    for each in variables:
        sizes[roles[each.key]] += prod(each.shape) if each.dtype in DTYPES else 0
    parameters, trainable = checkpoint.parameters()
    state = {} if parameters is None else {role: n for role, n in sizes.items() if role != WEIGHT}
    return {
        "type": "checkpoint",
        "prefix": prefix,
        "parameters": parameters,
        "trainable": trainable,
        "state": state,
        "weights": {"variables": len(variables), "variable_values": sizes.total()},
        "variables": [
            {
                "name": name,
                "key": key,
                "dtype": dtype_name(dtype),
                "shape": list(shape),
                "role": roles[key],
            }
            for name, key, dtype, shape in variables
        ],
    }
