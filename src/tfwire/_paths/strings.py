"""Going through the strings in a message's bytes, and replacing some. Nothing else is touched."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from .._core import Descriptor, Field, decode
from ..errors import DecodeError
from ..wire import (
    LEN,
    MAX_DEPTH,
    decode_field,
    decode_span,
    encode_field,
    encode_varints,
    skip_field,
    too_deep,
)
from .patterns import may_hold_a_path

_TENSOR = "tensorflow.TensorProto"
_NUMBERS = ("tensor_content", "float8_val")
_HOLD_WEIGHTS = ("NodeDef", "AttrValue", "TensorProto")
_LARGEST_SEARCHED = 1 << 16  # Weights are not searched, and need not even be in memory.


class Step(NamedTuple):
    """A field on the way to a string, and where its payload is. An unknown one has no `field`."""

    field: Field | None
    start: int
    stop: int


Place: TypeAlias = tuple[Step, ...]
Visit: TypeAlias = Callable[[Place, bytes], bytes]


def rewrite(descriptor: Descriptor, data: bytes, visit: Visit, *, is_quick: bool = False) -> bytes:
    """`data` with each string replaced by what `visit` returns for it. Raises DecodeError.

    With `is_quick`, a message that shows no sign of a path is passed over, and so is debug info.
    """

    def pieces(of: Descriptor, p: int, end: int, place: Place) -> list[bytes] | None:
        if len(place) > MAX_DEPTH:
            raise too_deep(p)
        out: list[bytes] = []
        first = copied = p
        while p < end:
            offset, tag = p, data[p]
            if tag & 0x87 == LEN:
                number, (start, p) = tag >> 3, decode_span(data, p + 1, end)
            elif tag & 7 == LEN:
                number, _, _, start, p, _, _ = decode_field(data, p, end)
            else:
                p = skip_field(data, p, end)
                continue
            field, new = of.by_number.get(number), None
            if field and (inner := field.nested_type):
                if not (is_quick and _is_passed_over(field, inner, data, offset, p)):
                    inside = pieces(inner, start, p, (*place, Step(field, start, p)))
                    new = None if inside is None else b"".join(inside)
            elif field and field.name in _NUMBERS and of.full_name == _TENSOR:
                new = _content(data, first, end, (*place, Step(field, start, p)), visit)
            elif not field or field.kind.wire_type == LEN:
                value = data[start:p]
                if (visited := visit((*place, Step(field, start, p)), value)) != value:
                    new = visited
            if new is not None:
                out += data[copied:offset], encode_field(number, LEN, new)
                copied = p
        return [*out, data[copied:end]] if out else None

    whole = pieces(descriptor, 0, len(data), ())
    return data if whole is None else b"".join(whole)


def _is_passed_over(field: Field, inner: Descriptor, data: bytes, start: int, stop: int) -> bool:
    largest = _LARGEST_SEARCHED * (1 if field.key or inner.name in _HOLD_WEIGHTS else 8)
    is_plain = stop - start <= largest and not may_hold_a_path(data, start, stop)
    return is_plain or inner.name == "GraphDebugInfo"


def _content(data: bytes, start: int, stop: int, place: Place, visit: Visit) -> bytes | None:
    """The new `tensor_content` of the tensor at `start`, if it holds strings and one changes."""
    from ..tf.graph import DataType, TensorProto

    if (
        decode(memoryview(data)[start:stop], TensorProto, only=["dtype"]).dtype
        != DataType.DT_STRING
    ):
        return None
    from ..tensor.values import Values

    try:
        old = Values(decode(data[start:stop], TensorProto)).held
    except ValueError as error:
        raise DecodeError(f"a tensor of strings is invalid: {error}") from None
    new = [visit(place, each) for each in old]
    return None if new == old else encode_varints(map(len, new)) + b"".join(new)
