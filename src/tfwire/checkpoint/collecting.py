"""Every tensor of a capture: a model's variables, and the tensors in its messages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from .._core import built_in
from ..capture import Capture
from ..capture.input import Input
from ..errors import DecodeError, Notice, in_file, quote, suggest
from ..tensor.dtypes import DTYPES
from ..tensor.search import Named, find
from ..tensor.values import own, without_values
from ..tf.catalogue import VARIABLE_OPS
from ..tf.graph import TensorProto
from .naming import OBJECT_GRAPH
from .reader import Checkpoint, Variable

NO_TENSORS = "it holds none of TensorFlow's tensors, which are the only ones that tfwire reads"

_MOST_SUGGESTED_FROM = 100_000


class Tensors:
    """The tensors of a capture, or only those of some `names`. They can be gone through once.

    `variables` lists those of its checkpoint, whose values are read only when they are asked for.
    """

    def __init__(
        self, capture: Capture, names: Sequence[str], on_note: Callable[[Notice], object]
    ) -> None:
        self.variables: list[Variable] = []
        self._capture, self._names, self._on_note = capture, names, on_note
        self._stored: list[tuple[Checkpoint, list[Variable]]] = []
        self._damage: DecodeError | None = None  # It may be why a name is not found.
        for location in (each for each in capture.locations if each.checkpoint):
            try:
                self._load(str(location.checkpoint), location.name)
            except DecodeError as error:
                # A model's constants can be asked for by name, whatever became of its variables.
                if not (names and location.has_messages):
                    raise
                self._damage = error

    def _load(self, prefix: str, name: str) -> None:
        with in_file(name):
            checkpoint = Checkpoint(prefix)
            self._stored.append((checkpoint, checkpoint.variables()))
        self.variables += self._stored[-1][1]
        try:
            checkpoint.get(OBJECT_GRAPH)
        except DecodeError as error:
            self._damage = error

    def in_messages(self, *, is_saving: bool = False) -> Iterator[Named]:
        """Those that are not variables."""
        return self._capture.each(lambda each: self._in_input(each, is_saving))

    def __iter__(self) -> Iterator[Named]:
        return self._chosen(chain(self._in_checkpoints(), self.in_messages()))

    def to_save(self) -> Iterator[Named]:
        """Those that hold numbers or strings. Raises DecodeError if weights would be left out."""
        is_empty = True
        for each in self._chosen(chain(self._in_checkpoints(), self.in_messages(is_saving=True))):
            if each.tensor.dtype in DTYPES:
                is_empty = False
                yield each
            else:
                self._on_note(
                    Notice(f"left out {quote(each.name)}, which holds no numbers or strings")
                )
        if is_empty:
            raise DecodeError(f"{NO_TENSORS}, so nothing was written")

    def _in_checkpoints(self) -> Iterator[Named]:
        """One that was not asked for, or has an unreadable dtype, has only its dtype and shape."""
        names = self._names
        for checkpoint, variables in self._stored:
            for name, key, dtype, shape in variables:
                is_read = dtype in DTYPES and (not names or name in names or key in names)
                yield Named(name, key, checkpoint[key] if is_read else without_values(dtype, shape))

    def _in_input(self, source: Input, is_saving: bool) -> Iterator[Named]:
        # The type may be uncertain, but the user wants tensors and TensorProto fits best.
        is_bare = source.candidates[:1] == ["tensorflow.TensorProto"]
        bare = ((TensorProto, payload) for payload in source.payloads())
        for cls, payload in bare if is_bare else source.typed_payloads():
            m = source.decode(built_in(cls), payload)
            if not (source.location.checkpoint or self._names) and _has_variables(m):
                missing = "its weights are in a checkpoint, which is not beside it"
                if is_saving:
                    raise DecodeError(
                        f"{missing}; give that instead, or name the constants to save"
                    )
                self._on_note(Notice(f"{missing}, so these are only its constants"))
            yield from (each._replace(tensor=own(each.tensor)) for each in find(m, keep=False))

    def _chosen(self, tensors: Iterator[Named]) -> Iterator[Named]:
        names = self._names
        missing, others = dict.fromkeys(names), set[str]()
        for each in tensors:
            if not names or each.name in names or each.path in names:
                missing = {name: None for name in missing if name not in (each.name, each.path)}
                yield each
            elif len(others) < _MOST_SUGGESTED_FROM:
                others.add(each.name)
        for name in missing:
            near = suggest(name, sorted(others))
            raise self._damage or DecodeError(f"no tensor is called {quote(name)}{near}")


def _has_variables(m: Any) -> bool:
    """Whether `m` is a model that was saved with a checkpoint."""
    saved = (each for each in getattr(m, "meta_graphs", [m]) if getattr(each, "saver_def", None))
    nodes = (node for each in saved if each.graph_def for node in each.graph_def.node)
    return any(node.op in VARIABLE_OPS for node in nodes)
