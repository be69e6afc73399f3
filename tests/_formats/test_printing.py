"""What is printed depends on a message's values alone, and not on how much of it has been read."""

import io
import json
import struct
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfwire
from tests import all_types, strategies
from tests.effort import share
from tests.support import at_once, delimited, on_demand, read
from tfwire import EncodeError, decode, encode, tf
from tfwire._core.decoding import laziness
from tfwire._formats import floats

PRINTERS = [
    tfwire.text.encode,
    tfwire.json.encode,
    lambda m: tfwire.json.encode(m, indent=2),
    lambda m: tfwire.text.encode(m, sort=True, drop_unknown=True),
]
# These two are used here alone, so their plans are made while every list is let wait.
EVERY_KIND = [all_types.proto3(), all_types.proto2()]
TYPES = [tf.GraphDef, tf.NodeDef, tf.GraphDebugInfo, tf.FunctionDef, tf.SavedObject, *EVERY_KIND]


def printed(m):
    return [each(m) for each in PRINTERS]


def read_some(data, m):
    for field in tfwire.describe(m).fields:
        if {field.attribute, field.lazy_key} & vars(m).keys() and data.draw(st.booleans()):
            value = getattr(m, field.attribute)
            for _, each in field._items_in(value) if field.message else ():
                read_some(data, each)


@pytest.mark.parametrize("cls", TYPES, ids=lambda cls: tfwire.describe(cls).name)
@settings(max_examples=share(60))
@given(st.data())
def test_read_half_read_and_unread_print_alike(cls, data):
    # Joined messages give fields that are out of order, and that recur.
    wire = b"".join(map(encode, data.draw(st.lists(strategies.messages(cls), max_size=3))))
    thresholds = (
        {"LARGE_MESSAGE": 1, "_LONG_LIST": 1} if cls in EVERY_KIND else {"_LONG_LIST": 1024}
    )
    with mock.patch.multiple(laziness, **thresholds):
        m = on_demand(wire, cls)
        expected = printed(at_once(wire, cls))
        assert printed(m) == expected
        read_some(data, m)
        assert printed(m) == expected
    assert expected[2] == json.dumps(json.loads(expected[1]), indent=2)


ODD_NAN = struct.pack("<I", 0xFFC12345)


@pytest.mark.parametrize(
    "wire",
    [
        b"\x2a\x00" * 128,
        b"\x2a\x00" * 1024,
        delimited(5, ODD_NAN * 300),
        delimited(5, ODD_NAN * 300) + b"\x2d" + ODD_NAN + delimited(5, bytes(8)),
        delimited(5, bytes(100_000)) * 2,
        delimited(16, b"\xff\x7f\x01" * 30_000),
    ],
    ids=range(6),
)
def test_packed_numbers_print_alike_read_or_not(wire):
    m, whole = decode(wire, tf.TensorProto), at_once(wire, tf.TensorProto)
    assert printed(m) == printed(whole)
    assert (tfwire.json.encode(m) == "{}") == (wire[1] == 0)
    assert encode(tfwire.json.decode(tfwire.json.encode(m), tf.TensorProto)) == encode(whole)


@pytest.mark.parametrize("indent", [0, 2])
def test_a_models_indented_json_is_the_standard_librarys(indent):
    model = decode(read("tiny/saved_model.pb"), tf.SavedModel)
    compact = json.loads(tfwire.json.encode(model))
    assert tfwire.json.encode(model, indent=indent) == json.dumps(compact, indent=indent)


@pytest.mark.parametrize("spelling", [tfwire.text, tfwire.json])
def test_write_gives_the_same_in_pieces_and_nothing_if_a_value_is_wrong(spelling):
    graph = tf.GraphDef(node=[tf.NodeDef(name=f"n{i}", input=["a"] * 9) for i in range(5000)])
    stream = mock.Mock(wraps=io.StringIO())
    spelling.write(stream, graph)
    assert stream.getvalue() == spelling.encode(graph) and stream.write.call_count > 3
    graph.node[-1].op, stream = 5, io.StringIO()
    with pytest.raises(EncodeError, match=r"node\[4999\].op"):
        spelling.write(stream, graph)
    assert stream.getvalue() == ""


@settings(max_examples=share(2000))
@given(st.floats(width=32) | st.floats(-1e9, 1e9) | st.decimals(-999, 999, places=3).map(float))
def test_the_quick_spelling_of_a_float_is_the_one_found_by_trial(number):
    assert floats.format_single(number) == repr(floats._by_trial(floats.to_single(number)))
