"""Work that once grew with the square of the input, and memory that was never freed.

Work is counted in lines run or in bytes allocated, so nothing here depends on a clock.
"""

import dataclasses
import gc
import sys
import tracemalloc
import weakref

import pytest

import tfwire
from tests.effort import sample
from tests.support import DATA, run
from tfwire import tf

GROUPS = DATA / "faults/schemas/groups.proto"


def lines_run(call):
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += 1
        return tally

    call()  # Tables are made on first use.
    before = sys.gettrace()
    sys.settrace(tally)
    try:
        call()
    finally:
        sys.settrace(before)
    return count


@pytest.mark.parametrize("ending", [b"", b"\x90\x00\x01", b"\x17"], ids=["good", "padded", "bad"])
@pytest.mark.parametrize("command", ["decode", "dump"])
@pytest.mark.parametrize("name", sample(["D", "google.protobuf.Empty"], 2))
def test_nested_groups(command, name, ending):
    def work(depth, size):
        data = b"\x0b" * depth + b"\x10\x01" * size + ending + b"\x0c" * depth
        return lines_run(lambda: run(command, "--schema", GROUPS, "-t", name, stdin=data))

    assert work(100, 1600) - work(100, 800) < 2 * (work(2, 1600) - work(2, 800))


def test_a_merge_does_not_copy_the_unknown_fields_that_are_there():
    m = tf.JobDef(unknown_fields=b"\x48\x01" * 100_000)
    tfwire.merge(m, b"\x48\x02")
    tracemalloc.start()
    tfwire.merge(m, b"\x48\x03")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 and m.unknown_fields == b"\x48\x01" * 100_000 + b"\x48\x02\x48\x03"


@pytest.mark.parametrize("spelling", [tfwire, tfwire.text, tfwire.json])
def test_many_oneofs(spelling, tmp_path):
    def work(size):
        oneofs = (f"oneof o{i} {{ int32 a{i} = {i + 1}; }}" for i in range(size))
        (tmp_path / "m.proto").write_text(f'syntax = "proto3"; message M {{ {" ".join(oneofs)} }}')
        cls = tfwire.schema.load(tmp_path / "m.proto").message_type("M")
        m = cls(**{f"a{i}": 1 for i in range(size)})
        return lines_run(lambda: spelling.decode(spelling.encode(m), cls))

    assert work(400) < 5 * work(100)


def test_a_schema_that_has_been_used_is_freed(tmp_path):
    (tmp_path / "old.proto").write_text((DATA / "schemas/old.proto").read_text() + "// Its own.")

    def use():
        schema = tfwire.schema.load(tmp_path / "old.proto")
        cls = schema.message_type("Legacy")
        m = cls(size=1, colours=[3], by_name={"a": 1}, inner=cls(packed_colours=[3]))
        for spelling in (tfwire, tfwire.text, tfwire.json):
            assert spelling.decode(spelling.encode(m), cls) == m
        data = tfwire.encode(m, deterministic=True)
        assert tfwire.decode(data, cls, only=["size"]) == cls(size=1)
        assert next(tfwire.capture.Capture(data, cls).messages()) == dataclasses.replace(m)
        assert len(list(tfwire.walk(m))) == 2 < len(tfwire.list_fields(m))
        assert dataclasses.is_dataclass(m) and tfwire.salvage(data[:-1], cls)[1]
        return [weakref.ref(each) for each in (schema, cls, schema.enum_type("Colour"))]

    references = use()
    gc.collect()
    assert [each() for each in references] == [None] * 3


def test_scrub_with_many_folders(tmp_path):
    def work(size):
        paths = [f"/data{n % 99}/id{n}/face.jpg" for n in range(size)]
        value = tf.AttrValue(tensor=tfwire.tensor.make(paths))
        graph = tf.GraphDef(node=[tf.NodeDef(name="c", op="Const", attr={"value": value})])
        (tmp_path / "in.pb").write_bytes(tfwire.encode(graph))
        outs = (tmp_path / f"{size}-{n}.pb" for n in range(2))
        return lines_run(lambda: tfwire.scrub.copy(tmp_path / "in.pb", next(outs)))

    assert work(1200) < 5 * work(300)
