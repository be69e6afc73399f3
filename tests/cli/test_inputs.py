"""What each command reads, and what `-o` must leave alone."""

import gzip
import io
import os
import shutil
import subprocess
import sys

import pytest

import tfwire
from tests.support import DATA, ROOT, framed, run
from tfwire import example, table
from tfwire.capture import Capture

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


FAULTS = DATA / "faults/inputs"


@pytest.mark.parametrize(
    "command",
    [
        "declare . -o shop.proto",
        "declare own.proto -o shop.proto",
        "declare shop.proto -o link",
        "declare shop.proto -o hard",
        "encode order.pb --schema own.proto -t Order -o link",
        "tensors frozen.pb --schema shop.proto -t GraphDef -o hard",
        "encode calls --call 1 --side request -o calls",
        "encode order.pb --schema shop.proto -t Order --skip 2 -o order.pb",
        "encode config -o config",
        "encode failed -t ClusterDef --framing grpc -o failed",
        "encode model -o model/variables/variables.index",
        "encode shards -t Example -o shards/a.tfrecord",
        "table shards -o shards/a.tfrecord",
        "table shards/a.tfrecord -o shards/../shards/a.tfrecord",
    ],
)
def test_an_input_is_known_under_any_name(here, command):
    (here / "own.proto").write_text('import "shop.proto";')
    (here / "link").symlink_to("shop.proto")
    os.link(here / "shop.proto", here / "hard")
    (here / "order.pb").write_bytes(b"\x08\1\x08\7")
    (here / "shards").mkdir()
    (here / "shards/a.tfrecord").write_bytes(records(1))
    shutil.copy(EXAMPLES / "loopback.pcap", here / "calls")
    shutil.copy(EXAMPLES / "tf_config.json", here / "config")
    shutil.copy(DATA / "faults/framing/failed_call.bin", here / "failed")
    test_an_output_never_replaces_an_input(here, command)


def test_standard_input_is_an_input_too(here):
    before = contents(here)
    with open("frozen.pb", "rb") as file:
        command = [sys.executable, "-m", "tfwire", "tensors", "-o", "frozen.pb"]
        assert subprocess.run(command, stdin=file, capture_output=True).returncode == 2
    assert contents(here) == before


def test_table_writes_a_file_whole_and_as_its_name_says(tmp_path):
    out = tmp_path / "rows.jsonl"
    assert run("table", "-o", out, stdin=records(1, 2)).status == 0
    assert run("table", "-o", out, stdin=records(*range(9999))[:-1]).status == 1
    assert out.read_text() == '{"id":1}\n{"id":2}\n'
    assert run("table", "--json", "-o", tmp_path / "rows.csv", stdin=records(1)).status == 2


def test_small_compressed_shards_are_all_read():
    folder = FAULTS / "zlib_shards"
    named = run("table", *sorted(folder.iterdir()), "--json").documents
    assert run("table", folder, "--json").documents == named and len(named) == 6
    assert run("info", folder, "--json").documents[0]["messages"] == 6
    assert len(list(example.read(folder))) == len(list(Capture(folder).messages())) == 6
    assert len(run("decode", folder, "--json").documents) == 6
    assert len(run("dump", folder, "--json").documents) == 6


@pytest.mark.parametrize("command", ["table", "info", "decode", "dump", "tensors", "infer"])
def test_a_missing_shard_is_an_error(command):
    result = run(command, FAULTS / "missing_shard")
    assert (result.status, result.out) == (1, "")
    assert "train-00001-of-00003 is missing; name the files to read them as given" in result.err


@pytest.mark.parametrize("command", ["table --json", "decode --json -t Example"])
def test_the_other_shards_can_still_be_read(command):
    folder = FAULTS / "missing_shard"
    named = run(*command.split(), *sorted(folder.iterdir()))
    salvaged = run(*command.split(), folder, "--salvage")
    assert (named.status, salvaged.status, len(named.documents)) == (0, 1, 2)
    assert salvaged.out == named.out and "train-00001-of-00003" in salvaged.err


