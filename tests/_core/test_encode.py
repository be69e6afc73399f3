import enum
from array import array
from collections import OrderedDict

import numpy as np
import pytest

import tfwire
from tfwire import EncodeError, decode, encode
from tfwire.tf import (
    Any,
    AttrValue,
    ClusterDef,
    ConfigProto,
    FullTypeDef,
    GPUOptions,
    GraphDebugInfo,
    GraphDef,
    JobDef,
    NameAttrList,
    NodeDef,
    OpDef,
    TensorProto,
    TensorShapeProto,
)

Names = NodeDef.ExperimentalDebugInfo
Frame, Stack = GraphDebugInfo.FileLineCol, GraphDebugInfo.StackTrace
WRITERS = [encode, tfwire.validate, tfwire.text.encode, tfwire.json.encode]
WRITERS.append(lambda m: encode(m, deterministic=True))


class Array:
    """Like a NumPy array: it has the number protocols, and they fail."""

    def __index__(self):
        raise TypeError

    __float__ = __bool__ = __index__


def two_stacks(second):
    """Two equal stacks, but for one value of the second that is equal and of the wrong type."""
    stacks = [Stack(file_line_cols=[Frame(line=1) for _ in range(6)]) for _ in "ab"]
    stacks[1].file_line_cols[5].line = second
    return GraphDebugInfo(traces=dict(zip("ab", stacks, strict=True)))


BAD = [
    (JobDef(name=5), "name", "expected a str, got 5"),
    (JobDef(name=None), "name", "expected a str"),
    (JobDef(name=b""), "name", "expected a str"),
    (JobDef(name=str), "name", "expected a str"),
    (JobDef(name="\ud800"), "name", "lone surrogate"),
    (JobDef(tasks=[]), "tasks", "expected a dict"),
    (JobDef(tasks={0: "a", "1": "b"}), "tasks", "bad key: expected an int"),
    (JobDef(tasks={True: "a"}), "tasks", "bad key"),
    (JobDef(tasks={2**31: "a"}), "tasks", "out of range for int32"),
    (ClusterDef(job=[JobDef(), JobDef(tasks={3: None})]), "job[1].tasks[3]", "expected a str"),
    (ClusterDef(job=[NodeDef()]), "job[0]", "expected a JobDef, got a value of type NodeDef"),
    (ClusterDef(job=None), "job", "expected a list"),
    (ClusterDef(job=JobDef()), "job", "expected a list"),
    (Names(original_node_names="abc"), "original_node_names", "expected a list, got 'abc'"),
    (Names(original_node_names=""), "original_node_names", "expected a list"),
    (Names(original_node_names=["a", b"b"]), "original_node_names[1]", "expected a str"),
    (Names(original_node_names=["é", 5]), "original_node_names[1]", "expected a str"),
    (Names(original_node_names=["n" * 200, 5]), "original_node_names[1]", "expected a str"),
    (Names(original_node_names=["\udc80"]), "original_node_names[0]", "lone surrogate"),
    (AttrValue(i=1, s=b""), "i", "s is set too"),
    (AttrValue(i=2**63), "i", "out of range"),
    (AttrValue(i=10**5000), "i", "a number of 16610 bits"),
    (AttrValue(i=1.0), "i", "expected an int"),
    (AttrValue(i=Array()), "i", "expected an int"),
    (AttrValue(b=1), "b", "expected a bool"),
    (AttrValue(f="1"), "f", "expected a float"),
    (AttrValue(f=Array()), "f", "expected a float"),
    (AttrValue(f=1e39), "f", "out of range for float"),
    (AttrValue(s="x"), "s", "expected bytes"),
    (AttrValue(type="DT_FLOAT"), "type", "expected an int"),
    (GraphDef(version=False), "version", "expected an int"),
    (GraphDef(library=GraphDef()), "library", "expected a FunctionDefLibrary"),
    (
        GPUOptions(per_process_gpu_memory_fraction=None),
        "per_process_gpu_memory_fraction",
        "a float",
    ),
    (NodeDef(attr={"T": 1}), "attr['T']", "expected a AttrValue"),
    (NodeDef(attr={1: AttrValue()}), "attr", "bad key"),
    (NodeDef(attr={"T": AttrValue(i="")}), "attr['T'].i", "expected an int"),
    (TensorProto(int_val=[1, 2**31]), "int_val[1]", "out of range"),
    (TensorProto(int_val=[1, True]), "int_val[1]", "expected an int"),
    (TensorProto(uint32_val=[-1]), "uint32_val[0]", "out of range"),
    (TensorProto(float_val=[0.5, 1e39]), "float_val[1]", "out of range"),
    (TensorShapeProto(dim=[TensorShapeProto.Dim(size=0.0)]), "dim[0].size", "expected an int"),
    (Stack(frame_id=[-1]), "frame_id[0]", "out of range for fixed64"),
    (Stack(file_line_cols=[Frame(), Frame(line=2**31)]), "file_line_cols[1].line", "out of range"),
    (two_stacks(True), "traces['b'].file_line_cols[5].line", "expected an int"),
    (two_stacks(1.0), "traces['b'].file_line_cols[5].line", "expected an int"),
    (two_stacks(Array()), "traces['b'].file_line_cols[5].line", "expected an int"),
    (GraphDebugInfo(name_to_trace_id={"a": -1}), "name_to_trace_id['a']", "out of range"),
    (GraphDebugInfo(name_to_trace_id={"a": 1, "b": 1.0}), "name_to_trace_id['b']", "an int"),
    (Any(type_url=5), "type_url", "expected a str"),
    (JobDef(unknown_fields=None), "unknown_fields", "expected bytes"),
    (JobDef(unknown_fields=b"\x4a\x05"), "unknown_fields", "declares 5 bytes"),
    ({"name": "x"}, "", "expected a message"),
    (JobDef, "", "expected a message"),
]


