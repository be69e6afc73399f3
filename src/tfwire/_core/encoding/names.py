"""The direct path for a list of strings, such as `original_node_names` and a node's inputs."""

from __future__ import annotations

from ...wire import LEN
from ..schema.kinds import String
from .pieces import text_heads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from .writers import Run

_FEW = 16


def run_for(field: Field) -> Run | None:
    if not (field.repeated and isinstance(field.kind, String) and field.number < 16):
        return None
    tag = field.number << 3 | LEN
    heads = text_heads(tag)

    def run(values: list[Any]) -> Any:
        # If every name is short and ASCII, so is the whole, and one conversion serves for all.
        try:
            if len(values) < _FEW:
                out = ""
                for value in values:
                    if type(value) is not str:
                        return b""
                    out += heads[len(value)] + value
            else:
                parts = values * 2
                parts[::2] = [heads[len(value)] for value in values]
                parts[1::2] = values
                out = "".join(parts)
            if out.isascii():
                return out.encode()
        except (IndexError, TypeError):
            pass
        return b""

    return run
