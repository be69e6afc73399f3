import shutil

import pytest

import tfwire
from tests.support import DATA, read, run
from tfwire import decode, encode, walk
from tfwire.tensor import make
from tfwire.tf import AttrValue, GraphDef, NodeDef, SavedModel, TensorProto


def facts(*arguments, **options):
    return run("info", *arguments, "--json", **options).documents[0]


def test_a_frozen_graphs_ends():
    graph = facts(DATA / "graphs/frozen_dense.pb")
    assert [each["op"] for each in graph["inputs"]] == ["Placeholder"]
    assert [(each["op"], each["dtype"]) for each in graph["outputs"]] == [("Identity", "DT_FLOAT")]
    assert facts(DATA / "tiny")["weights"]["variable_values"] == 30


def test_paths_are_listed_and_can_be_rewritten():
    value = AttrValue(tensor=make(["/home/me/vocab.txt"]))
    graph = GraphDef(node=[NodeDef(name="a/b/c", op="Const", attr={"value": value})])
    assert facts("-t", "GraphDef", stdin=encode(graph))["paths"] == ["/home/me/vocab.txt"]
    graph = decode(encode(graph), GraphDef)
    for path, tensor in walk(graph, TensorProto):
        assert path == "node[0].attr['value'].tensor"
        tensor.string_val = [b"vocab.txt"]
    assert facts("-t", "GraphDef", stdin=encode(graph))["paths"] == []
    assert facts(DATA / "tiny")["paths"] == []


def test_records():
    examples = facts(DATA / "records/examples.tfrecord")
    assert examples["messages"] == 21
    assert len({each["kind"] for each in examples["features"].values()} - {None}) == 3
    assert "steps 0 to" in run("info", DATA / "records/events.out.tfevents").out


def test_a_serving_folder_leads_to_its_newest_version(tmp_path):
    shutil.copytree(DATA / "tiny", tmp_path / "10")
    shutil.copytree(DATA / "legacy/tf2.4.4", tmp_path / "9")
    shown = run("info", tmp_path)
    assert "2.21.0" in shown.out and "version 10" in shown.err


def test_a_graph_is_piped_out_of_a_model():
    graph = decode(read("tiny/saved_model.pb"), SavedModel).meta_graphs[0].graph_def
    shown = run("decode", DATA / "tiny", "--at", "meta_graphs[0].graph_def").out
    assert decode(run("encode", stdin=shown).raw, GraphDef) == graph
    assert run("decode", DATA / "tiny", "--at", "meta_graphs[3]").status == 1


def test_sorted_outputs_are_fit_for_diff():
    attrs = {"b": AttrValue(i=1), "a": AttrValue(i=2)}
    one, other = (encode(NodeDef(attr=dict(x))) for x in (attrs.items(), reversed(attrs.items())))
    assert one != other
    assert len({run("decode", "-t", "NodeDef", "--sort", stdin=x).out for x in (one, other)}) == 1


def test_sparse_signatures_and_shared_outputs():
    sparse = "coo_sparse { values_tensor_name: 'v:0' }"
    meta = f"signature_def {{ key: 's' value {{ inputs {{ key: 'x' value {{ {sparse} }} }} }} }}"
    assert facts("-t", "MetaGraphDef", stdin=meta)["inputs"][0]["name"] == "v"
    graph = "node { name: 'm' op: 'Placeholder' attr { key: 'shape' value { shape { dim {} } } } }"
    graph += "".join(f"node {{ name: '{x}' op: 'Identity' input: 'm' }}" for x in "ab")
    assert [each["shape"] for each in facts("-t", "GraphDef", stdin=graph)["outputs"]] == [[0], [0]]


def test_paths_of_every_length_are_found():
    for size in range(1, 140):
        path = f"/data/{'x' * size}"
        for value in (AttrValue(tensor=make(["a", path])), AttrValue(s=path.encode())):
            graph = GraphDef(node=[NodeDef(name="n", op="Const", attr={"value": value})])
            assert facts("-t", "GraphDef", stdin=encode(graph))["paths"] == [path]


@pytest.mark.parametrize("path", ["/srv/private/v.txt", "gs://private/v.txt", "C:\\private\\v.txt"])
def test_a_path_in_a_tables_shared_name(path):
    name = tfwire.tf.AttrValue(s=f"hash_table_{path}_-2_-1".encode())
    node = tfwire.tf.NodeDef(name="t", op="HashTableV2", attr={"shared_name": name})
    data = encode(tfwire.tf.GraphDef(node=[node]))
    assert facts("-t", "GraphDef", stdin=data)["paths"] == [path + "_-2_-1"]
