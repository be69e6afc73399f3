"""Hostile and huge input, with the address space capped 64 MB above the bare interpreter's."""

import gzip
import subprocess
import sys
import tracemalloc
import zlib

import pytest

import tfwire
from tests.effort import sample
from tests.support import DATA, ROOT, delimited, framed, nested

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

CAPPED = """
import resource, sys
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (64 << 20)
resource.setrlimit(resource.RLIMIT_AS, (size, size))
sys.path.insert(0, sys.argv.pop(1))
from tfwire.cli import run
run()
"""
COMMAND = [sys.executable, "-I", "-S", "-B", "-c", CAPPED, ROOT / "src"]
HANG = 120  # Not a measure of speed: quadratic time on these inputs would take hours.
MB = 1 << 20


@pytest.mark.whole
def test_a_gigabyte_of_frames():
    frame = framed([delimited(1, delimited(1, b"n") + delimited(4, b"d" * MB))])
    command = [*COMMAND, "decode", "--type", "GraphDef", "--only", "node.name", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        for _ in range(1024):
            child.stdin.write(frame)
        printed = child.communicate(timeout=HANG)[0]
    assert (child.returncode, printed) == (0, b'{"node":[{"name":"n"}]}\n' * 1024)


def bomb():
    packer = zlib.compressobj(wbits=31)
    member = packer.compress(b"\x08" * (16 * MB)) + packer.flush()
    return member * 20


HOSTILE = {
    "declared length": (lambda: b"\n\xff\xff\xff\xff\x07a", "declares 2147483647 bytes"),
    "frame length": (lambda: b"\0\x0f\xff\xff\xffa", "declares 268435455 bytes"),
    "gzip bomb": (bomb, "size limit"),
    "frame bomb": (lambda: b"\1" + len(bomb()).to_bytes(4, "big") + bomb(), "size limit"),
    "dump bomb": (lambda: b"00000000: " + b"0800 " * 8 + b"\n*\nfffffff0: 0800\n", "size limit"),
    "deep messages": (lambda: nested(5000), "depth limit"),
    "deep groups": (lambda: b"\x0b" * MB, "depth limit"),
    "deep text": (lambda: b"args {" * (MB // 4), "depth limit"),
    "deep JSON": (lambda: b'{"args":[' * (MB // 4), "depth limit"),
    "long name": (lambda: b"i: 1 " + b"z" * MB + b": 1", "has no field"),
    "long number": (lambda: b"i: " + b"9" * MB, "out of range"),
    "long JSON number": (lambda: b'{"i": ' + b"9" * MB + b"}", "out of range"),
    "long string": (lambda: b's: "' + b'\\"' * MB, "does not end"),
    "long escaped string": (lambda: b"b'" + b"\\'" * MB, "does not end"),
    "long varint": (lambda: b"\x08" + b"\xff" * MB, "more than 10 bytes"),
    "long hex": (lambda: b"0" * (MB + 1), "odd number"),
    "long dump line": (lambda: b"00000000: " + b"0a" * MB + b"g", "line 1"),
    "spaces": (lambda: b"[a]" + b" " * MB + b"x", "this is text"),
    "leading spaces": (lambda: b" " * MB + b"args {", "got the end"),
    "blank": (lambda: b" \n" * MB, "empty"),
    "quotes": (lambda: b'"\\7" ' * (MB // 16), "at offset"),
}


@pytest.mark.parametrize("name", sample(HOSTILE, 5))
def test_hostile_input_gets_one_clear_line(name):
    make, reason = HOSTILE[name]
    command = [*COMMAND, "decode", "--type", "FullTypeDef", "--max-size", "300M"]
    done = subprocess.run(command, input=make(), capture_output=True, timeout=HANG)
    assert done.returncode == 1 and reason in done.stderr.decode()
    assert done.stderr.count(b"\n") == 1 and len(done.stderr) < 500


@pytest.mark.parametrize(
    "piece",
    sample(["{{node ", "[[", "[Op:", "Detected at node '", 'File "', "{{node a/b}}", "\n", " "], 4),
)
def test_a_hostile_error_text(piece):
    command = [*COMMAND, "trace", DATA / "tiny", "--error", "-"]
    done = subprocess.run(
        command, input=(piece * (MB // len(piece))).encode(), capture_output=True, timeout=HANG
    )
    assert done.returncode == 1 and done.stderr.count(b"\n") == 1 and len(done.stderr) < 500


@pytest.mark.parametrize("lists", [1, 6, 22, 171])
def test_the_worst_memory_an_input_byte(lists):
    """docs/limits.md gives this bound. The cheapest large object is an empty message in a list."""
    maps = "".join(f"map<int32, M> f{n} = {n};" for n in range(2, lists + 1))
    schema = tfwire.schema.loads(f"syntax = 'proto3'; message M {{ repeated M m = 1; {maps} }}")
    cls, chain = schema.message_type("M"), b""

    def read_all(m):
        assert [getattr(m, field.attribute) for field in tfwire.describe(cls).fields]
        for each in m.m:
            read_all(each)

    for _ in range(60):
        chain = delimited(1, chain)
    for data in (delimited(1, b"") * 500, chain * 8):
        read_all(tfwire.decode(data, cls))
        tracemalloc.start()
        kept = tfwire.decode(data, cls)
        decoded = tracemalloc.get_traced_memory()[1] / len(data)
        read_all(kept)
        read = tracemalloc.get_traced_memory()[1] / len(data)
        tracemalloc.stop()
        assert 30 < decoded < 250 and 20 * lists < read < 250 + 60 * lists


@pytest.mark.parametrize("form", sample(["binary", "gzip", "text", "json"], 4))
def test_encode_does_not_hold_a_stream(form, tmp_path):
    m = tfwire.tf.JobDef(name="n" * (MB // 4))
    frame = framed([tfwire.encode(m)])
    piece = {
        "binary": frame,
        "gzip": gzip.compress(frame),
        "text": (tfwire.text.encode(m) + tfwire.text.separator(2)).encode(),
        "json": tfwire.json.encode(m).encode() + b"\n",
    }[form]
    command = [*COMMAND, "encode", "-t", "JobDef", "--framing", "grpc", "-o", tmp_path / "out"]
    subprocess.run(command, input=piece * 400, timeout=HANG, check=True)
    assert (tmp_path / "out").read_bytes() == frame * 400 + framed([b""] * (form == "text"))
