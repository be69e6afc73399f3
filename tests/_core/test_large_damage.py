"""What precedes the damage in a large input stays lazy, and nothing else differs."""

import random
import subprocess
import sys
import tracemalloc
from contextlib import ExitStack, contextmanager
from unittest import mock

import pytest

import tfwire
from tests import all_types, generate
from tests.effort import sample, share
from tests.support import delimited, outcome, run
from tfwire import DecodeError, EncodeError, decode, encode, salvage, tf
from tfwire._core import decode_to_print
from tfwire._core.decoding import api, laziness, validating
from tfwire.tensor.showing import note

SCHEMA = """syntax = "proto2";
enum E { A = 1; }
message Top { optional Top inner = 1; repeated Item item = 2; map<int32, Item> by_id = 3;
  repeated int64 n = 4 [packed = true]; repeated float f = 5 [packed = true]; repeated int32 u = 6;
  repeated string s = 7; repeated Item far = 300; }
message Item { required int32 x = 1; optional Item next = 2; optional string y = 3;
  optional Closed closed = 4; optional group G = 5 {} }
message Closed { required E e = 20; }
"""
Top = tfwire.schema.loads(SCHEMA).message_type("Top")
ITEM = b"\x08\1"


@contextmanager
def everything_is_large():
    """Plans keep these sizes, so the types must be new."""
    with ExitStack() as stack:
        for module, name in (
            (api, "HUGE_INPUT"),
            (validating, "LARGE_MESSAGE"),
            (laziness, "LARGE_MESSAGE"),
            (laziness, "_LONG_LIST"),
        ):
            stack.enter_context(mock.patch.object(module, name, 4))
        yield


def results(data, cls):
    m, error = salvage(data, cls)
    kept = encode(m, partial=True, deterministic=True), outcome(lambda: decode(encode(m), cls))
    return str(error), kept, outcome(lambda: decode(data, cls))


def safely(data, cls):
    try:
        return results(data, cls)
    except EncodeError as error:
        m, damage = salvage(data, cls)
        return str(error), str(damage), encode(m, partial=True, deterministic=True)


@pytest.mark.parametrize("source", [SCHEMA, SCHEMA.replace("required", "optional")])
def test_lazy_and_eager_decoding_agree(source):
    eager, lazy = (
        tfwire.schema.loads(f"{source} message Other{n} {{}}").message_type("Top") for n in "12"
    )
    rng, errors = random.Random(0), 0
    for _ in range(share(1500)):
        data = encode(generate.message(rng, eager, depth=3), partial=True)
        data = rng.choice([generate.damage, generate.damage_inside, lambda _, d: d])(rng, data)
        expected = safely(data, eager)
        with everything_is_large():
            assert safely(data, lazy) == expected, data.hex()
        errors += "offset" in str(expected)
    assert errors > 10


@pytest.mark.parametrize("cls", [all_types.proto3(), all_types.proto2(), tf.GraphDef])
def test_the_validating_decoder_agrees_with_itself(cls):
    rng = random.Random(1)
    for _ in range(share(300)):
        data = generate.damage(rng, encode(generate.message(rng, cls, depth=2), partial=True))
        expected = safely(data, cls)
        with mock.patch.object(validating, "LARGE_MESSAGE", 4):
            assert safely(data, cls) == expected, data.hex()


BODIES = {
    "item[49999]": delimited(2, ITEM) * 50_000,
    "far[49999]": delimited(300, ITEM) * 50_000,
    "s[49999]": delimited(7, b"abc") * 50_000,
    "u[49999]": b"\x30\x81\1" * 50_000,
    "by_id": b"".join(delimited(3, b"\x08\1" + delimited(2, ITEM)) for _ in range(25_000)),
    "n": delimited(4, b"\x81\x81\1" * 70_000),
    "f": delimited(5, b"abcd" * 50_000),
}