@pytest.mark.parametrize(("m", "path", "reason"), BAD, ids=range(len(BAD)))
def test_bad_value_is_refused_by_every_writer(m, path, reason):
    for write in WRITERS:
        with pytest.raises(EncodeError) as caught:
            write(m)
        assert caught.value.path == path and reason in str(caught.value)


@pytest.mark.parametrize("write", WRITERS)
def test_cycle(write):
    tree, shared = FullTypeDef(), FullTypeDef()
    tree.args = [shared, shared, FullTypeDef(args=[tree, tree])]
    value = AttrValue(func=NameAttrList())
    value.func.attr["self"] = value
    for m, path in [
        (tree, "args[2].args[0]"),
        (NodeDef(attr={"f": value}), "attr['f'].func.attr['self']"),
    ]:
        with pytest.raises(EncodeError, match="contains itself") as caught:
            write(m)
        assert caught.value.path == path
    assert "..." in repr(tree)


@pytest.mark.parametrize("write", WRITERS)
def test_deeper_than_the_stack(write):
    tree = FullTypeDef()
    for _ in range(3000):
        tree = FullTypeDef(args=[tree, 5])
    with pytest.raises(EncodeError, match="too deeply"):
        write(tree)


def test_size_limit(monkeypatch):
    monkeypatch.setattr(tfwire._core.encoding.api, "MAX_SIZE", 4)
    with pytest.raises(EncodeError, match="size limit"):
        encode(NodeDef(name="abc"))


class Word(str, enum.Enum):
    A = "a"


class Seven:
    def __index__(self):
        return 7


class Job(JobDef):
    """A subclass that adds only behaviour."""


