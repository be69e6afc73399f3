"""Writing a declared package into a folder that may also hold other files.

Each file's first line says that tfwire wrote it, and at which path. Only such a file is replaced or
removed, so a copy of one under another name is safe.
"""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ..errors import quote


def marked(path: str, source: str) -> str:
    return _mark(path) + source


def _mark(path: str) -> str:
    return f"# tfwire wrote {path}. Do not edit.\n"


def text_of(file: Path) -> str:
    """A file's text, whatever a checkout or an editor has done to its line ends."""
    return file.read_text("utf-8-sig", "replace")


def _written(folder: Path) -> dict[str, str]:
    """By path, the text of each file in `folder` that tfwire wrote."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(str.isidentifier, folders)
        for file in (Path(parent, name) for name in names if name.endswith(".py")):
            path = file.relative_to(folder).as_posix()
            if (
                file.is_file()
                and not file.is_symlink()
                and (text := text_of(file)).startswith(_mark(path))
            ):
                found[path] = text
    return found


def _changes(folder: Path, sources: Mapping[str, str]) -> dict[str, str | None]:
    """By path, the new text of each file that differs, or None if it is to go."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(
            errno.ENOTDIR, "this is a file, and the output is a folder", str(folder)
        )
    written = _written(folder)
    changes: dict[str, str | None] = {}
    for path, source in sources.items():
        if not re.fullmatch(r"\w+(?:/\w+)*\.py", path):
            raise ValueError(f"{quote(path)} is not the path of a module in a package")
        file = folder / path
        # Of a module and a package with one name, Python would import only the package.
        is_package = file.name == "__init__.py" and "/" in path
        rival = f"{path.rpartition('/')[0]}.py" if is_package else f"{path[:-3]}/__init__.py"
        if rival not in written and (folder / rival).exists():
            reason = f"tfwire did not write this file, and it clashes with {path}"
            raise FileExistsError(errno.EEXIST, reason, str(folder / rival))
        for part in (file, *file.parents[: path.count("/")]):
            if part.is_symlink() and not (part == file and file.name == "__init__.py"):
                raise FileExistsError(errno.EEXIST, "this is a link, and is in the way", str(part))
        if path in written or not os.path.lexists(file):
            changes |= {} if written.get(path) == source else {path: source}
        elif file.name != "__init__.py" or path.startswith(
            "tfwire/"
        ):  # A package may be the user's.
            raise FileExistsError(errno.EEXIST, "tfwire did not write this file", str(file))
    for path in sorted(written.keys() - sources.keys()):
        others = (folder / path).parent.rglob("*.py") if path.endswith("__init__.py") else ()
        if all(each.relative_to(folder).as_posix() in written for each in others):
            changes[path] = None
    return changes


def stale_files(folder: str | os.PathLike[str], sources: Mapping[str, str]) -> list[str]:
    """The paths that `write_package` would add, change or remove."""
    return sorted(_changes(Path(os.path.normpath(folder)), sources))


def write_package(folder: str | os.PathLike[str], sources: Mapping[str, str]) -> None:
    """Make `folder` hold what `declare_package` gave, or on an error leave it as it was."""
    changes = _changes(root := Path(os.path.normpath(folder)), sources)
    suffix, leftovers = ".tfwire-" + os.urandom(6).hex(), []
    with ExitStack() as undo:
        for path, source in changes.items():
            file = root / path
            for missing in [each for each in reversed(file.parents) if not each.exists()]:
                missing.mkdir()
                undo.callback(missing.rmdir)
            if source is not None:
                undo.callback((new := file.with_suffix(suffix + "new")).unlink, missing_ok=True)
                new.write_bytes(source.encode())
        for path, source in changes.items():
            file = root / path
            if file.exists():
                leftovers.append(old := file.replace(file.with_suffix(suffix + "old")))
                undo.callback(old.replace, file)
            if source is not None:
                file.with_suffix(suffix + "new").replace(file)
                undo.callback(file.unlink)
        undo.pop_all()
    for old in leftovers:
        old.unlink()
        with suppress(OSError):  # Its bytecode would keep a removed package importable.
            for compiled in old.parent.glob(f"__pycache__/{old.stem}.*.pyc"):
                compiled.unlink()
            (old.parent / "__pycache__").rmdir()
        with suppress(OSError):  # Only a folder that is now empty goes.
            for parent in old.parents[: len(old.relative_to(root).parts) - 1]:
                parent.rmdir()
