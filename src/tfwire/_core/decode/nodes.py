"""The direct path for a list of messages that has been checked, such as nodes or a shape's axes.

The strings and integers that each element opens with are simply taken, and the general loop
reads the rest of it.
"""

from __future__ import annotations

from ...wire import LEN, MAX_DEPTH, decode_span, decode_varint
from ..schema.kinds import String
from .loop import CHECKED, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .plan import Plan

_new = object.__new__


def builder(plan: Plan) -> Callable[[bytes, int, int], list[Any]]:
    """A function of `(b, start, end)`, for fields with a one-byte tag that each hold a message."""
    cls, numbers, singles, lists = plan.cls, [""] * 256, [""] * 256, [""] * 256
    for field in plan.descriptor.fields:
        if field.number > 15 or field.key or field.oneof:
            continue
        if isinstance(field.kind, String):
            (lists if field.repeated else singles)[field.number << 3 | LEN] = field.attribute
        elif field.kind.is_plain and field.singular:
            numbers[field.number << 3] = field.attribute
    kinds = {field.attribute: field.kind for field in plan.descriptor.fields}

    def build(b: bytes, p: int, end: int) -> list[Any]:
        into = []
        while p < end:
            n = b[p + 1]
            if n < 128:
                q = p + 2
                p = q + n
            elif (high := b[p + 2]) < 128:
                q = p + 3
                p = q + n + (high << 7) - 128
            else:
                q, p = decode_span(b, p + 1, end)
            m = _new(cls)
            held = m.__dict__
            while q < p:
                n = b[q + 1]
                if name := numbers[b[q]]:
                    if n < 128:
                        held[name] = n
                        q += 2
                    elif (high := b[q + 2]) < 128:
                        held[name] = n + (high << 7) - 128
                        q += 3
                    else:
                        n, after = decode_varint(b, q + 1, p)
                        held[name] = kinds[name].decode(n)
                        q = after
                elif n > 127:
                    break
                elif name := singles[b[q]]:
                    q += n + 2
                    held[name] = b[q - n : q].decode()
                elif name := lists[b[q]]:
                    q += n + 2
                    if name in held:
                        held[name].append(b[q - n : q].decode())
                    else:
                        held[name] = [b[q - n : q].decode()]
                else:
                    break
            if q < p:
                read(held, plan, b, q, p, MAX_DEPTH, CHECKED)
            into.append(m)
        return into

    return build
