import csv
import gzip
import io
import re
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tfwire
from tests.support import DATA, framed, run
from tfwire import example, table
from tfwire.tf import FeatureList, FeatureLists, SequenceExample

EXAMPLES = DATA / "records/examples.tfrecord"


def dataset(*rows):
    return framed([tfwire.encode(example.from_dict(row)) for row in rows], "tfrecord")


MIXED = dataset(
    {"n": -1, "x": 0.1, "text": 'é, "q"\nnext'},
    {},
    {"n": [1, 2], "x": float("nan"), "text": b"\xff", "none": []},
    {"text": ["a", b"\0"], "late": ""},
)


def test_csv():
    assert run("table", stdin=MIXED).out == (
        "late,n,none,text,x\n"
        ',-1,,"é, ""q""\nnext",0.1\n'
        ",,,,\n"
        ',"[1,2]",[],base64:/w==,nan\n'
        '"",,,"[""a"",{""base64"":""AA==""}]",\n'
    )


def test_json_lines():
    assert run("table", "--json", stdin=MIXED).out == (
        '{"n":-1,"x":0.1,"text":"é, \\"q\\"\\nnext"}\n'
        "{}\n"
        '{"n":[1,2],"x":"NaN","text":{"base64":"/w=="},"none":[]}\n'
        '{"text":["a",{"base64":"AA=="}],"late":""}\n'
    )


def test_columns_and_limit():
    assert run("table", "--columns", "x, n", "--limit", 2, stdin=MIXED).out == "x,n\n0.1,-1\n,\n"
    assert run("table", "--columns", "x", "--limit", 2, stdin=MIXED).out == 'x\n0.1\n""\n'
    assert run("table", "--limit", 0, "--json", stdin=MIXED).out == ""
    wrong = run("table", "--columns", "txet", stdin=MIXED)
    assert (wrong.status, wrong.out) == (1, "")
    assert wrong.err == "tfwire: there is no column 'txet'; did you mean 'text'?\n"


def test_a_feature_that_appears_late_has_a_column():
    data = dataset(*({"b": "x" * 500} for _ in range(3000)), {"a": 1})
    rows = list(csv.reader(io.StringIO(run("table", stdin=data).out)))
    assert rows == [["b", "a"], *[["x" * 500, ""]] * 3000, ["", "1"]]


@given(st.lists(st.text("=+-@'\t\r\n ,;\"a1\uff1d") | st.just("base64:AA=="), min_size=1))
def test_text_is_no_formula_and_can_be_had_back(texts):
    printed = run("table", stdin=dataset(*({"=t": text, "n": -1} for text in texts))).out
    header, *rows = csv.reader(io.StringIO(printed, newline=""))
    assert header == ["'=t", "n"]
    for text, (cell, number) in zip(texts, rows, strict=True):
        assert not re.match(r"[\t\r]|\s*[-+=@\uff1d]|base64:", cell) and number == "-1"
        assert text == re.sub(r"^'(?='*([\t\r]|\s*[-+=@\uff1d]|base64:))", "", cell)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_control_characters_are_never_printed(flags):
    data = dataset({"\x1b[2J\x9b": "\x1b[31m", "\0": "a\rb\u202e"}, {"\0": 1})
    assert not re.search("[\0\x1b\x9b]", run("table", *flags, stdin=data).out)
    assert run("table", *flags, stdin=data, terminal=True).out.replace("\n", "").isprintable()


VALUES = st.one_of(
    *(st.lists(each, max_size=50) for each in (st.integers(-(2**63), 2**63 - 1), st.binary())),
    st.lists(st.floats(width=32, allow_nan=False), max_size=50),
)


@given(st.lists(st.dictionaries(st.sampled_from(["", "a", "b" * 130]), VALUES), min_size=1))
def test_rows_hold_what_was_written(written):
    def listed(cell):
        values = cell if isinstance(cell, list) else [cell]
        exact = {str: str.encode, float: tfwire.FLOAT.checked}
        return [exact.get(type(v), type(v))(v) for v in values]

    data = dataset(*written, *written)
    assert [{k: listed(v) for k, v in row.items()} for row in table.rows(data)] == written * 2
    assert list(example.read(io.BytesIO(data))) == written * 2


