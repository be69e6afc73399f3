import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfwire import DecodeError, EncodeError, wire


@pytest.mark.parametrize(
    ("value", "hexed"),
    [(0, "00"), (127, "7f"), (150, "9601"), (16384, "808001"), (-1, "ffffffffffffffffff01")],
)
def test_varints(value, hexed):
    assert wire.encode_varint(value).hex() == hexed
    assert wire.decode_varint(bytes.fromhex(hexed)) == (value % 2**64, len(hexed) // 2)


@given(st.integers(-(2**63), 2**63 - 1))
def test_zigzag_round_trip(value):
    assert wire.encode_zigzag(value) == (value << 1) ^ (value >> 63)
    assert wire.decode_zigzag(wire.encode_zigzag(value)) == value


@given(st.integers(1, wire.MAX_FIELD_NUMBER), st.integers(0, 5))
def test_tag_round_trip(number, wire_type):
    tag = wire.encode_tag(number, wire_type)
    assert wire.decode_tag(tag) == (number, wire_type, len(tag))


@pytest.mark.parametrize(
    ("wire_type", "value", "hexed"),
    [
        (wire.VARINT, 150, "089601"),
        (wire.VARINT, -1, "08ffffffffffffffffff01"),
        (wire.I32, -2, "0dfeffffff"),
        (wire.I32, b"\0\0\x80?", "0d0000803f"),
        (wire.I64, 2**64 - 1, "09ffffffffffffffff"),
        (wire.LEN, bytearray(b"hi"), "0a026869"),
        (wire.START_GROUP, b"\x10\1", "0b10010c"),
    ],
)
def test_a_field_is_written(wire_type, value, hexed):
    data = wire.encode_field(1, wire_type, value)
    assert data.hex() == hexed and [f.wire_type for f in wire.scan(data)] == [wire_type]


@pytest.mark.parametrize(
    ("wire_type", "value"),
    [
        (wire.I32, 2**32),
        (wire.I32, -(2**31) - 1),
        (wire.I64, b"abcd"),
        (wire.LEN, 1),
        (wire.LEN, "a"),
        (wire.VARINT, b""),
        (wire.VARINT, 1.0),
        (wire.END_GROUP, b""),
    ],
)
def test_a_field_that_cannot_hold_its_value(wire_type, value):
    with pytest.raises(EncodeError, match="cannot hold"):
        wire.encode_field(1, wire_type, value)


@given(st.lists(st.integers(0, 2**64 - 1)), st.binary(max_size=300))
def test_the_writers_match_the_readers(numbers, payload):
    assert wire.decode_varints(wire.encode_varints(numbers)) == numbers
    span = wire.encode_span(payload)
    assert span[slice(*wire.decode_span(span, 0, len(span)))] == payload


def test_what_does_not_fit_is_refused():
    for call in (
        lambda: wire.encode_varint(2**64),
        lambda: wire.encode_varint(-(2**63) - 1),
        lambda: wire.encode_tag(0, 0),
        lambda: wire.encode_tag(1, 6),
    ):
        with pytest.raises(EncodeError):
            call()


def test_scan_gives_each_span_and_then_the_damage():
    fields = wire.scan(bytes.fromhex("089601 12026869 1b08011c 2501000000 0a05"))
    assert [tuple(next(fields)) for _ in range(4)] == [
        (1, wire.VARINT, 0, 1, 3, 3, 150),
        (2, wire.LEN, 3, 5, 7, 7, None),
        (3, wire.START_GROUP, 7, 8, 10, 11, None),
        (4, wire.I32, 11, 12, 16, 16, 1),
    ]
    with pytest.raises(DecodeError, match="field 1 at offset 16 declares 5 bytes and 0 remain"):
        next(fields)


@given(st.binary(min_size=1, max_size=12))
def test_skipping_a_field_agrees_with_reading_it(data):
    def outcome(call):
        try:
            return call()
        except DecodeError as error:
            return str(error)

    skipped = outcome(lambda: wire.skip_field(data, 0, len(data)))
    assert skipped == outcome(lambda: wire.decode_field(data, 0, len(data)).end)
