"""Finding and reading a schema's files, and all that they import."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .._formats.reading import as_text
from ..errors import DecodeError, quote
from .parser import parse
from .syntax import FileNode, ImportNode, SchemaError
from .well_known import SOURCES

LARGEST_FILE = 8 << 20
LARGEST_SCHEMA = 32 << 20
LONGEST_CHAIN = 100

# A prefix of imports, which is empty or ends in a slash, and the folder that it stands for.
Root = tuple[str, str]


class Gathered(NamedTuple):
    """A schema's `files`, each after its imports, and the `paths` that they were read from."""

    files: list[FileNode]
    paths: list[str]


def gather(paths: list[str], include: list[str]) -> Gathered:
    """The trees of the files at `paths` and of their imports. An import that is missing is left."""
    roots = [*map(_root, include), *(("", each) for each in paths if os.path.isdir(each))]
    gatherer = _Gatherer(roots)
    files = gatherer.with_imports([file for path in paths for file in gatherer.given(path)])
    gatherer.name_files()
    return Gathered(files, gatherer.paths)


def _root(include: str) -> Root:
    """As protoc does, this takes `prefix=folder` for a folder that holds what is under a prefix."""
    prefix, _, folder = include.partition("=")
    if folder and os.path.exists(folder) and not os.path.isdir(include):
        return prefix.strip("/") + "/" if prefix.strip("/") else "", folder
    os.scandir(include).close()
    return "", include


def gather_held(sources: Mapping[str, str | bytes]) -> list[FileNode]:
    """The same for sources in memory, by their names. No file is opened."""
    gatherer = _Gatherer(None)
    return gatherer.with_imports([f for pair in sources.items() for f in gatherer.held(*pair)])


def _is_binary(data: bytes) -> bool:
    """A descriptor starts with the tag of field 1, a newline, and has more tags soon after."""
    return data[:1] == b"\n" and any(byte < 32 and byte not in b"\t\n\r" for byte in data[:512])


def _parsed(source: str | bytes, name: str, shown: str) -> FileNode:
    try:
        text = as_text(source, LARGEST_FILE)
    except DecodeError as error:
        raise SchemaError(str(error), shown) from None
    return parse(text, name, shown)


