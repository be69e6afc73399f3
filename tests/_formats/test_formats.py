"""Text format and JSON. The conformance suite covers their grammar, and this the rest."""

import json
import re
import struct

import pytest
from google.protobuf import json_format, text_format
from hypothesis import given
from hypothesis import strategies as st

import tfwire
from tests.support import BINARY, POOL, VECTORS, assert_same_values, google, nested, read, samples
from tfwire import DecodeError, decode, encode, text
from tfwire.tf import (
    Any,
    AttrValue,
    ClusterDef,
    ConfigProto,
    FullTypeDef,
    GraphDebugInfo,
    GraphDef,
    GraphOptions,
    JobDef,
    NodeDef,
    TensorProto,
)

FORMATS = pytest.mark.parametrize("spelling", [text, tfwire.json], ids=["text", "json"])
JOB_URL = "type.googleapis.com/tensorflow.JobDef"


@pytest.mark.parametrize(("path", "name"), samples(".pbtxt"))
def test_real_text_file(path, name):
    m = text.decode(read(path), tfwire.message_type(name))
    assert_same_values(m, text_format.Parse(read(path), google(name)()))


@pytest.mark.parametrize(("path", "name"), [row for row in BINARY if "mobilenet" not in row[0]])
def test_google_reads_ours_and_we_read_googles(path, name):
    cls, theirs = tfwire.message_type(name), google(name).FromString(read(path))
    m = decode(read(path), cls)
    assert text_format.Parse(text.encode(m), google(name)()) == theirs
    assert json_format.Parse(tfwire.json.encode(m), google(name)()) == theirs
    assert text.decode(text_format.MessageToString(theirs), cls) == m
    for as_declared in (False, True):
        document = json_format.MessageToJson(theirs, preserving_proto_field_name=as_declared)
        assert tfwire.json.decode(document, cls) == m


@FORMATS
def test_no_wire_vector_loses_anything(spelling):
    for vector in VECTORS:
        if vector["expect"] == "ok":
            m = decode(bytes.fromhex(vector["hex"]), tfwire.message_type(vector["type"]))
            assert encode(spelling.decode(spelling.encode(m), type(m))) == encode(m), vector["name"]


def test_how_unknown_fields_look():
    job = decode(bytes.fromhex("0a0161 1807 2501000000 2a026869 32020801 3b08013c 408100"), JobDef)
    assert text.encode(job) == (
        'name: "a"\n3: 7\n4: 0x00000001\n5: "hi"\n'
        '6 {\n  1: 1\n}\n7 <\n  1: 1\n>\n0: "@\\201\\000"\n'
    )
    assert list(json.loads(tfwire.json.encode(job))) == ["name", "@unknown"]
    assert text.encode(job, drop_unknown=True) == 'name: "a"\n'
    assert tfwire.json.encode(job, drop_unknown=True) == '{"name":"a"}'
    assert text.decode('1: "a"', JobDef) == JobDef(name="a")


@FORMATS
@pytest.mark.parametrize(
    "packed",
    [
        Any(),
        Any(type_url=JOB_URL),
        Any(type_url=JOB_URL, value=b"\n\1a"),
        Any(type_url=JOB_URL, value=b"\x18\1"),
        Any(type_url=JOB_URL, value=b"\n\1a\n\1b"),
        Any(type_url=JOB_URL, value=b"\xff"),
        Any(type_url=JOB_URL, value=b"\n\1a", unknown_fields=b"\x18\1"),
        Any(type_url="a b#/tensorflow.JobDef", value=b"\n\1a"),
        Any(type_url="type.googleapis.com/not.Declared", value=b"\n\1a"),
        Any(type_url="x/google.protobuf.Any", value=encode(Any(type_url=JOB_URL, value=b"\n\1a"))),
        Any(value=b"\n\1a"),
    ],
)
def test_every_any_reads_back(spelling, packed):
    assert spelling.decode(spelling.encode(packed), Any) == packed


def test_an_any_of_a_known_type_is_expanded():
    packed = Any(type_url=JOB_URL, value=b"\n\1a")
    assert text.encode(packed) == f'[{JOB_URL}] {{\n  name: "a"\n}}\n'
    theirs = json_format.Parse(tfwire.json.encode(packed), google(Any)(), descriptor_pool=POOL)
    assert_same_values(packed, theirs)


@FORMATS
def test_anys_nested_past_the_limit_stay_bytes(spelling):
    packed = Any()
    for _ in range(300):
        packed = Any(type_url="x/google.protobuf.Any", value=encode(packed))
    assert spelling.decode(spelling.encode(packed), Any) == packed


@given(st.integers(0, 0x7F7FFFFF))
def test_floats_print_as_short_as_they_can(bits):
    value = struct.unpack("<f", struct.pack("<I", bits))[0]
    printed = text.encode(AttrValue(f=value))
    assert text.decode(printed, AttrValue).f == value
    digits = len(printed[3:].strip().partition("e")[0].replace(".", "").strip("0"))
    assert digits <= 1 or text.decode(f"f: {value:.{digits - 1}g}", AttrValue).f != value


