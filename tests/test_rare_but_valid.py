"""Good input that was once refused or misread. The right results are model-labelled."""

import gzip
import io
import zlib
from array import array

import numpy as np
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

import tfwire
from tests import oracle
from tests.support import DATA, delimited, framed, read, run
from tfwire import DecodeError, EncodeError, example, tensor, tf
from tfwire.capture import read_frames
from tfwire.capture.containers import snappy
from tfwire.cluster import from_tf_config

FAULTS = DATA / "faults"
RECORDS = read("records/examples.tfrecord.gz")


def decoded(schema, name, hexed, *flags):
    return run("decode", "--schema", FAULTS / "schemas" / schema, "-t", name, *flags, stdin=hexed)


@pytest.mark.parametrize("name", ["small_window.tfrecord.z", "snappy.tfrecord"])
def test_other_compressions_of_records(name):
    assert run("info", FAULTS / "records" / name, "--json").documents[0]["messages"] == 3
    assert len(list(read_frames(read(f"faults/records/{name}"), "tfrecord"))) == 3


def test_snappys_elements():
    literal = b"\xf0\x63" + bytes(range(100))
    block = b"\xb2\x01" + literal + b"\x05\x02" + b"\xfe\x69\x00" + b"\x23\x01\0\0\0"
    start = bytes(range(100)) + b"bcbcb"
    assert snappy.decompress(block, 1000) == start + start[:64] + start[63:64] * 9
    for damaged in (block[:-1], block + b"\0a", b"\x04\x01\x09"):
        with pytest.raises(DecodeError, match="Snappy"):
            snappy.decompress(damaged, 1000)


@pytest.mark.parametrize("zeros", [1, 512, 200_000])
def test_gzip_with_zeros_after_it(zeros):
    data = gzip.compress(RECORDS, mtime=0) + bytes(zeros)
    assert run("decode", stdin=data).out == run("decode", stdin=RECORDS).out != ""


@pytest.mark.parametrize("data", [b"", gzip.compress(b"", mtime=0), zlib.compress(b"")])
@pytest.mark.parametrize("name", ["a.tfrecord", "train-00003-of-00004"])
def test_an_empty_shard_has_no_records(data, name, tmp_path):
    (tmp_path / name).write_bytes(data)
    for result in (
        run("decode", tmp_path / name),
        run("dump", "--framing", "tfrecord", stdin=data),
    ):
        assert (result.status, result.out, result.err) == (0, "", "")
    assert run("info", tmp_path / name, "--json").documents[0]["messages"] == 0
    assert "in 0 messages" in run("info", tmp_path / name).out


def test_an_empty_constant_of_strings(tmp_path):
    assert run("tensors", FAULTS / "graphs/empty_strings.pb", "-o", tmp_path / "w.npz").status == 0
    shapes = {name: each.shape for name, each in np.load(tmp_path / "w.npz").items()}
    assert shapes == {"zeros": (0,), "concat/axis": (), "Const": (3,)}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("stripped_defaults.meta", {"cls": "DT_INT64", "shape": "DT_INT32", "size": "DT_INT32"}),
        ("substr.pb", {"sub": "DT_STRING"}),
    ],
)
def test_the_dtypes_of_outputs(name, expected):
    (facts,) = run("info", FAULTS / "graphs" / name, "--json").documents
    assert {each["name"]: each["dtype"] for each in facts["outputs"]}.items() >= expected.items()


def test_an_op_that_is_not_known_has_no_dtype():
    node = tf.NodeDef(name="y", op="MyOwn", attr={"T": tf.AttrValue(type=1)})
    result = run("info", "-t", "GraphDef", "--json", stdin=tfwire.encode(tf.GraphDef(node=[node])))
    assert result.documents[0]["outputs"][0]["dtype"] is None


