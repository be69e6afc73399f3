import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import framed, google, read
from tfwire import DecodeError, EncodeError, decode, encode, example
from tfwire.capture import Capture, read_frames
from tfwire.tf import Example

VALUES = st.one_of(
    st.lists(st.integers(-(2**63), 2**63 - 1), max_size=40),
    st.lists(st.floats(width=32, allow_nan=False), max_size=40),
    st.lists(st.binary(max_size=150), max_size=3),
)
FEATURES = st.dictionaries(st.text(max_size=5), VALUES, max_size=4)


@given(st.lists(FEATURES, max_size=3))
def test_dicts_go_there_and_back(dicts):
    made = [encode(example.from_dict(each)) for each in dicts]
    records = [google(Example).FromString(each).SerializeToString() for each in made]
    assert [example.to_dict(decode(each, Example)) for each in records] == dicts
    assert list(example.read(records * 2)) == dicts * 2


@given(FEATURES, st.integers(0, 10**6), st.integers(0, 255))
def test_reading_agrees_with_the_codec_on_damage(features, at, byte):
    whole = encode(example.from_dict(features | {"n": [1, 300]}))
    at %= len(whole)
    damaged = whole[:at] + bytes([byte]) + whole[at + 1 :]
    try:
        expected = example.to_dict(decode(damaged, Example))
    except DecodeError:
        with pytest.raises(DecodeError, match="record 2"):
            list(example.read([whole, damaged]))
    else:
        assert repr(list(example.read([whole, damaged], ignore_unknown=True))[1]) == repr(expected)


def test_single_values_and_arrays():
    made = example.from_dict({"s": "é", "b": True, "a": np.float32([0.5]), "m": [1, 2.5]})
    assert example.to_dict(made) == {"s": ["é".encode()], "b": [1], "a": [0.5], "m": [1.0, 2.5]}


@pytest.mark.parametrize("values", [[1, "a"], None, {"x": 1}])
def test_what_no_feature_holds_is_refused(values):
    with pytest.raises(EncodeError, match="'k'"):
        example.from_dict({"k": values})


def test_nothing_is_dropped_in_silence():
    with pytest.raises(DecodeError, match="SequenceExample"):
        list(example.read(read_frames(read("records/sequences.tfrecord"), "tfrecord")))
    file = framed([encode(example.from_dict({"label": n})) for n in (1, 66, 3)], "tfrecord")
    with pytest.raises(DecodeError, match="record 2"):
        list(example.read(Capture(file.replace(b"\1B", b"\1C"), "Example").payloads()))
