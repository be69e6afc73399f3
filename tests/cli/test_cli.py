"""The command line's own duties: exit status, streams, files, terminals and failures."""

import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

import tfwire
from tests.support import DATA, read, run
from tfwire import encode, tf
from tfwire.capture import Capture
from tfwire.trace import DebugInfoBuilder

CLUSTER = DATA / "cluster/small.cluster_def.pb"
COMMANDS = ["decode", "encode", "dump", "info", "tensors", "trace", "cluster"]
TFWIRE = [sys.executable, "-m", "tfwire"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and limits")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert f"tfwire {command} " in run(command, "--help").out.partition("examples:")[2]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["decode", "--nope"],
        ["encode", CLUSTER, "extra"],
        ["decode", CLUSTER, "--type", "ListValue"],
        ["decode", CLUSTER, "--type", "/a.B/C"],
        ["decode", CLUSTER, "--only", "jbo"],
        ["decode", CLUSTER, "--max-size", "big"],
        ["trace", "-", "--error", "-"],
    ],
)
def test_bad_usage(arguments):
    result = run(*arguments)
    assert (result.status, result.out) == (2, "") and result.err


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_file_or_a_folder_gets_one_line(command, tmp_path):
    for path in (tmp_path / "missing", tmp_path):
        result = run(command, path)
        assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
        assert str(path) in result.err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_stream_goes_through_text_and_back(flags):
    path = DATA / "grpc/frames/EagerService.StreamingEnqueue.response.grpc"
    printed = run("decode", path, "--type", "EnqueueResponse", *flags).out
    assert (
        run("encode", "--type", "EnqueueResponse", "--framing", "grpc", stdin=printed).raw
        == path.read_bytes()
    )
    unframed = run("encode", "--type", "EnqueueResponse", stdin=printed)
    assert (unframed.status, unframed.out) == (1, "") and "--framing" in unframed.err


def test_only_and_size_limit():
    assert run("decode", CLUSTER, "--only", "job.name", "--json").documents == [
        {"job": [{"name": "ps"}, {"name": "worker"}]}
    ]
    assert "size limit of 1024" in run("decode", DATA / "tiny", "--max-size", "1K").err


def test_a_large_file_is_mapped(tmp_path):
    weights = tf.AttrValue(tensor=tf.TensorProto(tensor_content=bytes(2 << 20)))
    data = encode(tf.GraphDef(node=[tf.NodeDef(name="w", op="Const", attr={"value": weights})]))
    (tmp_path / "g").write_bytes(data)
    assert run("info", tmp_path / "g", "--json").documents[0]["size"] == len(data)
    assert run("encode", tmp_path / "g").raw == data
    assert "2097152 bytes in all" in run("dump", tmp_path / "g").out
    assert "2097152" in run("dump", tmp_path / "g", "--raw").out
    (tmp_path / "g").write_bytes(data.hex().encode())
    assert run("encode", tmp_path / "g").raw == data


def test_info():
    (facts,) = run("info", DATA / "tiny", "--json").documents
    assert (facts["type"], facts["form"], facts["framing"], facts["size"]) == (
        "tensorflow.SavedModel",
        "binary",
        "none",
        28266,
    )
    assert (facts["tensorflow_version"], facts["tags"], facts["functions"]) == (
        "2.21.0",
        ["serve"],
        11,
    )
    assert facts["signatures"]["serving_default"]["inputs"]["x"]["shape"] == [-1, -1]
    assert "/srv/app/model.py" in facts["debug_info"]["source_paths"]
    assert (
        run("info", "--json", stdin=read("tiny/saved_model.pb")).documents[0]["debug_info"] is None
    )
    for path in (
        "mobilenetv2",
        "cluster/server_def.pbtxt",
        "cluster/large.tf_config.json",
        "graphs/tiny_v1.debug",
    ):
        assert 4 < run("info", DATA / path).out.count("\n") <= 24


