"""The facts about a checkpoint's variables."""

from __future__ import annotations

from math import prod
from typing import Any

from ..checkpoint import Checkpoint
from ..tensor.dtypes import DTYPES
from ..tf.names import dtype_name


def summarize_checkpoint(prefix: str) -> dict[str, Any]:
    """As plain data that `json.dumps` takes. Raises DecodeError."""
    variables = Checkpoint(prefix).variables()
    total = sum(prod(each.shape) for each in variables if each.dtype in DTYPES)
    return {
        "type": "checkpoint",
        "prefix": prefix,
        "weights": {"variables": len(variables), "variable_values": total},
        "variables": [
            {"name": name, "key": key, "dtype": dtype_name(dtype), "shape": list(shape)}
            for name, key, dtype, shape in variables
        ],
    }
