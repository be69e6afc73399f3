"""The nodes of a model by function and name, and the calls between its functions."""

from __future__ import annotations

import re
from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from ..tf.graph import GraphDef, NodeDef
    from .stacks import Key

# What inlining puts between a control-flow node's name and the names of its branch's nodes.
BRANCH = r"(then|else|body|cond|branch\d*)/_\d+/"
_BRANCH = re.compile(BRANCH).match
_BRANCH_ATTRS = {"then": "then_branch", "else": "else_branch", "body": "body", "cond": "cond"}
_ROLES = {
    "then_branch": "the true branch of",
    "else_branch": "the false branch of",
    "body": "the body of",
    "cond": "the condition of",
    "branches": "branch {} of",
}

_NODE_PATHS = [
    "name",
    "op",
    "input",
    "experimental_debug_info",
    "attr.func.name",
    "attr.list.func.name",
]
GRAPH_PATHS = [
    f"{nodes}.{path}" for nodes in ("node", "library.function.node_def") for path in _NODE_PATHS
]
GRAPH_PATHS += ["library.function.signature.name", "debug_info"]


def stem(function: str) -> str:
    """A function's name less what changes when a model is loaded or optimised."""
    name = function.partition("_specialized_for_")[0].removesuffix("_rewritten")
    base, _, number = name.rpartition("_")
    return base if base and number.isdigit() else name


class Graph:
    """`functions` maps each function's name, and "" for the top level, to its nodes by name."""

    def __init__(self, graphs: Iterable[GraphDef]) -> None:
        self.functions: dict[str, dict[str, NodeDef]] = {}
        for graph in graphs:
            self._add("", graph.node)
            for function in graph.library.function if graph.library else ():
                self._add(function.signature.name if function.signature else "", function.node_def)

    def _add(self, function: str, nodes: list[NodeDef]) -> None:
        by_name = self.functions.setdefault(function, {})
        for node in nodes:
            by_name.setdefault(node.name, node)

    def node(self, key: Key) -> NodeDef | None:
        return self.functions.get(key[1], {}).get(key[0])

    @cached_property
    def homes(self) -> dict[str, list[str]]:
        """The functions that have a node of each name."""
        homes: dict[str, list[str]] = {}
        for function, nodes in self.functions.items():
            for name in nodes:
                homes.setdefault(name, []).append(function)
        return homes

    @cached_property
    def calls(self) -> dict[str, dict[str, dict[str, list[str]]]]:
        """By function, calling node and attr: the functions called."""
        calls: dict[str, dict[str, dict[str, list[str]]]] = {}
        for function, nodes in self.functions.items():
            calls[function] = {}
            for name, node in nodes.items():
                called = {"": [node.op]} if node.op and node.op in self.functions else {}
                for attr, value in node.attr.items():
                    if value.func or (value.list and value.list.func):
                        named = value.list.func if value.list else [value.func]
                        called[attr] = [each.name for each in named if each]
                if called:
                    calls[function][name] = called
        return calls

    @cached_property
    def roles(self) -> dict[str, str]:
        """For each function that is called, how it is: "the true branch of cond"."""
        roles: dict[str, str] = {}
        for function, calls in self.calls.items():
            for name, called in calls.items():
                for attr, callees in called.items():
                    for number, callee in enumerate(callees):
                        role = _ROLES.get(attr, "called by").format(number)
                        roles.setdefault(callee, f"{role} {name}" + f"@{function}" * bool(function))
        return roles

    def starts(self, path: str) -> list[str]:
        """The functions that have a call whose name `path` begins with."""
        prefixes = (path[:at] for at, char in enumerate(path) if char == "/")
        return [
            home
            for name in prefixes
            for home in self.homes.get(name, ())
            if name in self.calls[home]
        ]

    def distances(self, entries: Iterable[str]) -> dict[str, int]:
        """How many calls each function is from the nearest of `entries`, if it is reached."""
        found = dict.fromkeys(entries, 0)
        queue = list(found)
        for function in queue:
            for called in self.calls.get(function, {}).values():
                for name in (name for names in called.values() for name in names):
                    if name not in found:
                        found[name] = found[function] + 1
                        queue.append(name)
        return found

    def follow(self, path: str, start: str) -> Iterator[Key]:
        """The nodes that an inlined name leads to, through the calls that start in `start`."""
        queue = [(start, 0)]
        seen = set(queue)
        for function, at in queue:
            if at and path[at:] in self.functions.get(function, ()):
                yield path[at:], function
            calls, cut = self.calls.get(function), at
            while calls and (cut := path.find("/", cut) + 1):
                if called := calls.get(path[at : cut - 1]):
                    for step in _callees(called, path, cut):
                        if step not in seen:
                            seen.add(step)
                            queue.append(step)


def _callees(called: dict[str, list[str]], path: str, at: int) -> list[tuple[str, int]]:
    """Each function that `path[at:]` may go on in, and where in `path` it does."""
    branch = _BRANCH(path, at)
    if branch and "f" not in called:
        names = called.get(_BRANCH_ATTRS.get(branch[1], "branches"), [])
        if branch[1][6:].isdigit():
            names = names[int(branch[1][6:12]) :][:1]
        return [(name, branch.end()) for name in names]
    return [(name, at) for names in called.values() for name in names]
