"""Packed varints in bulk, held equal to the plain loop."""

import random
from enum import IntEnum
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfwire
from tfwire import DecodeError, EncodeError, tf, wire
from tfwire._core import SCALARS, Enum
from tfwire._core.descriptors import kinds, packed

Colour = IntEnum("Colour", {"NONE": 0, "RED": 1, "FAR": 70000, "BELOW": -3})
KINDS = [each for each in SCALARS.values() if each.wire_type == wire.VARINT]
KINDS += [Enum(Colour), Enum(Colour, closed=True)]
every_kind = pytest.mark.parametrize("kind", KINDS, ids=repr)
varints = st.lists(st.sampled_from([0, 1, 9, 10, 13, 32, 64, 127]), min_size=1, max_size=11).map(
    lambda groups: bytes([*(each | 128 for each in groups[:-1]), groups[-1]])
)
edges = [sign * 2**bits + step for sign in (1, -1) for bits in range(66) for step in (-1, 0)]


def outcome(call, *arguments):
    try:
        return repr(call(*arguments))
    except (DecodeError, EncodeError) as error:
        return str(error)


def plainly_decoded(kind, block):
    return [kind.decode(each) for each in wire.decode_varints(block)]


@every_kind
@given(st.lists(varints, min_size=1, max_size=20).map(b"".join), st.sampled_from([b"", b"\x80"]))
def test_decoding(kind, block, tail):
    with mock.patch.object(kinds, "BULK_BYTES", 1):
        found = outcome(kind.decode_packed, block + tail)
    assert found == outcome(plainly_decoded, kind, block + tail)


@pytest.mark.parametrize("kind", [each for each in KINDS if each.usual is int], ids=repr)
@given(st.lists(st.sampled_from(edges) | st.integers(-300, 300), min_size=1, max_size=12))
def test_encoding(kind, values):
    fits = all(kind.low <= each <= kind.high for each in values)
    assert packed.encode(values, kind) == (b"".join(map(kind.encode, values)) if fits else None)


@every_kind
@pytest.mark.parametrize("bits", [7, 20, 31, 64])
def test_lists_of_several_pieces(kind, bits):
    rng = random.Random(bits)
    raw = [rng.choice([0, 1, 70000, rng.getrandbits(bits), 2**bits - 3]) for _ in range(8200)]
    values = kind.decode_packed(block := wire.encode_varints(raw))
    assert repr(values) == repr(plainly_decoded(kind, block))
    expected = outcome(lambda: b"".join(map(kind.encode, values)))
    assert repr(kind.encode_packed(values)) == ("None" if "no value" in expected else expected)


@pytest.mark.parametrize("bad", [True, 1.0, 2**31, -(2**31) - 1, "1", None])
def test_a_bad_value_in_a_long_list_is_named(bad):
    m = tf.TensorProto(int_val=[70000] * 99 + [bad])
    for encode in (tfwire.encode, tfwire.text.encode, tfwire.json.encode):
        with pytest.raises(EncodeError, match=r"int_val\[99\]"):
            encode(m)


@pytest.mark.parametrize(
    "bad", ['"1_0"', '" 1"', '"+1"', '"01"', '"1,2"', '""', "1.5", "true", "2147483648"]
)
@pytest.mark.parametrize("good", ["7", '"7"'])
def test_a_long_list_in_json_is_as_strict_as_a_short_one(good, bad):
    with pytest.raises(DecodeError, match=r"intVal\[20\]"):
        tfwire.json.decode(f'{{"intVal": [{f"{good}," * 20}{bad}]}}', tf.TensorProto)
