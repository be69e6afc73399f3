"""Messages as Python objects: declaring, comparing, copying, reflection and merging."""

import copy
import dataclasses
import pickle

import pytest

import tfwire
from tests.support import nested
from tfwire import (
    BYTES,
    DOUBLE,
    FLOAT,
    INT32,
    STRING,
    DecodeError,
    EncodeError,
    Message,
    clear_field,
    decode,
    describe,
    encode,
    field,
    mapping,
    merge,
    message,
    repeated,
    set_field,
    which_oneof,
)
from tfwire.tf import AttrValue, ClusterDef, FullTypeDef, GraphDef, JobDef, NodeDef, VersionDef


@message("example.Reading")
class Reading(Message):
    from_: str = field(100000, STRING)
    level: int | None = field(2, INT32, optional=True)
    scale: float = field(3, DOUBLE)
    samples: list[float] = repeated(4, FLOAT)
    by_name: dict[str, float] = mapping(5, STRING, FLOAT)


def test_a_users_message():
    assert encode(Reading(from_="a", level=0)) == bytes.fromhex("1000 82ea30 0161")
    assert [(f.name, f.number) for f in describe(Reading).fields][::4] == [
        ("level", 2),
        ("from", 100000),
    ]
    assert tfwire.message_type("Reading") is Reading
    assert (repr(describe(Reading)), repr(describe(Reading).fields[0]), repr(INT32)) == (
        "<message example.Reading>",
        "<field level = 2>",
        "INT32",
    )
    with pytest.raises(TypeError):
        Reading("a")


def test_tensorflows_own_class_keeps_its_name():
    @message("tensorflow.JobDef")
    class Mine(Message):
        name: str = field(1, STRING)

    assert tfwire.message_type("JobDef") is JobDef


def declare(base=Message, **body):
    annotations = dict.fromkeys((name for name in body if name != "__init__"), "int")
    return message("example.Bad")(type("Bad", (base,), body | {"__annotations__": annotations}))


@pytest.mark.parametrize(
    "call",
    [
        lambda: field(0, INT32),
        lambda: field(19000, INT32),
        lambda: field(1, int),
        lambda: repeated(1, STRING, packed=True),
        lambda: mapping(1, BYTES, INT32),
        lambda: message(Reading),
        lambda: declare(a=field(1, INT32), b=field(1, INT32)),
        lambda: declare(a=5),
        lambda: declare(unknown_fields=field(1, BYTES)),
        lambda: declare(__init__=lambda self: None),
        lambda: declare(object),
        lambda: declare(JobDef),
    ],
)
def test_bad_declaration(call):
    with pytest.raises((TypeError, ValueError)):
        call()


def test_equality_and_repr():
    def reading():
        return Reading(scale=float("nan"), samples=[float("nan")], by_name={"a": float("nan")})

    assert reading() == reading() != Reading(scale=float("nan"))
    assert JobDef() != NodeDef() and JobDef() != JobDef(unknown_fields=b"\x18\1")
    assert repr(ClusterDef(job=[JobDef(name="a")])) == "ClusterDef(job=[JobDef(name='a')])"
    assert (
        repr(Reading(level=0, scale=-0.0, samples=None))
        == "Reading(level=0, scale=-0.0, samples=None)"
    )


@pytest.mark.parametrize(
    "twin_of",
    [copy.copy, copy.deepcopy, dataclasses.replace, lambda m: pickle.loads(pickle.dumps(m))],
)
def test_copies_keep_everything(twin_of):
    for m in (
        decode(bytes.fromhex("0a050a016148015002"), ClusterDef),
        decode(nested(100), FullTypeDef),
    ):
        twin = twin_of(m)
        assert twin is not m and twin == m and encode(twin) == encode(m) and repr(twin) == repr(m)


def test_a_deep_copy_shares_nothing():
    cluster = ClusterDef(job=[JobDef()])
    copy.deepcopy(cluster).job[0].tasks[0] = "a"
    assert cluster == ClusterDef(job=[JobDef()])


def test_a_pickler_written_in_python_manages_the_depth_limit():
    m = decode(nested(100), FullTypeDef)
    assert pickle.loads(pickle._dumps(m)) == m


