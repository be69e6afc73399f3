"""The messages of Google's conformance suite, which use every kind in every way.

Their fields are so regular that they are declared in loops, through tfwire's public declarations.
"""

from enum import IntEnum

import tfwire
from tfwire import BYTES, INT32, INT64, STRING, Message, field, mapping, message, repeated
from tfwire.tf import Any

NUMBERS = (
    "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 float double bool"
)
NUMBERS = {name: getattr(tfwire, name.upper()) for name in NUMBERS.split()}
SCALARS = NUMBERS | {"string": STRING, "bytes": BYTES}
ODD_NAMES = """fieldname1 field_name2 _field_name3 field__name4_ field0name5 field_0_name6
    fieldName7 FieldName8 field_Name9 Field_Name10 FIELD_NAME11 FIELD_name12 __field_name13
    __Field_name14 field__name15 field__Name16 field_name17__ Field_name18__"""
WRAPPERS = "Bool Int32 Int64 UInt32 UInt64 Float Double String Bytes"

NestedEnum = IntEnum("NestedEnum", {"FOO": 0, "BAR": 1, "BAZ": 2, "NEG": -1})
ForeignEnum = IntEnum("ForeignEnum", {"FOREIGN_FOO": 0, "FOREIGN_BAR": 1, "FOREIGN_BAZ": 2})
AliasedEnum = IntEnum(
    "AliasedEnum", {"ALIAS_FOO": 0, "ALIAS_BAR": 1, "ALIAS_BAZ": 2, "MOO": 2, "moo": 2, "bAz": 2}
)
NullValue = IntEnum("NullValue", {"NULL_VALUE": 0})


def declare(full_name, fields, **options):
    # Python does not mangle `__field_name13` in a class whose name is all underscores.
    cls = type("_", (Message,), {**fields, "__annotations__": dict.fromkeys(fields, "object")})
    return message(full_name, **options)(cls)


def common_fields(full_name, itself, **options):
    nested = {"a": field(1, INT32), "corecursive": field(2, itself)}
    nested = declare(f"{full_name}.NestedMessage", nested, **options)
    foreign = declare(f"{full_name}Foreign", {"c": field(1, INT32)}, **options)
    named = {"nested_message": nested, "foreign_message": foreign}
    named |= {"nested_enum": NestedEnum, "foreign_enum": ForeignEnum}
    singles = dict(zip([*range(1, 16), 18, 19, 21, 22], (SCALARS | named).items(), strict=True))
    singles |= {24: ("string_piece", STRING), 25: ("cord", STRING)}

    fields = {"recursive_message": field(27, itself)}
    for number, (name, kind) in singles.items():
        fields[f"optional_{name}"] = field(number, kind)
        fields[f"repeated_{name}"] = repeated(number + 30, kind)
    for index, (name, kind) in enumerate((NUMBERS | {"nested_enum": NestedEnum}).items()):
        fields[f"packed_{name}"] = repeated(75 + index, kind, packed=True)
        fields[f"unpacked_{name}"] = repeated(89 + index, kind, packed=False)
    for number, (name, kind) in enumerate((SCALARS | named).items(), 56):
        key = "int32" if name in ("float", "double") else name if name in NUMBERS else "string"
        fields[f"map_{key}_{name}"] = mapping(number, SCALARS[key], kind)
    members = "uint32 nested_message string bytes bool uint64 float double enum"
    for number, name in enumerate(members.split(), 111):
        kind = (SCALARS | named).get(name, NestedEnum)
        fields[f"oneof_{name}"] = field(number, kind, oneof="oneof_field")
    for number, name in enumerate(ODD_NAMES.split(), 401):
        fields[name] = field(number, INT32)
    return fields, nested


def well_known_fields():
    """As ordinary messages: tfwire has no special JSON form for any of them but Any."""

    def google(name, **fields):
        return declare(f"google.protobuf.{name}", fields)

    fields = {}
    for index, name in enumerate(WRAPPERS.split()):
        wrapper = google(f"{name}Value", value=field(1, SCALARS[name.lower()]))
        fields[f"optional_{name.lower()}_wrapper"] = field(201 + index, wrapper)
        fields[f"repeated_{name.lower()}_wrapper"] = repeated(211 + index, wrapper)
    struct = google("Struct", fields=mapping(1, STRING, lambda: value))
    values = google("ListValue", values=repeated(1, lambda: value))
    kinds = {"null": NullValue, "number": tfwire.DOUBLE, "string": STRING, "bool": tfwire.BOOL}
    kinds = enumerate((kinds | {"struct": struct, "list": values}).items(), 1)
    value = google(
        "Value", **{f"{name}_value": field(n, k, oneof="kind") for n, (name, k) in kinds}
    )
    mask = google("FieldMask", paths=repeated(1, STRING))
    for name, cls, single, several in [
        ("duration", google("Duration", seconds=field(1, INT64), nanos=field(2, INT32)), 301, 311),
        (
            "timestamp",
            google("Timestamp", seconds=field(1, INT64), nanos=field(2, INT32)),
            302,
            312,
        ),
        ("struct", struct, 304, 324),
        ("any", Any, 305, 315),
        ("value", value, 306, 316),
        ("empty", google("Empty"), 308, 318),
    ]:
        fields[f"optional_{name}"] = field(single, cls)
        fields[f"repeated_{name}"] = repeated(several, cls)
    return fields | {
        "optional_field_mask": field(303, mask),
        "repeated_fieldmask": repeated(313, mask),
        "repeated_list_value": repeated(317, values),
        "optional_null_value": field(307, NullValue),
        "oneof_null_value": field(120, NullValue, oneof="oneof_field"),
    }


def proto3(well_known):
    name = "protobuf_test_messages.proto3.TestAllTypesProto3"
    fields, _ = common_fields(name, lambda: cls)
    fields["optional_aliased_enum"] = field(23, AliasedEnum)
    cls = declare(name, fields | well_known, reserved=("reserved_field",))
    return cls


def proto2():
    """Groups, extensions and the MessageSet are left out, and so are kept as unknown fields."""
    name = "protobuf_test_messages.proto2.TestAllTypesProto2"
    fields, nested = common_fields(name, lambda: cls, proto2=True)
    fields["map_int32_nested_message"] = mapping(103, INT32, nested)
    fields["map_int32_bool"] = mapping(104, INT32, tfwire.BOOL)
    for number, (kind_name, kind) in enumerate(SCALARS.items(), 241):
        fields[f"default_{kind_name}"] = field(number, kind)
    cls = declare(name, fields, proto2=True)
    return cls
