"""Any protobuf, from its .proto files or a descriptor set, with no protoc and no generated code.

`sources` finds the files, `parser` and `descriptor_set` each turn one into the same `syntax` tree,
`names` and `rules` resolve and check the trees, and `loaded` makes each class on first use.
`module` prints the same classes as Python source, and `package` as a module for each file.
A schema is data: nothing in it is ever run.
"""

from .api import declare, declare_package, load, loads
from .loaded import Schema
from .syntax import SchemaError
from .tree import stale_files, write_package

__all__ = [
    "Schema",
    "SchemaError",
    "declare",
    "declare_package",
    "load",
    "loads",
    "stale_files",
    "write_package",
]
