"""Every declaration, held against TensorFlow 2.21's own descriptors."""

import dataclasses
import sys
import typing

import pytest
from google.protobuf.descriptor_pb2 import FieldDescriptorProto

import tfwire
from tests.declared import ALL
from tests.support import POOL, table
from tfwire import tf
from tfwire._core.descriptors.registry import DECLARED, is_built_in
from tfwire.tf.methods import PATHS, method_types

PYTHON_TYPES = {"string": str, "bytes": bytes, "bool": bool, "float": float, "double": float}


def test_every_declared_message_is_checked_here():
    declared = {cls for cls in map(DECLARED.find, DECLARED.names()) if is_built_in(cls)}
    googles = {"tfwire.tf.well_known", "tfwire.tf.descriptor"}  # The schemas' tests have these.
    googles.add("tfwire.tf.google_rpc")  # The calls' tests have this.
    assert {cls.__module__ for cls in declared - set(ALL)} <= googles


def kind_name(theirs):
    return FieldDescriptorProto.Type.Name(theirs.type).removeprefix("TYPE_").lower()


@pytest.mark.parametrize("cls", ALL, ids=lambda cls: cls.__qualname__)
def test_declaration(cls):
    ours = tfwire.describe(cls)
    theirs = POOL.FindMessageTypeByName(ours.full_name)
    assert ours.full_name == f"{theirs.file.package}.{cls.__qualname__}"
    assert tfwire.message_type(ours.full_name) is cls
    assert dataclasses.is_dataclass(cls) and vars(cls()) == {}
    assert cls.__doc__.endswith(".") and "\n" not in cls.__doc__
    assert {f.name: f.number for f in ours.fields} == {f.name: f.number for f in theirs.fields}
    for field in ours.fields:
        other = theirs.fields_by_name[field.name]
        assert (field.json_name, field.packed) == (other.json_name, other.is_packed)
        assert (field.has_presence, field.is_singular) == (
            other.has_presence,
            not other.is_repeated,
        )
        oneof = other.containing_oneof and other.containing_oneof.name
        assert field.oneof == (None if oneof == f"_{field.name}" else oneof)
        if other.message_type and other.message_type.GetOptions().map_entry:
            key, other = other.message_type.fields
            assert field.key.name == kind_name(key)
        else:
            assert field.key is None
        assert field.kind.name == kind_name(other)
        if field.message:
            assert tfwire.describe(field.message).full_name == other.message_type.full_name
        if field.enum:
            assert other.enum_type.full_name.endswith("." + field.enum.__qualname__)
            assert field.enum.__members__ == {v.name: v.number for v in other.enum_type.values}
        # Not `get_type_hints`, which takes AttrValue's field `list` for the builtin.
        annotation = eval(cls.__annotations__[field.attribute], vars(sys.modules[cls.__module__]))
        assert annotation == expected_annotation(field)


def expected_annotation(field):
    one = field.message or (
        field.enum | int if field.enum else PYTHON_TYPES.get(field.kind.name, int)
    )
    if field.key:
        return dict[PYTHON_TYPES.get(field.key.name, int), one]
    return list[one] if field.repeated else one | None if field.has_presence else one


def test_annotations_resolve_for_other_tools():
    assert typing.get_type_hints(tf.JobDef)["tasks"] == dict[int, str]


def test_every_top_level_name_is_exported():
    tops = {cls.__qualname__.partition(".")[0] for cls in ALL}
    enums = {f.enum.__qualname__ for cls in ALL for f in tfwire.describe(cls).fields if f.enum}
    assert set(dir(tf)) == tops | {name for name in enums if "." not in name}
    assert all(getattr(tf, name).__name__ == name for name in dir(tf))
    assert tf.eager.CreateContextRequest(async_=True).async_


def test_which_names_are_both_top_level_and_nested():
    """Lazy lookup by a short name rests on this."""
    nested = {part for cls in ALL for part in cls.__qualname__.split(".")[1:]}
    assert nested & set(dir(tf)) == set(tf._ALSO_NESTED)


def test_methods():
    rows = table("grpc/all-methods.tsv")
    assert [row["path"] for row in rows] == PATHS
    for row in rows:
        names = [tfwire.describe(cls).full_name for cls in method_types(row["path"])]
        assert names == [row["request"], row["response"]]


def test_lookup_by_name():
    assert tfwire.message_type("StackTrace") is tf.GraphDebugInfo.StackTrace
    assert tfwire.message_type(".tensorflow.ListValue") is tf.ListValue
    assert tfwire.message_type("AttrValue.ListValue") is tf.AttrValue.ListValue
    for name, reason in [
        ("ListValue", "could be .*AttrValue.ListValue or tensorflow.ListValue"),
        ("Experimental", "could be tensorflow.ConfigProto.Experimental or"),
        ("graphdef", "did you mean 'GraphDef'"),
        ("Def", "no message is called"),
    ]:
        with pytest.raises(ValueError, match=reason):
            tfwire.message_type(name)
