"""Reading a checkpoint's index, and its tensors on demand."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from math import prod
from typing import Any, NamedTuple

from .._core import describe
from ..capture.locating.checkpoints import is_one_file
from ..capture.locating.location import CHECKPOINT, MODEL, FilePath, locate
from ..errors import DecodeError, in_file, quote, suggest
from ..tensor import to_numpy
from ..tensor.dtypes import DTYPES
from ..tensor.values import without_values
from ..tf.graph import DataType, TensorProto
from ..tf.names import dtype_name
from . import saved_model
from .bundle import Bundle
from .naming import names_for
from .objects import OBJECT_GRAPH, OTHER, VALUE, WEIGHT, Objects
from .one_file import OneFile

COUNTERS = (DataType.DT_INT32, DataType.DT_INT64)


def load(path: str | os.PathLike[str]) -> Checkpoint:
    """The checkpoint at a prefix, in a file, newest in a folder, or in a SavedModel.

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
    dtype: DataType | int
    shape: tuple[int, ...]


class _NoSuchTensor(KeyError):
    """A KeyError that prints a sentence. Its argument is still the key."""

    def __init__(self, key: object, names: list[str]) -> None:
        super().__init__(key)
        self._names = names

    def __str__(self) -> str:
        return f"no tensor is called {quote(self.args[0])}{suggest(str(self.args[0]), self._names)}"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.args[0], self._names)


class Checkpoint(Mapping[str, TensorProto]):
    """Tensors by TensorFlow's keys, or by their names. Each is read and verified on demand."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self._store = OneFile(prefix) if is_one_file(prefix) else Bundle(prefix)
        self._keys = {key.decode("utf-8", "surrogateescape"): key for key in self._store.keys}

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __contains__(self, key: object) -> bool:
        return key in self._keys or (key != OBJECT_GRAPH and key in self._by_name)

    def __getitem__(self, key: str) -> TensorProto:
        if key not in self:
            raise _NoSuchTensor(key, [*self._by_name, *self._keys] if key != OBJECT_GRAPH else [])
        raw_key = self._keys[key if key in self._keys else self._by_name[key]]
        try:
            entry = self._store.entry(raw_key)
            if entry.dtype not in DTYPES:
                raise DecodeError(
                    f"it is of {dtype_name(entry.dtype)}, which has no numbers or strings"
                )
            values = self._store.values(raw_key, entry)
        except DecodeError as error:
            raise DecodeError(f"the tensor {quote(key)} cannot be read: {error}") from None
        tensor = without_values(DataType(entry.dtype), entry.shape)
        if isinstance(values, list):
            tensor.string_val = values
        else:
            tensor.tensor_content = bytes(values)
        return tensor

    @cached_property
    def _objects(self) -> Objects:
        key = self._keys.get(OBJECT_GRAPH)
        is_there = key and self._store.has_shard(self._store.entry(key))
        return Objects(b"".join(self[OBJECT_GRAPH].string_val) if is_there else b"")

    @cached_property
    def _variables(self) -> list[Variable]:
        keys = [key for key in self if key != OBJECT_GRAPH]
        names = names_for(keys, self._objects, partial(saved_model.readers, self.prefix))
        entries = ((key, self._store.entry(self._keys[key])) for key in keys)
        as_dtype = describe(TensorProto).by_name["dtype"].kind.decode
        return [Variable(names[key], key, as_dtype(e.dtype), e.shape) for key, e in entries]

    @cached_property
    def _by_name(self) -> dict[str, str]:
        paths = {key.removesuffix(VALUE): key for key in self._keys}
        return paths | {each.name: each.key for each in self._variables}

    def variables(self) -> list[Variable]:
        """The name, key, dtype and shape of each tensor. No weights are read."""
        return self._variables.copy()

    def roles(self) -> dict[str, str]:
        """By key: "weight", "optimizer", "metrics", "seeds" or "other". When unsure, "weight"."""
        known, loose = self._objects.roles, self._objects.loose_keys()
        return {
            key: OTHER
            if key in loose and dtype in COUNTERS and not shape
            else known.get(key, WEIGHT)
            for _, key, dtype, shape in self._variables
        }

    def weights(self) -> list[Variable]:
        """The variables, less any state of an optimizer, a metric or a random generator."""
        roles = self.roles()
        return [each for each in self._variables if roles[each.key] == WEIGHT]

    def arrays(self) -> dict[str, Any]:
        """The weights as NumPy's arrays, by name."""
        return {e.name: to_numpy(self[e.key]) for e in self.weights() if e.dtype in DTYPES}

    def parameters(self) -> tuple[int | None, int | None]:
        """How many there are and how many are trainable, as Keras counts. None if not recorded."""
        objects = self._objects
        sizes = {e.key: prod(e.shape) for e in self.weights() if e.key.endswith(VALUE)}
        needs_flags = objects.nodes and objects.trainable(sizes, None) is None
        flags = saved_model.trainable_objects(self.prefix) if needs_flags else None
        if not objects.is_keras and flags is None:
            return None, None
        trained = objects.trainable(sizes, flags)
        return sum(sizes.values()), None if trained is None else sum(
            sizes.get(e, 0) for e in trained
        )

    def accounts_for(self, shard: str) -> bool:
        """Whether a file is a shard of this, and holds only its tensors and their padding."""
        return self._store.accounts_for(shard)