def test_exact_spellings():
    tensor = TensorProto(dtype=1, float_val=[0.1, 1e-45, -0.0, float("-inf")], int64_val=[5])
    assert tfwire.json.encode(tensor) == (
        '{"dtype":"DT_FLOAT","floatVal":[0.1,1e-45,-0.0,"-Infinity"],"int64Val":["5"]}'
    )
    assert tfwire.json.encode(JobDef(name="a"), indent=1) == '{\n "name": "a"\n}'
    assert text.encode(JobDef(name='层"')) == 'name: "层\\""\n'
    assert text.encode(JobDef(name="\x1b\x9b\u202e")) == 'name: "\\033\\302\\233\\342\\200\\256"\n'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("name: 'a' # \"\n \"\\x62\\143\\u00e9\\?\\\\\\'\"", NodeDef(name="abcé?\\'")),
        ("input: ['a', 'b']; input: [], input: 'c'", NodeDef(input=["a", "b", "c"])),
        (
            "attr: [<key: 'k' value <i: -0x10>>, {}]",
            NodeDef(attr={"k": AttrValue(i=-16), "": AttrValue()}),
        ),
        (
            "float_val: [1f, .5, -1E2F, -Infinity, 1e99]",
            TensorProto(float_val=[1, 0.5, -100, -1e999, 1e999]),
        ),
        (
            "int_val: 017 bool_val: [t, False, 1] dtype: 3",
            TensorProto(int_val=[15], bool_val=[True, False, True], dtype=3),
        ),
        (
            "skip_common_subexpression_elimination: [{a: -1}, 'x'] infer_shapes: true",
            GraphOptions(infer_shapes=True),
        ),
        ("# a comment\rjob {}\n", ClusterDef(job=[JobDef()])),
        ("f: nan  # bits 0x7fc00001 or so", AttrValue(f=float("nan"))),
        ("9 { 2: 3, 4: 5; }", JobDef(unknown_fields=bytes.fromhex("4a0410032005"))),
        ("job\xa0{\xa0}", ClusterDef(job=[JobDef()])),
    ],
)
def test_text_grammar(source, expected):
    assert text.decode(source, type(expected)) == expected


@pytest.mark.parametrize(
    ("source", "line", "column", "reason"),
    [
        (
            "node {\n  nmae: 'a'\n}",
            2,
            3,
            "node[0]: NodeDef has no field 'nmae'; did you mean 'name'?",
        ),
        (
            "node {}\nnode { name: 'a'",
            2,
            17,
            "node[1]: expected a field of NodeDef or '}', got the end",
        ),
        ("node { name: 'a\n' }", 1, 14, "the string does not end on its line"),
        ("node { name: 'a' name: 'b' }", 1, 18, "node[0].name: given twice"),
        ("node { name: '\\xff' 'b' }", 1, 14, "not valid UTF-8"),
        ("node { name: '\\q' }", 1, 14, "\\q is not a valid escape"),
        ("node { name: '\\400' }", 1, 14, "not a valid escape"),
        ("node { name: '\ud800' }", 1, 14, "surrogate"),
        ("node { name: '\0' }", 1, 15, "NUL"),
        ("node { attr { value { i: 1 s: '' } } }", 1, 28, "i is set too"),
        ("node { attr { value { type: DT_FLAOT } } }", 1, 29, "did you mean 'DT_FLOAT'"),
        ("node { attr { 3: 1 } }", 1, 15, "expected a field of attr entry"),
        ("version: 2147483648", 1, 10, "out of range for int32"),
        ("version: " + "9" * 9999, 1, 10, "out of range"),
        ("version 1", 1, 9, "expected ':'"),
        ("versions: [{}]", 1, 11, "expected '{'"),
        ("9 { name: 1 }", 1, 5, "expected an integer"),
        ("0: '\\xff'", 1, 9, "given by number"),
        ("node {}\n" * 20000 + "# c\n  }", 20002, 3, "expected a field of GraphDef, got '}'"),
    ],
    ids=range(19),
)
def test_text_error(source, line, column, reason):
    with pytest.raises(DecodeError) as caught:
        text.decode(source, GraphDef)
    assert (caught.value.line, caught.value.column) == (line, column)
    assert reason in str(caught.value) and len(str(caught.value)) < 200


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ('{"job": [{}, {"nmae": ""}]}', "job[1]: JobDef has no field 'nmae'; did you mean 'name'?"),
        ('{"job": [{"tasks": {"x": ""}}]}', "job[0].tasks['x']: expected an integer"),
        ('{"job": [{"tasks": {"1": "", "1.0": ""}}]}', "given twice"),
        ('{"job": [{"tasks": {"1e99999999": ""}}]}', "out of range"),
        ('{"job": [{"name": 5}]}', "job[0].name: expected a string, got the number 5"),
        ('{"job": [{"name": "\\udc80"}]}', "not valid UTF-8"),
        ('{"job": {}}', "job: expected a list, got an object"),
        ('{"job": [NaN]}', "NaN without quotes"),
        ('{"@unknown": "/w=="}', "@unknown: the field at offset 0"),
        ('{"@unknown": "CgA="}', "another value for job"),
        ('{\n"job": [,]}', "line 2, column 9: not JSON"),
        ("{} {}", "line 1, column 4: more follows"),
        (" ", "got the end"),
    ],
)
def test_json_error(source, reason):
    with pytest.raises(DecodeError) as caught:
        tfwire.json.decode(source, ClusterDef)
    assert reason in str(caught.value)


