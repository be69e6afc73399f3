"""A schema as a Python package, with a module for each .proto file."""

from __future__ import annotations

import re
from collections.abc import Collection
from keyword import iskeyword

from ..errors import quote
from .embedding import CODEC, codec_files, exports
from .loaded import Schema
from .module import Context, ModuleWriter, annotate, checked_package, refuse_built_in
from .selection import Selection
from .syntax import FileNode
from .tree import marked


def package_sources(
    files: list[FileNode], types: list[str], package: str, embedded: Collection[str] | None
) -> dict[str, str]:
    """Each file's source by its path. With `embedded`, the codec and those parts are copied."""
    package = checked_package(package) if embedded is None else "." + CODEC
    schema = Schema(files, ())
    context = Context(schema, selection := Selection(files, schema, types, by_file=True))
    if embedded is None:
        refuse_built_in(selection)
    annotate(files, selection)
    chosen = {*filter(None, selection.modules), *(() if types else selection.files)}
    context.places = _places(
        chosen, package.removeprefix(".").partition(".")[0] if package[0] == "." else ""
    )
    sources = {"__init__.py": exports(selection.built_in)}
    for file, place in context.places.items():
        for depth in range(1, len(place)):
            sources["/".join([*place[:depth], "__init__.py"])] = ""
        above = "." * (len(place) - 1) if package[0] == "." else ""
        writer = ModuleWriter(context, file, above + package)
        sources["/".join(place) + ".py"] = writer.whole(file.import_name)
    if embedded is not None:
        homes = context.used | {cls.__module__.rpartition(".")[2] for cls in selection.built_in}
        sources |= codec_files(homes, embedded)
    return {path: marked(path, sources[path]) for path in sorted(sources)}


def _places(files: Collection[FileNode], reserved: str) -> dict[FileNode, list[str]]:
    """Each file's module, as its dotted name's parts. No two in a folder differ only in case."""
    wanted, by_name = {}, dict[str, FileNode]()
    for file in sorted(files, key=lambda each: (each.import_name, each.name)):
        if (other := by_name.setdefault(file.import_name, file)) is not file:
            raise ValueError(
                f"{other.shown} and {file.shown} are both {quote(file.import_name)} to an import; "
                "give the folder above them as the root for imports"
            )
        parts = re.sub(r"(?i)\.proto$", "", file.import_name).split("/")
        first, *rest = map(_identifier, parts)
        wanted[file] = [first + "_" if first.lower() == reserved.lower() else first, *rest]
    taken = {"/".join(e[:n]).lower() for e in wanted.values() for n in range(1, len(e))}
    # A name that needed no change comes first, so that it keeps its place.
    for file in sorted(wanted, key=lambda f: f.import_name != "/".join(wanted[f]) + ".proto"):
        place = wanted[file]
        while (key := "/".join(place).lower()) in taken:
            place[-1] += "_"
        taken.add(key)
    return wanted


def _identifier(part: str) -> str:
    """One part of a path as a module's name. It holds no dot and no separator."""
    name = re.sub(r"\W", "_", part, flags=re.ASCII)
    if not name or name[0].isdigit() or name.startswith("__"):
        name = "x" + name
    return name + "_" if iskeyword(name) else name
