"""Input that the fast loop and the fast paths hand over, and values that they refuse."""

import pickle
import subprocess
import sys

import cloudpickle
import pytest

import tfwire
from tests.support import DATA, at_once, delimited, outcome, run
from tfwire import DecodeError, EncodeError, decode, encode, tf

SCHEMA = tfwire.schema.load(DATA / "schemas")
Legacy, Strict = SCHEMA.message_type("Legacy"), SCHEMA.message_type("Strict")
Frame, Stack = tf.GraphDebugInfo.FileLineCol, tf.GraphDebugInfo.StackTrace
ITEM = b"\x0b\x10\xd2\x09\x1a%c%s\x0c"


@pytest.mark.parametrize(
    ("wire", "words"),
    [
        (b"\x5b\x08\x01", "result at offset 0 opens a group that never ends"),
        (b"\x63\x64\x63\x08", "row[1].cell[0] at offset 3 is cut off"),
        (b"\x5b\x64", "field 12 in result at offset 1 ends a group that is not open"),
        (b"\x82\x01\x08" + ITEM % (1, b"\x08"), "message_set_extension).worth at offset 9"),
    ],
)
def test_damage_in_a_group_or_an_item(wire, words):
    with pytest.raises(DecodeError) as caught:
        decode(wire, Legacy)
    assert words in str(caught.value)


def test_an_item_of_an_unknown_extension_is_kept():
    wire = delimited(16, b"\x0b\x10\x05\x1a\x00\x0c")
    assert decode(wire, Legacy).bag.unknown_fields == wire[3:]


def test_a_group_cannot_end_outside_its_message():
    with pytest.raises(DecodeError, match="never ends"):
        decode(b"\x7a\x03\x5b\x08\x01\x5c", Legacy)


def test_a_required_field_may_come_in_a_later_part_and_not_be_left_out_of_a_value():
    with pytest.raises(DecodeError, match=r"by_id\[5\].id: this field is required"):
        decode(b"\x08\x01" + delimited(3, b"\x08\x05"), Strict)
    with pytest.raises(EncodeError, match=r"parts\[0\].id: this field is required"):
        encode(Strict(id=1, parts=[Strict(id=None)]))


def test_a_padded_tag_inside_a_graph_that_waits():
    node = b"\x8a\x00\x01n" + delimited(5, b"\x8a\x00\x01T" + delimited(2, b"\xb0\x00\x01"))
    graph = decode(delimited(1, node) * 50, tf.GraphDef)
    expected = tf.NodeDef(name="n", attr={"T": tf.AttrValue(type=1)})
    assert tfwire.json.encode(graph) == tfwire.json.encode(tf.GraphDef(node=[expected] * 50))
    assert graph.node == [expected] * 50


def test_stacks_that_recur_are_copied_whatever_they_hold():
    usual, other = Frame(file_index=1, line=300, func="f"), Frame(line=2, code="x")
    stacks = [Stack(file_line_cols=[usual] * 9), Stack(file_line_cols=[usual, other]), Stack()]
    stacks.append(Stack(file_line_cols=[usual] * 900))
    wire = encode(tf.GraphDebugInfo(traces={f"n{i}": stacks[i % 4] for i in range(40)}))
    found = decode(wire, tf.GraphDebugInfo)
    assert list(found.traces.values()) == stacks * 10
    assert outcome(lambda: found) == outcome(lambda: at_once(wire, tf.GraphDebugInfo))


@pytest.mark.parametrize(
    ("m", "path"),
    [
        (Stack(file_line_cols=[Frame(file_index=1, line=1)] * 4 + [Stack()]), "file_line_cols[4]"),
        (Stack(file_line_cols=[Frame(file_index=1, line=True)] * 5), "file_line_cols[0].line"),
        (tf.GraphDebugInfo(name_to_trace_id=dict.fromkeys("abcd", -1)), "name_to_trace_id['a']"),
        (tf.JobDef(tasks=dict.fromkeys([1, 2, 3, 4.0], "a")), "tasks"),
        (Legacy(row=[None]), "row[0]"),
    ],
)
def test_a_bad_value_in_a_long_list(m, path):
    with pytest.raises(EncodeError) as caught:
        encode(m)
    assert caught.value.path == path


def test_a_large_group_and_one_that_is_none():
    m = Legacy(result=Legacy.Result(more=[Legacy(blob=bytes(9000))]), pick=None)
    assert decode(encode(m), Legacy) == m


def test_large_bytes_are_printed_from_the_input():
    t = tf.TensorProto(dtype=7, tensor_content=bytes(300_000), string_val=[b"a", bytes(70_000)])
    assert (
        run("decode", "-t", "TensorProto", "--json", stdin=encode(t)).out
        == tfwire.json.encode(t) + "\n"
    )


def test_a_local_class_that_is_still_unused_goes_to_another_process():
    @tfwire.message("example.Tree")
    class Tree(tfwire.Message):
        left: "Tree | None" = tfwire.field(1, lambda: Tree)

    def work():
        return tfwire.encode(Tree(left=Tree())) == b"\n\0"

    code, data = (
        "import pickle, sys; assert pickle.load(sys.stdin.buffer)()",
        cloudpickle.dumps(work),
    )
    assert len(data) < 10_000
    subprocess.run([sys.executable, "-c", code], input=data, check=True)


def test_a_local_class_that_has_been_used_goes_through_cloudpickle():
    @tfwire.message("example.Local")
    class Local(tfwire.Message):
        sizes: list[float] = tfwire.repeated(1, tfwire.FLOAT)

    m = Local(sizes=[1.5])
    assert decode(encode(m), Local) == m == pickle.loads(cloudpickle.dumps(m))
    assert decode(encode(m), Local).sizes == [1.5]


def test_merging_what_would_wait_into_a_list_that_is_there():
    graph = tf.GraphDef(node=[])
    tfwire.merge(graph, b"\x0a\x03\x0a\x01a" * 60 + b"\x0a\x03\x92\x00\x00")
    assert graph.node == [tf.NodeDef(name="a")] * 60 + [tf.NodeDef()]


def test_a_graph_deeper_than_what_may_wait():
    value = tf.AttrValue()
    for _ in range(100):
        value = tf.AttrValue(func=tf.NameAttrList(attr={"a": value}))
    wire = encode(tf.GraphDef(node=[tf.NodeDef(attr={"a": value})]))
    assert encode(decode(wire, tf.GraphDef, max_depth=400)) == wire


@pytest.mark.parametrize("spelling", [tfwire.text, tfwire.json])
def test_what_a_caller_may_give_the_formats(spelling):
    class Job(tf.JobDef):
        __slots__ = ("extra",)

    known = tf.JobDef(unknown_fields=b"\x0a\x01x\x48\x01")
    assert spelling.decode(spelling.encode(known), Job) == Job(name="x", unknown_fields=b"\x48\x01")
    spread = tf.AttrValue(s=memoryview(b"abcd")[::2])
    assert spelling.encode(spread) == spelling.encode(tf.AttrValue(s=b"ac"))
