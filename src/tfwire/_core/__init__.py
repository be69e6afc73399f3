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
    kept,
    merge_bytes,
    plan_for,
    salvage,
)
from .decoding.maps import Unbuilt
from .decoding.unread import (
    batches,
    build_value,
    elements,
    has_elements,
    in_batches,
    packed_payload,
    packed_pieces,
    peek,
)
from .schema.descriptor import (
    UNKNOWN,
    Descriptor,
    Field,
    camel_case,
    describe,
    implied_name,
    is_field_number,
    schema_table,
)
from .schema.kinds import (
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
from .schema.methods import Method
from .schema.registry import (
    DECLARED,
    Registry,
    built_in,
    dotted_endings,
    is_built_in,
    message_type,
    the_one,
)
from .schema.required import has_required

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .decoding.required import incomplete
    from .encoding.api import check_part, encode, encode_part
    from .encoding.hoard import Hoard
    from .encoding.writers import by_key, checked_unknown
    from .reflect import clear_field, merge, set_field, validate, which_oneof
    from .schema.shapes import Shapes
    from .walking import list_fields, message_at, value_at, walk
else:
    # A first decode needs none of these, and start-up time is part of every job.
    _ON_FIRST_USE = {
        "decoding.required": "incomplete",
        "encoding.api": "check_part encode encode_part",
        "encoding.hoard": "Hoard",
        "encoding.writers": "by_key checked_unknown",
        "reflect": "clear_field merge set_field validate which_oneof",
        "schema.shapes": "Shapes",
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
    "Hoard",
    "Integer",
    "Kind",
    "Message",
    "Method",
    "Registry",
    "Shapes",
    "String",
    "Unbuilt",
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
    "has_elements",
    "has_required",
    "implied_name",
    "in_batches",
    "incomplete",
    "install",
    "is_built_in",
    "is_field_number",
    "kept",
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
    "the_one",
    "validate",
    "value_at",
    "walk",
    "which_oneof",
]
