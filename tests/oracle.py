"""A loaded schema, held against protoc's descriptors and Google's runtime."""

import random
import tempfile
from pathlib import Path

import grpc_tools
from google.protobuf import (
    descriptor_pb2,
    descriptor_pool,
    json_format,
    message_factory,
    text_format,
)
from grpc_tools import protoc

import tfwire
from tests import generate

BUNDLED = Path(grpc_tools.__file__).parent / "_proto"
SPECIAL = "type_url", "Timestamp(", "Duration(", "FieldMask(", "Value(", "Any("


def compiled(paths, include):
    """protoc's FileDescriptorSet, as bytes."""
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"-I{each}" for each in (*include, BUNDLED)]
        flags += ["--include_imports", f"--descriptor_set_out={folder}/set"]
        assert protoc.main(["protoc", *flags, *map(str, paths)]) == 0
        return Path(folder, "set").read_bytes()


def pool_of(data):
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(data).file:
        pool.Add(file)
    return pool


def kind_name(theirs):
    name = descriptor_pb2.FieldDescriptorProto.Type.Name(theirs.type)
    return name.removeprefix("TYPE_").lower()


def assert_same_descriptor(cls, pool):
    ours = tfwire.describe(cls)
    theirs = pool.FindMessageTypeByName(ours.full_name)
    others = {f.number: f for f in (*theirs.fields, *pool.FindAllExtensions(theirs))}
    assert ours.by_number.keys() == others.keys(), ours
    for field in ours.fields:
        other = others[field.number]
        if other.is_extension:
            assert field.extension == other.full_name
        else:
            assert (field.name, field.json_name) == (other.name, other.json_name)
        assert (field.packed, field.required) == (other.is_packed, other.is_required), field
        assert (field.has_presence, field.is_singular) == (
            other.has_presence,
            not other.is_repeated,
        )
        oneof = other.containing_oneof and other.containing_oneof.name
        assert field.oneof == oneof or (field.oneof is None and oneof.endswith("_" + other.name))
        assert field.declared_default == (other.default_value if other.has_default_value else None)
        if other.message_type and other.message_type.GetOptions().map_entry:
            key, other = other.message_type.fields
            assert field.key.name == kind_name(key)
        else:
            assert field.key is None
        assert ("group" if field.group else field.kind.name) == kind_name(other), field
        if field.message:
            assert tfwire.describe(field.message).full_name == other.message_type.full_name
        if field.enum:
            assert field.kind.by_name == {v.name: v.number for v in other.enum_type.values}
            assert field._is_closed == other.enum_type.is_closed


def assert_same_coding(m, pool):
    """Each of the three formats, in both directions."""
    cls = type(m)
    google = message_factory.GetMessageClass(
        pool.FindMessageTypeByName(tfwire.describe(m).full_name)
    )
    theirs = google.FromString(tfwire.encode(m))

    def ours(message):
        return tfwire.decode(message.SerializeToString(), cls)

    assert ours(theirs) == m and theirs.ByteSize() == len(tfwire.encode(m))
    assert ours(text_format.Parse(tfwire.text.encode(m), google(), descriptor_pool=pool)) == m
    assert tfwire.text.decode(text_format.MessageToString(theirs, descriptor_pool=pool), cls) == m
    try:
        printed = json_format.MessageToJson(theirs, descriptor_pool=pool)
        back = ours(json_format.Parse(printed, google(), descriptor_pool=pool))
    except (TypeError, ValueError, json_format.Error):  # A random Any or Timestamp has no JSON.
        assert any(word in repr(m) for word in SPECIAL)
        return
    assert tfwire.json.decode(printed, cls) == back
    if back == m:
        printed = tfwire.json.encode(m, drop_unknown=True)
        assert ours(json_format.Parse(printed, google(), descriptor_pool=pool)) == m


def check_against_google(paths, include, rounds=3):
    """From source and from protoc's set. Returns how many types there were."""
    data = compiled(paths, include)
    pool, rng = pool_of(data), random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "set").write_bytes(data)
        from_set = tfwire.schema.load(Path(folder, "set"))
    schema = tfwire.schema.load(*paths, include=[*include, BUNDLED])
    assert set(schema.names()) == set(from_set.names()) and schema.methods == from_set.methods
    for name in schema.names():
        assert_same_descriptor(from_set.message_type(name), pool)
        assert_same_descriptor(cls := schema.message_type(name), pool)
        for _ in range(rounds):
            assert_same_coding(generate.message(rng, cls, depth=2, unknown=False), pool)
    return len(schema.names())
