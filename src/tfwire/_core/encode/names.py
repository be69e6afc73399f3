"""The direct path for a list of strings, such as `original_node_names` and a node's inputs."""

from __future__ import annotations

from ..schema.kinds import String
from .pieces import head, looked_up, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from .loop import Run
    from .plan import Plan

_FEW = 16


def run_for(field: Field, plan: Plan) -> Run | None:
    if not (field.repeated and isinstance(field.kind, String)):
        return None
    heads = plan.heads(field)
    short = heads[:128]

    def run(values: Any, depth: int) -> Any:
        try:
            if len(values) < _FEW:
                out = ""
                for value in values:
                    if type(value) is not str:
                        raise TypeError
                    out += short[len(value)] + value
            else:
                parts = [*values, *values]
                parts[::2] = [short[len(value)] for value in values]
                parts[1::2] = values
                out = "".join(parts)
            if out.isascii():
                return out
        except (IndexError, TypeError):
            pass
        try:
            encoded = list(map(str.encode, values))
        except (TypeError, UnicodeEncodeError):
            return ""
        sizes = list(map(len, encoded))
        before = {size: head(heads, size).encode("latin-1") for size in set(sizes)}
        raw = encoded * 2
        raw[::2] = looked_up(before, sizes)
        raw[1::2] = encoded
        return payload(b"".join(raw))

    return run
