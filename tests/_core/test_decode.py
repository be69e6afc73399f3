import mmap
import tracemalloc

import pytest

import tfwire
from tests.support import BINARY, VECTORS, assert_same_values, delimited, google, nested, read
from tfwire import DecodeError, decode, encode, salvage
from tfwire.tf import (
    AttrValue,
    ClusterDef,
    DataType,
    FullTypeDef,
    GraphDebugInfo,
    GraphDef,
    JobDef,
    NodeDef,
    SavedModel,
    TensorProto,
)

Names = NodeDef.ExperimentalDebugInfo


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["name"])
def test_wire_vector(vector):
    data, cls = bytes.fromhex(vector["hex"]), tfwire.message_type(vector["type"])
    if vector["expect"] == "ok":
        assert encode(decode(data, cls), deterministic=True).hex() == vector["canonical"]
    else:
        with pytest.raises(DecodeError) as caught:
            decode(data, cls)
        assert 0 <= caught.value.offset < len(data)
        assert str(salvage(data, cls)[1]) == str(caught.value)


@pytest.mark.parametrize(("path", "name"), BINARY)
def test_real_file(path, name):
    data = read(path)
    m = decode(data, tfwire.message_type(name))
    assert_same_values(m, google(name).FromString(data))
    assert encode(m) == data


@pytest.mark.parametrize(
    ("hexed", "cls", "path", "offset", "text"),
    [
        (
            "0a090a016112044e6f",
            GraphDef,
            "node[0]",
            0,
            "node[0] at offset 0 declares 9 bytes and 7 remain",
        ),
        ("0a01610a0564656e", Names, "original_node_names[1]", 3, "(2 short)"),
        ("0a04636166e9", Names, "original_node_names[0]", 0, "UTF-8 (byte 3 of it is 0xe9)"),
        ("0a000a03120508", ClusterDef, "job[1].tasks", 4, "declares 5 bytes and 1 remains"),
        (
            "0a000a0712050801120561"[:18] + "1205",
            ClusterDef,
            "job[1].tasks",
            8,
            "the value in job[1].tasks",
        ),
        ("0a0a2a080a015412033a0508", GraphDef, "node[0].attr['T'].shape", 9, "declares 5"),
        ("2a0812033a05080a0154", NodeDef, "attr[''].shape", 4, "declares 5"),
        ("2a060a015412014f", NodeDef, "attr['T']", 7, "the tag in attr['T'] at offset 7"),
        ("12014f", JobDef, "tasks", 2, "invalid wire type 7"),
        ("0a024a05", ClusterDef, "job[0]", 2, "field 9 in job[0] at offset 2"),
        ("0a0080", ClusterDef, "", 2, "the field at offset 2 is cut off inside its tag"),
        ("3a0180", TensorProto, "int_val", 0, "cut off inside its last varint"),
        ("3a0b" + "80" * 10 + "01", TensorProto, "int_val", 0, "more than 10 bytes"),
        ("38013880", TensorProto, "int_val[1]", 2, "cut off inside its varint"),
        ("2500", AttrValue, "f", 0, "needs 4 bytes and 1 remains"),
    ],
)
def test_error_says_where_and_why(hexed, cls, path, offset, text):
    with pytest.raises(DecodeError) as caught:
        decode(bytes.fromhex(hexed), cls)
    assert (caught.value.path, caught.value.offset) == (path, offset)
    assert text in str(caught.value)


def test_depth_limit():
    assert encode(decode(nested(100), FullTypeDef)) == nested(100)
    assert encode(decode(nested(150), FullTypeDef, max_depth=150)) == nested(150)
    for data, limit in [(nested(101), 100), (nested(1), 0)]:
        with pytest.raises(DecodeError, match="depth limit") as caught:
            decode(data, FullTypeDef, max_depth=limit)
        assert len(str(caught.value)) < 300
    with pytest.raises(DecodeError, match="depth limit"):
        decode(b"\x3a\0", NodeDef, max_depth=0)
    with pytest.raises(DecodeError, match="Python's stack"):
        decode(nested(5000), FullTypeDef, max_depth=10**6)
    with pytest.raises(ValueError, match="negative"):
        decode(b"", FullTypeDef, max_depth=-1)


