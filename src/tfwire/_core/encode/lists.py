"""The direct paths for any other list: of messages, and of packed numbers."""

from __future__ import annotations

from ...errors import EncodeError
from .loop import write
from .pieces import CHAR, head, joined, payload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..schema.descriptor import Field
    from ..schema.kinds import Kind
    from .loop import Run
    from .plan import Plan

_FEW = 16


def run_for(field: Field, plan: Plan) -> Run | None:
    heads, child = plan.heads(field), plan.child(field)
    if field.repeated and child:
        return of_messages(heads, child)
    return _packed(heads, field.kind, plan.small_type(field)) if field.packed else None


def of_messages(heads: list[str], child: Plan) -> Run:
    def run(values: Any, depth: int) -> Any:
        parts: list[str] = []
        depth += 1
        try:
            for value in values:
                body = write(value, child, depth)
                size = len(body)
                parts.append(heads[size] if size < 128 else head(heads, size))
                parts.append(body)
        except EncodeError as error:
            error.prepend(f"[{len(parts) // 2}]")
            raise
        return parts[0] + parts[1] if len(parts) == 2 else joined(parts)

    return run


def _packed(heads: list[str], kind: Kind, small: Any) -> Run:
    def run(values: Any, depth: int) -> Any:
        if small and len(values) < _FEW:  # Strides, axes and the like.
            out = heads[len(values)]
            for value in values:
                if type(value) is not small or not 0 <= value < 128:
                    break
                out += CHAR[value]
            else:
                return out
        block = kind.encode_packed(values)
        return head(heads, len(block)) + payload(block) if block else ""

    return run
