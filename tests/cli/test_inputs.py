"""What each command reads, and what `-o` must leave alone."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest

import tfwire
from tests.support import DATA, ROOT, framed, run
from tfwire import example

EXAMPLES = ROOT / "docs/examples"


def records(*ids):
    return framed([tfwire.encode(example.from_dict({"id": n})) for n in ids], "tfrecord")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def here(tmp_path, monkeypatch):
    shutil.copytree(DATA / "checkpoints/dense_saved", tmp_path / "model")
    shutil.copytree(DATA / "checkpoints/sharded", tmp_path / "weights")
    shutil.copy(EXAMPLES / "frozen.pb", tmp_path)
    shutil.copy(EXAMPLES / "shop.proto", tmp_path)
    (tmp_path / "weights/checkpoint").write_text('model_checkpoint_path: "w"')
    (tmp_path / "weights/w.meta").write_bytes(b"\n\0")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "tensors frozen.pb -o frozen.pb",
        "tensors frozen.pb -o model/../frozen.pb",
        "tensors model -o model/saved_model.pb",
        "tensors model -o model/variables/variables.index",
        "tensors model -o model/variables/variables.data-00000-of-00001",
        "tensors weights -o weights/w.data-00002-of-00003",
        "tensors weights/w -o weights/w.index",
        "tensors weights/w.index -o weights/w.meta",
        "tensors weights -o weights/checkpoint",
        "declare shop.proto -o shop.proto",
    ],
)
def test_an_output_never_replaces_an_input(here, command):
    before, result = contents(here), run(*command.split())
    assert (result.status, contents(here)) == (2, before)
    assert "name another file" in result.err


def test_a_file_may_be_rewritten_with_its_own_data(here):
    data = (here / "frozen.pb").read_bytes()
    assert run("encode", "frozen.pb", "--to", "hex", "-o", "frozen.pb").status == 0
    assert bytes.fromhex((here / "frozen.pb").read_text()) == data


def test_a_training_folder_is_a_checkpoint_to_info_and_a_log_to_table(here):
    shutil.copytree(EXAMPLES / "logs", here / "weights/logs")
    assert run("info", "weights", "--json").documents[0]["type"] == "checkpoint"
    assert run("table", "weights", "--json").documents[0]["run"] == "logs/train"


def test_a_serving_folder_is_its_newest_model(here):
    for version, source in (("9", EXAMPLES / "model"), ("10", here / "model")):
        shutil.copytree(source, here / "serving" / version)
    (here / "serving/11").mkdir()
    for command in ("decode", "dump", "tensors", "info"):
        result = run(command, "serving")
        assert result.out == run(command, "model").out
        assert "reading version 10" in result.err


def test_shards_are_read_in_order_whatever_their_compression(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a.tfrecord").write_bytes(records(1, 2))
    (tmp_path / "a2.tfrecord").write_bytes(b"")
    (tmp_path / "b/part").write_bytes(gzip.compress(records(3)))
    assert run("table", tmp_path).out.split() == ["id", "1", "2", "3"]
    assert [each["id"] for each in example.read(tmp_path)] == [[1], [2], [3]]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
@pytest.mark.parametrize("framing", ["grpc", "tfrecord", "delimited"])
@pytest.mark.parametrize("command", ["decode --json", "decode --raw --json", "dump --json"])
def test_a_live_pipe_prints_each_message_as_it_arrives(command, framing):
    flags = ["-t", "JobDef", "--framing", framing, "--from", "binary"]
    with subprocess.Popen(
        [sys.executable, "-m", "tfwire", *command.split(), *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONUNBUFFERED": ""},
    ) as child:
        stream = framed([b"\n\3one", b"\n\3two"], framing)
        # The first write ends inside the second frame, and the first must not wait for it.
        for part, word in ((stream[:-2], b"one"), (stream[-2:], b"two")):
            child.stdin.write(part)
            child.stdin.flush()
            assert word in child.stdout.readline()