@pytest.mark.parametrize(
    "hexed",
    ["0a0b0a02686912051a030a0101", "0a0b0a090a0161120422020801", "0a0b0a090a016112041a021001"],
)
def test_an_example_that_holds_more_deep_inside(hexed):
    with pytest.raises(DecodeError, match="more than an Example"):
        list(example.read([bytes.fromhex(hexed)]))
    assert len(list(example.read([bytes.fromhex(hexed)], ignore_unknown=True))) == 1


def test_an_empty_array_has_its_own_kind():
    class Bfloat16:
        dtype = type("Dtype", (), {"kind": "V", "__str__": lambda _: "bfloat16"})()
        tolist = staticmethod(list)

    made = example.from_dict({"a": Bfloat16(), "b": array("f"), "c": np.zeros(0, "u1")}).features
    kinds = [tfwire.which_oneof(each, "kind") for each in made.feature.values()]
    assert kinds == ["float_list", "float_list", "int64_list"]


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([np.array([0.1, 0.2]), np.array([0.3, 0.4])], "DT_DOUBLE"),
        ([np.float64(0.1), 0.5], "DT_DOUBLE"),
        ([np.ones(2, "f4"), np.full(2, 0.1)], "DT_DOUBLE"),
        ([np.ones(1, "f2"), [0.25]], "DT_FLOAT"),
        ([np.ones(2, "u1")] * 2, "DT_UINT8"),
        ([np.int64(1), np.int64(2)], "DT_INT64"),
        ([np.uint64(5), 1], "DT_INT32"),
        ([array("d", [0.1])], "DT_DOUBLE"),
        ([1e-50, 1], "DT_DOUBLE"),
        ([0.5, 0.0], "DT_FLOAT"),
    ],
)
def test_make_narrows_nothing_by_itself(values, dtype):
    t = tensor.make(values)
    assert t.dtype.name == dtype and tensor.to_list(t) == np.array(values).tolist()


@pytest.mark.parametrize("names", [["a", "a.npy"], ["a.npy", "a"], ["a", "a.npy", "a.npy.npy"]])
def test_no_array_hides_behind_another(names):
    stream = io.BytesIO()
    used = tensor.write_npz(
        stream, [tensor.Named(n, "", tensor.make(i)) for i, n in enumerate(names)]
    )
    archive = np.load(io.BytesIO(stream.getvalue()))
    assert [archive[name] for name in used] == list(range(len(names)))


def test_tensors_of_another_framework():
    result = run("tensors", "--schema", FAULTS / "schemas/feed.proto", "-t", "Stop", stdin="0a0161")
    assert "none of TensorFlow's tensors" in result.err


def test_a_json_name_that_starts_with_an_at_sign():
    printed = decoded("at_names.proto", "M", "0a0178", "--json").out
    assert printed == '{"@timestamp":"x"}\n'
    assert decoded("at_names.proto", "M", printed).out == 'timestamp: "x"\n'


def test_a_schema_that_extends_the_options_needs_no_other_file():
    assert decoded("uses_descriptor.proto", "A", "0807").out == "id: 7\n"


def test_a_single_file_descriptor():
    assert decoded("one_file.fdp", "M", "0807").out == "id: 7\n"


def test_a_list_of_what_is_named_like_an_entry():
    assert decoded("like_an_entry.desc", "p.M", "12020805", "--json").out == '{"b":[{"z":5}]}\n'


def test_a_member_of_another_enum():
    for write in (tfwire.encode, tfwire.text.encode, tfwire.json.encode):
        with pytest.raises(
            EncodeError, match=r"expected a DataType or an int, got Code\.CANCELLED"
        ):
            write(tf.AttrValue(list=tf.AttrValue.ListValue(type=[tf.Code.CANCELLED])))
    assert tfwire.encode(tf.AttrValue(i=tf.Code.CANCELLED)) == b"\x18\x01"


