import numpy as np

from tests.support import DATA, run
from tfwire import encode
from tfwire.tensor import make
from tfwire.tf import DataType, PredictRequest

INPUTS = {
    "x": make([[1.5, float("nan")], [-2.0, 4.0]], DataType.DT_HALF),
    "words": make([b"a\x1b", b"b"]),
    "long": make(np.arange(5000, dtype=np.int64)),
}
REQUEST = encode(PredictRequest(inputs=INPUTS))
TYPED = ("--type", "PredictRequest")


def test_listing():
    out = run("tensors", *TYPED, stdin=REQUEST).out
    (row,) = (line for line in out.splitlines() if line.startswith("x "))
    assert row.split()[:8] == ["x", "DT_HALF", "[2,", "2]", "-2.0", "to", "4.0,", "1"]
    assert "\x1b" not in out and "4999" in out
    assert "2500" in run("tensors", "-", "long", *TYPED, stdin=REQUEST).out


def test_npz_is_numpys(tmp_path):
    assert run("tensors", *TYPED, "-o", tmp_path / "t.npz", stdin=REQUEST).status == 0
    with np.load(tmp_path / "t.npz") as saved:
        assert saved["x"].dtype == np.float16 and saved["x"][1].tolist() == [-2, 4]
        assert saved["words"].tolist() == [b"a\x1b", b"b"] and saved["long"][-1] == 4999


def test_decode_comments_on_tensors_and_reads_back():
    shown = run("decode", *TYPED, stdin=REQUEST).out
    assert "# DT_HALF [2, 2]" in shown and "1.5, nan" in shown
    assert run("encode", *TYPED, stdin=shown).raw == REQUEST


def test_only_a_terminal_gets_long_values_shortened():
    for flags in ([], ["--json"]):
        piped = run("decode", *TYPED, *flags, stdin=REQUEST)
        shown = run("decode", *TYPED, *flags, stdin=REQUEST, terminal=True)
        assert len(shown.out) < 5000 < len(piped.out) and "shortened" in shown.err
        assert run("encode", *TYPED, stdin=shown.out).status == 1


def test_a_graphs_tensors_have_their_nodes_names():
    out = run("tensors", DATA / "graphs/frozen_dense.pb").out
    assert "DT_FLOAT" in out and "attr[" not in out


def test_an_npz_loses_nothing(tmp_path):
    target = tmp_path / "t.npz"
    graph = run("decode", DATA / "tiny", "--at", "meta_graphs[0].graph_def").raw
    assert run("tensors", "-o", target, stdin=graph).status == 0
    before = target.read_bytes()
    assert run("tensors", DATA / "records/examples.tfrecord", "-o", target).status == 1
    assert target.read_bytes() == before
    target.write_bytes(REQUEST)
    assert run("tensors", target, *TYPED, "-o", target).status == 2
    run("tensors", "-t", "TensorProto", "-o", target, stdin=encode(make(b"a\0")))
    with np.load(target) as saved:
        assert saved["tensor"].tobytes() == b"a\0"


def test_bare_tensors_and_summaries():
    assert "[20, 30]" in run("tensors", stdin=encode(make(np.ones((20, 30), "f")))).out
    events = DATA / "records/events.out.tfevents"
    assert run("tensors", events).out.count("accuracy  step ") == 10
    assert len(run("decode", events, "--at", "summary", "--json").documents) == 22
    part = run("decode", DATA / "graphs/frozen_dense.pb", "--at", "node[1].attr['value'].tensor")
    assert "DT_FLOAT [3, 2]" in run("tensors", stdin=part.out).out
