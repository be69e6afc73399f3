"""The fast path for a map from names to fixed-width ids, which is most of today's debug info."""

from __future__ import annotations

from struct import Struct

from ..descriptors.descriptor import Field
from ..descriptors.kinds import Fixed, String
from .loop import FALL_BACK, container

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import FastPath
    from .plan import Plan


def fast_path_for(tag: int, field: Field, plan: Plan) -> FastPath | None:
    kind = field.kind
    if not (isinstance(field.key, String) and isinstance(kind, Fixed)):
        return None
    # An entry's length settles its whole layout, so one `unpack` reads it.
    around, value_tag = 3 + kind.size, 16 | kind.wire_type
    layouts = {
        n: (
            Struct(f"<4s{n - around}sB{kind.code}").unpack_from,
            bytes((tag, n, 10, n - around)),
            n + 2,
        )
        for n in range(around, 128)
    }

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        into = container(fields, field)
        try:
            while p < end and depth:
                unpack, expected, size = layouts[b[p + 1]]
                opening, key, found, value = unpack(b, p)
                if opening != expected or found != value_tag or (stop := p + size) > end:
                    break
                into[key.decode()] = value
                p = stop
        except FALL_BACK:
            pass
        return p

    return fast_path
