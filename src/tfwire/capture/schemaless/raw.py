"""Any well-formed bytes as a tree of numbered fields, and that as text or as plain data."""

from __future__ import annotations

import math
from base64 import b64decode, b64encode
from typing import Any, TypeAlias

from ..._core import DOUBLE, FLOAT, SCALARS, Kind
from ...errors import DecodeError
from ...text.literals import quote_bytes, quote_string
from ...text.printer import formatter
from ...text.unknown import is_shortest
from ...wire import (
    I32,
    I64,
    LEN,
    MAX_DEPTH,
    START_GROUP,
    VARINT,
    WireField,
    encode_field,
)
from ..detection.fit import is_believable
from .guess import is_message, is_text, packed_kind
from .scanning import Scanned, scan_fast

# What follows a number in the text, by its kind.
_SUFFIXES = {"int64": "", "double": "", "float": "f", "sfixed32": "i32", "sfixed64": "i64"}
_NUMBERS = {"varint": VARINT, "fixed32": I32, "fixed64": I64}


# A field: `(number, type, value, kind)`. The type is varint, fixed32, fixed64, string, bytes,
# message, group, verbatim, or `packed` and a kind's name. A verbatim field has a padded varint, and
# its value is all of its bytes. The kind is that of a packed list's numbers, or of the float that a
# fixed one seems to be. It is a plain tuple, because a named one takes five times as long to make.
RawField: TypeAlias = tuple[int, str, Any, Kind | None]


def read_raw(data: bytes) -> list[RawField]:
    """The fields of one bare message, with a guess at what each holds. Raises DecodeError."""
    return _fields(data, 0, len(data), MAX_DEPTH)


def _fields(data: bytes, start: int, stop: int, depth: int) -> list[RawField]:
    return [
        guess_field(data, each, depth) if is_canonical else _field(data, WireField(*each), depth)
        for each, is_canonical in scan_fast(data, start, stop, depth)
    ]


def _field(data: bytes, found: WireField, depth: int) -> RawField:
    if found.end - found.offset > 2 and not is_shortest(found, data):
        return found.number, "verbatim", data[found.offset : found.end], None
    return guess_field(data, found, depth)


def guess_field(data: bytes, found: Scanned, depth: int) -> RawField:
    """What one field holds, looking for messages `depth` levels into it."""
    number, wire_type, _, start, stop, _, value = found
    if wire_type == VARINT:
        return number, "varint", value if value < 2**63 else value - 2**64, None
    if wire_type == START_GROUP:
        return number, "group", _fields(data, start, stop, depth - 1), None
    if wire_type != LEN:
        sort, kind = ("fixed32", FLOAT) if wire_type == I32 else ("fixed64", DOUBLE)
        is_float = value and is_believable(kind, data[start:stop])
        return number, sort, value, kind if is_float else None
    if is_text(data, start, stop):
        return number, "string", data[start:stop].decode(), None
    try:
        if depth and is_message(data, start, stop):
            return number, "message", _fields(data, start, stop, depth - 1), None
        if packed := packed_kind(data, start, stop):
            values = list(packed.decode_packed(data[start:stop]))
            if all(map(math.isfinite, values)) and packed.encode_packed(values) == data[start:stop]:
                return number, f"packed {packed.name}", values, packed
    except DecodeError:  # A guess looks at only a sample, and knows nothing of the depth.
        pass
    return number, "bytes", data[start:stop], None


def _as_float(value: int, kind: Any) -> float | None:
    number = kind and kind.decode(value.to_bytes(kind.size, "little"))
    return number if number and math.isfinite(number) else None


def _formatted(values: list[Any], kind: Kind) -> str:
    show = repr if kind is DOUBLE else formatter(kind)  # A double has a point or an exponent.
    suffix = _SUFFIXES[kind.name]
    return f"{suffix}, ".join(map(show, values)) + suffix


def raw_lines(fields: list[RawField], pad: str = "") -> list[str]:
    """The lines of text that `parse_raw` reads back to the very same bytes."""
    lines = []
    for number, name, value, kind in fields:
        if name == "varint":
            lines.append(f"{pad}{number}: {value}\n")
        elif name == "string":
            lines.append(f"{pad}{number}: {quote_string(value)}\n")
        elif name in ("message", "group"):
            opening, closing = "{}" if name == "message" else "<>"
            lines.append(f"{pad}{number} {opening}\n")
            lines += raw_lines(value, pad + "  ")
            lines.append(f"{pad}{closing}\n")
        elif name == "verbatim":
            lines.append(f"{pad}0: {quote_bytes(value)}  # field {number}, with a padded varint\n")
        elif name in ("fixed32", "fixed64"):
            seems = _as_float(value, kind)
            remark = f"  # {_formatted([seems], kind)}" if seems and kind else ""
            digits = f"{value:08x}" if name == "fixed32" else f"{value:016x}"
            lines.append(f"{pad}{number}: 0x{digits}{remark}\n")
        elif kind:
            lines.append(f"{pad}{number}: [{_formatted(value, kind)}]\n")
        else:
            lines.append(f"{pad}{number}: {quote_bytes(value)}\n")
    return lines


def raw_tree(fields: list[RawField]) -> list[dict[str, Any]]:
    """The fields as plain data that `json.dumps` takes. Bytes are in base64."""
    tree = []
    for number, name, value, kind in fields:
        if name in ("message", "group"):
            value = raw_tree(value)
        elif type(value) is bytes:
            value = b64encode(value).decode()
        tree.append({"number": number, "type": name, "value": value})
        if name in ("fixed32", "fixed64") and (seems := _as_float(value, kind)):
            tree[-1]["float"] = seems
    return tree


def from_tree(tree: Any) -> bytes:
    """The bytes of a `raw_tree` as the JSON parser gives it. Raises DecodeError."""
    try:
        return b"".join(_from_node(**dict(each)) for each in tree)
    except (AttributeError, TypeError, ValueError, LookupError, RecursionError):
        raise DecodeError('"fields" is not as `decode` prints a message with no type') from None


def _from_node(number: bytes, type: str, value: Any, float: object = None) -> bytes:
    if type == "verbatim":
        return b64decode(value)
    if type in _NUMBERS:
        return encode_field(int(number), _NUMBERS[type], int(value))
    if type in ("message", "group"):
        payload = from_tree(value)
    elif type.startswith("packed "):
        kind = SCALARS[type.removeprefix("packed ")]
        payload = b"".join(kind.encode(kind.usual(each)) for each in value)
    else:
        payload = {"string": str.encode, "bytes": b64decode}[type](value)  # type: ignore[operator]
    return encode_field(int(number), START_GROUP if type == "group" else LEN, payload)
