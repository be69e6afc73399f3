"""The tensors of a capture: a model's variables, and the tensors in its messages."""

from __future__ import annotations

import fnmatch
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from .._core import built_in
from ..capture import Capture
from ..capture.input import Input
from ..errors import DecodeError, Notice, count, in_file, quote, suggest
from ..tensor.dtypes import DTYPES
from ..tensor.npz import why_unwritable
from ..tensor.search import AtStep, Named, find
from ..tensor.values import own, without_values
from ..tf.catalogue import VARIABLE_OPS
from ..tf.graph import TensorProto
from .objects import OBJECT_GRAPH, VALUE
from .reader import COUNTERS, Checkpoint, Variable

NO_TENSORS = "it holds none of TensorFlow's tensors, which are the only ones that tfwire reads"

_MOST_SUGGESTED_FROM = 100_000
_SAVER_FUNCTION = re.compile(r"__inference__traced_(?:save|restore)_").match


class _Wanted:
    """A name or a path, in which `*` stands for anything."""

    def __init__(self, text: str) -> None:
        self.text, self.is_found = text, False
        self.match = re.compile(fnmatch.translate(re.sub(r"[\[?]", r"[\g<0>]", text))).match

    def takes(self, name: str, *others: str) -> bool:
        return bool(self.match(name)) or self.text in others


class Tensors:
    """A capture's weights, or with `everything` all its tensors. They can be gone through once.

    `names` choose among all the tensors, but a pattern that matches a weight takes only weights.
    `variables` are the chosen ones of its checkpoint, which are read only when they are reached.
    """

    def __init__(
        self,
        capture: Capture,
        names: Sequence[str],
        on_note: Callable[[Notice], object],
        everything: bool = False,
    ) -> None:
        self._capture, self._on_note, self._everything = capture, on_note, everything
        self._wanted = [_Wanted(each) for each in dict.fromkeys(names)]
        self._pending = self._wanted  # Those that may yet match what is not a weight.
        self._chosen: list[tuple[Checkpoint, Variable]] = []
        self.others, self._other_names, self._has_weights = 0, set[str](), False
        self._damage: DecodeError | None = None  # It may be why a name is not found.
        for location in (each for each in capture.locations if each.checkpoint):
            try:
                with in_file(location.name):
                    self._choose(Checkpoint(str(location.checkpoint)))
            except DecodeError as error:
                # A model's constants can be asked for by name, whatever became of its variables.
                if not (names and location.has_messages):
                    raise
                self._damage = error
        self.variables = [variable for _, variable in self._chosen]

    def _choose(self, checkpoint: Checkpoint) -> None:
        weights = set(checkpoint.weights())
        self._has_weights |= any(each.shape or each.dtype not in COUNTERS for each in weights)
        self._pending = [
            each
            for each in self._wanted
            if self._everything
            or "*" not in each.text
            or not any(each.takes(w.name) for w in weights)
        ]
        for each in checkpoint.variables():
            if self._takes(each in weights, each.name, each.key, each.key.removesuffix(VALUE)):
                self._chosen.append((checkpoint, each))
        try:
            checkpoint.get(OBJECT_GRAPH)
        except DecodeError as error:
            self._damage = error

    def _takes(self, is_weight: bool, name: str, *others: str) -> bool:
        if not self._wanted:
            self.others += not (is_weight or self._everything)
            return is_weight or self._everything
        matches = [
            e for e in (self._wanted if is_weight else self._pending) if e.takes(name, *others)
        ]
        for each in matches:
            each.is_found = True
        if len(self._other_names) < _MOST_SUGGESTED_FROM:
            self._other_names.add(name)
        return bool(matches)

    def in_messages(self, *, is_saving: bool = False) -> Iterator[Named]:
        """Those that are not variables. After the last, a name that nothing has is an error."""
        yield from self._capture.each(lambda each: self._in_input(each, is_saving))
        for text in (each.text for each in self._wanted if not each.is_found):
            near = suggest(text, sorted(self._other_names))
            raise self._damage or DecodeError(f"no tensor is called {quote(text)}{near}")
        if self.others:
            left = f"left out {count(self.others, 'other tensor')} beside the weights"
            self._on_note(Notice(left, "others"))

    def __iter__(self) -> Iterator[Named]:
        return chain(map(_read, self._chosen), self.in_messages())

    def to_save(self) -> Iterator[Named]:
        """Those that an .npz can hold. Raises DecodeError if weights would be left out unsaid."""
        saved = skipped = 0
        for each in chain(map(_read, self._chosen), self.in_messages(is_saving=True)):
            if reason := why_unwritable(each.tensor):
                self._on_note(Notice(f"left out {quote(each.name)}, {reason}"))
                skipped += 1
            else:
                saved += 1
                yield each
            del each  # Only one is in memory at a time.
        if not saved:
            reason = "no tensor is left" if skipped or self.others else NO_TENSORS
            raise DecodeError(f"{reason}, so nothing was written")

    def _in_input(self, source: Input, is_saving: bool) -> Iterator[Named]:
        # The type may be uncertain, but the user wants tensors and TensorProto fits best.
        is_bare = source.candidates[:1] == ["tensorflow.TensorProto"]
        bare = ((TensorProto, payload) for payload in source.payloads())
        for cls, payload in bare if is_bare else source.typed_payloads():
            m = source.decode(built_in(cls), payload)
            if not (source.location.checkpoint or self._wanted) and _has_variables(m):
                missing = "its weights are in a checkpoint, which is not beside it"
                if is_saving:
                    raise DecodeError(
                        f"{missing}; give that instead, or name the constants to save"
                    )
                self._on_note(Notice(f"{missing}, so these are only its constants"))
            # Only a model with no variables but counters keeps its weights in constants.
            savers = set() if self._has_weights else _savers_paths(m)
            step = getattr(m, "step", None) if m.__descriptor__.name == "Event" else None
            for each in find(m, keep=False):
                holder = each.path.partition(".node_def")[0].partition(".attr[")[0]
                if self._takes(not (self._has_weights or holder in savers), each.name, each.path):
                    found = each._replace(tensor=own(each.tensor))
                    if step is not None and each.path.startswith("summary"):
                        found = AtStep.of(found, step)
                    yield found


