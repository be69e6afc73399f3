"""Reading a checkpoint's index, and its tensors on demand."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from math import prod
from typing import Any, NamedTuple

from ..capture.framing.tfrecord import masked_crc
from ..capture.locating.location import CHECKPOINT, MODEL, FilePath, locate
from ..errors import DecodeError, in_file, quote
from ..tensor.dtypes import DTYPES, STRING
from ..tensor.values import cut_strings, string_lengths, without_values
from ..tf.graph import DataType, TensorProto
from ..tf.names import dtype_name
from ..wire import check_size
from .entries import Entry, read_entry, shard_count, slice_key
from .naming import OBJECT_GRAPH, names_for
from .slices import bounded, runs
from .table import LARGEST_INDEX, read_table

_LARGEST_PADDING = 1 << 16


def load(path: str | os.PathLike[str]) -> Checkpoint:
    """The checkpoint at a prefix, in an `.index`, newest in a folder, or in a SavedModel.

    Only its index is read now. Damage raises DecodeError, and a file that cannot be read OSError.
    """
    with in_file(os.fspath(path)):
        if (prefix := locate(FilePath(path), (CHECKPOINT, MODEL)).checkpoint) is None:
            raise DecodeError("this is no file of a checkpoint, and has none beside it")
        return Checkpoint(prefix)


class Variable(NamedTuple):
    """What a checkpoint says of a tensor. `name` is its author's, and `key` is TensorFlow's."""

    name: str
    key: str
    dtype: int
    shape: tuple[int, ...]


class Checkpoint(Mapping[str, TensorProto]):
    """Tensors by TensorFlow's keys. Each is read and verified when it is asked for."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        with open(prefix + ".index", "rb") as file:
            check_size(os.fstat(file.fileno()).st_size, LARGEST_INDEX, "the index")
            data = file.read(LARGEST_INDEX)
        try:
            self._table = read_table(data)
            if b"" not in self._table:
                raise DecodeError("it has no header")
            self._shards = shard_count(self._table[b""])
        except DecodeError as error:
            raise DecodeError(f"the index cannot be read: {error}") from None
        # The keys of slices start with a zero byte.
        own = (key for key in self._table if key[:1] not in (b"", b"\0"))
        self._keys = {key.decode("utf-8", "surrogateescape"): key for key in own}

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __getitem__(self, key: str) -> TensorProto:
        raw_key = self._keys[key]
        try:
            entry = read_entry(self._table[raw_key])
            values = self._joined(raw_key, entry) if entry.slices else self._values(entry)
        except DecodeError as error:
            raise DecodeError(f"the tensor {quote(key)} cannot be read: {error}") from None
        tensor = without_values(DataType(entry.dtype), entry.shape)
        if isinstance(values, list):
            tensor.string_val = values
        else:
            tensor.tensor_content = bytes(values)
        return tensor

    def variables(self) -> list[Variable]:
        """The name, key, dtype and shape of each tensor. Only the object graph is read, for names.

        Without that, a name is the variable's path among the objects. Damage raises DecodeError.
        """
        keys = [key for key in self if key != OBJECT_GRAPH]
        stored, graph = self._table.get(OBJECT_GRAPH.encode()), b""
        if stored and os.path.isfile(self._path_of(read_entry(stored))):
            graph = b"".join(self[OBJECT_GRAPH].string_val)
        names = names_for(keys, graph)
        entries = ((key, read_entry(self._table[self._keys[key]])) for key in keys)
        return [Variable(names[key], key, entry.dtype, entry.shape) for key, entry in entries]

    def accounts_for(self, shard: str) -> bool:
        """Whether a file is a shard of this, and holds only its tensors and their padding."""
        entries = (read_entry(value) for key, value in self._table.items() if key)
        own = [each for each in entries if not each.slices and self._path_of(each) == shard]
        with open(shard, "rb") as file:
            for entry in sorted(own, key=lambda each: (each.offset, each.size)):
                gap = entry.offset - file.tell()
                if not 0 <= gap <= _LARGEST_PADDING or any(file.read(gap)):
                    return False
                if entry.dtype in DTYPES:
                    self._values(entry)  # That verifies its checksum.
                file.seek(entry.offset + entry.size)
            # A variant's checksum is not verified, so some other tensor must vouch for the file.
            is_verified = not own or any(each.size and each.dtype in DTYPES for each in own)
            return is_verified and file.tell() == os.path.getsize(shard)

    def _path_of(self, entry: Entry) -> str:
        return f"{self.prefix}.data-{entry.shard:05}-of-{self._shards:05}"

    def _shard(self, entry: Entry) -> str:
        """The path of the file that has an entry's bytes, once it is known to hold as many."""
        if entry.dtype not in DTYPES:
            raise DecodeError(
                f"it is of {dtype_name(entry.dtype)}, which has no numbers or strings"
            )
        least = prod(entry.shape) * (DTYPES[entry.dtype].size or 1)
        if entry.size < least or (entry.size > least and DTYPES[entry.dtype] is not STRING):
            raise DecodeError(f"its {entry.size} bytes do not suit its shape")
        path = self._path_of(entry)
        name = quote(os.path.basename(path))
        if not os.path.isfile(path):
            raise DecodeError(f"its shard {name} is missing")
        if entry.offset + entry.size > os.path.getsize(path):
            raise DecodeError(f"its shard {name} is cut off")
        return path

    def _values(self, entry: Entry) -> bytes | list[bytes]:
        with open(self._shard(entry), "rb") as file:
            file.seek(entry.offset)
            data = file.read(entry.size)
        if DTYPES[entry.dtype] is STRING:
            return _strings(data, entry)
        _verify(data, entry)
        return data

    def _joined(self, key: bytes, entry: Entry) -> Any:
        parts, stored = [], dict[str, int]()
        for extents in entry.slices:
            spans, value = bounded(extents, entry.shape), self._table.get(slice_key(key, extents))
            part = None if value is None else read_entry(value)
            if not part or (part.dtype, part.shape) != (entry.dtype, tuple(map(len, spans))):
                raise DecodeError("one of its slices is not in the index")
            path = self._shard(part)
            stored[path] = stored.get(path, 0) + part.size
            parts.append((spans, part))
        # These come before any memory is taken, so no more is taken than the files have.
        if any(size > os.path.getsize(path) for path, size in stored.items()):
            raise DecodeError("its slices are larger than their shard")
        if (total := prod(entry.shape)) != sum(prod(part.shape) for _, part in parts):
            raise DecodeError("its slices do not add up to it")
        width, is_filled = DTYPES[entry.dtype].size or 1, bytearray(total)
        whole: Any = [b""] * total if DTYPES[entry.dtype] is STRING else bytearray(total * width)
        for spans, part in parts:
            values, at = self._values(part), 0
            for start, size in runs(spans, entry.shape):
                whole[start * width : (start + size) * width] = values[at : at + size * width]
                is_filled[start : start + size] = b"\1" * size
                at += size * width
        if 0 in is_filled:
            raise DecodeError("its slices overlap")
        return whole


def _verify(data: bytes, entry: Entry) -> None:
    if masked_crc(data) != entry.checksum:
        raise DecodeError("it fails its checksum")


def _strings(data: bytes, entry: Entry) -> list[bytes]:
    """Every length as a varint, a checksum of the lengths, and then the strings."""
    sizes, at = string_lengths(data, prod(entry.shape))
    if at + 4 + sum(sizes) != len(data):
        raise DecodeError("its strings' lengths do not add up")
    # The entry's checksum takes each length as four bytes, or if it must as eight.
    _verify(b"".join(n.to_bytes(8 if n >> 32 else 4, "little") for n in sizes) + data[at:], entry)
    return cut_strings(data, sizes, at + 4)