@pytest.mark.parametrize(
    ("source", "cls", "reason"),
    [
        ("[]", JobDef, "expected an object for JobDef, got a list"),
        ('{"tasks": []}', JobDef, "expected an object"),
        ('{"name": true}', JobDef, "expected a string, got true"),
        ('{"dtype": 1, "dtype": 1}', TensorProto, "given twice"),
        ('{"i": 1, "s": null, "b": true}', AttrValue, "i is set too"),
        ('{"i": 1.5}', AttrValue, "expected an integer"),
        ('{"b": 1}', AttrValue, "expected true or false"),
        ('{"s": "a"}', AttrValue, "expected base64"),
        ('{"f": "one"}', AttrValue, "expected a number"),
        ('{"f": 1e39}', AttrValue, "out of range for float"),
        ('{"type": "DT_FLAOT"}', AttrValue, "did you mean 'DT_FLOAT'"),
        ('{"name": "a"}', Any, "needs the key '@type'"),
        ('{"@type": "x/not.Declared"}', Any, "not the URL of a known message"),
        ('{"@type": "x/google.protobuf.Any", "name": 1}', Any, "under the key 'value'"),
        (b"\xff\xfe{", JobDef, "not valid utf-16"),
    ],
)
def test_json_value_of_the_wrong_sort(source, cls, reason):
    with pytest.raises(DecodeError, match=reason):
        tfwire.json.decode(source, cls)


def test_json_can_ignore_what_the_schema_lacks():
    source = '{"new": 1, "type": ["DT_NEW", "DT_FLOAT", "2"]}'
    assert tfwire.json.decode(source, AttrValue.ListValue, ignore_unknown=True).type == [1, 2]


def test_json_escaped_bytes_that_spell_a_character():
    assert tfwire.json.decode('{"files": ["\\udcc3\\udca9"]}', GraphDebugInfo).files == ["é"]


def test_json_integers_are_exact():
    source = '{"int64_val": [9007199254740993, "9.007199254740993e15", 120e-1, -0, 0.0e9]}'
    assert tfwire.json.decode(source, TensorProto).int64_val == [2**53 + 1, 2**53 + 1, 12, 0, 0]


@FORMATS
def test_limits(spelling):
    assert encode(
        spelling.decode(spelling.encode(decode(nested(100), FullTypeDef)), FullTypeDef)
    ) == nested(100)
    deeper = spelling.encode(decode(nested(101), FullTypeDef, max_depth=101))
    opening = "args {" if spelling is text else '{"args":['
    for source in (deeper, opening * 100000, "9 {" * 100000 if spelling is text else "[" * 100000):
        with pytest.raises(DecodeError, match="depth limit"):
            spelling.decode(source, FullTypeDef)
    with pytest.raises(DecodeError, match="size limit"):
        spelling.decode(deeper, FullTypeDef, max_size=10)
    with pytest.raises(DecodeError, match="depth limit"):  # A map's entry is a level.
        spelling.decode(spelling.encode(JobDef(tasks={0: ""})), JobDef, max_depth=0)


@FORMATS
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(spelling, encoding):
    m = decode(read("cluster/config_proto.pb"), ConfigProto)
    m.device_filters.append("é")
    clean = text.encode(m) if spelling is text else tfwire.json.encode(m, indent=2)
    for saved in (
        clean.strip(),
        clean.replace("\n", "\r\n"),
        "\n\n" + clean.replace("\n", "\n\n\t"),
    ):
        assert spelling.decode(saved.encode(encoding), ConfigProto) == m
        assert spelling.decode("\ufeff" + saved, ConfigProto) == m


@FORMATS
def test_proto2_strings_that_are_not_utf8(spelling):
    info = decode(b"\n\7caf\xe9.py", GraphDebugInfo)
    assert spelling.encode(info).isascii()
    assert spelling.decode(spelling.encode(info), GraphDebugInfo) == info


@pytest.mark.parametrize("spelling", [text, tfwire.json])
@pytest.mark.parametrize("size", [50, 40000])
def test_long_lists_of_numbers(spelling, size):
    floats = [i / 8 - 3 for i in range(size)] + [-0.0, float("inf"), 2.0**100]
    m = TensorProto(float_val=floats * 2, int_val=[*range(-9, size)], int64_val=[-(2**63)] * size)
    printed = spelling.encode(m)
    assert encode(spelling.decode(printed, TensorProto)) == encode(m)
    wrong = re.sub(r"(?<=[ ,])41(?=[\n,])", "2147483648", printed)
    with pytest.raises(DecodeError, match=r"int_?[vV]al\[50\]"):
        spelling.decode(wrong, TensorProto)
