"""The V1 checkpoints of early TensorFlow: one table, whose values are SavedTensorSlices."""

from __future__ import annotations

from bisect import bisect_left
from math import prod
from typing import Any

from .._core import decode
from ..errors import DecodeError
from ..tensor.values import Values, without_values
from ..tf.graph import TensorProto
from .entries import Entry, parts, read_entry, slice_key
from .slices import bounded, joined
from .table import blocks_of, pairs_in


class OneFile:
    def __init__(self, path: str) -> None:
        self._path = path
        try:
            with open(path, "rb") as file:
                self._blocks = blocks_of(file)
            tensors = parts(b"".join(parts(self._get(b""), 1)), 1)
            self._entries = {b"".join(parts(e, 1)): read_entry(e, is_v1=True) for e in tensors}
        except DecodeError as error:
            raise DecodeError(f"it cannot be read as a V1 checkpoint: {error}") from None
        self.keys = sorted(self._entries)

    def _get(self, key: bytes) -> bytes:
        """Only the block that can hold the key is read, since the file holds all the weights."""
        at = bisect_left(self._blocks, (key,))
        with open(self._path, "rb") as file:
            for _, start, end in self._blocks[at : at + 1]:
                for found, value in pairs_in(file, start, end):
                    if found == key:
                        return value
        raise DecodeError("one of its slices is not in the file" if key else "it has no header")

    def entry(self, key: bytes) -> Entry:
        return self._entries[key]

    def has_shard(self, entry: Entry) -> bool:
        return True

    def accounts_for(self, shard: str) -> bool:
        return False

    def values(self, key: bytes, entry: Entry) -> Any:
        """A tensor's little-endian bytes, or its list of strings."""
        spans = [bounded(extents, entry.shape) for extents in entry.slices]
        keys = [slice_key(key, extents) for extents in entry.slices]
        if len(set(keys)) < len(keys):
            raise DecodeError("its slices overlap")
        # Each is read first, so no more memory is taken than the file accounts for.
        found = [
            self._slice(k, entry, tuple(map(len, s))) for k, s in zip(keys, spans, strict=True)
        ]
        is_whole = [tuple(map(len, each)) for each in spans] == [entry.shape]
        return found[0] if is_whole else joined(entry, spans, found)

    def _slice(self, key: bytes, entry: Entry, shape: tuple[int, ...]) -> Any:
        tensor = decode(b"".join(parts(b"".join(parts(self._get(key), 2)), 3)), TensorProto)
        tensor.dtype, tensor.tensor_shape = (
            entry.dtype,
            without_values(entry.dtype, shape).tensor_shape,
        )
        try:
            values = Values(tensor)
        except ValueError as error:
            raise DecodeError(str(error)) from None
        if values.given != prod(shape):
            raise DecodeError("a slice has too few values for its shape")
        return values.held