def _read(chosen: tuple[Checkpoint, Variable]) -> Named:
    """One whose dtype cannot be read has only its dtype and shape."""
    checkpoint, (name, key, dtype, shape) = chosen
    return Named(name, key, checkpoint[key] if dtype in DTYPES else without_values(dtype, shape))


def _saved_graphs(m: Any) -> Iterator[tuple[str, Any]]:
    """Each meta graph of `m` that has a saver, with its path."""
    metas = getattr(m, "meta_graphs", None)
    for index, each in enumerate([m] if metas is None else metas):
        if getattr(each, "saver_def", None) and each.graph_def:
            yield "" if metas is None else f"meta_graphs[{index}].", each


def _has_variables(m: Any) -> bool:
    """Whether `m` is a model that was saved with a checkpoint."""
    return any(node.op in VARIABLE_OPS for _, e in _saved_graphs(m) for node in e.graph_def.node)


def _savers_paths(m: Any) -> set[str]:
    """The paths of the nodes and functions that are there only to save and restore a model."""
    paths = set()
    for start, meta in _saved_graphs(m):
        graph, saver = meta.graph_def, meta.saver_def.save_tensor_name.partition(":")[0]
        scope = saver.rpartition("/")[0]
        fed = next((node.input for node in graph.node if node.name == saver), ())
        for index, node in enumerate(graph.node):
            if node.op == "Const" and (
                node.name in fed or (scope and node.name.startswith(scope + "/"))
            ):
                paths.add(f"{start}graph_def.node[{index}]")
        for index, function in enumerate(graph.library.function if graph.library else ()):
            if function.signature and _SAVER_FUNCTION(function.signature.name):
                paths.add(f"{start}graph_def.library.function[{index}]")
    return paths
