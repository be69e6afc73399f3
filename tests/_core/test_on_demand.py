"""A message whose lists and maps wait is, but for the clock, the message built at once."""

import copy
import dataclasses
import gc
import inspect
import mmap
import pickle
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfwire
from benchmarks.jobs import list_nodes
from tests import strategies
from tests.effort import share
from tests.support import at_once, delimited, on_demand, outcome, read
from tfwire import EncodeError, decode, encode, tf

TYPES = [tf.GraphDef, tf.NodeDef, tf.TensorProto, tf.GraphDebugInfo, tf.FunctionDef, tf.SavedObject]
GRAPH = read("graphs/tiny_frozen.pb")
COPIES = [copy.copy, copy.deepcopy, dataclasses.replace, lambda m: pickle.loads(pickle.dumps(m))]


def is_lazy(m, name):
    return name not in vars(m) and tfwire.describe(m).by_name[name].lazy_key in vars(m)


def step(data, lazy, eager):
    """Do one thing to both. Returns the pair to go on with."""
    cls = type(eager)
    field = data.draw(st.sampled_from(tfwire.describe(cls).fields))
    how = data.draw(
        st.sampled_from(["enter", "enter", "assign", "clear", "empty", "merge", "copy"])
    )
    if how == "assign" and not field.oneof:
        value = data.draw(strategies.values(field, 1))
        setattr(lazy, field.attribute, copy.deepcopy(value))
        setattr(eager, field.attribute, value)
    elif how == "clear":
        tfwire.clear_field(lazy, field)
        tfwire.clear_field(eager, field)
    elif how == "empty" and not field.is_singular:
        getattr(lazy, field.attribute).clear()
        getattr(eager, field.attribute).clear()
    elif how == "merge":
        other = data.draw(strategies.messages(cls, 2))
        tfwire.merge(lazy, other)
        tfwire.merge(eager, other)
    elif how == "copy":
        assert data.draw(st.sampled_from(COPIES))(lazy) == eager
    elif held := [
        f for f in tfwire.describe(cls).fields if f.message and getattr(eager, f.attribute)
    ]:
        field = data.draw(st.sampled_from(held))
        pairs = zip(
            *(dict(field._items_in(getattr(m, field.attribute))).values() for m in (lazy, eager)),
            strict=True,
        )
        return data.draw(
            st.sampled_from([p for p in pairs if tfwire.describe(p[0]).fields] or [(lazy, eager)])
        )
    return lazy, eager


@pytest.mark.parametrize("cls", TYPES)
@settings(max_examples=share(60))
@given(st.data())
def test_any_order_of_reads_and_writes(cls, data):
    wire = b"".join(map(encode, data.draw(st.lists(strategies.messages(cls), max_size=3))))
    lazy, eager = pair = on_demand(wire, cls), at_once(wire, cls)
    for _ in range(data.draw(st.integers(0, 6))):
        pair = step(data, *data.draw(st.sampled_from([pair, (lazy, eager)])))
    assert encode(lazy, deterministic=True) == encode(eager, deterministic=True)
    assert at_once(encode(lazy), cls) == eager == lazy and repr(lazy) == repr(eager)


@pytest.mark.parametrize("cls", TYPES)
@settings(max_examples=share(120))
@given(st.data(), st.sampled_from([100, 100, 1, 2, 3, 4]))
def test_every_error_is_raised_by_decode_and_is_the_same(cls, data, depth):
    good = encode(data.draw(strategies.messages(cls)))
    wire = good + data.draw(strategies.damaged(good))  # So that some of it has been remembered.
    assert outcome(lambda: on_demand(wire, cls, depth)) == outcome(
        lambda: at_once(wire, cls, depth)
    )


def test_a_graph_waits_and_hands_out_real_lists_and_dicts():
    graph = decode(GRAPH, tf.GraphDef)
    assert is_lazy(graph, "node") and type(graph.node) is list and graph.node is graph.node
    assert is_lazy(graph.node[0], "attr") and type(graph.node[0].attr) is dict


def test_an_unread_field_keeps_its_spelling_unless_deterministic():
    node = b"\x12\1o\n\x81\0n"  # Out of order, with a padded length.
    graph = decode(delimited(1, node) * 50, tf.GraphDef)
    assert encode(graph) == delimited(1, node) * 50
    assert encode(graph, deterministic=True) == delimited(1, b"\n\1n\x12\1o") * 50
    assert is_lazy(graph, "node") and graph.node and encode(graph) != delimited(1, node) * 50


def test_changing_or_closing_the_input_changes_nothing(tmp_path):
    (tmp_path / "g").write_bytes(GRAPH)
    changing = bytearray(GRAPH)
    with open(tmp_path / "g", "rb") as file, mmap.mmap(file.fileno(), 0, prot=1) as mapped:
        found = [
            decode(source, tf.GraphDef, only=only)
            for source in (mapped, changing, memoryview(changing))
            for only in (None, ["node", "library", "versions"])
        ]
    changing[:] = bytes(len(GRAPH))
    assert found == [at_once(GRAPH, tf.GraphDef)] * 6


