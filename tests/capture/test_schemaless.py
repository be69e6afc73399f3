"""Raw text, and schemas that are inferred."""

import json
import random
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfwire
from tests import generate, oracle
from tests.support import DATA, delimited, framed, read, run
from tfwire import DecodeError, tf, wire
from tfwire.capture.schemaless.inference import infer
from tfwire.capture.schemaless.raw import raw_lines, read_raw
from tfwire.capture.schemaless.raw_parser import parse_raw


def padded(data, extra):
    return data[:-1] + bytes([data[-1] | 128]) + b"\x80" * (extra - 1) + b"\0" if extra else data


def field(number, wire_type, payload, extra):
    tag = padded(wire.encode_tag(number, wire_type), extra[0])
    if wire_type == wire.START_GROUP:
        return tag + payload + padded(wire.encode_tag(number, wire.END_GROUP), extra[1])
    if wire_type == wire.LEN:
        return tag + padded(wire.encode_varint(len(payload)), extra[1]) + payload
    return tag + payload


def fields(wire_type, payloads):
    extra = st.tuples(*[st.sampled_from([0, 0, 0, 0, 1, 2])] * 2)
    return st.builds(field, st.integers(1, 3000), st.just(wire_type), payloads, extra)


LEAVES = st.one_of(
    fields(wire.VARINT, st.integers(-(2**63), 2**64 - 1).map(wire.encode_varint)),
    fields(wire.VARINT, st.sampled_from([b"\x80\0", b"\xff" * 9 + b"\x7f"])),
    fields(wire.I32, st.binary(min_size=4, max_size=4)),
    fields(wire.I64, st.binary(min_size=8, max_size=8)),
    fields(wire.LEN, st.binary() | st.text().map(str.encode)),
    fields(wire.LEN, st.lists(st.floats(width=32)).map(lambda v: struct.pack(f"<{len(v)}f", *v))),
    fields(wire.LEN, st.lists(st.floats(-99, 99)).map(lambda v: struct.pack(f"<{len(v)}d", *v))),
    fields(wire.LEN, st.lists(st.integers(-9, 300)).map(wire.encode_varints)),
)
MESSAGES = st.recursive(
    st.lists(LEAVES, max_size=4).map(b"".join),
    lambda inner: st.lists(
        LEAVES | fields(wire.LEN, inner) | fields(wire.START_GROUP, inner), max_size=3
    ).map(b"".join),
    max_leaves=6,
)


@given(MESSAGES)
def test_any_well_formed_bytes_come_back(data):
    assert parse_raw("".join(raw_lines(read_raw(data)))) == data


def test_through_the_commands():
    model = read("tiny/saved_model.pb")
    for data, flags in [
        (model, []),
        (framed([b"", b"\x08\1", b""]), ["--framing", "grpc"]),
        (read("faults/framing/failed_call.bin"), ["--framing", "grpc-web"]),
    ]:
        text = "\ufeff" + run("decode", "--raw", stdin=data).out.replace("\n", "\r\n")
        assert (
            run("encode", "--raw", "--to", "hex", *flags, stdin=text.encode()).out
            == data.hex() + "\n"
        )


def test_an_edit_changes_the_lengths():
    text = run("decode", "--raw", stdin=delimited(1, b"\x08\7" + delimited(2, b"ann"))).out
    assert text == '1 {\n  1: 7\n  2: "ann"\n}\n'
    assert parse_raw(text.replace("ann", "anna")) == delimited(1, b"\x08\7" + delimited(2, b"anna"))


@pytest.mark.parametrize(
    ("value", "hexed"),
    [
        ("-1", "08ffffffffffffffffff01"),
        ("-2z", "0803"),
        ("TRUE", "0801"),
        ("1.5f", "0d0000c03f"),
        ("1.5", "09000000000000f83f"),
        ("-2i32", "0dfeffffff"),
        ("0x00000001", "0d01000000"),
        ("[1, 300]", "0a0301ac02"),
        ("'#\\''", "0a022327"),
    ],
)
def test_what_a_person_can_write(value, hexed):
    assert parse_raw(f"1: {value}").hex() == hexed


@pytest.mark.parametrize(
    "text",
    [
        "1 {",
        "1: [1, 2.5]",
        "a: 1",
        "1: 0x1",
        '1: "a',
        "0: 1",
        '0: "\\xff"',
        "1: 1e99f",
        "1: 1e999",
        "1: " + "9" * 30,
        "1: [1",
        "1: 99999999999999999999",
        "1 {" * 200,
        "}",
    ],
)
def test_a_mistake_is_placed(text):
    with pytest.raises(DecodeError, match="line 2"):
        parse_raw("1: 1\n" + text)


def test_json_has_values():
    data = b"\x08\7" + delimited(2, b"\x0d\0\0\xc0?") + delimited(3, b"a\n")
    tree = json.loads(run("decode", "--raw", "--json", stdin=data).out)["fields"]
    assert [each["value"] for each in tree[::2]] == [7, "a\n"]
    assert tree[1]["value"] == [{"number": 1, "type": "fixed32", "value": 0x3FC00000, "float": 1.5}]
    lines = json.loads(run("dump", "--raw", "--json", stdin=data).out)["fields"]
    assert [each["value"] for each in lines] == [7, None, 0x3FC00000, "a\n"]


@pytest.mark.parametrize("name", ["Legacy", "Mixed", "SavedModel", "ConfigProto", "TensorProto"])
def test_an_inferred_schema_reads_every_sample(name, tmp_path):
    cls, rng = tfwire.schema.load(DATA / "schemas").message_type(name), random.Random(0)
    samples = [tfwire.encode(generate.message(rng, cls, depth=3, unknown=False)) for _ in range(30)]
    samples += [read("tiny/saved_model.pb")] * (cls is tf.SavedModel)
    (path := tmp_path / "a.proto").write_text(infer(samples))
    assert oracle.compiled([path], [tmp_path])
    root = tfwire.schema.load(path).message_type("Root")
    for each in samples:
        m = tfwire.decode(each, root)
        assert not any(part.unknown_fields for _, part in [("", m), *tfwire.walk(m)])


def test_infer_takes_files_and_streams(tmp_path):
    (tmp_path / "a").write_bytes(b"\x08\7" + delimited(2, b"some words"))
    (tmp_path / "b").write_bytes(framed([b"\x1d\0\0\xc0?" * 2, delimited(4, b"\x08\x96\1\x10\2")]))
    printed = run("infer", tmp_path / "a", tmp_path / "b").out
    for part in ("optional int64 field_1", "string field_2", "repeated float", "Message1 field_4"):
        assert part in printed
    assert "two wire types" in run("infer", stdin=framed([b"\x08\1", b"\x0d1234"])).err
