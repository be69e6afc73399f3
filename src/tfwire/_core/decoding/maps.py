"""The fast path for a map from strings to strings or to messages: labels, attrs and features."""

from __future__ import annotations

from ...wire import LEN, decode_span
from ..descriptors.kinds import String
from .loop import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field
    from .loop import FastPath
    from .plan import Plan

_KEY, _VALUE = 1 << 3 | LEN, 2 << 3 | LEN
_LONGEST_LAZY = 4096
_new = object.__new__


class LazyValue(bytes):
    """The checked bytes of a map's value, in place of the message. Printers ask for these."""

    __slots__ = ()


def fast_path_for(tag: int, field: Field, plan: Plan) -> FastPath | None:
    if not (isinstance(field.key, String) and (field.message or isinstance(field.kind, String))):
        return None
    inner: Any = field.message and plan.child(field).child(field.map_entry.fields[1])
    name, lazy = field.attribute, field.lazy_key
    longest_lazy = _LONGEST_LAZY if plan.leaves_values else -1

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        if name in fields:
            into = fields[name]
        elif lazy in fields or not depth:
            return p
        else:
            into = fields[name] = {}
        while p < end and b[p] == tag and depth:
            if (n := b[p + 1]) < 128:
                q = p + 2
                stop = q + n
            else:
                q, stop = decode_span(b, p + 1, end)
            if n < 4 or b[q] != _KEY or (n := b[q + 1]) > 127:
                break
            at = q + 2 + n
            if at >= stop or b[at] != _VALUE:
                break
            key = b[q + 2 : at].decode()
            if (n := b[at + 1]) < 128:
                at += 2
            else:
                at, n = decode_span(b, at + 1, stop)
                n -= at
            if at + n != stop:
                break
            if not inner:
                into[key] = b[at:stop].decode()
            elif n <= longest_lazy:
                into[key] = LazyValue(b[at:stop])
            else:
                m = into[key] = _new(inner.cls)
                read(m.__dict__, inner, b, at, stop, depth - 2, 0)
            p = stop
        return p

    return fast_path
