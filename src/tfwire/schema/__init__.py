"""Any protobuf, from its .proto files or a descriptor set, with no protoc and no generated code.

`sources` finds the files, `parser` and `descriptor_set` each turn one into the same `syntax` tree,
`names` and `rules` resolve and check the trees, and `loaded` makes each class on first use.
A schema is data: nothing in it is ever run.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from .loaded import Schema, schema_of
from .sources import gather
from .syntax import SchemaError

__all__ = ["Schema", "SchemaError", "load"]


def load(*paths: str | os.PathLike[str], include: Iterable[str | os.PathLike[str]] = ()) -> Schema:
    """The schema in some .proto files, folders of them or descriptor sets.

    Imports are looked for under each folder of `include`, then under those given, and then beside
    the file. A mistake raises SchemaError, and a file that cannot be read OSError.
    """
    if not paths:
        raise TypeError("load() needs at least one path")
    folders = [include] if isinstance(include, (str, os.PathLike)) else include
    return schema_of(
        gather([os.fspath(each) for each in paths], [os.fspath(each) for each in folders])
    )