def test_partial():
    assert decoded("feed.proto", "Feed", "0a021005", "--partial").out == "stop {\n  delay: 5\n}\n"
    refused = decoded("feed.proto", "Feed", "0a021005")
    assert refused.status == 1 and "stop[0].id" in refused.err and "--partial" in refused.err
    reading = "--schema", FAULTS / "schemas/feed.proto", "-t", "Feed"
    assert run("encode", *reading, "--partial", stdin="stop { delay: 5 }").raw.hex() == "0a021005"
    assert run("encode", *reading, stdin="stop { delay: 5 }").status == 1
    cls, data = tfwire.schema.load(reading[1]).message_type("Feed"), bytes.fromhex("0a021005")
    m = tfwire.decoder(cls, partial=True)(data)
    assert tfwire.encode(m, partial=True) == data and tfwire.salvage(data, cls, partial=True) == (
        m,
        None,
    )
    for spelling in (tfwire.text, tfwire.json):
        assert spelling.decode(spelling.encode(m), cls, partial=True) == m
        assert list(spelling.decode_each(spelling.encode(m), cls, partial=True)) == [m]
        with pytest.raises(DecodeError, match="required"):
            spelling.decode(spelling.encode(m), cls)


def test_an_item_with_a_high_number_and_a_default_with_a_surrogate_pair():
    assert decoded("rare.proto", "Item", "0a0161").out == 'face: "a"\n'
    schema = tfwire.schema.load(FAULTS / "schemas/rare.proto")
    item, bag = schema.message_type("Item"), schema.message_type("Set")
    assert tfwire.describe(item).by_name["face"].declared_default == "\U0001f600"
    m = bag(item=item(face="a"))
    assert tfwire.encode(m).hex() == "0b1080a8d6b9071a030a01610c"
    for spelling in (tfwire, tfwire.text, tfwire.json):
        assert spelling.decode(spelling.encode(m), bag) == m


@pytest.mark.parametrize(
    "source",
    [
        """edition = "2023";
        message M { repeated int32 a = 1 [features = { repeated_field_encoding: 2; }]; }""",
        """edition = "2023"; option features = { field_presence: IMPLICIT };
        message M { repeated int32 a = 1 [features = { repeated_field_encoding: EXPANDED }]; }""",
        """syntax = "proto3"; message M { option deprecated_legacy_json_field_conflicts = true;
        repeated int32 a = 1 [packed = false]; int32 b_c = 2; int32 bC = 3; }""",
        r'message M { repeated int32 a = 1; optional bytes b = 2 [default = "\ud83d\777"]; }',
    ],
    ids=range(4),
)
def test_valid_proto_files(source, tmp_path):
    (tmp_path / "a.proto").write_text(source)
    (tmp_path / "a.desc").write_bytes(oracle.compiled([tmp_path / "a.proto"], [tmp_path]))
    assert FileDescriptorSet.FromString((tmp_path / "a.desc").read_bytes()).file
    classes = [tfwire.schema.load(tmp_path / f"a.{e}").message_type("M") for e in ("proto", "desc")]
    defaults = [[f.declared_default for f in tfwire.describe(cls).fields] for cls in classes]
    assert defaults[0] == defaults[1]
    for cls in classes:
        m = tfwire.decode(b"\x08\x01\x08\x02\x10\x03\x18\x04", cls)
        assert tfwire.encode(m)[:4] == b"\x08\x01\x08\x02"
        assert tfwire.json.decode(tfwire.json.encode(m), cls) == m


def test_the_data_of_a_recv_buf_is_shown():
    extra = tf.Any(
        type_url="type.googleapis.com/tensorflow.RecvBufRespExtra", value=delimited(1, b"ab")
    )
    data = framed([tfwire.encode(tf.RecvBufResponse(transport_options=extra))])
    assert 'tensor_content: "ab"' in run("decode", "-t", "RecvBufResponse", stdin=data).out


@pytest.mark.parametrize("task", ['{"index": 0}', "{}", '{"type": "", "index": 0}'])
def test_a_task_with_no_type(task):
    config = f'{{"cluster": {{"worker": ["a:1"]}}, "task": {task}}}'
    result = run("cluster", "--check", stdin=config)
    assert result.status == 1 and "the task has no type" in result.err
    assert from_tf_config('{"cluster": {"worker": ["a:1"]}}').problems() == []
