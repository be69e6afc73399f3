import csv
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfwire
from tests.support import DATA, framed, read_json, run
from tfwire import table, tensor
from tfwire.tf import DataType, Event, Summary, SummaryMetadata

LOGS = DATA / "logs"
EXPECTED = read_json("logs/scalars.json")
OLD = "old_style/events.out.tfevents.1"


def triples(rows):
    return [[row["step"], row["tag"], row["value"]] for row in rows]


def event(step, tag, value, plugin=None, dtype=DataType.DT_FLOAT):
    about = plugin and SummaryMetadata(plugin_data=SummaryMetadata.PluginData(plugin_name=plugin))
    each = Summary.Value(tag=tag, tensor=tensor.make(value, dtype), metadata=about)
    return tfwire.encode(Event(wall_time=1.5, step=step, summary=Summary(value=[each])))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_scalars_are_tensorboards(name):
    result = run("table", LOGS / name, "--json")
    assert (result.status, triples(result.documents)) == (0, EXPECTED[name])
    assert ("still being written" in result.err) == name.startswith("cut")


def test_a_folder_gives_all_its_runs():
    assert run("table", LOGS / "tf2", "--limit", 5).out == (
        "run,step,wall_time,tag,value\n"
        "train,0,1798895996.673619,loss,0.671875\n"
        "train,1,1798895996.748886,loss,0.328125\n"
        "train,2,1798895996.75468,loss,0.109375\n"
        "train,3,1798895996.75946,loss,0.46875\n"
        "validation,0,1798895996.770848,loss,0.953125\n"
    )
    runs = {row["run"] for row in table.rows(LOGS / "tf2", LOGS / OLD)}
    assert runs == {"tf2/train", "tf2/validation", "old_style"}


def test_a_tag_is_no_formula():
    rows = list(csv.DictReader(io.StringIO(run("table", LOGS / OLD).out)))
    assert rows[1]["tag"] == '\'=lr, "warm"'


def test_a_log_may_end_at_any_byte(tmp_path):
    data, path = (LOGS / OLD).read_bytes(), tmp_path / "events.out.tfevents.1"
    for size in range(130):
        path.write_bytes(data[:size])
        result, facts = run("table", tmp_path), run("info", path, "--json")
        assert (result.status, facts.status) == (0, 0), size
        assert result.out.startswith("run,step,wall_time,tag,value\n"), size
        assert ("still being written" in result.err) == ("unfinished" in facts.documents[0]), size


def test_the_function_warns_of_an_unfinished_log():
    with pytest.warns(UserWarning, match="cut.tfevents: record 13"):
        assert triples(table.rows(LOGS / "cut.tfevents")) == EXPECTED["cut.tfevents"]


def test_a_hole_needs_salvage():
    refused, salvaged = (run("table", LOGS / "hole.tfevents", *f) for f in ([], ["--salvage"]))
    assert (refused.status, refused.out) == (1, "") and "--salvage" in refused.err
    assert (salvaged.status, salvaged.out) == (1, run("table", LOGS / OLD).out)
    assert "stepped over" in salvaged.err and "40 bytes further on, at offset 209" in salvaged.err


def test_only_a_tags_first_value_need_name_its_plugin():
    log = [
        *(event(0, "a", 0.1, "scalars"), event(0, "hp", 0.0, "hparams")),
        *(
            event(1, "a", 0.2),
            event(1, "hp", 0.0),
            event(2, "a", 0.3),
            event(2, "many", [1.0, 2.0]),
        ),
        *(event(3, "a", 0.4, "other"), event(4, "a", 0.5)),
        *(
            event(-1, "n", 2**60, dtype=DataType.DT_INT64),
            event(5, "d", 0.1, dtype=DataType.DT_DOUBLE),
        ),
    ]
    assert triples(table.rows(framed(log, "tfrecord"))) == [
        *([0, "a", 0.1], [1, "a", 0.2], [2, "a", 0.3]),
        *([-1, "n", 2**60], [5, "d", 0.1]),
    ]


@given(
    st.lists(
        st.tuples(
            st.integers(-1, 2**63 - 1),
            st.sampled_from(["", "a", "\0\0\0\0", "\0\0\x80?", "long" * 40]),
            st.sampled_from([0.0, 1.0]) | st.floats(width=32, allow_nan=False),
        ),
        min_size=1,
    )
)
def test_templates_change_no_value(logged):
    log = framed([event(*each, "scalars") for each in logged], "tfrecord")
    found = triples(table.rows(log, on_note=str))
    assert [(s, t, tfwire.FLOAT.checked(v)) for s, t, v in found] == logged


def test_hidden_files_and_datasets_beside_logs_are_left_out(tmp_path):
    shutil.copy(LOGS / OLD, tmp_path)
    shutil.copy(DATA / "records/examples.tfrecord", tmp_path)
    (tmp_path / "._events.out.tfevents.1").write_bytes(b"\0\5\x16\7")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "events.out.tfevents.1.csv").write_text("a,b")
    notices = []
    assert triples(table.rows(tmp_path, on_note=notices.append)) == EXPECTED[OLD]
    assert len(list(tfwire.example.read(tmp_path, on_note=notices.append))) == 21
    others = "passed over 2 hidden or other files in it: "
    others += "._events.out.tfevents.1, events.out.tfevents.1.csv"
    assert [str(each).removeprefix(f"{tmp_path}: ") for each in notices] == [
        *("read its logs, and not its 1 other file of records", others),
        *("read its records, and not its 1 event log", others),
    ]
    mixed = run("table", tmp_path, tmp_path / "examples.tfrecord")
    assert (mixed.status, mixed.out) == (1, "") and "cannot be in one table" in mixed.err


def test_info_adds_up_a_folder_of_logs():
    facts = json.loads(run("info", LOGS / "tf2", "--json").out)
    assert (facts["files"], facts["messages"]) == (2, 20)
    assert facts["tags"]["loss"] == {"kind": "scalars", "steps": [0, 3], "values": 8}
