"""The fast path for a long list of strings, such as `original_node_names`."""

from __future__ import annotations

from ...wire import LEN, encode_tag, encode_varint
from ..descriptors.kinds import String
from .pieces import looked_up, text_heads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..descriptors.descriptor import Field
    from .writers import FastPath


def fast_path_for(field: Field) -> FastPath | None:
    if not (field.repeated and isinstance(field.kind, String) and field.number < 16):
        return None
    tag = encode_tag(field.number, LEN)
    heads = text_heads(tag[0])

    def fast_path(values: list[Any]) -> Any:
        try:
            # If every name is short and ASCII, so is the whole, and one conversion serves for all.
            parts = values * 2
            try:
                parts[::2] = [heads[len(value)] for value in values]
                parts[1::2] = values
                if (out := "".join(parts)).isascii():
                    return out.encode()
            except IndexError:
                pass
            parts[1::2] = encoded = list(map(str.encode, values))
        except (TypeError, UnicodeEncodeError):
            return b""
        sizes = list(map(len, encoded))
        parts[::2] = looked_up({size: tag + encode_varint(size) for size in set(sizes)}, sizes)
        return b"".join(parts)

    return fast_path
