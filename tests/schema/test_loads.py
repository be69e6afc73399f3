"""Schemas that are in memory, and descriptor.proto."""

import pickle
import zipfile

import pytest
from google.protobuf import descriptor_pb2

import tfwire
from tests import oracle
from tests.support import ROOT, run
from tests.test_embedding import output
from tfwire import decode, describe
from tfwire.schema import SchemaError, loads
from tfwire.tf import descriptor

P3 = 'syntax = "proto3";\n'
FILES = {
    "acme/a.proto": P3 + "package acme; import 'acme/b.proto'; message A { B b = 1; }",
    "acme/b.proto": P3 + "package acme; message B { int32 n = 1; }"
    "service S { rpc Watch(B) returns (stream B); }",
}


def check(schema):
    m = decode(b"\n\2\x08\7", schema.message_type("A"))
    assert m.b.n == 7 and pickle.loads(pickle.dumps(m)) == m
    method = schema.methods["/acme.S/Watch"]
    assert (method.request_streams, method.response_streams) == (False, True)


def test_from_text():
    text = P3 + "import 'google/protobuf/duration.proto'; message A { int32 n = 1; }"
    for source in (
        text,
        text.encode(),
        "\ufeff" + text.replace("\n", "\r\n"),
        bytearray(text.encode()),
    ):
        assert decode(b"\x08\7", loads(source).message_type("A")).n == 7


def test_from_a_zip(tmp_path):
    check(loads(FILES))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in FILES.items():
            archive.writestr("protos/" + name, text)
        check(loads({name: archive.read(name) for name in archive.namelist()}))


def test_from_descriptors(tmp_path):
    (tmp_path / "acme").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    data = oracle.compiled([tmp_path / "acme/a.proto"], [tmp_path])
    files = [f.SerializeToString() for f in descriptor_pb2.FileDescriptorSet.FromString(data).file]
    check(loads(data))
    check(loads(files[::-1]))
    assert list(loads(files[0]).names()) == ["acme.B"]
    with pytest.raises(SchemaError, match=r"'acme/b\.proto' was not found"):
        loads(files[1])


def test_no_file_is_opened(tmp_path, monkeypatch):
    (tmp_path / "b.proto").write_text("message B {}")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SchemaError, match=r"'b\.proto' was not found"):
        loads("import 'b.proto'; message A { optional B b = 1; }")


def test_a_feature_with_an_unknown_value_is_refused():
    file = descriptor.FileDescriptorProto(
        name="a", syntax="editions", edition=descriptor.Edition(1000)
    )
    file.options = descriptor.FileOptions(features=descriptor.FeatureSet())
    file.options.features.unknown_fields = b"\x08\x09"
    with pytest.raises(SchemaError, match="field_presence"):
        loads(tfwire.encode(file))


def test_descriptor_proto_is_googles():
    def check_all(scope):
        for cls in vars(scope).values():
            if (
                isinstance(cls, type)
                and "__descriptor__" in vars(cls)
                and cls is not tfwire.Message
            ):
                yield cls
                yield from check_all(cls)

    pool = oracle.pool_of(oracle.compiled(["google/protobuf/descriptor.proto"], []))
    classes = list(check_all(descriptor))
    for cls in classes:
        ours, theirs = describe(cls), pool.FindMessageTypeByName(describe(cls).full_name)
        assert tfwire.message_type(ours.full_name) is cls
        if len(ours.fields) == len(theirs.fields):  # A newer protoc may have more.
            oracle.assert_same_descriptor(cls, pool)
    assert len(classes) > 30


def test_a_schema_may_hold_descriptors_messages_and_enums():
    schema = loads(
        """import "google/protobuf/descriptor.proto";
        extend google.protobuf.FieldOptions { optional Rule rule = 1159; }
        message Rule {
          optional google.protobuf.FieldDescriptorProto.Type type = 1 [default = TYPE_BOOL];
          optional google.protobuf.FileDescriptorSet set = 2;
        }"""
    )
    rule = tfwire.text.decode(
        "type: TYPE_BYTES set { file { name: 'a' } }", schema.message_type("Rule")
    )
    assert tfwire.encode(rule) == b"\x08\x0c\x12\5\n\3\n\1a"
    assert describe(rule).by_name["type"].declared_default == 8


def test_descriptor_proto_is_loaded_only_when_needed():
    code = f"""
import tfwire
tfwire.schema.load({str(ROOT / "docs/examples/shop.proto")!r}).message_type("Order")
tfwire.schema.loads('import "google/protobuf/descriptor.proto"; message A {{}}').message_type("A")
print("tfwire.tf.descriptor" in sys.modules)"""
    assert output(code, ROOT / "src") == "False\n"
    assert (
        run("decode", "-t", "FileDescriptorSet", stdin=b"0a030a0161").out
        == 'file {\n  name: "a"\n}\n'
    )
