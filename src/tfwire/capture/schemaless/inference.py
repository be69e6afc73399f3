"""A .proto file from samples of one message. A field's type must suit its every value."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..._core import DOUBLE, FLOAT, INT64, Kind, is_field_number
from ...errors import DecodeError
from ...wire import I32, I64, LEN, MAX_DEPTH, START_GROUP, VARINT, scan
from ..detection.fit import is_believable
from .guess import is_message, is_text, packed_kind

_DEEPEST_GROUP = 30  # protoc nests declarations no deeper.
_VOTERS = 64
_LONGEST_COPY = 256  # A longer value is a view, or each level of nesting would copy it again.


class _Seen:
    """The payloads of one field, by wire type."""

    def __init__(self) -> None:
        self.values: dict[int, list[Any]] = {}
        self.is_repeated = False


def infer(samples: Iterable[bytes]) -> str:
    """A schema whose `Root` reads every sample with no unknown field. Raises DecodeError."""
    writer = _Writer()
    writer.message("Root", _gathered(samples, MAX_DEPTH), MAX_DEPTH)
    opening = '// Inferred from samples. The names are made up.\nsyntax = "proto2";\n'
    return opening + "".join(f"\n{each}\n" for each in writer.messages)


def _gathered(samples: Iterable[bytes], depth: int) -> dict[int, _Seen]:
    """Raises DecodeError unless one message could have written all the samples."""
    fields: dict[int, _Seen] = {}
    for data in samples:
        numbers, view = set(), memoryview(data)
        for number, wire_type, _, start, stop, _, _ in scan(data, max_depth=depth):
            seen = fields.get(number) or fields.setdefault(number, _Seen())
            value = view[start:stop] if stop - start > _LONGEST_COPY else bytes(data[start:stop])
            seen.values.setdefault(wire_type, []).append(value)
            seen.is_repeated |= number in numbers
            numbers.add(number)
    for number, seen in fields.items():
        if not is_field_number(number, is_item=False):
            raise DecodeError(f"field {number} has a number that no .proto file may use")
        if len(seen.values) > 1 and not _is_list_both_ways(seen):
            raise DecodeError(
                f"field {number} has two wire types, so these are not all one message"
            )
    return fields


def _is_list_both_ways(seen: _Seen) -> bool:
    """A list of numbers may be packed in one sample and not in the next."""
    others = seen.values.keys() - {LEN}
    kind = {VARINT: INT64, I32: FLOAT, I64: DOUBLE}.get(min(others))
    return len(others) == 1 and kind is not None and _all_unpack(kind, seen.values[LEN])


def _all_unpack(kind: Kind, values: list[bytes]) -> bool:
    try:
        for each in values:
            kind.decode_packed(bytes(each))
    except DecodeError:
        return False
    return True


class _Writer:
    def __init__(self) -> None:
        self.messages: list[str] = []

    def message(self, name: str, fields: dict[int, _Seen], depth: int) -> str:
        place = len(self.messages)
        self.messages.append("")
        self.messages[place] = "\n".join(
            [f"message {name} {{", *self.body(fields, depth, "  "), "}"]
        )
        return name

    def body(self, fields: dict[int, _Seen], depth: int, pad: str) -> list[str]:
        lines = []
        for number, seen in sorted(fields.items()):
            label = "repeated" if seen.is_repeated or len(seen.values) > 1 else "optional"
            wire_type = min(seen.values, key=LEN.__eq__)
            values, options = seen.values[wire_type], ""
            if wire_type == START_GROUP:
                if len(pad) > 2 * _DEEPEST_GROUP:
                    raise DecodeError(
                        "its groups are nested more deeply than a .proto file's can be"
                    )
                inner = self.body(_gathered(values, depth - 1), depth - 1, pad + "  ")
                lines += [f"{pad}{label} group Group{number} = {number} {{", *inner, pad + "}"]
                continue
            if wire_type != LEN:
                name, doubt = _number(wire_type, values)
            elif found := self.delimited(values, depth):
                name, doubt = found
            elif not seen.is_repeated and (kind := _packed(values)):
                name, doubt = "int64" if kind is INT64 else kind.name, "or bytes, or other numbers"
                label, options = "repeated", " [packed = true]"
            else:
                name, doubt = "bytes", "or packed numbers"
            remark = f"  // {doubt}" * bool(doubt)
            lines.append(f"{pad}{label} {name} field_{number} = {number}{options};{remark}")
        return lines

    def delimited(self, values: list[bytes], depth: int) -> tuple[str, str] | None:
        filled = [each for each in values if each]
        if not filled:
            return "bytes", "always empty, so it may be a string or a message"
        could_nest = depth and all(is_message(bytes(each), 0, len(each)) for each in filled)
        if all(is_text(bytes(each), 0, len(each)) for each in filled):
            return "string", "or bytes" + ", or a message" * bool(could_nest)
        if could_nest:
            place = len(self.messages)
            try:
                name = self.message(f"Message{place}", _gathered(filled, depth - 1), depth - 1)
            except DecodeError:
                del self.messages[place:]
            else:
                return name, "or bytes" * (sum(map(len, filled)) < 8)
        return None


def _number(wire_type: int, values: list[bytes]) -> tuple[str, str]:
    if wire_type == VARINT:
        if any(len(each) == 10 for each in values):
            return "int64", "or int32, or uint64"
        is_flag = set(values) <= {b"\0", b"\1"}
        return "int64", "or bool, " * is_flag + "or an enum, or unsigned, or zigzag (sint64)"
    kind, bits = (FLOAT, 32) if wire_type == I32 else (DOUBLE, 64)
    if is_believable(kind, b"".join(values[:1024])):
        return kind.name, f"or fixed{bits}"
    return f"fixed{bits}", f"or sfixed{bits}, or {kind.name}"


def _packed(values: list[bytes]) -> Kind | None:
    filled = [each for each in values if each]
    votes = Counter(packed_kind(bytes(each), 0, len(each)) for each in filled[:_VOTERS])
    kind = votes.most_common(1)[0][0]
    return kind if kind and _all_unpack(kind, filled) else None
