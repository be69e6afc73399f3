"""Every name that a schema defines, and what a name means where it is used."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._core import dotted_endings
from ..errors import nearest, quote
from .syntax import EnumNode, FileNode, ImportNode, MessageNode, Node, SchemaError
from .well_known import built_in_type


def joined(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def scopes_of(file: FileNode) -> Iterator[MessageNode]:
    """The file, and then each message in it, outer before inner."""
    queue: list[MessageNode] = [file]
    for each in queue:
        yield each
        queue += each.messages


class Names:
    """`defined` gives, by full name, each node and its file. `files` come after their imports."""

    def __init__(self, files: list[FileNode]) -> None:
        self.defined: dict[str, tuple[Node, FileNode]] = {}
        self._packages: dict[str, set[FileNode]] = {}
        self._by_name = {file.name: file for file in files}
        self._visible: dict[FileNode, set[FileNode]] = {}
        for file in files:
            parts = file.package.split(".") if file.package else []
            for size in range(1, len(parts) + 1):
                self._packages.setdefault(".".join(parts[:size]), set()).add(file)
        for file in files:
            file.full_name = file.package
            for scope in scopes_of(file):
                values = [value for each in scope.enums for value in each.values]
                inside = [
                    *scope.messages,
                    *scope.enums,
                    *scope.fields,
                    *scope.oneofs,
                    *scope.extensions,
                ]
                # An enum's values are its siblings, as in C++.
                for node in sorted([*inside, *values], key=lambda node: node.at):
                    self._define(node, scope.full_name, file)
            for service in file.services:
                self._define(service, file.package, file)
                for method in service.methods:
                    self._define(method, service.full_name, file)

    def _define(self, node: Node, scope: str, file: FileNode) -> None:
        node.full_name = joined(scope, node.name)
        first, home = self.defined.setdefault(node.full_name, (node, file))
        if first is not node or node.full_name in self._packages:
            where = ", as a package" if first is node else f", in {home.shown}" * (home is not file)
            raise file.error(f"{quote(node.full_name)} is already defined{where}", node.at)

    def visible_from(self, file: FileNode) -> set[FileNode]:
        """The file itself, its imports, and what they import publicly."""
        if file not in self._visible:
            queue = [self._by_name[name] for name in file.found.values()]
            seen = {file, *queue}
            for each in queue:
                for node in each.imports:
                    further = (
                        self._by_name.get(each.found.get(node.name, "")) if node.is_public else None
                    )
                    if further and further not in seen:
                        seen.add(further)
                        queue.append(further)
            self._visible = {file: seen}  # Files are resolved one after another.
        return self._visible[file]

    def _type_at(self, full_name: str, visible: set[FileNode]) -> Any:
        node, home = self.defined.get(full_name, (None, None))
        if isinstance(node, (MessageNode, EnumNode)):
            return node if home in visible or built_in_type(full_name) else None
        return built_in_type(full_name)

    def find(self, name: str, scope: str, file: FileNode) -> Any:
        """The message or enum that `name` means in `scope`, or None.

        The rest of a name is sought only in the innermost scope that has its first part.
        """
        visible = self.visible_from(file)
        if name.startswith("."):
            return self._type_at(name[1:], visible)
        first, dot, _ = name.partition(".")
        while True:
            start = joined(scope, first)
            is_package = start in ("google", "google.protobuf") or not visible.isdisjoint(
                self._packages.get(start, ())
            )
            if self._type_at(start, visible) or (dot and is_package):
                return self._type_at(joined(scope, name), visible)
            if not scope:
                return None
            scope = scope.rpartition(".")[0]

    def not_found(self, name: str, file: FileNode, at: int, scalars: list[str]) -> SchemaError:
        """The error for a name that `find` has nothing for, with the likeliest cause."""
        types = {
            full_name: home
            for full_name, (node, home) in self.defined.items()
            if isinstance(node, (MessageNode, EnumNode))
        }
        name, visible = name.removeprefix("."), self.visible_from(file)
        same = [each for each in types if f".{each}".endswith(f".{name}")]
        endings = dotted_endings(types)
        near = [each for each in nearest(name, [*scalars, *endings]) if each != name]
        reason = f"no type is called {quote(name)}"
        if same and types[same[0]] not in visible:
            reason += f" here; it is in {types[same[0]].shown}, which this file does not import"
        elif same or near:
            reason += f"; did you mean {('.' + same[0] if same else near[0])!r}?"
        if same or not (missing := self._missing_imports(name, file)):
            return file.error(reason, at)
        home, node = missing[0]
        others = "".join(f", or {quote(row[-1].name)}" for row in missing[1:3])
        cause = f"the import {quote(node.name)} was not found; {quote(name)} must be in it{others}"
        error = home.error(cause + (f", unless {near[0]!r} was meant" if near else ""), node.at)
        error.code = "import"
        return error

    def _missing_imports(self, name: str, file: FileNode) -> list[tuple[FileNode, ImportNode]]:
        """Those that could have brought `name`, each with the file that has it, likeliest first."""
        words = set(name.lower().split("."))
        homes = [file, *sorted(self.visible_from(file) - {file}, key=lambda each: each.name)]
        missing = [
            (home, each)
            for home in homes
            for each in home.imports
            if each.name not in home.found and (home is file or each.is_public)
        ]

        def shared(pair: tuple[FileNode, ImportNode]) -> int:
            return len(words.intersection(re.split("[/.]", pair[1].name.replace("_", ""))))

        return sorted(missing, key=shared, reverse=True)