def test_a_message_with_a_length_of_its_own_is_never_taken_for_unset():
    @message("example.Sized")
    class Sized(Message):
        inner: "Sized | None" = field(1, lambda: Sized)
        many: "list[Sized]" = repeated(2, lambda: Sized)

        def __len__(self):
            return 0

    m = Sized(many=[Sized(inner=Sized(unknown_fields=b"\x18\1")) for _ in range(600)])
    assert decode(encode(m), Sized) == m == tfwire.json.decode(tfwire.json.encode(m), Sized)


def test_a_stored_pickle_loads():
    stored = b"ctfwire.tf.jobs\nJobDef\n(tR(dVname\nVps\nsb."
    assert pickle.loads(stored) == JobDef(name="ps")


def test_errors_pickle():
    error = tfwire.salvage(b"\n\2\x4a\5", ClusterDef)[1]
    for each in (error, EncodeError("why", "a.b"), tfwire.capture.UnknownTypeError("tie", ["a"])):
        twin = pickle.loads(pickle.dumps(each))
        assert (type(twin), str(twin), vars(twin)) == (type(each), str(each), vars(each))


def test_set_and_clear():
    value = AttrValue(i=3)
    set_field(value, "s", b"x")
    set_field(value, "f", None)
    assert (value, which_oneof(value, "value")) == (AttrValue(s=b"x"), "s")
    with pytest.raises(EncodeError):
        set_field(value, "i", "3")
    assert value.s == b"x"
    clear_field(value, "value")
    assert which_oneof(value, "value") is None

    reading = Reading()
    set_field(reading, describe(Reading).by_name["samples"], (0.5,))
    set_field(reading, "from", "a")
    assert reading == Reading(from_="a", samples=[0.5])
    clear_field(reading, "from_")
    clear_field(reading, describe(reading).by_number[4])
    assert reading == Reading()


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: set_field(JobDef(), "nmae", ""), "did you mean 'name'"),
        (lambda: clear_field(JobDef(), describe(NodeDef).by_name["name"]), "another message"),
        (lambda: clear_field(JobDef(), 3), "no field '3'"),
        (lambda: which_oneof(AttrValue(), "valeu"), "did you mean 'value'"),
        (lambda: which_oneof(AttrValue(i=1, b=True), "value"), "i is set too"),
    ],
)
def test_bad_reflection(call, reason):
    with pytest.raises(ValueError, match=reason):
        call()


def test_merge():
    graph = GraphDef(node=[NodeDef(name="a")], versions=VersionDef(producer=1, min_consumer=2))
    other = GraphDef(
        node=[NodeDef(name="b")], versions=VersionDef(producer=3), unknown_fields=b"H\1"
    )
    merge(graph, other)
    assert [node.name for node in graph.node] == ["a", "b"] and graph.node[1] is not other.node[0]
    assert (graph.versions, graph.unknown_fields) == (
        VersionDef(producer=3, min_consumer=2),
        b"H\1",
    )
    merge(graph, graph)
    assert len(graph.node) == 4
    value = AttrValue(i=1)
    merge(value, bytearray(b"\x28\1"))
    assert value == AttrValue(b=True)
    value = AttrValue(list=AttrValue.ListValue(i=(1,)))
    merge(value, AttrValue(list=AttrValue.ListValue(i=[2])))
    assert value.list.i == [1, 2]


@pytest.mark.parametrize(
    ("graph", "other", "error"),
    [
        (GraphDef(), b"\n\0\x18\5\xff", DecodeError),
        (GraphDef(), GraphDef(node=[NodeDef()], version="5"), EncodeError),
        (GraphDef(), NodeDef(), TypeError),
        (GraphDef(versions=5), b"\n\0\x22\0", EncodeError),
        (GraphDef(versions=VersionDef(bad_consumers=None)), b"\n\0\x22\2\x18\1", EncodeError),
        (GraphDef(unknown_fields=None), b"\n\0H\1", EncodeError),
    ],
)
def test_a_failed_merge_changes_nothing(graph, other, error):
    before = repr(graph)
    with pytest.raises(error):
        merge(graph, other)
    assert repr(graph) == before


def test_a_misspelt_attribute_makes_a_difference():
    one, other = JobDef(), JobDef()
    one.nmae = "a"
    assert one != other and other != one
    other.nmae = "a"
    assert one == other