@pytest.mark.parametrize(
    ("loose", "plain"),
    [
        (Names(original_node_names=("a", Word.A)), Names(original_node_names=["a", "a"])),
        (TensorProto(int_val=(), float_val=(), string_val=()), TensorProto()),
        (
            JobDef(name=Word.A, tasks=OrderedDict({Seven(): Word.A})),
            JobDef(name="a", tasks={7: "a"}),
        ),
        (
            TensorProto(dtype=1, float_val=[1], tensor_content=bytearray(b"x")),
            TensorProto(dtype=1, float_val=[1.0], tensor_content=b"x"),
        ),
        (TensorProto(dtype=0, tensor_content=memoryview(b"")), TensorProto()),
        (GPUOptions(per_process_gpu_memory_fraction=0), GPUOptions()),
        (ClusterDef(job=[Job(name="a")]), ClusterDef(job=[JobDef(name="a")])),
        (OpDef(control_output=[Word.A]), OpDef(control_output=["a"])),
    ],
)
def test_values_that_stand_for_the_right_type(loose, plain):
    for write in WRITERS:
        assert write(loose) == write(plain)


def test_a_subclass_decodes_as_itself():
    assert decode(b"\n\1a", Job) == Job(name="a")


def test_maps_keep_dict_order_unless_deterministic():
    job = JobDef(tasks={1: "b", -1: "c", 0: "a"})
    assert list(decode(encode(job), JobDef).tasks) == [1, -1, 0]
    assert list(decode(encode(job, deterministic=True), JobDef).tasks) == [-1, 0, 1]
    config = ConfigProto(device_count={"GPU": 0, "CPU": 1})
    assert list(decode(encode(config, deterministic=True), ConfigProto).device_count) == [
        "CPU",
        "GPU",
    ]
    files = GraphDebugInfo(name_to_trace_id={"\udcff": 1, "\U0001f600": 2})
    assert list(
        decode(encode(files, deterministic=True), GraphDebugInfo).name_to_trace_id.values()
    ) == [2, 1]


def test_presence_and_zero():
    assert encode(Frame(file_index=0, func="")) == b"\x08\0\x22\0"
    assert encode(GPUOptions(per_process_gpu_memory_fraction=-0.0)) == b"\x09" + bytes(7) + b"\x80"


@pytest.mark.parametrize(
    "wrong",
    [
        *({"f": each} for each in (np.True_, np.str_("1"), 1j, np.complex64(1), np.ones(1))),
        *({"i": each} for each in (np.True_, np.float32(1), np.ones(1, int))),
        *({"b": each} for each in (np.int8(1), np.ones(1, bool))),
        *({"s": each} for each in (np.str_("a"), np.float32(1), np.array([b"a"], object), 3)),
        *({"list": AttrValue.ListValue(i=a)} for a in (np.ones((2, 2), int), np.ones(2), b"ab")),
    ],
    ids=repr,
)
def test_numpys_values_of_another_kind_are_refused(wrong):
    for write in (encode, tfwire.text.encode, tfwire.json.encode):
        with pytest.raises(EncodeError):
            write(AttrValue(**wrong))


@pytest.mark.parametrize(
    ("given", "plain"),
    [
        (AttrValue(b=np.True_), AttrValue(b=True)),
        (AttrValue(s=array("B", b"ab")), AttrValue(s=b"ab")),
        (AttrValue(s=np.array([[1, 2]], "<u2")), AttrValue(s=b"\1\0\2\0")),
        (TensorProto(tensor_content=np.zeros(0)), TensorProto()),
        (TensorProto(float_val=np.array([1.5, 0], "f4")), TensorProto(float_val=[1.5, 0.0])),
        (TensorProto(double_val=array("d", [2])), TensorProto(double_val=[2.0])),
        (TensorProto(int_val=np.arange(-2, 300)), TensorProto(int_val=list(range(-2, 300)))),
        (
            TensorProto(bool_val=np.ones(2, bool), int_val=np.arange(0)),
            TensorProto(bool_val=[True] * 2),
        ),
    ],
    ids=range(8),
)
def test_arrays_are_written_as_their_values(given, plain):
    for write in (encode, tfwire.text.encode, tfwire.json.encode):
        assert write(given) == write(plain)
