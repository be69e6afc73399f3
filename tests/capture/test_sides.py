"""Which of a method's two types a message is, and where a message starts, are never guessed."""

import random

import pytest

import tfwire
from tests.support import DATA, read, run
from tfwire.capture import Capture

HELLO = "--schema", DATA / "faults/schemas/hello.proto", "-t", "/Greeter/Greet"


@pytest.mark.parametrize("command", ["decode", "dump", "info"])
def test_a_message_that_fits_both_sides_is_refused(command):
    result = run(command, *HELLO, "--lines", "split", stdin="0a0161\n0a0162\n")
    assert (result.status, result.out) == (1, "") and "--side" in result.err


def test_the_side_may_be_given():
    assert run("decode", *HELLO, "--side", "Response", stdin="0a0161").out == 'text: "a"\n'
    assert run("decode", *HELLO, "--side", "request", stdin="0a0161").out == 'name: "a"\n'
    schema = tfwire.schema.load(HELLO[1])
    (m,) = Capture(b"\n\1a", "/Greeter/Greet", schema=schema, side="response").messages()
    assert m == schema.message_type("Reply")(text="a")
    assert run("decode", "-t", "ClusterDef", "--side", "request", stdin=b"0a00").status == 2


def test_bytes_that_fit_both_sides_can_still_be_framed():
    assert run("encode", *HELLO, "--framing", "delimited", stdin="0a0161").raw == b"\3\n\1a"


def test_what_only_one_side_can_decode_settles_it(tmp_path):
    source = HELLO[1].read_text().replace("string text", "bytes text")
    (tmp_path / "h.proto").write_text(source)
    result = run("decode", "--schema", tmp_path / "h.proto", *HELLO[2:], stdin="0a02c328")
    assert result.out == 'text: "\\303("\n'


def test_no_start_is_offered_in_noise_or_in_a_cut_message():
    rng, cluster = random.Random(1), read("cluster/small.cluster_def.pb")
    inputs = [b"\0\0\7" + rng.randbytes(rng.randrange(8, 60)) + b"\n\3\n\1a" for _ in range(200)]
    for data in [*inputs, *(cluster[:size] for size in range(3, len(cluster)))]:
        result = run(
            "decode", "-t", "ClusterDef", "--from", "binary", "--framing", "none", stdin=data
        )
        assert "starts at offset" not in result.err


def test_an_empty_message_is_given_no_side():
    printed = run("decode", *HELLO, stdin=bytes(5))
    assert printed.out == "# an empty message\n" and "read as Ask or Reply" in printed.err
    assert run("encode", *HELLO, "--framing", "grpc", stdin=printed.raw).raw == bytes(5)
