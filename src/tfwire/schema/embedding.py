"""The files of tfwire that a declared package needs, to be copied into it."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from importlib import import_module, resources
from typing import Any

CODEC = "tfwire"  # The copy's folder.
PARTS = ("text", "json", "well_known")

_ROOT = __name__.rsplit(".", 2)[0]
# These two import their modules on first use, so a copy may lack any of those.
_OPTIONAL = {
    "__init__.py": r"(?m)^    from \. import (\w+) as \w+\n",
    "tf/__init__.py": r"(?m)^    from \.(?: import )?(\w+).*\n",
}
# The source is written for mypy. These rules object to how its loops narrow types and bind names.
_PYRIGHT_RULES = (
    *("ArgumentType", "AssignmentType", "AttributeAccessIssue", "OptionalMemberAccess"),
    *("PossiblyUnboundVariable", "ReturnType"),
)


def codec_files(messages: Iterable[str], parts: Collection[str]) -> dict[str, str]:
    """By path in the package: the codec, some `parts`, and the named modules of `tfwire.tf`."""
    if stray := set(parts) - set(PARTS):
        raise ValueError(f"the parts to add are {', '.join(PARTS)}; {min(stray)!r} is none of them")
    # The formats look up the well-known types by name.
    homes = [*messages, *(["well_known"] if parts else [])]
    queue = ["__init__.py", *(_path_of(e) for e in (*parts, *(f"tf/{each}" for each in homes)))]
    sources: dict[str, str] = {}
    for path in queue:
        if path and path not in sources:
            sources[path] = source = _file(path).read_text("utf-8")
            required = (
                re.sub(_OPTIONAL[path], "    pass\n", source) if path in _OPTIONAL else source
            )
            queue += [_path_of(path.rpartition("/")[0]), *map(_path_of, _imports(path, required))]
    for path in _OPTIONAL.keys() & sources.keys():
        folder = path.removesuffix("__init__.py")
        for line in re.finditer(_OPTIONAL[path], sources[path]):
            if _path_of(folder + line[1]) not in sources:
                sources[path] = sources[path].replace(line[0], "")
        sources[path] = sources[path].replace(
            "TYPE_CHECKING:\nelse:", "TYPE_CHECKING:\n    pass\nelse:"
        )
    return {f"{CODEC}/{path}": _copy_of(path, source) for path, source in sources.items()}


def _copy_of(path: str, source: str) -> str:
    rules = _PYRIGHT_RULES if re.search(r"api|writers|reflect|_formats|json/|text/", path) else ()
    pyright = ", ".join(["basic", *(f"report{rule}=false" for rule in rules)])
    head = f"# It is part of tfwire {import_module(_ROOT).__version__}.\n# ruff: noqa\n# fmt: off\n"
    body = _without_notes(source) if path.startswith("_core") else source
    return f"{head}# pyright: {pyright}\n{body}"


def exports(classes: Iterable[type]) -> str:
    """The source of a package's `__init__.py` that offers some of tfwire's own classes."""
    imports, nested = set(), set()
    for cls in classes:
        top, home = cls.__qualname__.partition(".")[0], cls.__module__.rpartition(".")[2]
        imports.add(f"from .{CODEC}.tf.{home} import {top} as {top}\n")
        if top != cls.__name__:
            nested.add(f"{cls.__name__} = {cls.__qualname__}\n")
    lines = [*sorted(imports), *(["\n"] if nested else []), *sorted(nested)]
    return "".join(["# ruff: noqa\n# fmt: off\n", *lines]) if lines else ""


def _file(path: str) -> Any:
    found = resources.files(_ROOT)
    for part in path.split("/"):
        found /= part
    return found


def _path_of(module: str) -> str:
    """The file of a module such as `tf/graph`. It is empty if that is only a name in a module."""
    options = f"{module}/__init__.py".lstrip("/"), f"{module}.py"
    return next((each for each in options if _file(each).is_file()), "")


def _imports(path: str, source: str) -> Iterator[str]:
    """Each module, or name in one, that a file imports from tfwire."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = [
                *path.split("/")[: -node.level],
                *filter(None, (node.module or "").split(".")),
            ]
            yield "/".join(module)
            yield from ("/".join([*module, each.name]) for each in node.names if not node.module)


def _without_notes(source: str) -> str:
    """A module of the core, less the comments and docstrings that only its maintainers read."""
    public, tree, lines = import_module(_ROOT).__all__, ast.parse(source), source.splitlines(True)
    hidden = (ast.walk(top) for top in tree.body if getattr(top, "name", "") not in public)
    for node in [tree, *(each for nodes in hidden for each in nodes)]:
        is_scope = isinstance(node, (ast.Module, ast.FunctionDef, ast.ClassDef))
        if is_scope and ast.get_docstring(node) and node.body[1:]:  # type: ignore[arg-type, attr-defined]
            first: Any = node.body[0]  # type: ignore[attr-defined]
            for number in range(first.lineno - 1, first.end_lineno):
                lines[number] = ""
    return "".join(line for line in lines if not re.match(r"\s*#(?! mypy:)", line))