class _Gatherer:
    def __init__(self, roots: list[Root] | None) -> None:
        self.roots = roots  # None if nothing may be read from disk.
        self.files: dict[str, FileNode] = {}  # By real path, or for a set's by name.
        self.done: dict[str, FileNode] = {}  # Each after its imports.
        self.paths: list[str] = []
        self.size = 0
        self.reached: dict[str, set[str]] = {}  # By real path: the paths that led to it.
        self.implied_roots: set[str] = set()  # Where imports were found with no root given.

    def given(self, path: str) -> Iterator[FileNode]:
        if os.path.isdir(path):
            found = sorted(
                os.path.join(parent, name)
                for parent, _, names in os.walk(path)
                for name in names
                if name.lower().endswith(".proto") and name[0] != "."
            )
            if not found:
                raise SchemaError("this folder holds no .proto file", path)
            yield from map(self.source, found)
            return
        data = self.read(path)
        if _is_binary(data) and not path.lower().endswith(".proto"):
            yield from self.descriptors(path, data)
        else:
            yield self.source(path, data)

    def held(self, name: str, source: str | bytes) -> Iterator[FileNode]:
        self.count(name, len(source))
        if isinstance(source, bytes) and _is_binary(source):
            yield from self.descriptors(name, source)
        else:
            yield self.files.setdefault(name, _parsed(source, name, name))

    def descriptors(self, shown: str, data: bytes) -> Iterator[FileNode]:
        from .descriptor_set import read_set  # It needs descriptor.proto's declarations.

        return (self.files.setdefault(file.name, file) for file in read_set(data, shown))

    def read(self, path: str) -> bytes:
        with open(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
        self.paths.append(path)
        self.count(path, len(data))
        return data

    def count(self, shown: str, size: int) -> None:
        self.size += size
        if size > LARGEST_FILE or self.size > LARGEST_SCHEMA:
            limits = f"{LARGEST_FILE >> 20} MB a file and {LARGEST_SCHEMA >> 20} MB in all"
            raise SchemaError(f"the schema is past the size limit of {limits}", shown)

    def source(self, path: str, data: bytes | None = None) -> FileNode:
        name = os.path.realpath(path)
        self.reached.setdefault(name, set()).add(os.path.abspath(path))
        if name not in self.files:
            self.files[name] = _parsed(self.read(path) if data is None else data, name, path)
        return self.files[name]

    def with_imports(self, given: list[FileNode]) -> list[FileNode]:
        for file in given:
            file.is_given = True
            self.follow(file, [])
        return list(self.done.values())

    def follow(self, file: FileNode, chain: list[FileNode]) -> None:
        if file.name in self.done:
            return
        chain = [*chain, file]
        for each in file.imports:
            found = self.imported(file, each)
            if found in chain:
                names = [os.path.basename(f.name) for f in [*chain[chain.index(found) :], found]]
                raise file.error(f"the imports go round in a cycle: {' -> '.join(names)}", each.at)
            if found and len(chain) >= LONGEST_CHAIN:
                raise file.error(f"imports may go {LONGEST_CHAIN} files deep at most", each.at)
            if found:
                file.found[each.name] = found.name
                self.follow(found, chain)
        self.done[file.name] = file

    def imported(self, file: FileNode, node: ImportNode) -> FileNode | None:
        name = node.name
        parts = name.split("/")
        if {"", ".", ".."} & set(parts) or "\\" in name or ":" in name or "\0" in name:
            raise file.error(
                f"an import is a plain relative path, and {quote(name)} is not", node.at
            )
        if name in self.files:
            return self.files[name]
        is_on_disk = isinstance(file.source, str) and file.name not in SOURCES
        if self.roots is None:  # A zip's names may have a folder in front that its imports lack.
            folder = file.name
            while folder := folder.rpartition("/")[0]:
                if f"{folder}/{name}" in self.files:
                    return self.files[f"{folder}/{name}"]
        nearby = [("", each) for each in _roots_of(file.name, parts[0])] if is_on_disk else []
        for prefix, root in () if self.roots is None else [*self.roots, *nearby]:
            path = os.path.join(root, *parts[prefix.count("/") :])
            try:
                if f"{name}/".startswith(prefix) and stat.S_ISREG(os.stat(path).st_mode):
                    self.implied_roots.update([root] if (prefix, root) in nearby else [])
                    return self.source(path)
            except (FileNotFoundError, NotADirectoryError):
                continue
        if name in SOURCES:
            self.files[name] = parse(SOURCES[name], name, name)
        return self.files.get(name)

    def name_files(self) -> None:
        """Give each file on disk the name that an import of it would have."""
        roots = [*(self.roots or ()), *(("", each) for each in sorted(self.implied_roots))]
        loose = []
        for real, reached in self.reached.items():
            names = (_under(root, path) for root in roots for path in [*sorted(reached), real])
            if name := next(filter(None, names), None):
                self.files[real].import_name = name
            else:
                loose.append(real)
        above = os.path.commonpath(list(map(os.path.dirname, loose))) if loose else ""
        for real in loose:
            self.files[real].import_name = _under(("", above), real) or ""


def _under(root: Root, path: str) -> str | None:
    """The name of the file at `path` under a root, if it is there."""
    prefix, folder = root[0], os.path.join(os.path.abspath(root[1]), "")
    if not (path + os.sep).startswith(folder):
        return None
    return (prefix + path[len(folder) :].replace(os.sep, "/")).rstrip("/")


def _roots_of(path: str, first: str) -> Iterator[str]:
    """A file's own folder, and each one above it that holds it under the import's `first` part."""
    folder = os.path.dirname(path)
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        if os.path.basename(folder) == first:
            yield parent
        folder = parent
