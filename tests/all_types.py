"""Messages that use every kind in every way, laid out as those of Google's conformance suite are.

Their fields are so regular that they are declared in loops, through tfwire's public declarations.
"""

from enum import IntEnum

import tfwire
from tfwire import BYTES, INT32, STRING, Message, field, mapping, message, repeated

NUMBERS = (
    "int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 float double bool"
)
NUMBERS = {name: getattr(tfwire, name.upper()) for name in NUMBERS.split()}
SCALARS = NUMBERS | {"string": STRING, "bytes": BYTES}
ODD_NAMES = """fieldname1 field_name2 _field_name3 field__name4_ field0name5 field_0_name6
    fieldName7 FieldName8 field_Name9 Field_Name10 FIELD_NAME11 FIELD_name12 __field_name13
    __Field_name14 field__name15 field__Name16 field_name17__ Field_name18__"""

NestedEnum = IntEnum("NestedEnum", {"FOO": 0, "BAR": 1, "BAZ": 2, "NEG": -1})
ForeignEnum = IntEnum("ForeignEnum", {"FOREIGN_FOO": 0, "FOREIGN_BAR": 1, "FOREIGN_BAZ": 2})
AliasedEnum = IntEnum(
    "AliasedEnum", {"ALIAS_FOO": 0, "ALIAS_BAR": 1, "ALIAS_BAZ": 2, "MOO": 2, "moo": 2, "bAz": 2}
)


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


def proto3():
    name = "every_kind.proto3.TestAllTypesProto3"
    fields, _ = common_fields(name, lambda: cls)
    fields["optional_aliased_enum"] = field(23, AliasedEnum)
    cls = declare(name, fields, reserved=("reserved_field",))
    return cls


def proto2():
    """Groups, extensions and the MessageSet are left out, and so are kept as unknown fields."""
    name = "every_kind.proto2.TestAllTypesProto2"
    fields, nested = common_fields(name, lambda: cls, proto2=True)
    fields["map_int32_nested_message"] = mapping(103, INT32, nested)
    fields["map_int32_bool"] = mapping(104, INT32, tfwire.BOOL)
    for number, (kind_name, kind) in enumerate(SCALARS.items(), 241):
        fields[f"default_{kind_name}"] = field(number, kind)
    cls = declare(name, fields, proto2=True)
    return cls
