"""Tracing nodes and errors to the source lines that made them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from ..errors import nearest, printable, quote
from ..tf.debug_info import GraphDebugInfo
from ..tf.names import node_of
from .blame import StackFrame, cause, keras_layer, telling
from .fusion import fused_into
from .graph import Graph, stem
from .resolve import Resolver
from .stacks import Stacks
from .tags import Mentions, parse_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

    from .._core import Message
    from .resolve import Ranked
    from .sources import Sources
    from .stacks import Key


_HOW_TO_SAVE = (
    "save it with `tf.saved_model.save(model, path, options=tf.saved_model.SaveOptions("
    "save_debug_info=True))`"
)


class TraceError(ValueError):
    """There is no stack to show, and the message says why."""

    code = ""  # For a program to tell errors apart by.


@dataclass(slots=True, frozen=True, kw_only=True)
class Trace:
    """The stack that made `node` of `function`, outermost frame first, found by asking for `name`.

    `relation` is "named" for the node itself, "origin" for what it was before optimisation, and
    "fused" for an op likely fused into it. `candidate` counts the meanings of `name` from 1.
    `tie` is empty unless another candidate is as likely. Then it says what sets this one apart.
    """

    name: str
    node: str
    function: str
    op: str | None
    relation: str
    candidate: int
    frames: tuple[StackFrame, ...]
    tie: str = ""
    _traced: frozenset[str] = field(default=frozenset(), repr=False, compare=False)

    @property
    def location(self) -> StackFrame | None:
        """The line of the user's own code that made the node, if there is one."""
        return cause(self.frames, bool(self.function), self._traced)

    @property
    def innermost(self) -> StackFrame:
        """The innermost frame that is part of a model, whoever's code it is."""
        return telling(self.frames) or self.frames[-1]

    @property
    def layer(self) -> str | None:
        """The name of the Keras layer that made the node."""
        return keras_layer(self.node, self.frames)

    def to_json(self) -> dict[str, Any]:
        """Plain data, as `tfwire trace --json` prints it."""
        location = self.location
        return {
            "node": self.node,
            "function": self.function,
            "location": location and {"file": location.file, "line": location.line},
            "frames": [{"file": f.file, "line": f.line, "func": f.func} for f in self.frames],
            "name": self.name,
            "op": self.op,
            "relation": self.relation,
            "candidate": self.candidate,
            "innermost": {"file": self.innermost.file, "line": self.innermost.line},
            "layer": self.layer,
            "tie": self.tie or None,
        }


def graphs_of(model: Any) -> list[Any]:
    """The GraphDefs of a SavedModel, a GraphDef, or a message with a `graph_def`."""
    if hasattr(model, "library") and hasattr(model, "node"):
        return [model]
    if not hasattr(model, "meta_graphs") and not hasattr(model, "graph_def"):
        raise TraceError(f"a {type(model).__qualname__} holds no graph or debug info")
    return [each.graph_def for each in getattr(model, "meta_graphs", [model]) if each.graph_def]