@pytest.mark.parametrize("path", sample(list(BODIES), 4))
@pytest.mark.parametrize("is_nested", [False, True])
def test_a_cut_input_takes_little_memory(path, is_nested):
    data = (delimited(1, BODIES[path]) if is_nested else BODIES[path])[:-1]
    with mock.patch.object(api, "HUGE_INPUT", 1 << 16):
        salvage(data, Top)
        tracemalloc.start()
        m, error = salvage(data, Top)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert error.path == ("inner" if is_nested else path) and peak < 4 * len(data)
    values = getattr(m.inner or m, path.partition("[")[0])
    assert len(values) == {
        "by_id": 1,
        "n": 69_999,
        "item[49999]": 50_000,
        "far[49999]": 50_000,
    }.get(path, 49_999)


@pytest.mark.parametrize(
    ("last", "path"),
    [
        (delimited(2, b""), "item[50000].x"),
        (delimited(2, ITEM + b"\x1a\1\xff") + delimited(2, b""), "item[50001].x"),
        (delimited(2, ITEM + delimited(4, b"\xa0\1\2")), "item[50000].closed.e"),
        (delimited(3, b"\x08\5") * 600, "by_id[5].x"),
        (delimited(2, ITEM + delimited(2, b"") + delimited(2, ITEM)), None),
    ],
)
def test_required_fields_in_lazy_lists(last, path, tmp_path):
    data = BODIES["item[49999]"] * (1 + (path is None)) + last
    with mock.patch.object(api, "HUGE_INPUT", 1 << 16):
        m = decode(data, Top, partial=True)
        assert "item" not in vars(m)
        if path is None:
            assert encode(decode(data, Top)).startswith(data[:1000])
            return
        with pytest.raises(DecodeError) as decoding:
            decode(data, Top)
    with pytest.raises(EncodeError) as encoding:
        encode(m)
    assert decoding.value.path == encoding.value.path == path
    (tmp_path / "a.proto").write_text(SCHEMA)
    result = run(
        "decode", "--schema", tmp_path / "a.proto", "-t", "Top", stdin=data + BODIES["s[49999]"]
    )
    assert result.status == 1 and path in result.err


def test_a_first_decode_loads_only_what_it_needs():
    code = (
        "import sys, tfwire; from tfwire.tf import ClusterDef; "
        "tfwire.decode(b'\\n\\0', ClusterDef); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "decoding.loop" in loaded and not ("_core.encoding" in loaded or "validating" in loaded)


@pytest.mark.parametrize(
    "values", [{"tensor_content": bytes(4 << 20)}, {"int_val": [70000] * (1 << 20)}]
)
def test_a_tensors_comment_copies_nothing(values):
    shape = tf.TensorShapeProto(dim=[tf.TensorShapeProto.Dim(size=1 << 20)])
    data = encode(tf.TensorProto(dtype=3, tensor_shape=shape, **values))
    m = decode_to_print(data, tf.TensorProto)
    tracemalloc.start()
    comment = note(m)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert comment.startswith("DT_INT32 [1048576] = [") and peak < len(data) / 2


def test_a_required_field_after_a_group():
    data = BODIES["item[49999]"] + delimited(2, ITEM + b"\x2b\x2c") + delimited(2, b"")
    assert salvage(data, Top)[1].path == "item[50001].x"
    with pytest.raises(DecodeError, match=r"item\[50001\].x"):
        decode(data, Top)


@pytest.mark.parametrize(("path", "between"), [("n", b""), ("item[49999]", b"\x78\0")])
def test_a_list_in_two_pieces_stays_lazy(path, between):
    name = path.partition("[")[0]
    with mock.patch.object(api, "HUGE_INPUT", 1 << 16):
        m, _ = salvage(BODIES[path] + between + BODIES[path][:-1], Top)
    assert name not in vars(m) and len(getattr(m, name)) == {"n": 139_999, "item": 100_000}[name]
