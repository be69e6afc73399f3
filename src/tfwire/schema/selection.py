"""What a module of declarations holds, in what order, and under which names."""

from __future__ import annotations

from collections import Counter
from typing import TypeAlias

from .. import tf
from .._core import DECLARED, Message, describe, unique_match
from .identifiers import python_names
from .loaded import Schema
from .names import scopes_of
from .syntax import EnumNode, FileNode, MessageNode, MethodNode, Node, ServiceNode, members_of
from .well_known import SOURCES, standard_types

TypeNode: TypeAlias = MessageNode | EnumNode


class Selection:
    """`kept` are the types to declare, and `paths` gives each node's dotted name in its module.

    `paths` also has the messages that are only there to hold a nested type that is kept. With
    `by_file` each file is a module, and imports are declared whole. `built_in` are those of the
    `types` that are tfwire's own classes.
    """

    def __init__(
        self, files: list[FileNode], schema: Schema, types: list[str], by_file: bool = False
    ) -> None:
        self.homes: dict[Node, FileNode] = {}
        self._parents: dict[Node, MessageNode] = {}
        for file in files:
            for scope in scopes_of(file):
                nested: list[Node] = [*scope.messages, *scope.enums]
                self.homes |= dict.fromkeys(nested, file)
                self._parents |= dict.fromkeys(nested, scope) if scope is not file else {}
        self._standard = standard_types({n.full_name: (n, f) for n, f in self.homes.items()})
        self.homes |= {service: file for file in files for service in file.services}
        self.built_in: list[type] = []
        # A descriptor set holds Google's files too, which nobody asked for.
        given = [f for f in files if f.is_given or (by_file and f.name not in SOURCES)]
        given = [file for file in given if file.package != "google.protobuf"]
        self.files = given = given or [file for file in files if file.is_given]
        roots = self._named(schema, types) if types else self._all_of(given)
        whole = [each for each in roots if isinstance(each, ServiceNode)]
        methods = (each for service in whole for each in service.methods)
        roots += [half.resolved for each in methods for half in (each.request, each.response)]
        self.kept = self._closure([each for each in roots if not isinstance(each, ServiceNode)])
        self.services = {
            service: kept
            for service in [*(each for file in given for each in file.services), *whole]
            if (kept := [each for each in service.methods if self._has_types(each)]) or not types
        }
        self.paths: dict[Node, str] = {}
        self.modules: dict[FileNode | None, list[Node]] = {}  # The top-level nodes of each.
        for node in [*self._in_order(), *self.services]:
            self.modules.setdefault(self.homes[node] if by_file else None, []).append(node)
        asked = {*map(self._top, roots), *self.services}
        needed = {outer for node in self.kept for outer in self._with_parents(node)}
        for tops in self.modules.values():
            self._name_tops(tops, asked, needed)

    def _all_of(self, files: list[FileNode]) -> list[Node]:
        """What these files declare. An extension is a field of its message, so that counts too."""
        asked = set(files)
        extensions = {e for file in files for scope in scopes_of(file) for e in scope.extensions}
        return [
            node
            for node, home in self.homes.items()
            if home in asked or not extensions.isdisjoint(getattr(node, "extended_by", {}).values())
        ]

    def _named(self, schema: Schema, types: list[str]) -> list[Node]:
        """The messages, enums and services that some names and methods' paths stand for."""
        by_name, roots = {node.full_name: node for node in self.homes}, []
        classes: list[type]
        for name in (each.removeprefix(".") for each in types):
            found = [name] if name in by_name else [n for n in by_name if n.endswith("." + name)]
            if "/" in name:
                classes = list((schema if schema.methods else DECLARED).method_types(name))
            elif found or not (classes := _built_in(name)):
                known = by_name.keys if by_name else DECLARED.names
                roots.append(by_name[unique_match(sorted(found), "type or service", name, known)])
                continue
            for cls in classes:
                if node := by_name.get(describe(cls).full_name if issubclass(cls, Message) else ""):
                    roots.append(node)
                else:
                    self.built_in.append(cls)
        return roots

    def _closure(self, roots: list[Node]) -> set[Node]:
        kept, queue = set(), list(roots)
        for node in queue:
            if isinstance(node, Node) and node not in kept and node not in self._standard:
                kept.add(node)
                if isinstance(node, MessageNode):
                    queue += [field.resolved for field in members_of(node)]
        return kept

    def _has_types(self, method: MethodNode) -> bool:
        halves = method.request.resolved, method.response.resolved
        return all(e in self.kept or e in self._standard or isinstance(e, type) for e in halves)

    def _top(self, node: Node) -> Node:
        while node in self._parents:
            node = self._parents[node]
        return node

    def _in_order(self) -> list[Node]:
        """Enums first, and then messages as they are written, each after those that it holds."""
        needs: dict[Node, list[Node]] = {}
        for node in self.homes:
            if node in self.kept:
                held = members_of(node) if isinstance(node, MessageNode) else []
                tops = [self._top(each.resolved) for each in held if each.resolved in self.kept]
                needs.setdefault(self._top(node), []).extend(tops)
        ordered: list[Node] = [node for node in needs if isinstance(node, EnumNode)]
        seen = set(ordered)
        stack = [(node, False) for node in reversed(self.homes) if node in needs]
        while stack:
            node, is_ready = stack.pop()
            if is_ready:
                ordered.append(node)
            elif node not in seen:
                seen.add(node)
                stack += [(node, True), *((each, False) for each in reversed(needs[node]))]
        return ordered

    def _name_tops(self, tops: list[Node], asked: set[Node], needed: set[Node]) -> None:
        """Where packages share a name, it goes to the one that was asked for, if there is one."""
        all_times = Counter(node.name for node in tops)
        asked_times = Counter(node.name for node in tops if node in asked)
        own = [
            n for n in tops if all_times[n.name] == 1 or (n in asked and asked_times[n.name] == 1)
        ]
        is_own = set(own)
        others = [node for node in tops if node not in is_own]
        wanted = [node.name for node in own] + [n.full_name.replace(".", "_") for n in others]
        # `from __future__ import annotations` has taken that name.
        wanted = [name + "_" * (name == "annotations") for name in wanted]
        for node, name in zip([*own, *others], python_names(map(_unmangled, wanted)), strict=True):
            self._name(node, name, needed)

    def _with_parents(self, node: Node) -> list[Node]:
        return [node, *self._with_parents(self._parents[node])] if node in self._parents else [node]

    def _name(self, node: Node, path: str, needed: set[Node]) -> None:
        self.paths[node] = path
        if isinstance(node, MessageNode):
            fields = [each.name for each in members_of(node)]
            nested: list[Node] = [*node.messages, *node.enums]
            names = python_names([*fields, *(_unmangled(each.name) for each in nested)])
            for each, name in zip(nested, names[len(fields) :], strict=True):
                if each in needed:
                    self._name(each, f"{path}.{name}", needed)

    def inside(self, node: MessageNode) -> list[TypeNode]:
        """The nested types to declare, enums first."""
        nested: list[TypeNode] = [*node.enums, *node.messages]
        return [each for each in nested if each in self.paths]

    def members(self, top: Node) -> list[Node]:
        """A top-level node, and each that is declared inside it."""
        nodes = [top]
        for node in nodes:
            nodes += self.inside(node) if isinstance(node, MessageNode) else []
        return nodes

    def method_names(self, service: ServiceNode) -> list[str]:
        return python_names(_unmangled(each.name) for each in self.services[service])


def _built_in(name: str) -> list[type]:
    """tfwire's own message or enum of that name, or the messages of its service."""
    if DECLARED.find(name) or DECLARED.suffix_matches(name):
        return [DECLARED.message_type(name)]
    if (last := name.rpartition(".")[2]) in dir(tf):
        return [getattr(tf, last)]
    paths = (path for path in DECLARED.methods if f".{path.split('/')[1]}".endswith("." + name))
    return [cls for path in paths for cls in DECLARED.method_types(path)]


def _unmangled(name: str) -> str:
    """Inside a class, Python would rename whatever starts with two underscores."""
    return "X" + name if name.startswith("__") else name
