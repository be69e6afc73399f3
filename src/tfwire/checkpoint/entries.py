"""The values of an index, by TensorFlow's tensor_bundle.proto and tensor_slice.proto."""

from __future__ import annotations

from typing import NamedTuple

from .._core import INT64, decode
from ..errors import DecodeError
from ..tensor.values import MOST_AXES
from ..tf.graph import TensorShapeProto
from ..wire import LEN, scan

WHOLE = -1  # The length of a slice along an axis that it does not cut.


class Entry(NamedTuple):
    """Where a tensor's bytes are. One with `slices` has none of its own.

    Each slice has a start and a length for each axis.
    """

    dtype: int
    shape: tuple[int, ...]
    shard: int
    offset: int
    size: int
    checksum: bytes
    slices: list[list[tuple[int, int]]]


def numbers_in(data: bytes) -> dict[int, int]:
    return {f.number: INT64.decode(f.value) for f in scan(data) if f.value is not None}


def parts(data: bytes, number: int) -> list[bytes]:
    return [data[f.start : f.stop] for f in scan(data) if (f.number, f.wire_type) == (number, LEN)]


def shard_count(header: bytes) -> int:
    numbers = numbers_in(header)
    if numbers.get(2):
        raise DecodeError("it was written on a big-endian machine")
    return numbers.get(1, 0)


def read_entry(data: bytes, is_v1: bool = False) -> Entry:
    """A BundleEntryProto, or a V1 checkpoint's SavedSliceMeta, which has no place in a shard."""
    numbers = {1: numbers_in(data).get(3, 0)} if is_v1 else numbers_in(data)
    shape = tuple(each.size for each in decode(b"".join(parts(data, 2)), TensorShapeProto).dim)
    dtype, shard, offset, size, checksum = (numbers.get(each, 0) for each in (1, 3, 4, 5, 6))
    if min(shard, offset, size, *shape) < 0 or len(shape) > MOST_AXES:
        raise DecodeError("its entry has a negative size or offset, or too many axes")
    slices = [
        [(each.get(1, 0), each.get(2, WHOLE)) for each in map(numbers_in, parts(part, 1))]
        for part in parts(data, 4 if is_v1 else 7)
    ]
    return Entry(
        dtype, shape, shard, offset, size, (checksum % 2**32).to_bytes(4, "little"), slices
    )


def slice_key(name: bytes, extents: list[tuple[int, int]]) -> bytes:
    """The key of a slice's own entry. Its numbers are encoded so that they sort as bytes."""
    escaped = b"\xff\0".join(part.replace(b"\0", b"\0\xff") for part in name.split(b"\xff"))
    rank = len(extents).to_bytes((len(extents).bit_length() + 7) // 8, "big")
    numbers = b"".join(_signed(each) for extent in extents for each in extent)
    return b"\0" + escaped + b"\0\1" + bytes([len(rank)]) + rank + numbers


def _signed(value: int) -> bytes:
    """A number in TensorFlow's OrderedCode: a one bit for each byte, inverted if negative."""
    size = max(value, ~value).bit_length() // 7 + 1
    return (value % (1 << 8 * size) ^ (1 << size) - 1 << 7 * size).to_bytes(size, "big")
