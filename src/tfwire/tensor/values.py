"""Reading a tensor's values, whichever way they are stored."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

from .._core import Message, decode, describe, encode_part, in_batches, packed_payload
from ..errors import DecodeError, count
from ..tf.graph import TensorProto, TensorShapeProto
from ..wire import decode_varint
from .dtypes import STRING, Floats, SmallFloats, dtype_of

MAX_FILL = 1 << 26  # How many values a tensor may stand for without holding them.

MOST_AXES = 254
_BLOCK = 1 << 16


def own(t: Any) -> TensorProto:
    """`t` as tfwire's class. A loaded schema's copy of that may lack fields."""
    if isinstance(t, TensorProto):
        return t
    if not isinstance(t, Message) or describe(t).full_name != "tensorflow.TensorProto":
        raise TypeError(f"expected a TensorProto, got {type(t).__qualname__}")
    return decode(encode_part(t), TensorProto)


def without_values(dtype: int, shape: Sequence[int]) -> TensorProto:
    axes = [TensorShapeProto.Dim(size=size) for size in shape]
    return TensorProto(dtype=dtype, tensor_shape=TensorShapeProto(dim=axes))


def shape_of(t: TensorProto) -> list[int]:
    return [dim.size for dim in t.tensor_shape.dim] if t.tensor_shape else []


def check_shape(shape: list[int]) -> None:
    if len(shape) > MOST_AXES or min(shape, default=0) < 0:
        raise ValueError(f"a tensor's shape has at most {MOST_AXES} axes, all of known size")


_NOT_A_BOOL = re.compile(rb"[^\0\1]").search


class Values:
    """A tensor's values, checked against its shape and not yet unpacked. Raises ValueError.

    It has `size` values. The first `given` are in `held`, as little-endian bytes or for strings as
    a list. The last of those, or else zero, fills the rest. With `first`, no more need be held.
    """

    def __init__(self, t: TensorProto, first: int | None = None) -> None:
        t = own(t)
        self.dtype, self.shape = dtype_of(t.dtype), shape_of(t)
        check_shape(self.shape)
        self.size = math.prod(self.shape)
        content: Any = t.tensor_content
        # A printer's view may be too large to copy.
        is_view = type(content) is memoryview and (content.format, content.strides) == ("B", (1,))
        if not (
            type(content) is bytes or (is_view and content.readonly and self.dtype is not STRING)
        ):
            content = describe(t).by_name["tensor_content"].kind.encode(content)
        self.held: Any
        if self.dtype is STRING:
            self.held = _strings(content, self.size) if content else t.string_val
            self.given = len(self.held)
        else:
            self.held, length = (content, len(content)) if content else self._listed(t, first)
            self.given, left_over = divmod(length, self.dtype.size)
            if left_over or (content and self.given != self.size):
                wanted = count(self.size * self.dtype.size, "byte")
                raise ValueError(f"the shape needs {wanted}, and the tensor has {length}")
            if self.dtype.numpy == "b1" and _NOT_A_BOOL(self.held):
                raise ValueError("a bool of the tensor is neither 0 nor 1")
        # TensorFlow writes an empty tensor of strings with one value.
        if not self.size and self.given == 1:
            self.held, self.given = self.held[:0], 0
        if self.given > self.size:
            raise ValueError(
                f"the shape needs {count(self.size, 'value')}, and the tensor has {self.given}"
            )

    def _listed(self, t: TensorProto, first: int | None) -> tuple[Any, int]:
        """The values as `tensor_content` would have them, and the length of all of those."""
        dtype, field = self.dtype, describe(t).by_name[self.dtype.listed]
        kind, pieces, length = field.kind, [], 0
        if field.is_singular:
            return (raw := kind.encode(getattr(t, field.attribute))), len(raw)
        if dtype.listed_code in "fd" and (view := packed_payload(t, field)) is not None:
            return view, len(view)
        for numbers in map(field.checked_container, in_batches(field, vars(t))):
            if dtype.listed_code == "f":  # Only the kind keeps every NaN's bits.
                raw = kind.encode_packed(numbers) or b"".join(map(kind.encode, numbers))
            else:
                raw = dtype.from_listed(numbers)
            if first is None or length < first * dtype.size:
                pieces.append(raw)
            length += len(raw)
        return b"".join(pieces), length

    def unpacked(self, start: int, stop: int) -> Sequence[Any]:
        """The values from `start` to `stop`, in row-major order."""
        stop, width = min(stop, self.size), self.dtype.size
        if self.dtype is STRING:
            found, last = self.held[start:stop], self.held[-1:] or [b""]
        else:
            found = self.dtype.unpack(self.held[start * width : stop * width])
            last = self.dtype.unpack(self.last) if stop > self.given else ()
        return [*found, *last * (stop - start - len(found))] if stop > self.given else found

    @property
    def last(self) -> bytes:
        """The bytes of the value that fills the rest."""
        return bytes(self.held[-self.dtype.size :]) or bytes(self.dtype.size)

    def check_fill(self, max_fill: int, nested: bool = False) -> None:
        """Refuse a few bytes that stand for very many values, or for very many empty lists."""
        lists = sum(accumulate(self.shape[:-1], int.__mul__)) if nested else 0
        if (filled := max(self.size - self.given, lists - self.given * len(self.shape))) > max_fill:
            shown = f"{filled:,}" if filled < 10**30 else "countless"
            raise ValueError(
                f"the tensor stands for {shown} values that it does not hold, "
                f"which is past the limit of {max_fill:,}"
            )

    def blocks(self, stop: int) -> Iterator[Sequence[Any]]:
        """The values before `stop`, some thousands at a time."""
        return (self.unpacked(at, min(stop, at + _BLOCK)) for at in range(0, stop, _BLOCK))

    def extremes(self) -> tuple[Any, Any, int]:
        """The least and greatest values, or None if they have no order, and the count of NaNs."""
        lows, highs, nans, is_nan = [], [], 0, False
        has_order = self.dtype is not STRING and self.dtype.per_value == 1
        for block in (
            self.blocks(min(self.size, self.given or 1)) if self.dtype is not STRING else ()
        ):
            is_nan = block[-1] != block[-1]
            if isinstance(self.dtype, Floats) and (total := sum(block)) != total:
                numbers = [value for value in block if value == value]
                nans, block = nans + len(block) - len(numbers), numbers
            if block and has_order:
                lows.append(min(block))
                highs.append(max(block))
        return (
            min(lows, default=None),
            max(highs, default=None),
            nans + is_nan * (self.size - self.given),
        )


def _strings(content: bytes, size: int) -> list[bytes]:
    """Every length as a varint, and then all the bytes."""
    try:
        lengths, at = string_lengths(content, size)
    except DecodeError:
        lengths, at = [], len(content) + 1
    if at + sum(lengths) != len(content):
        raise ValueError(
            f"tensor_content does not hold the {count(size, 'string')} that the shape needs"
        )
    return cut_strings(content, lengths, at)


def string_lengths(content: bytes, size: int) -> tuple[list[int], int]:
    """The `size` varints that `content` starts with, and where they end."""
    lengths, at = [], 0
    for _ in range(size):
        length, at = decode_varint(content, at)
        lengths.append(length)
    return lengths, at


def cut_strings(content: bytes, lengths: list[int], at: int) -> list[bytes]:
    return [content[start:stop] for start, stop in pairwise(accumulate(lengths, initial=at))]


def to_list(t: TensorProto, *, max_fill: int = MAX_FILL) -> Any:
    """The values of `t` in lists nested by its shape. A scalar is bare.

    Raises ValueError if `t` contradicts its shape, or leaves over `max_fill` values to be filled.
    """
    values = Values(t)
    values.check_fill(max_fill, nested=True)
    nested: Any = list(values.unpacked(0, values.size))
    rows = list(accumulate(values.shape, int.__mul__, initial=1))
    for width, many in zip(values.shape[:0:-1], rows[-2:0:-1], strict=True):
        nested = [nested[row * width : (row + 1) * width] for row in range(many)]
    return nested if values.shape else nested[0]


def to_numpy(t: TensorProto, *, max_fill: int = MAX_FILL) -> Any:
    """The values of `t` as a new NumPy array. Raises ValueError as `to_list` does.

    Strings are objects. A dtype that NumPy lacks is widened: bfloat16 and float8 to float32.
    """
    import numpy as np

    values = Values(t)
    values.check_fill(max_fill)
    dtype = values.dtype
    if dtype is STRING:
        given = np.array([*values.held, b""], object)[:-1]
    elif not dtype.is_converted:
        given = np.frombuffer(values.held, "<" + dtype.numpy)
    elif isinstance(dtype, SmallFloats) and dtype.size == 2:
        given = (np.frombuffer(values.held, "<u2").astype("u4") << 16).view("f4")
    else:
        given = np.array(dtype.unpack(bytes(range(256))), dtype.numpy)[
            np.frombuffer(values.held, "u1")
        ]
    out = np.empty(values.size, dtype.numpy)
    out[: values.given] = given
    if values.given < values.size:
        out[values.given :].fill(given[-1] if values.given else b"" if dtype is STRING else 0)
    return out.reshape(values.shape)
