"""The binary codec. With `wire` and `errors`, it is all that an embedded copy needs.

This module is its one door: the layers above import from here, and from nothing inside.
"""

from importlib import import_module

from .base import Message, set_fields
from .declaring import enumeration, field, install, later, mapping, message, repeated
from .decoding.api import (
    as_type,
    decode,
    decode_part,
    decode_to_print,
    decoder,
    freeze_paths,
    merge_bytes,
    plan_for,
    salvage,
)
from .decoding.maps import LazyValue
from .decoding.materializing import (
    batches,
    build_value,
    elements,
    has_elements,
    in_batches,
    packed_payload,
    packed_pieces,
    peek,
)
from .descriptors.descriptor import (
    UNKNOWN,
    Descriptor,
    Field,
    camel_case,
    describe,
    implied_name,
    is_field_number,
    schema_table,
)
from .descriptors.kinds import (
    BOOL,
    BYTES,
    DOUBLE,
    FIXED32,
    FIXED64,
    FLOAT,
    INT32,
    INT64,
    PROTO2_STRING,
    SCALARS,
    SFIXED32,
    SFIXED64,
    SINT32,
    SINT64,
    STRING,
    UINT32,
    UINT64,
    Enum,
    Float,
    Integer,
    Kind,
    String,
    enum_kind,
)
from .descriptors.methods import Method
from .descriptors.registry import (
    DECLARED,
    Registry,
    built_in,
    dotted_endings,
    is_built_in,
    message_type,
    unique_match,
)
from .descriptors.required import has_required

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .decoding.required import incomplete
    from .descriptors.shapes import Shapes
    from .encoding.api import check_part, encode, encode_part
    from .encoding.list_builder import LazyListBuilder
    from .encoding.writers import by_key, checked_unknown
    from .reflect import clear_field, merge, set_field, validate, which_oneof
    from .walking import list_fields, message_at, value_at, walk
else:
    # A first decode needs none of these, and start-up time is part of every job.
    _ON_FIRST_USE = {
        "decoding.required": "incomplete",
        "encoding.api": "check_part encode encode_part",
        "encoding.list_builder": "LazyListBuilder",
        "encoding.writers": "by_key checked_unknown",
        "reflect": "clear_field merge set_field validate which_oneof",
        "descriptors.shapes": "Shapes",
        "walking": "list_fields message_at value_at walk",
    }

    def __getattr__(name):
        for module, names in _ON_FIRST_USE.items():
            if name in names.split():
                return globals().setdefault(
                    name, getattr(import_module(f".{module}", __name__), name)
                )
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "BOOL",
    "BYTES",
    "DECLARED",
    "DOUBLE",
    "FIXED32",
    "FIXED64",
    "FLOAT",
    "INT32",
    "INT64",
    "PROTO2_STRING",
    "SCALARS",
    "SFIXED32",
    "SFIXED64",
    "SINT32",
    "SINT64",
    "STRING",
    "UINT32",
    "UINT64",
    "UNKNOWN",
    "Descriptor",
    "Enum",
    "Field",
    "Float",
    "Integer",
    "Kind",
    "LazyListBuilder",
    "LazyValue",
    "Message",
    "Method",
    "Registry",
    "Shapes",
    "String",
    "as_type",
    "batches",
    "build_value",
    "built_in",
    "by_key",
    "camel_case",
    "check_part",
    "checked_unknown",
    "clear_field",
    "decode",
    "decode_part",
    "decode_to_print",
    "decoder",
    "describe",
    "dotted_endings",
    "elements",
    "encode",
    "encode_part",
    "enum_kind",
    "enumeration",
    "field",
    "freeze_paths",
    "has_elements",
    "has_required",
    "implied_name",
    "in_batches",
    "incomplete",
    "install",
    "is_built_in",
    "is_field_number",
    "later",
    "list_fields",
    "mapping",
    "merge",
    "merge_bytes",
    "message",
    "message_at",
    "message_type",
    "packed_payload",
    "packed_pieces",
    "peek",
    "plan_for",
    "repeated",
    "salvage",
    "schema_table",
    "set_field",
    "set_fields",
    "unique_match",
    "validate",
    "value_at",
    "walk",
    "which_oneof",
]
