"""Protobuf in pure Python, with no dependency.

- The codec: `encode` and `decode`, with `text`, `json`, `schema`, `well_known` and `wire`.
- Captured bytes: `capture` and `info`.
- TensorFlow's files: the messages in `tf`, and `tensor`, `checkpoint`, `example`, `table`, `trace`,
  `scrub` and `cluster`.

Importing this loads the binary decoder alone. Formats, tools and messages load on first use.
"""

from __future__ import annotations

from importlib import import_module

from ._core import (
    BOOL,
    BYTES,
    DOUBLE,
    FIXED32,
    FIXED64,
    FLOAT,
    INT32,
    INT64,
    PROTO2_STRING,
    SFIXED32,
    SFIXED64,
    SINT32,
    SINT64,
    STRING,
    UINT32,
    UINT64,
    Descriptor,
    Field,
    Kind,
    Message,
    Method,
    Registry,
    decode,
    decoder,
    describe,
    enumeration,
    field,
    later,
    mapping,
    message,
    message_type,
    repeated,
    salvage,
)
from .errors import DecodeError, EncodeError, Notice

__version__ = "0.3.0"

__all__ = [
    "BOOL",
    "BYTES",
    "DOUBLE",
    "FIXED32",
    "FIXED64",
    "FLOAT",
    "INT32",
    "INT64",
    "PROTO2_STRING",
    "SFIXED32",
    "SFIXED64",
    "SINT32",
    "SINT64",
    "STRING",
    "UINT32",
    "UINT64",
    "DecodeError",
    "Descriptor",
    "EncodeError",
    "Field",
    "Kind",
    "Message",
    "Method",
    "Notice",
    "Registry",
    "clear_field",
    "decode",
    "decoder",
    "describe",
    "encode",
    "enumeration",
    "field",
    "later",
    "list_fields",
    "mapping",
    "merge",
    "message",
    "message_at",
    "message_type",
    "repeated",
    "salvage",
    "set_field",
    "validate",
    "walk",
    "which_oneof",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from . import capture as capture
    from . import checkpoint as checkpoint
    from . import cluster as cluster
    from . import example as example
    from . import info as info
    from . import json as json
    from . import schema as schema
    from . import scrub as scrub
    from . import table as table
    from . import tensor as tensor
    from . import text as text
    from . import tf as tf
    from . import trace as trace
    from . import well_known as well_known
    from . import wire as wire
    from ._core import (
        clear_field,
        encode,
        list_fields,
        merge,
        message_at,
        set_field,
        validate,
        walk,
        which_oneof,
    )
else:
    _ON_FIRST_USE = """capture checkpoint cluster example info json schema scrub table tensor text
        tf trace well_known"""

    def __getattr__(name):
        if name in __all__:
            return globals().setdefault(name, getattr(import_module("._core", __name__), name))
        if name in _ON_FIRST_USE.split():
            try:
                return import_module(f".{name}", __name__)
            except ModuleNotFoundError as error:  # An embedded copy may leave it out.
                raise AttributeError(str(error)) from error
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
