"""The well-known types in a schema, whether or not their files are at hand.

Most of the types are tfwire's own classes, which any file may use, so their files are empty here.
Those that describe APIs are seldom needed, and are given in full.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .. import tf
from .._core import DECLARED, Field, describe, enum_kind, is_built_in
from ..tf import well_known
from .syntax import EnumNode, FieldNode, MessageNode, Node

_PACKAGE = "google.protobuf."
_STRUCT_FAMILY = [_PACKAGE + name for name in ("Struct", "Value", "ListValue", "NullValue")]
_OPENING = 'syntax = "proto3"; package google.protobuf; import "google/protobuf/'

SOURCES = {
    f"google/protobuf/{name}.proto": ""
    for name in "any descriptor duration empty field_mask struct timestamp wrappers".split()  # noqa: SIM905
}
SOURCES["google/protobuf/source_context.proto"] = (
    _OPENING + 'empty.proto"; message SourceContext { string file_name = 1; }'
)
SOURCES["google/protobuf/compiler/plugin.proto"] = """
package google.protobuf.compiler; import "google/protobuf/descriptor.proto";
message Version {
  optional int32 major = 1; optional int32 minor = 2; optional int32 patch = 3;
  optional string suffix = 4;
}
message CodeGeneratorRequest {
  repeated string file_to_generate = 1; optional string parameter = 2;
  repeated FileDescriptorProto proto_file = 15;
  repeated FileDescriptorProto source_file_descriptors = 17; optional Version compiler_version = 3;
}
message CodeGeneratorResponse {
  enum Feature { FEATURE_NONE = 0; FEATURE_PROTO3_OPTIONAL = 1; FEATURE_SUPPORTS_EDITIONS = 2; }
  message File {
    optional string name = 1; optional string insertion_point = 2; optional string content = 15;
    optional GeneratedCodeInfo generated_code_info = 16;
  }
  optional string error = 1; optional uint64 supported_features = 2;
  optional int32 minimum_edition = 3; optional int32 maximum_edition = 4; repeated File file = 15;
}
"""
SOURCES["google/protobuf/type.proto"] = (
    _OPENING
    + """source_context.proto";
    enum Syntax { SYNTAX_PROTO2 = 0; SYNTAX_PROTO3 = 1; SYNTAX_EDITIONS = 2; }
    message Option { string name = 1; Any value = 2; }
    message Type {
      string name = 1; repeated Field fields = 2; repeated string oneofs = 3;
      repeated Option options = 4; SourceContext source_context = 5; Syntax syntax = 6;
      string edition = 7;
    }
    message Field {
      enum Kind {
        TYPE_UNKNOWN = 0; TYPE_DOUBLE = 1; TYPE_FLOAT = 2; TYPE_INT64 = 3; TYPE_UINT64 = 4;
        TYPE_INT32 = 5; TYPE_FIXED64 = 6; TYPE_FIXED32 = 7; TYPE_BOOL = 8; TYPE_STRING = 9;
        TYPE_GROUP = 10; TYPE_MESSAGE = 11; TYPE_BYTES = 12; TYPE_UINT32 = 13; TYPE_ENUM = 14;
        TYPE_SFIXED32 = 15; TYPE_SFIXED64 = 16; TYPE_SINT32 = 17; TYPE_SINT64 = 18;
      }
      enum Cardinality {
        CARDINALITY_UNKNOWN = 0; CARDINALITY_OPTIONAL = 1; CARDINALITY_REQUIRED = 2;
        CARDINALITY_REPEATED = 3;
      }
      Kind kind = 1; Cardinality cardinality = 2; int32 number = 3; string name = 4;
      string type_url = 6; int32 oneof_index = 7; bool packed = 8; repeated Option options = 9;
      string json_name = 10; string default_value = 11;
    }
    message Enum {
      string name = 1; repeated EnumValue enumvalue = 2; repeated Option options = 3;
      SourceContext source_context = 4; Syntax syntax = 5; string edition = 6;
    }
    message EnumValue { string name = 1; int32 number = 2; repeated Option options = 3; }"""
)
SOURCES["google/protobuf/api.proto"] = (
    _OPENING
    + """type.proto"; import "google/protobuf/source_context.proto";
    message Api {
      string name = 1; repeated Method methods = 2; repeated Option options = 3; string version = 4;
      SourceContext source_context = 5; repeated Mixin mixins = 6; Syntax syntax = 7;
      string edition = 8;
    }
    message Method {
      string name = 1; string request_type_url = 2; bool request_streaming = 3;
      string response_type_url = 4; bool response_streaming = 5; repeated Option options = 6;
      Syntax syntax = 7; string edition = 8;
    }
    message Mixin { string name = 1; string root = 2; }"""
)


def built_in_type(full_name: str) -> Any:
    """tfwire's own class of one of Google's messages, or its kind of one of Google's enums."""
    if not full_name.startswith(_PACKAGE):
        return None
    found: Any = DECLARED.find(full_name)  # This imports the module that would have it.
    if found and is_built_in(found):
        return found
    for found in (well_known, vars(tf).get("descriptor")):
        for name in full_name.removeprefix(_PACKAGE).split("."):
            found = vars(found).get(name) if found else None
        if isinstance(found, type) and "__kind__" in vars(found):
            return enum_kind(found)
    return None


def standard_types(defined: Mapping[str, tuple[Node, Any]]) -> dict[Node, Any]:
    """Each unaltered copy of a well-known type in a schema, with tfwire's own class or kind."""
    names = (_PACKAGE + name for name in vars(well_known) if _PACKAGE + name in defined)
    same = {name: own for name in names if _is_same(defined[name][0], own := built_in_type(name))}
    if not all(name in same for name in _STRUCT_FAMILY):  # Each holds the others.
        same = {name: own for name, own in same.items() if name not in _STRUCT_FAMILY}
    return {defined[name][0]: own for name, own in same.items()}


def _is_same(node: Node, own: Any) -> bool:
    if isinstance(node, EnumNode):
        return {each.name: each.number for each in node.values} == getattr(own, "by_name", None)
    if not (isinstance(node, MessageNode) and isinstance(own, type)):
        return False
    if node.extension_ranges or node.messages or node.enums:
        return False
    return sorted(map(_as_written, node.fields)) == sorted(map(_as_declared, describe(own).fields))


def _as_written(field: FieldNode) -> tuple[Any, ...]:
    found, options = field.resolved, field.options
    held = describe(found).full_name if isinstance(found, type) else getattr(found, "full_name", "")
    is_plain = not field.label and (field.oneof or options["features.field_presence"] == "IMPLICIT")
    label = "" if is_plain else field.label or "optional"
    return (
        field.number,
        field.name,
        options["json_name"],
        held or found.name,
        label,
        field.key,
        field.oneof,
    )


def _as_declared(field: Field) -> tuple[Any, ...]:
    held = (
        describe(field.message).full_name if field.message else getattr(field.kind, "full_name", "")
    )
    label, key = "repeated" * field.repeated, field.key.name if field.key else ""
    return (
        field.number,
        field.name,
        field.json_name,
        held or field.kind.name,
        label,
        key,
        field.oneof or "",
    )