def test_sequences():
    one, two = (example.from_dict({"a": v}).features for v in (1, [0.1, 0.5]))
    steps = FeatureList(feature=[one.feature["a"], two.feature["a"]])
    lists = FeatureLists(feature_list={"a": steps, "b": FeatureList()})
    data = dataset({"a": 1}) + framed(
        [tfwire.encode(SequenceExample(context=one, feature_lists=lists))], "tfrecord"
    )
    assert list(table.rows(data)) == [{"a": 1}, {"a": 1, "a[]": [1, [0.1, 0.5]], "b": []}]


def test_shards_are_found_by_name_or_by_content(tmp_path):
    (tmp_path / "a-00000-of-00001").write_bytes(b"")
    (tmp_path / "b.bin").write_bytes(gzip.compress(dataset({"n": 1, "s": "x"})))
    (tmp_path / "c.tfrecord").write_bytes(EXAMPLES.read_bytes())
    assert len(list(table.rows(tmp_path))) == 22
    both = [{"n": [1], "s": [b"x"]}, *example.read(EXAMPLES)]
    shards = [tmp_path / "b.bin", str(tmp_path / "c.tfrecord")]
    assert [*example.read(tmp_path)] == [*example.read(shards)] == [*example.read(*shards)] == both
    assert run("info", tmp_path / "a-00000-of-00001", EXAMPLES, EXAMPLES).out == (
        "type         tensorflow.Example\n"
        "form         binary\n"
        "framing      tfrecord\n"
        "size         9,726 bytes in 42 messages\n"
        "files        3\n"
        "feature      id: int64, length 3\n"
        "feature      label: float, length 3\n"
        "feature      text: bytes, length 2\n"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["table", DATA / "records/tf_serving_warmup_requests"], "holds tensorflow.serving.Pred"),
        (["table", DATA / "cluster"], "holds no event log and no TFRecord file"),
        (["table", DATA / "cluster/small.cluster_def.pb"], "small.cluster_def.pb: "),
        (["info", EXAMPLES, DATA / "tiny"], "summarised together only"),
        (["info", EXAMPLES, DATA / "tiny/saved_model.pb"], "only if all hold Examples"),
    ],
)
def test_other_inputs_are_refused(arguments, words):
    result = run(*arguments)
    assert (result.status, result.out) == (1, "") and words in result.err


def test_a_cut_dataset_is_an_error_and_cannot_pass_for_whole():
    cut = EXAMPLES.read_bytes()[:-1]
    as_csv, as_json = run("table", stdin=cut), run("table", "--json", stdin=cut)
    assert (as_csv.status, as_csv.out, as_json.status) == (1, "", 1)
    assert as_json.out.splitlines()[20].startswith("!! tfwire: this output is incomplete")
    assert run("table", "--limit", 20, stdin=cut).status == 0


def test_too_many_columns_are_refused():
    result = run("table", stdin=dataset({f"c{i}": 1 for i in range(16_385)}))
    assert (result.status, result.out) == (1, "") and "--json" in result.err


@pytest.mark.parametrize("write", [table.write_csv, table.write_json_lines])
def test_memory_does_not_grow(tmp_path, write):
    (tmp_path / "d").write_bytes(dataset({"text": "x" * 10_000}) * 1500)
    with open(tmp_path / "out", "w") as out:
        write(out, table.rows(tmp_path / "d", limit=1))
        tracemalloc.start()
        write(out, table.rows(tmp_path / "d"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 4 << 20


def test_a_shard_that_is_damaged_at_its_start_is_not_passed_over(tmp_path):
    (tmp_path / "part-0").write_bytes(dataset({"n": 0}))
    (tmp_path / "part-1").write_bytes(b"\xff" + dataset({"n": 1, "s": "x" * 70_000}, {"n": 2})[1:])
    (tmp_path / "part-2").write_bytes(framed([b"junk"], "tfrecord") + dataset({"n": 3}))
    result = run("table", tmp_path, "--salvage")
    assert (result.status, result.out, result.err.count("stepped over")) == (1, "n\n0\n2\n3\n", 2)
    assert run("table", tmp_path).status == 1


def test_a_column_that_the_limit_may_hide_gets_a_note():
    result = run("table", "--columns", "txet", "--limit", 1, stdin=MIXED)
    assert result.status == 0 and "up to the limit: there is no column 'txet'" in result.err