@pytest.mark.parametrize(
    ("names", "missing"),
    [
        ("a-1-of-2 a-2-of-2", None),
        ("a-0-of-1.gz b-0-of-1", None),
        ("a-1-of-3 a-2-of-3", "a-0-of-3 is missing;"),
        ("a-1-of-3 a-3-of-3", "a-2-of-3 is missing;"),
        ("a-0-of-2.gz a-1-of-2", None),
        ("a-0-of-2 a-1-of-2.part", "a-1-of-2 is missing;"),
        ("a-0-of-2 b-1-of-2", "a-1-of-2 is missing;"),
        ("a-00-of-99999999999.tfrecord", "a-01-of-99999999999.tfrecord is missing, and 9999"),
    ],
)
def test_gaps_among_shards(tmp_path, names, missing):
    for name in names.split():
        (tmp_path / name).write_bytes(records(1))
    result = run("table", tmp_path)
    assert result.status == bool(missing) and (missing or "") in result.err


@pytest.mark.parametrize("command", ["table", "info", "decode -t Example", "dump"])
def test_the_files_that_are_not_read_are_counted(tmp_path, command):
    for name in ("a.tfrecord", ".a.tfrecord.crc", "notes.md"):
        (tmp_path / name).write_bytes(records(1) if name[0] == "a" else b"x")
    result = run(*command.split(), tmp_path)
    assert result.status == 0
    assert "passed over 2 hidden or other files in it: .a.tfrecord.crc, notes.md" in result.err


def test_every_reader_takes_bytes_streams_and_lists(tmp_path):
    (file := tmp_path / "a").write_bytes(data := gzip.compress(records(1, 2)))
    for make in (lambda: data, lambda: io.BytesIO(data), lambda: file, lambda: [file]):
        assert list(table.rows(make())) == [{"id": 1}, {"id": 2}]
        assert list(example.read(make())) == [{"id": [1]}, {"id": [2]}]
        assert len(list(Capture(make(), "Example").messages())) == 2


@pytest.mark.parametrize("name", ["docs/examples/cluster.pb", "model", r"C:\data\a.pb"])
def test_a_str_is_never_opened(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    with pytest.raises(tfwire.DecodeError, match="pass a Path"):
        list(Capture(name).messages())


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_files_of_two_types_survive_decode_and_encode(flags):
    files = [EXAMPLES / "cluster.pb", EXAMPLES / "frozen.pb", EXAMPLES / "cluster.pb"]
    printed = run("decode", *files, *flags).out
    expected = framed(file.read_bytes() for file in files)
    assert run("encode", "--framing", "grpc", stdin=printed).raw == expected


def test_an_error_names_its_shard(tmp_path):
    (tmp_path / "a.tfrecord").write_bytes(records(1))
    (tmp_path / "b.tfrecord").write_bytes(records(2, 3)[:-1])
    for command in ("decode -t Example", "decode -t Example --salvage", "dump", "table"):
        assert f"{tmp_path / 'b.tfrecord'}: record 2" in run(*command.split(), tmp_path).err


@pytest.mark.parametrize(
    ("named", "value"),
    [
        ("best/ckpt", 2.0),
        ("./best/ckpt", 2.0),
        ("best\\\\ckpt", 2.0),
        ("/gone/run/best/ckpt", 2.0),
        ("/gone/run/ckpt", 1.0),
        ("run/ckpt", 1.0),
        ("worst/ckpt", None),
        ("../other/ckpt", None),
        ("../elsewhere/run/ckpt", None),
        ("link/ckpt", None),
    ],
)
def test_a_checkpoint_file_is_followed_inside_its_folder(tmp_path, named, value):
    folder = shutil.copytree(FAULTS / "state_subfolder", tmp_path / "run")
    (folder / "link").symlink_to(shutil.copytree(folder / "best", tmp_path / "other"))
    (folder / "checkpoint").write_text(f'model_checkpoint_path: "{named}"')
    result = run("tensors", folder, "--json")
    assert [each[0]["values"] for each in result.documents] == ([value] if value else [])
    assert value or "which is not in the folder" in result.err


def test_the_models_whose_paths_are_relative(tmp_path):
    for name in ("relative_constant", "relative_metadata", "tilde_metadata"):
        result = run("scrub", FAULTS / name, "-o", tmp_path / name)
        written = b"".join(contents(tmp_path / name).values())
        assert result.status == 0
        if name == "relative_constant":
            assert b"./data/v1/words.txt" in written
        else:
            assert "/emb.npy -> emb.npy" in result.out and b'"emb.npy"' in written
            assert "emb.npy" in run("info", FAULTS / name).out


def test_a_tensors_name_is_not_taken_for_a_file(here):
    (here / "scale").write_text("notes")
    shutil.copy(here / "frozen.pb", here / "again.pb")
    assert run("tensors", "frozen.pb", "again.pb", "scale").out.count("DT_HALF") == 2