def test_a_remembered_message_still_meets_the_depth_limit():
    shallow = delimited(2, nested(10)) * 200
    deep = nested(10)
    for _ in range(91):
        deep = delimited(2, deep)
    with pytest.raises(DecodeError, match="depth limit"):
        decode(shallow + deep, FullTypeDef)


@pytest.mark.parametrize("kind", [bytes, bytearray])
def test_size_limit(kind):
    assert decode(kind(b"\n\0"), ClusterDef, max_size=2).job
    with pytest.raises(DecodeError, match="size limit of 1 bytes"):
        decode(kind(b"\n\0"), ClusterDef, max_size=1)
    assert "size limit" in str(salvage(kind(b"\n\0"), ClusterDef, max_size=1)[1])


def test_every_kind_of_buffer(tmp_path):
    data = read("tiny/saved_model.pb")
    (tmp_path / "m").write_bytes(data)
    spread = bytes(byte for each in data for byte in (each, 0))
    with (
        open(tmp_path / "m", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        for only in (None, ["meta_graphs.graph_def.node"]):
            expected = decode(data, SavedModel, only=only)
            for buffer in (bytearray(data), memoryview(data), memoryview(spread)[::2], mapped):
                assert repr(decode(buffer, SavedModel, only=only)) == repr(expected)


def test_names_from_a_map_or_a_view(tmp_path):
    data = encode(Names(original_node_names=["n" * 20] * 2000))
    (tmp_path / "m").write_bytes(data)
    with (
        open(tmp_path / "m", "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        assert decode(mapped, Names) == decode(memoryview(data), Names) == decode(data, Names)


@pytest.mark.parametrize(
    "call",
    [
        lambda: decode("0a00", ClusterDef),
        lambda: decode(b"", dict),
        lambda: decode(b"", ClusterDef()),
        lambda: decode(b"", "ClusterDef"),
        lambda: decode(b"", ClusterDef, only="job"),
        lambda: tfwire.decoder(ClusterDef, only="job"),
    ],
)
def test_wrong_arguments(call):
    with pytest.raises(TypeError):
        call()


def test_enums_are_open():
    assert decode(b"\x08\x01", TensorProto).dtype is DataType.DT_FLOAT
    assert type(decode(b"\x08\x63", TensorProto).dtype) is int


def test_no_two_values_share_a_mutable_object():
    def mutables(value):
        if isinstance(value, tfwire.Message):
            children = [getattr(value, f.attribute) for f in tfwire.describe(value).fields]
        elif isinstance(value, (list, dict)):
            children = value.values() if isinstance(value, dict) else value
        else:
            return
        yield id(value)
        for child in children:
            yield from mutables(child)

    both = [decode(read("mobilenetv2/saved_model.pb"), SavedModel)]
    both.append(decode(read("legacy/tf2.4.4/debug/saved_model_debug_info.pb"), GraphDebugInfo))
    ids = list(mutables(both))
    assert len(ids) == len(set(ids)) > 30000


def test_unknown_fields_of_a_recurring_message_are_gathered_as_bytes():
    node = decode(b"\x32\x02\x48\x01" * 5000, NodeDef)
    assert node.experimental_debug_info.unknown_fields == b"\x48\x01" * 5000
    assert type(node.experimental_debug_info.unknown_fields) is bytes
    graph = decode(delimited(1, b"\x48\x01\x0a\x00" * 200) * 9, GraphDef)
    assert {type(node.unknown_fields) for node in graph.node} == {bytes}


class TestOnly:
    def test_reads_just_those_paths(self):
        data = read("graphs/tiny_frozen.pb") + b"\xf8\x01\x01"
        whole = decode(data, GraphDef)
        expected = GraphDef(node=[NodeDef(name=n.name, op=n.op) for n in whole.node])
        assert decode(data, GraphDef, only=["node.name", "node.op"]) == expected
        assert tfwire.decoder(GraphDef, only=iter(["node.name", "node.op"]))(data) == expected
        for paths in (["node", "node.name"], ["node.name", "node"]):
            assert decode(data, GraphDef, only=paths) == GraphDef(node=whole.node)
        assert decode(data, GraphDef, only=[]) == GraphDef()

    def test_goes_through_a_map_to_its_values(self):
        node = NodeDef(name="n", attr={"T": AttrValue(type=1), "s": AttrValue(s=b"x")})
        assert decode(encode(node), NodeDef, only=["attr.s"]).attr == {
            "T": AttrValue(),
            "s": AttrValue(s=b"x"),
        }

    @pytest.mark.parametrize("later", ["120173", "2801"])
    def test_a_skipped_member_still_takes_its_oneof(self, later):
        assert decode(bytes.fromhex("1801" + later), AttrValue, only=["i"]).i is None

    @pytest.mark.parametrize("access", [mmap.ACCESS_READ, mmap.ACCESS_COPY])
    def test_a_large_map_is_left_as_it_was(self, tmp_path, access):
        (tmp_path / "m").write_bytes(encode(TensorProto(dtype=1, tensor_content=bytes(9 << 20))))
        with open(tmp_path / "m", "rb") as file, mmap.mmap(file.fileno(), 0, access=access) as data:
            if access == mmap.ACCESS_COPY:
                data[1] = 2
            for _ in range(2):
                assert decode(data, TensorProto, only=["dtype"]).dtype == 1 + (
                    access == mmap.ACCESS_COPY
                )

    def test_damage_in_what_is_skipped_is_named(self):
        with pytest.raises(DecodeError, match="node at offset 0 declares 9"):
            decode(b"\n\x09", GraphDef, only=["version"])

    @pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
    def test_copies_nothing_else(self, kind):
        weights = AttrValue(tensor=TensorProto(tensor_content=bytes(4 << 20)))
        data = kind(encode(GraphDef(node=[NodeDef(name="w", attr={"value": weights})])))
        tracemalloc.start()
        graph = decode(data, GraphDef, only=["node.name", "node.attr.tensor.dtype"])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert graph.node[0].name == "w" and peak < 1 << 20

    @pytest.mark.parametrize(
        ("path", "reason"), [("node.nmae", "did you mean 'name'"), ("version.x", "no fields")]
    )
    def test_bad_path(self, path, reason):
        with pytest.raises(ValueError, match=reason):
            decode(b"", GraphDef, only=[path])


class TestSalvage:
    @pytest.mark.parametrize(
        ("hexed", "expected"),
        [
            ("0a01610a0564656e", Names(original_node_names=["a"])),
            ("0a090a016112044e6f", GraphDef(node=[NodeDef(name="a")])),
            ("0a060a01611201ff0a00", GraphDef(node=[NodeDef(name="a")])),
            ("0a01771207080112036162", JobDef(name="w")),
            ("0a01771209080112016108", JobDef(name="w", tasks={1: "a"})),
            ("2a090a015412050a031a01", NodeDef(attr={"T": AttrValue(list=AttrValue.ListValue())})),
            ("18013a051801", AttrValue(shape=tfwire.tf.TensorShapeProto(unknown_rank=True))),
            ("3a0501029601", TensorProto(int_val=[1, 2, 150])),
            ("2a080000803f0000", TensorProto(float_val=[1.0])),
            (
                "32030a016132090a0162",
                NodeDef(experimental_debug_info=Names(original_node_names=["a", "b"])),
            ),
        ],
    )
    def test_goes_down_to_the_innermost_field(self, hexed, expected):
        m, error = salvage(bytes.fromhex(hexed), type(expected))
        assert m == expected and isinstance(error, DecodeError)

    def test_whole_bytes_have_no_error(self):
        assert salvage(b"\n\0", ClusterDef) == (ClusterDef(job=[JobDef()]), None)

    def test_each_cut_of_a_real_graph_keeps_all_the_nodes_before_it(self):
        data = read("legacy/tf1.15.5/runtime_graph.pb")
        whole = decode(data, GraphDef)
        ends = [field.end for field in tfwire.wire.scan(data) if field.number == 1]
        for cut in range(len(data)):
            complete = sum(end <= cut for end in ends)
            nodes = salvage(data[:cut], GraphDef)[0].node
            assert nodes[:complete] == whole.node[:complete] and len(nodes) <= complete + 1

    def test_keeps_all_the_levels_within_the_limit(self):
        m, error = salvage(nested(120), FullTypeDef)
        assert encode(m) == nested(100) and "depth" in str(error)
