"""The functions that `tfwire.schema` exports."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from .loaded import Schema, schema_of
from .sources import Gathered, gather, gather_held


def load(*paths: str | os.PathLike[str], include: Iterable[str | os.PathLike[str]] = ()) -> Schema:
    """The schema in some .proto files, folders of them or descriptor sets.

    Imports are looked for under each folder of `include`, then under those given, and then beside
    the file. A mistake raises SchemaError, and a file that cannot be read OSError.
    """
    return schema_of(_gathered(paths, include).files)


def loads(source: str | bytes | Mapping[str, str | bytes] | Iterable[bytes]) -> Schema:
    """The schema in one file's text, in a dict of files by name, or in a descriptor set's bytes.

    A FileDescriptorProto's bytes, or a list of those as gRPC's reflection gives, will also do. No
    file is opened, so every import but Google's must be there. A mistake raises SchemaError.
    """
    if isinstance(source, os.PathLike):
        raise TypeError("expected a schema's text or bytes; schema.load reads a file")
    whole = (str, bytes, bytearray, memoryview)
    pairs: Any = (
        [("<source>", source)]
        if isinstance(source, whole)
        else source.items()
        if isinstance(source, Mapping)
        else ((f"<source {number}>", each) for number, each in enumerate(source, 1))
    )
    held = {
        name: each if isinstance(each, str) else bytes(memoryview(each)) for name, each in pairs
    }
    return schema_of(gather_held(held))


def declare(
    *paths: str | os.PathLike[str],
    include: Iterable[str | os.PathLike[str]] = (),
    types: Iterable[str] = (),
    package: str = "tfwire",
) -> str:
    """The source of a Python module that declares the schema that `load` would give.

    With `types`, it has only those types, services or methods and what they hold. A name that the
    schema lacks raises ValueError. The module imports tfwire as `package`.
    """
    from .module import module_source

    return module_source(_gathered(_in_order(paths), include).files, _listed(types), package)


def declare_package(
    *paths: str | os.PathLike[str],
    include: Iterable[str | os.PathLike[str]] = (),
    types: Iterable[str] = (),
    package: str = "tfwire",
    embed: bool = False,
    parts: Iterable[str] = (),
) -> dict[str, str]:
    """As `declare`, but a package with a module for each file: each source, by its relative path.

    `embed` adds a copy of the codec, with any `parts` among "text", "json" and "well_known". Then
    `types` may name tfwire's own messages, and `paths` may be left out.
    """
    from .package import package_sources

    if (embed and package != "tfwire") or (parts and not embed):
        raise ValueError("`package` does not go with `embed`, and `parts` needs it")
    files = _gathered(_in_order(paths), include).files if paths or not embed else []
    return package_sources(files, _listed(types), package, _listed(parts) if embed else None)


def _in_order(paths: Iterable[str | os.PathLike[str]]) -> tuple[str | os.PathLike[str], ...]:
    return tuple(sorted(paths, key=os.path.realpath))


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _gathered(
    paths: tuple[str | os.PathLike[str], ...], include: Iterable[str | os.PathLike[str]]
) -> Gathered:
    if not paths:
        raise TypeError("a schema needs at least one path")
    folders = [include] if isinstance(include, (str, os.PathLike)) else include
    return gather([os.fspath(each) for each in paths], [os.fspath(each) for each in folders])
