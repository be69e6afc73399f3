"""Branches that ordinary inputs never decide."""

import pytest

import tfwire
from tests.support import DATA, delimited, run
from tfwire import DecodeError, cluster, tf
from tfwire.schema import SchemaError, loads
from tfwire.scrub.usage import used_nodes


def test_a_lazy_packed_list_that_ends_inside_a_varint():
    with pytest.raises(DecodeError, match="cut off inside its last varint"):
        tfwire.decode(delimited(7, b"\x81\1" * 1000 + b"\x81"), tf.TensorProto)


@pytest.mark.parametrize("length", [1, 20])
def test_json_quotes_only_integers_of_64_bits(length):
    m = tf.TensorProto(uint32_val=[7] * length, uint64_val=[7] * length)
    assert tfwire.json.to_dict(m) == {"uint32Val": [7] * length, "uint64Val": ["7"] * length}
    cls = loads("syntax = 'proto3'; message M { uint32 a = 1; }").message_type("M")
    assert tfwire.json.encode(cls(a=7)) == '{"a":7}'


@pytest.mark.parametrize(
    "field", ["repeated E e = 1;", "optional E e = 1;", "map<int32, E> e = 1;"]
)
def test_proto3_cannot_hold_a_closed_enum(field):
    new = f"syntax = 'proto3'; import 'old'; message M {{ {field} }}"
    with pytest.raises(SchemaError, match="closed enum"):
        loads({"old": "enum E { A = 0; }", "new": new})


def test_a_cluster_after_a_server_is_not_that_servers():
    def jobs(name):
        return tf.ClusterDef(job=[tf.JobDef(name=name)])

    @tfwire.message("edge.Both")
    class Both(tfwire.Message):
        server: tf.ServerDef = tfwire.field(1, tf.ServerDef)
        other: tf.ClusterDef = tfwire.field(2, tf.ClusterDef)

    found = cluster.find(
        Both(server=tf.ServerDef(cluster=jobs("a"), job_name="a"), other=jobs("b"))
    )
    assert [each.job_name for each in found] == ["a", None]


def test_a_captured_constant_is_used():
    nodes = [tf.NodeDef(name=name, op="Const") for name in "ab"]
    objects = tf.SavedObjectGraph(nodes=[tf.SavedObject(constant=tf.SavedConstant(operation="a"))])
    meta = tf.MetaGraphDef(graph_def=tf.GraphDef(node=nodes), object_graph_def=objects)
    assert used_nodes(meta) == {("", "a")}


def test_a_broken_checkpoint_stops_all_but_a_named_constant(tmp_path):
    (tmp_path / "variables").mkdir()
    (tmp_path / "variables/variables.index").write_text("a pointer")
    model = DATA / "faults/models/two_tower/saved_model.pb"
    (tmp_path / model.name).write_bytes(model.read_bytes())
    assert run("tensors", tmp_path, "num_shards").status == 0
    for arguments in ([tmp_path], [tmp_path / "variables", "num_shards"], [tmp_path, "kernel"]):
        result = run("tensors", *arguments)
        assert result.status == 1 and "index cannot be read" in result.err


def test_an_npz_is_not_written_to_a_terminal():
    result = run("tensors", DATA / "graphs/frozen_dense.pb", "-o", "-", terminal=True)
    assert (result.status, result.raw) == (2, b"")
