"""JSON's three options, and JSON as Python's values."""

import itertools
import json
import random
from types import MappingProxyType

import pytest
from google.protobuf import json_format, message_factory

import tfwire
from tests import generate, oracle
from tests.support import DATA, ROOT, google, run
from tfwire import DecodeError, encode
from tfwire.json import from_dict, to_dict
from tfwire.tf import ConfigProto, JobDef, NodeDef

FOLDER = DATA / "schemas"
THEIRS = {
    "proto_names": "preserving_proto_field_name",
    "enum_numbers": "use_integers_for_enums",
    "defaults": "always_print_fields_with_no_presence",
}


def shape(value):
    """Google spells floats in its own way, and puts maps in its own order."""
    if isinstance(value, dict):
        return {key: shape(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(shape, value))
    return "number" if type(value) in (int, float) else value


@pytest.mark.parametrize("chosen", list(itertools.product([False, True], repeat=3)))
def test_the_options_agree_with_google(chosen):
    schema, rng = tfwire.schema.load(FOLDER), random.Random(1)
    pool = oracle.pool_of(oracle.compiled([FOLDER / "new.proto"], [FOLDER]))
    ours, theirs = (dict(zip(names, chosen, strict=True)) for names in (THEIRS, THEIRS.values()))
    pairs = [(cls, google(cls)) for cls in (NodeDef, ConfigProto)]
    for cls in map(schema.message_type, ("Legacy", "Strict", "Mixed")):
        described = pool.FindMessageTypeByName(tfwire.describe(cls).full_name)
        pairs.append((cls, message_factory.GetMessageClass(described)))
    compared = 0
    for cls, other in pairs * 10:
        m = generate.message(rng, cls, depth=2, unknown=False)
        values = to_dict(m, **ours)
        assert from_dict(values, cls) == m
        assert json.loads(tfwire.json.encode(m, indent=2, **ours)) == values
        if "@unknown" not in str(values):
            expected = json_format.MessageToDict(
                other.FromString(encode(m)), descriptor_pool=pool, **theirs
            )
            assert shape(values) == shape(expected)
            compared += 1
    assert compared > 20


def test_from_dict_takes_any_mapping_and_says_where_it_failed():
    assert from_dict(MappingProxyType({"tasks": {0: "a"}}), JobDef) == JobDef(tasks={0: "a"})
    with pytest.raises(DecodeError, match=r"name: ") as caught:
        from_dict({"name": 1}, JobDef)
    assert "line" not in str(caught.value)
    with pytest.raises(DecodeError, match="not JSON's"):
        from_dict({"name": object()}, JobDef)


def test_the_flags():
    def printed(*flags):
        return run("decode", "--schema", ROOT / "docs/examples/shop.proto", *flags, stdin=b"0807")

    done = printed("-t", "Receipt", "--json", "--proto-names", "--defaults")
    assert json.loads(done.out) == {"order_id": "7", "total": 0}
    assert '"state":0' in printed("-t", "Order", "--json", "--enum-numbers", "--defaults").out


def test_from_dict_keeps_a_large_float_exact():
    assert from_dict({"i": float(2**62)}, tfwire.tf.AttrValue).i == 2**62
    values = [float(2**62), 1e300, 0.1]
    assert from_dict({"doubleVal": values}, tfwire.tf.TensorProto).double_val == values
