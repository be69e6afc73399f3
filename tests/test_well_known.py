"""The well-known types as Python's own values."""

from datetime import datetime, timedelta, timezone

import pytest
from google.protobuf import duration_pb2, struct_pb2, timestamp_pb2
from hypothesis import given
from hypothesis import strategies as st

from tfwire import DecodeError, EncodeError, encode, well_known
from tfwire.schema import loads
from tfwire.tf import ClusterDef, JobDef
from tfwire.tf.well_known import Any, Duration, Timestamp

VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.floats(allow_nan=False)
    | st.integers(-(2**53), 2**53)
    | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@given(
    st.datetimes(
        datetime(2, 1, 1), datetime(9998, 1, 1), timezones=st.just(timezone(timedelta(hours=5)))
    )
)
def test_a_moment(moment):
    theirs, ours = timestamp_pb2.Timestamp(), well_known.from_datetime(moment)
    theirs.FromDatetime(moment)
    assert encode(ours) == theirs.SerializeToString() and well_known.to_datetime(ours) == moment


@given(st.timedeltas(timedelta(-3_000_000), timedelta(3_000_000)))
def test_a_span(span):
    theirs, ours = duration_pb2.Duration(), well_known.from_timedelta(span)
    theirs.FromTimedelta(span)
    assert encode(ours) == theirs.SerializeToString() and well_known.to_timedelta(ours) == span


@given(st.dictionaries(st.text(), VALUES, max_size=3))
def test_plain_values(entries):
    theirs, ours = struct_pb2.Struct(), well_known.to_struct(entries)
    theirs.update(entries)
    assert struct_pb2.Struct.FromString(encode(ours)) == theirs
    assert well_known.to_python(ours) == entries


def test_nothing_is_rounded_silently():
    fine = Duration(seconds=-1, nanos=-1999)
    assert well_known.to_timedelta(fine, truncate=True) == -timedelta(0, 1, 1)
    for call, value, said in [
        (well_known.to_timedelta, fine, "truncate"),
        (well_known.to_datetime, Timestamp(nanos=1), "truncate"),
        (well_known.to_datetime, Timestamp(nanos=-1000), "cannot have"),
        (well_known.to_datetime, Timestamp(seconds=2**40), "9999"),
        (well_known.to_timedelta, Duration(seconds=1, nanos=-1000), "cannot have"),
        (well_known.from_datetime, datetime.min.replace(tzinfo=timezone.max), "9999"),
        (well_known.from_timedelta, timedelta.max, "10,000 years"),
        (well_known.from_datetime, datetime(2000, 1, 1), "no time zone"),
    ]:
        with pytest.raises(ValueError, match=said):
            call(value)
    with pytest.raises(TypeError, match="Timestamp"):
        well_known.to_datetime(fine)


def test_what_a_value_cannot_hold():
    loop = []
    loop.append(loop)
    for value, said in [
        ({"a": [2**53 + 1]}, r"\['a'\]\[0\].*rounded"),
        (b"", "cannot hold"),
        ({1: 2}, "key"),
        (loop, "itself"),
    ]:
        with pytest.raises(EncodeError, match=said):
            well_known.to_value(value)


def test_packing():
    packed = well_known.pack(job := JobDef(name="ps"))
    assert packed == Any(type_url="type.googleapis.com/tensorflow.JobDef", value=b"\n\2ps")
    assert well_known.unpack(packed) == well_known.unpack(packed, JobDef) == job
    with pytest.raises(DecodeError, match=r"not tensorflow\.ClusterDef"):
        well_known.unpack(packed, ClusterDef)


def test_loaded_classes_with_their_own_copy_of_googles_file():
    schema = loads(
        {
            "google/protobuf/timestamp.proto": """syntax = "proto3"; package google.protobuf;
                message Timestamp { int64 seconds = 1; int32 nanos = 2; }""",
            "a.proto": """package only.here; import "google/protobuf/timestamp.proto";
                message A { optional google.protobuf.Timestamp at = 1; }""",
        }
    )
    moment = datetime(2001, 2, 3, tzinfo=timezone.utc)
    packed = well_known.pack(schema.message_type("A")(at=well_known.from_datetime(moment)))
    assert well_known.to_datetime(well_known.unpack(packed, schema=schema).at) == moment
    with pytest.raises(DecodeError, match="not known"):
        well_known.unpack(packed)
