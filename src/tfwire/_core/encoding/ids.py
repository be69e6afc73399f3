"""The fast path for a map from names to fixed-width ids, which is most of today's debug info."""

from __future__ import annotations

from ...wire import LEN, encode_tag, encode_varint
from ..descriptors.kinds import Fixed, String
from .pieces import looked_up

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field
    from .writers import FastPath


def fast_path_for(field: Field) -> FastPath | None:
    kind = field.kind
    if not (isinstance(field.key, String) and isinstance(kind, Fixed)):
        return None
    tag, value_tag = encode_tag(field.number, LEN), encode_tag(2, kind.wire_type)

    def before(size: int) -> str:
        inner = encode_tag(1, LEN) + encode_varint(size)
        return (tag + encode_varint(len(inner) + size + 1 + kind.size) + inner).decode("latin-1")

    def fast_path(entries: dict[Any, Any]) -> Any:
        keys, values = list(entries), list(entries.values())
        try:
            if set(map(type, values)) != {int} or not "".join(keys).isascii():
                return b""
            # Keys have few lengths, and values are ids that many keys share.
            sizes = list(map(len, keys))
            after = {
                each: (value_tag + kind.encode(each)).decode("latin-1") for each in set(values)
            }
        except (TypeError, ValueError):
            return b""
        parts = keys * 3
        parts[::3] = looked_up({size: before(size) for size in set(sizes)}, sizes)
        parts[1::3] = keys
        parts[2::3] = looked_up(after, values)
        return "".join(parts).encode("latin-1")

    return fast_path