def test_output_is_replaced_whole_or_not_at_all(tmp_path, monkeypatch):
    out, link = tmp_path / "out.pb", tmp_path / "link.pb"
    out.write_bytes(b"old")
    out.chmod(0o600)
    link.symlink_to(out)
    assert run("encode", "--type", "JobDef", "-o", out, stdin="name: 5").status == 1
    for failure, status in [
        (OSError(28, "No space left on device"), 1),
        (KeyboardInterrupt(), 130),
    ]:

        def fail(_, failure=failure):
            raise failure

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", fail)
            result = run("encode", CLUSTER, "-t", "ClusterDef", "-o", out)
        assert (result.status, result.err.count("\n")) == (status, 1)
    assert out.read_bytes() == b"old" and sorted(tmp_path.iterdir()) == [link, out]
    assert run("encode", CLUSTER, "-o", link).status == 0
    assert out.read_bytes() == CLUSTER.read_bytes() and stat.S_IMODE(out.stat().st_mode) == 0o600


def test_terminals(monkeypatch):
    refused = run("encode", CLUSTER, terminal=True)
    assert (refused.status, refused.raw) == (2, b"")
    assert (
        run("encode", CLUSTER, "--to", "hex", terminal=True).out
        == CLUSTER.read_bytes().hex() + "\n"
    )
    arguments = "trace", DATA / "tiny", "--all-frames", "MatMul"
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[" in run(*arguments, terminal=True).out and "\x1b" not in run(*arguments).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run(*arguments, terminal=True).out


def test_text_from_the_input_stays_text():
    evil = "a\x1b[2J\x9b\r\u202e\x7f"
    builder = DebugInfoBuilder()
    builder.add(evil, [(evil + "\udc9b", 1, evil)], evil)
    graph = encode(tf.GraphDef(node=[tf.NodeDef(name=evil, op=evil)], debug_info=builder.build()))
    server = encode(
        tf.ServerDef(
            cluster=tf.ClusterDef(job=[tf.JobDef(name=evil, tasks={0: evil})]), job_name=evil
        )
    )
    results = [
        run("trace", "-", *names, stdin=encode(builder.build()))
        for names in ([], [evil], ["b" + evil])
    ]
    results += [run("cluster", "--type", "ServerDef", stdin=server), run("decode", evil)]
    results += [
        run("decode", "--type", "JobDef", "--from", form, stdin=f'{{"{evil}": 1}}')
        for form in ("text", "json")
    ]
    for command in ("decode", "decode --json", "dump", "dump --raw", "info", "info --json"):
        results += [
            run(*command.split(), "-t", name, stdin=data)
            for name, data in (("GraphDef", graph), ("ServerDef", server))
        ]
    for result in results:
        assert result.out + result.err and (result.out + result.err).replace("\n", "").isprintable()


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_quiet(unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    command = [*TFWIRE, "decode", DATA / "mobilenetv2", "--type", "SavedModel"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as child:
        child.stdout.read(10)
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


@linux_only
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk_gets_one_line(unbuffered):
    with open("/dev/full", "wb") as full:
        environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
        done = subprocess.run(
            [*TFWIRE, "info", CLUSTER], stdout=full, stderr=subprocess.PIPE, env=environment
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1) and b"No space" in done.stderr


@linux_only
@pytest.mark.parametrize(("closed", "status", "lines"), [(0, 2, 1), (1, 1, 1), (2, 0, 0)])
def test_a_standard_stream_that_is_closed(closed, status, lines):
    done = subprocess.run(
        [*TFWIRE, "decode"],
        input=CLUSTER.read_bytes(),
        capture_output=True,
        preexec_fn=lambda: os.close(closed),
    )
    assert (done.returncode, done.stderr.count(b"\n")) == (
        status,
        lines,
    ) and b"tfwire:" not in done.stdout


@linux_only
def test_a_live_stream_is_printed_as_it_comes_and_ctrl_c_ends_it():
    command = [*TFWIRE, "decode", "--framing", "grpc", "--type", "JobDef"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        command, **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as child:
        child.stdin.write(b"\0\0\0\0\3\n\1a")
        child.stdin.flush()
        assert child.stdout.readline() == b'name: "a"\n'
        child.send_signal(signal.SIGINT)
        assert child.wait() == 130
        assert child.stderr.read().splitlines()[1:] == [b"tfwire: interrupted"]


@linux_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "link"])
def test_an_open_descriptor_is_written_to_and_never_replaced(name, tmp_path):
    (tmp_path / "link").symlink_to("/dev/stdout")
    (tmp_path / "log").write_bytes(b"old\n")
    with open(tmp_path / "log", "ab") as log:
        subprocess.run(
            [*TFWIRE, "encode", CLUSTER, "-o", name], stdout=log, cwd=tmp_path, check=True
        )
    assert (tmp_path / "log").read_bytes() == b"old\n" + CLUSTER.read_bytes()


def test_a_read_only_file_and_a_folders_name_are_refused(tmp_path):
    (tmp_path / "kept").write_bytes(b"old")
    (tmp_path / "kept").chmod(0o444)
    assert "read-only" in run("encode", CLUSTER, "-o", tmp_path / "kept").err
    assert "names a folder" in run("encode", CLUSTER, "-o", f"{tmp_path}/newdir/").err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_file_truncated_after_it_was_opened_does_no_harm(tmp_path):
    data = read("mobilenetv2/saved_model.pb") * 3
    (tmp_path / "m").write_bytes(data)
    with Capture(tmp_path / "m", "SavedModel") as capture:
        (tmp_path / "m").write_bytes(b"")
        assert next(capture.payloads()).data == data


@linux_only
@pytest.mark.parametrize(("command", "first"), [("dump", b"# message 1"), ("cluster", b"job ")])
def test_other_commands_print_a_live_stream_too(command, first):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    with subprocess.Popen(
        [*TFWIRE, command, "--framing", "grpc"], **pipes, env=environment
    ) as child:
        child.stdin.write(b"\0\0\0\0\x66" + CLUSTER.read_bytes())
        child.stdin.flush()
        assert child.stdout.readline().startswith(first)
        child.communicate()


def test_dump_as_json():
    result = run("dump", "--json", "-t", "JobDef", stdin=b"\n\1a\x48\1\x12\5")
    (document,) = result.documents
    assert (result.status, document["type"], document["size"]) == (1, "tensorflow.JobDef", 7)
    assert [(f["offset"], f["number"], f["name"], f["value"]) for f in document["fields"]] == [
        (0, 1, "name", "a"),
        (3, 9, None, 1),
        (5, 2, "tasks", None),
    ]
    assert [f["text"] for f in document["fields"]] == ['"a"', "1", "?"]
    assert document["fields"][2]["damage"] == "declares 5 bytes and 0 remain (5 short)"


def test_a_closed_pipe_on_windows(monkeypatch):
    def write(stream, data):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("tfwire.cli.output.write_bytes", write)
    for platform, status in (("linux", 1), ("win32", 0)):
        monkeypatch.setattr(sys, "platform", platform)
        assert run("decode", DATA / "cluster/server_def.pb").status == status


@pytest.mark.parametrize("spelling", ["text", "json"])
@pytest.mark.whole
def test_a_large_message_is_printed_as_if_it_had_been_decoded(spelling):
    # Twice over, so that its fields are out of order and its maps repeat their keys.
    data = read("legacy/mobilenetv2_converted.debug_info.pb.gz") * 2
    expected = getattr(tfwire, spelling).encode(tfwire.decode(data, tfwire.tf.GraphDebugInfo))
    flags = ["--json"] * (spelling == "json")
    assert run("decode", *flags, stdin=data).out.strip() == expected.strip()
    assert run("decode", *flags, stdin=data + b"\x22\3\n\5a").status == 1
