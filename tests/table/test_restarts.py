"""Logs with restarts, and the options for datasets."""

import gzip
import io
import random

import pytest

import tfwire
from tests.support import DATA, framed, run
from tfwire import DecodeError, EncodeError, example, table, tensor, tf

MODELS = DATA / "faults/models"


def log(*entries):
    """An entry is a step, or `(step,)` for a restart. A value is its entry's index."""
    events = [tf.Event(wall_time=1.0, file_version="brain.Event:2")]
    for index, each in enumerate(entries):
        value = tf.Summary.Value(tag="loss", tensor=tensor.make(float(index)))
        start = tf.SessionLog(status=1, msg="x" * (200 if index % 2 else 0))
        parts = (
            {"step": each[0], "session_log": start}
            if type(each) is tuple
            else {"step": each, "summary": tf.Summary(value=[value])}
        )
        events.append(tf.Event(wall_time=1.0, **parts))
    return framed(map(tfwire.encode, events), "tfrecord")


def test_a_resumed_run():
    result = run("table", MODELS / "resumed_run", "--json")
    assert [row["value"] for row in result.documents] == [0, 1, 2, 103, 104]
    assert "dropped 3 rows" in result.err and "--all-steps" in result.err
    result = run("table", MODELS / "resumed_run", "--json", "--all-steps")
    assert len(result.documents) == 8 and "kept 2 rows at a repeated" in result.err
    for flags, values, last in (([], 5, 4), (["--all-steps"], 8, 5)):
        tag = run("info", MODELS / "resumed_run", "--json", *flags).documents[0]["tags"]["loss"]
        assert (tag["values"], tag["steps"]) == (values, [0, last])


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_restarts(seed, wrap, tmp_path):
    rng, standing = random.Random(seed), []
    steps = [n // 2 + rng.randrange(-40, 9) % 49 for n in range(3000)]
    entries = [(each,) if rng.random() < 0.01 else each for each in steps]
    for index, each in enumerate(entries):
        is_restart = type(each) is tuple
        standing = (
            [r for r in standing if r[0] < each[0]] if is_restart else [*standing, (each, index)]
        )
    (path := tmp_path / "a.tfevents").write_bytes(wrap(log(*entries)))
    for source in (path, io.BytesIO(path.read_bytes())):
        rows = table.rows(source, on_note=str)
        assert [(row["step"], row["value"]) for row in rows] == standing


def test_a_restart_leaves_other_runs_alone(tmp_path):
    for name, data in (("a", log(0, 1, 2)), ("b", log(5, (0,), 0))):
        (tmp_path / name).mkdir()
        (tmp_path / name / "e.tfevents").write_bytes(data)
    rows = run("table", tmp_path, "--json").documents
    assert [f"{row['run']}{row['step']}" for row in rows] == ["a0", "a1", "a2", "b0"]
    assert run("info", tmp_path, "--json").documents[0]["tags"]["loss"]["values"] == 4


def test_tensors_gives_the_step():
    assert run("tensors", stdin=log(7)).out.startswith("loss  step 7  DT_FLOAT []")
    assert run("tensors", "--json", stdin=log(7)).documents[0][0]["step"] == 7


def test_lists():
    rows = run("table", MODELS / "ragged_text.gz", "--lists", "--json").documents
    assert [row["tok"] for row in rows[:3]] == [[], [0], [0, 1]]
    assert {type(cell) for row in rows for cell in row.values()} == {list}
    steps = tf.FeatureList(feature=[example.from_dict({"a": 1}).features.feature["a"]])
    m = tf.SequenceExample(feature_lists=tf.FeatureLists(feature_list={"s": steps}))
    assert list(table.rows(framed([tfwire.encode(m)], "tfrecord"), lists=True)) == [{"s": [[1]]}]


def test_cells_that_look_like_formulas_are_counted():
    rows = [{"=a": "=1", "b": 1}, {"=a": "'plain", "b": "-x"}, {"=a": "=1"}]
    assert table.write_csv(io.StringIO(), rows) == 4
    data = framed([tfwire.encode(example.from_dict({"t": "@me"}))], "tfrecord")
    assert (
        "before 1 cell," in run("table", stdin=data).err
        and not run("table", "--json", stdin=data).err
    )


@pytest.mark.parametrize("at", [3, 14, 45])
def test_example_read_salvages(at):
    data = bytearray(
        framed([tfwire.encode(example.from_dict({"a": n})) for n in range(3)], "tfrecord")
    )
    data[at] ^= 1
    with pytest.raises(DecodeError):
        list(example.read(bytes(data)))
    notes = []
    found = [each["a"] for each in example.read(bytes(data), salvage=True, on_note=notes.append)]
    assert found == ([[0], [2]] if at > 40 else [[1], [2]]) and len(notes) == 1


def test_from_dict_names_the_feature():
    with pytest.raises(EncodeError, match=r"feature\['b'\]: .* got int and str"):
        example.from_dict({"a": 1, "b": [1, "x"]})
