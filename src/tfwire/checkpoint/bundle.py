"""Today's checkpoints: an index, and shards that hold the tensors' bytes."""

from __future__ import annotations

import os
from math import prod
from typing import Any

from ..capture.framing.tfrecord import masked_crc
from ..errors import DecodeError, quote
from ..tensor.dtypes import DTYPES, STRING
from ..tensor.values import cut_strings, string_lengths
from ..wire import check_size
from .entries import Entry, read_entry, shard_count, slice_key
from .slices import bounded, joined
from .table import LARGEST_INDEX, read_table

_LARGEST_PADDING = 1 << 16


class Bundle:
    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        with open(prefix + ".index", "rb") as file:
            check_size(os.fstat(file.fileno()).st_size, LARGEST_INDEX, "the index")
            try:
                self._table = read_table(file)
                if b"" not in self._table:
                    raise DecodeError("it has no header")
                self._shards = shard_count(self._table[b""])
            except DecodeError as error:
                raise DecodeError(f"the index cannot be read: {error}") from None
        # The keys of slices start with a zero byte.
        self.keys = [key for key in self._table if key[:1] not in (b"", b"\0")]

    def entry(self, key: bytes) -> Entry:
        return read_entry(self._table[key])

    def has_shard(self, entry: Entry) -> bool:
        return os.path.isfile(self._path_of(entry))

    def values(self, key: bytes, entry: Entry) -> Any:
        """A tensor's little-endian bytes, or its list of strings."""
        return self._joined(key, entry) if entry.slices else self._values(entry)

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
        # This comes before any memory is taken, so no more is taken than the files have.
        if any(size > os.path.getsize(path) for path, size in stored.items()):
            raise DecodeError("its slices are larger than their shard")
        return joined(entry, [spans for spans, _ in parts], (self._values(e) for _, e in parts))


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