def test_it_is_a_dataclass():
    graph = decode(GRAPH, tf.GraphDef)
    assert dataclasses.is_dataclass(graph) and graph.__dataclass_params__.init
    assert dataclasses.asdict(graph) == dataclasses.asdict(at_once(GRAPH, tf.GraphDef))
    assert dataclasses.replace(graph, version=2).node is graph.node is copy.copy(graph).node
    assert [(f.name, f.kw_only) for f in dataclasses.fields(tf.JobDef)] == [
        (name, True) for name in ("unknown_fields", "name", "tasks")
    ]
    assert list(inspect.signature(tf.JobDef).parameters) == ["unknown_fields", "name", "tasks"]
    assert tf.JobDef().tasks is not tf.JobDef().tasks


def test_a_misspelt_attribute_is_refused():
    with pytest.raises(TypeError, match="did you mean 'name'"):
        tf.JobDef(nmae="a")
    cluster, graph = tf.ClusterDef(job=[tf.JobDef()]), decode(GRAPH, tf.GraphDef)
    cluster.job[0].nmae = graph.node[3].devcie = "a"
    for write in (encode, tfwire.text.encode, tfwire.json.encode):
        with pytest.raises(EncodeError, match=r"job\[0\]: JobDef has no field 'nmae'"):
            write(cluster)
        with pytest.raises(EncodeError, match=r"node\[3\]: .* did you mean 'device'"):
            write(graph)


def test_threads_that_read_at_once_get_the_same_list():
    def work(graph, gate, number):
        gate.wait()
        return [id(node.attr) for node in graph.node] if number % 2 else encode(graph)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            for _ in range(20):
                graph, gate = decode(GRAPH, tf.GraphDef), Barrier(8)
                found = list(pool.map(work, [graph] * 8, [gate] * 8, range(8)))
                assert found == [GRAPH, [id(node.attr) for node in graph.node]] * 4
    finally:
        sys.setswitchinterval(interval)


def test_the_collector_is_never_touched(monkeypatch):
    for name in ("disable", "enable", "freeze", "set_threshold"):
        monkeypatch.setattr(gc, name, None)
    graph = decode(GRAPH, tf.GraphDef)
    for spelling in (tfwire.text, tfwire.json):
        assert spelling.decode(spelling.encode(graph), tf.GraphDef) == graph


def test_weights_are_copied_once_on_their_way_through():
    weights = tf.AttrValue(tensor=tf.TensorProto(tensor_content=bytes(1 << 20)))
    data = encode(tf.GraphDef(node=[tf.NodeDef(name="w", attr={"value": weights})] * 8))
    tracemalloc.start()
    graph = decode(data, tf.GraphDef)
    graph.node[0].name = "v"
    assert len(encode(graph)) == len(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * len(data)


def test_post_init_runs_for_the_constructor():
    @tfwire.message("example.Named")
    class Named(tfwire.Message):
        name: str = tfwire.field(1, tfwire.STRING)

        def __post_init__(self):
            self.name = self.name.lower()

    assert Named(name="A").name == "a" and decode(b"\n\1A", Named).name == "A"


def test_a_models_memory():
    data = read("mobilenetv2/saved_model.pb")
    list_nodes(decode(data, tf.SavedModel))
    tracemalloc.start()
    model = decode(data, tf.SavedModel)
    after_decoding = tracemalloc.get_traced_memory()[0]
    list_nodes(model)
    after_listing = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert after_decoding < 0.5 * len(data) and after_listing < 4 * len(data)


@pytest.mark.parametrize(
    "before", [lambda g: None, lambda g: g.node, lambda g: vars(g).update(node=[])]
)
def test_del_empties_a_list_whether_or_not_it_was_read(before):
    graph = decode(GRAPH + b"\x48\x01", tf.GraphDef)
    before(graph)
    graph.unknown_fields = b""
    del graph.node, graph.node, graph.unknown_fields
    assert graph.node == [] and graph.unknown_fields == b"" and graph.versions
    with pytest.raises(AttributeError):
        del graph.nodes


@pytest.mark.parametrize("nodes", [1, 20])
def test_an_edit_to_a_tensor_that_was_found_sticks(nodes):
    const = tf.NodeDef(
        name="c", op="Const", attr={"value": tf.AttrValue(tensor=tfwire.tensor.make(1))}
    )
    graph = decode(encode(tf.GraphDef(node=[const] * nodes)), tf.GraphDef)
    for each in tfwire.tensor.find(graph):
        each.tensor.version_number = 7
    again = decode(encode(graph), tf.GraphDef)
    assert [node.attr["value"].tensor.version_number for node in again.node] == [7] * nodes


def test_only_graphs_packed_numbers_and_huge_inputs_wait():
    names = tf.NodeDef.ExperimentalDebugInfo(original_node_names=["n" * 1000] * 20)
    assert not is_lazy(decode(encode(names), type(names)), "original_node_names")
    names.original_node_names *= 1000
    huge = decode(encode(names), type(names))
    assert is_lazy(huge, "original_node_names") and huge == names
    for size in (100, 2000):
        t = decode(encode(tf.TensorProto(int_val=[1] * size)), tf.TensorProto)
        assert is_lazy(t, "int_val") == (size == 2000) and t.int_val == [1] * size
