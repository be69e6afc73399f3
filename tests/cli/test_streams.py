"""A long stream goes through fast paths, which must give what a short one does."""

import pytest

import tfwire
from tests.support import DATA, ROOT, delimited, framed, run
from tfwire.capture.framing.table import TABLE
from tfwire.tf import JobDef

SHOP = ["--schema", ROOT / "docs/examples/shop.proto"]
ORDER = 'id: 7 customer: "ann" items { sku: "a" count: 2 } items { sku: "b" count: 1 }'
JOBS = [JobDef(name="w" * (n % 200), tasks={n: "h:1"} if n % 7 else {}) for n in range(1, 2500)]
MESSAGES = list(map(tfwire.encode, JOBS))


@pytest.mark.parametrize("framing", TABLE)
@pytest.mark.parametrize("flags", [[], ["--json"], ["--raw"]])
def test_a_long_stream_survives_decode_and_encode(framing, flags):
    stream, typed = framed(MESSAGES, framing), ["--raw"] if "--raw" in flags else ["-t", "JobDef"]
    printed = run("decode", *typed, *flags, "--framing", framing, stdin=stream).out
    if flags == ["--json"]:
        assert printed == "".join(tfwire.json.encode(job) + "\n" for job in JOBS)
    elif not flags:
        assert list(tfwire.text.decode_each(printed, JobDef)) == JOBS
        assert printed.count("# ---- message 2499 ----") == 1
    assert run("encode", *typed, "--framing", framing, stdin=printed).raw == stream


@pytest.mark.parametrize("flags", [["-t", "JobDef"], ["--raw"]])
def test_damage_deep_in_a_stream_has_its_number(flags):
    result = run("decode", *flags, "--json", stdin=framed([*MESSAGES, b"\x0a\x05ab", *MESSAGES]))
    assert result.status == 1 and "message 2500: " in result.err
    assert result.out.count("}\n") == len(MESSAGES)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_mistake_deep_in_a_transcript_has_its_place(flags):
    printed = run(
        "decode", "-t", "JobDef", *flags, stdin=framed([*MESSAGES, b"\n\1!", *MESSAGES])
    ).out
    line = printed.count("\n", 0, printed.index('"!"')) + 1
    result = run("encode", "-t", "JobDef", "--framing", "grpc", stdin=printed.replace('"!"', "7"))
    assert result.raw == framed(MESSAGES)
    assert ("document 2500" if flags else f"line {line},") in result.err


def test_a_required_field_is_missed_deep_in_a_transcript(tmp_path):
    (tmp_path / "a.proto").write_text("message A { required int32 n = 1; }")
    lines, flags = '{"n":1}\n' * 20_000, ["--schema", tmp_path, "-t", "A", "--framing", "grpc"]
    assert "message 20001" in run("encode", *flags, stdin=lines + "{}\n" + lines).err
    assert run("encode", *flags, "--partial", stdin=lines + "{}\n" + lines).status == 0


def test_another_type_deep_in_a_stream_is_refused():
    cluster = (ROOT / "docs/examples/cluster.pb").read_bytes()
    result = run("decode", stdin=framed([cluster] * 2000 + [delimited(9, b"x" * 40)]))
    assert "message 2001: this does not fit tensorflow.ClusterDef" in result.err


def test_dump_does_not_call_another_type_damage():
    cluster = (ROOT / "docs/examples/cluster.pb").read_bytes()
    result = run("dump", stdin=framed([cluster] * 50 + [b"\n\3abc\x12\2xy"]))
    assert (
        result.status == 0 and "message 51: 9 bytes (binary, grpc framing), no schema" in result.out
    )


def test_at_a_bytes_field():
    flags = "decode", "-t", "protobuf.Any", "--at", "value"
    one, two = (delimited(2, data) for data in MESSAGES[:2])
    assert run(*flags, stdin=one).raw == run(*flags, stdin=framed([one])).raw == MESSAGES[0]
    for framing in ("grpc", "tfrecord"):
        assert run(*flags, stdin=framed([one, two], framing)).raw == framed(MESSAGES[:2], framing)
    assert run(*flags, "--framing", "grpc", stdin=framed([one])).raw == framed(MESSAGES[:1])
    assert run(*flags, "--json", stdin=delimited(2, b"\1")).out == '"AQ=="\n'
    assert run(*flags, stdin=delimited(2, b"\33\0"), terminal=True).out == '"\\033\\000"\n'


def test_advice_does_not_ask_for_the_schema_that_was_given():
    assert "--schema" in run("decode", stdin=b"\xf8\7\1").err
    said = run("decode", *SHOP, stdin=b"\xf8\7\1").err
    assert "give --type" in said and "--schema" not in said


def test_a_message_inside_another_is_not_called_one_behind_a_header():
    order = run("encode", *SHOP, "-t", "Order", stdin=ORDER).raw
    other = delimited(9, b"x" * 28) + delimited(2, order)
    assert "header" not in run("decode", *SHOP, "-t", "Order", stdin=other).err
    assert "--skip 3" in run("decode", *SHOP, "-t", "Order", stdin=b"\7\7\7" + order).err


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_descriptor_set_is_detected(flags):
    data = (DATA / "tensorflow-2.21.desc").read_bytes()
    result = run("decode", *flags, stdin=data)
    assert "read as google.protobuf.FileDescriptorSet" in result.err
    assert run("encode", stdin=result.out).raw == data


def test_kubernetes_prefix_is_named():
    file = DATA / "faults/inputs/magic_prefix.bin"
    for flags in ([], ["--raw"], SHOP):
        said = run("decode", file, *flags).err
        assert "Kubernetes" in said and "--skip 4" in said
    assert run("decode", file, "--skip", 4, "--raw").status == 0


@pytest.mark.parametrize("command", ["decode", "info", "tensors", "trace", "scrub"])
def test_a_chunked_saved_model_is_named(tmp_path, command):
    (tmp_path / "m").mkdir()
    (tmp_path / "m/saved_model.cpb").write_bytes(bytes.fromhex("83af70d10d884a3f") + bytes(56))
    result = run(command, tmp_path / "m", *["-o", tmp_path / "out"] * (command == "scrub"))
    assert result.status == 1 and "chunked SavedModel" in result.err
