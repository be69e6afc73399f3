"""What must hold for every declared message.

Most tests draw their messages from `strategies`, so that a failure shrinks to a small case. Those
"in bulk" make theirs from a seed, which is quick enough to try far more, and far larger, ones.
"""

import random
from unittest import mock

import pytest
from google.protobuf import json_format, text_format
from google.protobuf.message import DecodeError as GoogleError
from hypothesis import given, settings
from hypothesis import strategies as st

import tfwire
from tests import all_types, generate, strategies
from tests.declared import ALL
from tests.effort import sample, share
from tests.support import POOL, assert_same_values, at_once, google, on_demand, outcome
from tfwire import decode, encode, tf
from tfwire._core import plan_for
from tfwire._core.decoding import validating
from tfwire._core.encoding import writers
from tfwire.capture.dump import dump

HEART = [tf.ClusterDef, tf.JobDef, tf.NodeDef, tf.NodeDef.ExperimentalDebugInfo, tf.GraphDebugInfo]
HEART += [tf.GraphDebugInfo.StackTrace, tf.TensorShapeProto, tf.TensorProto, tf.FunctionDef]
EVERY_KIND = [all_types.proto3(), all_types.proto2()]
SOME = [cls for cls in sample(ALL, 12) if cls not in HEART]
seeds = st.integers(0, 2**32).map(random.Random)


def each_of(classes):
    return pytest.mark.parametrize("cls", classes, ids=lambda cls: tfwire.describe(cls).full_name)


def without_fast_paths(m, options):
    unused_bit = 64  # It keeps these writers apart from the usual ones.
    with mock.patch.object(writers, "_FAST_PATHS", ()):
        return bytes(writers.message_writer(tfwire.describe(m), options | unused_bit)(m, 0))


def check_round_trips(m):
    cls, data = type(m), encode(m)
    assert decode(data, cls) == m
    assert without_fast_paths(m, 0) == data
    assert without_fast_paths(m, writers.SORTED) == encode(m, deterministic=True)
    assert outcome(lambda: at_once(data, cls)) == outcome(lambda: decode(data, cls))
    for spelling in (tfwire.text, tfwire.json):
        assert encode(spelling.decode(spelling.encode(m), cls)) == data


@each_of(SOME + HEART + EVERY_KIND)
@settings(max_examples=share(24))
@given(st.data())
def test_round_trips(cls, data):
    check_round_trips(data.draw(strategies.messages(cls)))


@each_of(HEART + EVERY_KIND)
@given(seeds)
def test_round_trips_in_bulk(cls, rng):
    check_round_trips(generate.message(rng, cls, depth=2))


@each_of(SOME + HEART)
@settings(max_examples=share(12))
@given(seeds)
def test_google_agrees_both_ways_in_bulk(cls, rng):
    m = generate.message(rng, cls, unknown=False)
    theirs = google(cls).FromString(encode(m))
    assert_same_values(m, theirs)
    assert decode(theirs.SerializeToString(), cls) == m
    assert theirs.ByteSize() == len(encode(m))
    assert_same_values(m, text_format.Parse(tfwire.text.encode(m), google(cls)()))
    assert tfwire.text.decode(text_format.MessageToString(theirs), cls) == m
    if "type_url" not in tfwire.text.encode(m) and "Any(" not in repr(m):  # Google needs its type.
        ours = tfwire.json.encode(m, drop_unknown=True)
        assert_same_values(m, json_format.Parse(ours, google(cls)(), descriptor_pool=POOL))
        assert tfwire.json.decode(json_format.MessageToJson(theirs), cls) == m


def check_damaged(data, cls):
    result = outcome(lambda: decode(data, cls))
    assert result == outcome(lambda: at_once(data, cls))
    assert result == outcome(lambda: on_demand(data, cls))
    is_whole = len(result) == 2
    m, error = tfwire.salvage(data, cls)
    assert (error is None) == is_whole and decode(encode(m), cls) == m
    assert any(line.damage for line in dump(data, cls)) != is_whole
    if cls not in EVERY_KIND:
        try:
            google(cls).FromString(data)
        except GoogleError:
            assert not is_whole
        else:
            assert is_whole


@each_of(SOME + HEART)
@settings(max_examples=share(24))
@given(st.data())
def test_damage_is_refused_as_google_refuses_it(cls, data):
    good = encode(data.draw(strategies.messages(cls)))
    check_damaged(data.draw(strategies.damaged(good)), cls)


@each_of(HEART + EVERY_KIND)
@settings(max_examples=share(60))
@given(seeds)
def test_damage_in_bulk(cls, rng):
    for _ in range(5):
        good = encode(generate.message(rng, cls, depth=2))
        check_damaged(generate.damage_inside(rng, good), cls)


@each_of(HEART + EVERY_KIND)
@settings(max_examples=share(30))
@given(st.data())
def test_only_gives_part_of_the_whole(cls, drawn):
    parts = [drawn.draw(strategies.messages(cls)) for _ in range(2)]
    data, given_fields = (
        b"".join(map(encode, parts)),
        [f for m in parts for f, _ in tfwire.list_fields(m)],
    )
    chosen = [field for field in dict.fromkeys(given_fields) if drawn.draw(st.booleans())]
    whole, paths = decode(data, cls), tuple(field.name for field in chosen)
    expected = cls(**{field.attribute: getattr(whole, field.attribute) for field in chosen})
    general = cls()
    validating.read(vars(general), plan_for(cls, paths), data, 0, len(data), 100, tries_loop=False)
    assert decode(data, cls, only=paths) == expected == general


@each_of(HEART)
@settings(max_examples=share(30))
@given(st.data())
def test_merge_is_googles(cls, data):
    m, other = (data.draw(strategies.messages(cls)) for _ in range(2))
    theirs = google(cls).FromString(encode(m))
    theirs.MergeFromString(encode(other))
    tfwire.merge(m, other)
    assert_same_values(m, theirs)