class Tracer:
    """Traces the nodes of a SavedModel, MetaGraphDef, GraphDef or GraphDebugInfo.

    `debug_info` is used in place of any that the model embeds. Raises TraceError if there is none.
    """

    def __init__(self, model: Message, debug_info: GraphDebugInfo | None = None) -> None:
        graphs = [] if isinstance(model, GraphDebugInfo) else graphs_of(model)
        offered = [debug_info, *([graph.debug_info for graph in graphs] or [model])]
        usable = (
            i for i in offered if isinstance(i, GraphDebugInfo) and (i.traces or i.name_to_trace_id)
        )
        info = next(usable, None)
        if info is None:
            error = TraceError(f"the model has no debug info; {_HOW_TO_SAVE}")
            error.code = "debug_info"
            raise error
        self._graph = Graph(graphs)
        self._stacks = Stacks(info)
        self._resolver = Resolver(self._graph, self._stacks)
        functions = {*self._graph.functions}.union(*self._stacks.by_node.values())
        self._traced = frozenset(stem(f).removeprefix("__inference_") for f in functions if f)

    def claim(self, sources: Sources) -> None:
        """From now on, count each file that `sources` found as the user's, installed or not."""
        self._stacks.claim(sources)

    @property
    def files(self) -> list[str]:
        """The source paths that the debug info names."""
        return self._stacks.files

    def matches_debug_info(self) -> bool:
        """Whether enough of the debug info's names are in the model for it to be that model's."""
        top = self._graph.functions.get("", {}).values()
        if not any(self._graph.calls.get("", {})) or any(n.experimental_debug_info for n in top):
            return True  # Inlining renames nodes, so there is nothing to go by.
        return 3 * len(self._stacks.by_node.keys() & self._graph.homes.keys()) >= len(
            self._stacks.by_node
        )

    def trace(self, name: str) -> list[Trace]:
        """The stacks for `node`, `node@function` or a tensor, best first. Raises TraceError."""
        tensor, at, function = name.strip().partition("@")
        node = node_of(tensor)
        return self._traces(node, function if at else None, None) or self._fail(node, name)

    def trace_error(self, text: str) -> list[Trace]:
        """The stacks of the nodes that an error or a log names, best first. Raises TraceError."""
        mentions = parse_error(text)
        found: dict[Key, Trace] = {}
        asked: dict[tuple[str, str | None], tuple[str, str | None]] = {}
        for op in mentions.ops:
            for each in self._of(None, self._resolver.with_op(op, mentions), False):
                found.setdefault((each.node, each.function), each)
        for name, function in mentions.nodes or self._callers(mentions.stems):
            # Functions that differ only in their numbers give the same candidates.
            asked.setdefault((name, function and stem(function)), (name, function))
        for name, function in asked.values():
            for each in self._traces(node_of(name), function, mentions):
                found.setdefault((each.node, each.function), each)
        if not found and not mentions.nodes and mentions.ops:
            op = quote(next(iter(mentions.ops)))
            raise TraceError(f"the error names only the op {op}, and no node with a stack has it")
        if not found and not mentions.nodes:
            only = f"only {quote(next(iter(mentions.entries)))} and " if mentions.entries else ""
            raise TraceError(
                f"the error names {only}no node; paste all of it, with its {{{{node ...}}}} or "
                "'Detected at node' line"
            )
        if not found:
            first, _ = next(iter(mentions.nodes))
            self._fail(first, first)
        return list(found.values())

    def trace_all(self) -> Iterator[Trace]:
        """The best stack of each node that has one, or each origin's if it was merged."""
        nodes = [(name, home) for home, names in self._graph.functions.items() for name in names]
        keys = ((name, home) for name, homes in self._stacks.by_node.items() for home in homes)
        # A top-level node is matched by name alone only where the graph has had its calls inlined.
        inlined = not any(home and self._stacks.get((name, home)) for name, home in nodes)
        for key in nodes or sorted(keys, key=lambda key: key[::-1]):
            origins = self._resolver.recorded(key)
            if not origins and not key[1] and nodes and (inlined or "/" in key[0]):
                best = list(self._resolver.candidates(key[0], None, None))[:1]
                origins = [each for found in best for each in self._resolver.recorded(found)]
            for origin in origins:
                yield self._trace(key[0], origin, "named" if origin == key else "origin", 1)

    def _traces(self, name: str, function: str | None, mentions: Mentions | None) -> list[Trace]:
        asked = self._graph.node((name, function or ""))
        is_fused = asked is not None and "Fused" in asked.op and asked.op[0] == "_"
        return self._of(name, self._resolver.candidates(name, function, mentions), is_fused)

    def _of(self, asked: str | None, candidates: Ranked, is_fused: bool) -> list[Trace]:
        found: dict[Key, Trace] = {}
        level = []  # The first stack of each candidate that is as likely as the best.
        best = next(iter(candidates.values()), None)
        for number, (key, evidence) in enumerate(candidates.items(), 1):
            name, origins = asked or key[0], self._resolver.recorded(key)
            level += origins[:1] * (evidence == best)
            for origin in origins:
                relation = "named" if origin == key else "origin"
                found.setdefault(origin, self._trace(name, origin, relation, number))
            for origin in origins:
                for fused in fused_into(origin, self._graph, self._stacks, is_fused=is_fused):
                    for each in self._resolver.recorded(fused):
                        found.setdefault(each, self._trace(name, each, "fused", number))
        # One function that was traced twice is no tie.
        if len({(found[key].location, found[key].innermost) for key in level}) > 1:
            for key in level:
                role = self._graph.roles.get(key[1], f"in {key[1] or 'the top level'}")
                found[key] = replace(found[key], tie=role)
        return list(found.values())

    def _trace(self, name: str, key: Key, relation: str, candidate: int) -> Trace:
        node = self._graph.node(key)
        return Trace(
            name=name,
            node=key[0],
            function=key[1],
            op=node.op if node else None,
            relation=relation,
            candidate=candidate,
            frames=self._stacks.get(key),
            _traced=self._traced,
        )

    def _callers(self, stems: frozenset[str]) -> list[tuple[str, str | None]]:
        """For an error that names only a function: the nodes that call it."""
        return [
            (name, home)
            for home, calls in self._graph.calls.items()
            for name, called in calls.items()
            if self._stacks.get((name, home))
            and any(stem(each) in stems for names in called.values() for each in names)
        ]

    def _fail(self, node: str, shown: str) -> NoReturn:
        node = node[:256]
        homes = [
            home for home in self._stacks.by_node.get(node, ()) if self._stacks.get((node, home))
        ]
        if not homes and (node in self._graph.homes or node in self._stacks.by_node):
            raise TraceError(
                f"the node {quote(node)} is in the model, but has no stack in the debug info"
            )
        near = [f"{node}@{home}" for home in homes[:5]]
        if not near:
            names = {*self._stacks.by_node, *self._graph.homes}
            last = node.rpartition("/")[2].lower()
            near = sorted(name for name in names if name.rpartition("/")[2].lower() == last)
            near = (near or nearest(node, sorted(names)))[:5]
        advice = (
            f"did you mean {printable(', '.join(near))}?"
            if near
            else "is this the model that failed?"
        )
        raise TraceError(f"no node is called {printable(shown[:256])}; {advice}")
