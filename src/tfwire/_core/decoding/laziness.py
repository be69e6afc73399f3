"""Which lists and maps are lazy: validated, kept as bytes, and materialised on first access.

One is lazy if it is part of a TensorFlow graph, or if it takes a kilobyte and is either packed
numbers or inside a huge input. Anywhere else, checking and then building costs more than it saves.
"""

from __future__ import annotations

from ...wire import LEN, MAX_DEPTH, decode_span, encode_varint, skip_field
from ..descriptors.descriptor import Field, describe
from ..descriptors.required import has_required
from .checker import Checker
from .loop import Unusual

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .loop import FastPath

HUGE_INPUT = 16 << 20  # Built at once, small messages would take twenty times this.
LARGE_MESSAGE = 64 << 10  # In a huge input, only such a message is looked at for long lists.
SHORTEST_SPAN = 4096  # Fewer bytes are copied, and so do not keep the whole input alive.

_LONG_LIST = 1024
WORTH_CHECKING = 256
_WORTH_HOLDING = 64  # A shorter list is as quick to build as to hold, even if it has been checked.

# A list of one of these is where a graph starts. All of TensorFlow's lists inside it are lazy too.
_GRAPH_PARTS = {
    "tensorflow." + name
    for name in (
        *("MetaGraphDef", "GraphDef", "NodeDef", "FunctionDef", "OpDef", "SignatureDef"),
        *("CollectionDef", "SavedObject", "SavedConcreteFunction", "GraphDebugInfo.StackTrace"),
    )
}


def shortest(tag: int, field: Field, is_checked: bool, is_large: bool) -> int | None:
    """The fewest bytes with which `field` is lazy, if it ever is."""
    held = describe(field.message) if field.message else None
    # Closed enums can add unknown fields, and the checker cannot check groups.
    if field._is_closed or field.group or (held and has_required(held) and not is_checked):
        return None
    if held and is_checked and held.full_name.startswith("tensorflow."):
        return 0 if field.key else _WORTH_HOLDING
    if held and held.full_name in _GRAPH_PARTS:
        return WORTH_CHECKING
    is_packed = tag & 7 == LEN and field.kind.wire_type != LEN and not field.key
    return _LONG_LIST if is_packed or is_large else None


def fast_path_for(tag: int, field: Field, fewest: int, is_checked: bool) -> FastPath:
    """The fast path that leaves `field` lazy, if its elements take at least the `fewest` bytes."""
    key, encoded = field.lazy_key, encode_varint(tag)

    def fast_path(fields: dict[str, Any], b: bytes, p: int, end: int, depth: int) -> int:
        if type(b) is not bytes:
            return p
        # A second run is joined to a long first one. Joining more could take quadratic time.
        first = fields.get(key)
        if first and not (first[0] is b and b.startswith(encoded, first[1])):
            return p
        q = end_of_elements(b, p, end, encoded)
        if q - p < fewest:
            return p
        if not (is_checked or Checker(b).passes(field.containing_type, p, q, depth)):
            if depth > MAX_DEPTH:  # It may only be too deep to be lazy.
                return p
            raise Unusual
        if first:
            whole = b"".join([(view := memoryview(b))[first[1] : first[2]], view[p:q]])
            fields[key] = whole, 0, len(whole)
        else:
            fields[key] = b[p:q] if q - p < SHORTEST_SPAN else (b, p, q)
        return q

    return fast_path


def end_of_elements(b: bytes, p: int, far: int, tag: bytes) -> int:
    """Where the fields at `p` that have this tag end, or the first of them that reaches `far`."""
    first = tag[0]
    if first & 135 != LEN:
        while p < far and b.startswith(tag, p):
            p = skip_field(b, p, len(b))
        return p
    while p < far and b[p] == first:
        if (n := b[p + 1]) < 128:
            p += n + 2
        elif (byte := b[p + 2]) < 128:
            p += n + (byte << 7) - 125
        else:
            p = decode_span(b, p + 1, len(b))[1]
    return p
