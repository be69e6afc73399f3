"""What each release wrote as text, JSON and pickles still reads back to the bytes beside it."""

import pickle
import subprocess
import sys

import pytest

import tfwire
from tests.support import DATA, run

STORED = sorted(path for path in (DATA / "stored").glob("*/*.*.*") if path.suffix != ".pb")
SHOP = DATA / "stored/0.2.0/shop.proto"


def each_of(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.name}")


@each_of(STORED)
def test_through_the_library(path):
    cls = tfwire.schema.load(SHOP).message_type(path.suffixes[0][1:])
    if path.suffix == ".pickle":
        m = pickle.loads(path.read_bytes())
    else:
        m = {".txt": tfwire.text, ".json": tfwire.json}[path.suffix].decode(path.read_bytes(), cls)
    expected = path.with_suffix(".pb").read_bytes()
    assert tfwire.encode(m) == expected and m == tfwire.decode(expected, cls)


@each_of([path for path in STORED if path.suffix != ".pickle"])
def test_through_the_command_line(path):
    name = path.suffixes[0][1:]
    result = run("encode", path, "--type", name, *["--schema", SHOP] * (name == "Order"))
    assert (result.status, result.raw) == (0, path.with_suffix(".pb").read_bytes())


@each_of([SHOP.with_name("failed_call.txt"), SHOP.with_name("failed_call.json")])
def test_a_stream_with_its_trailer(path):
    result = run("encode", path, "--type", "ClusterDef", "--framing", "grpc-web")
    assert (result.status, result.raw) == (0, path.with_suffix(".grpc-web").read_bytes())


def test_a_cluster_that_lacks_a_later_field():
    stored = pickle.loads((DATA / "stored/0.2.0/cluster.pickle").read_bytes())
    assert stored == tfwire.cluster.from_tf_config('{"cluster": {"ps": ["a:1"]}}')
    assert stored.has_task is False and stored.problems() == []


THIRD = DATA / "stored/0.3.0"


@each_of([THIRD / "call.txt", THIRD / "call.json"])
def test_a_call(path):
    result = run("encode", path, "--schema", THIRD / "depot.proto", "--framing", "grpc")
    assert (result.status, result.raw) == (0, (THIRD / "call.grpc").read_bytes())


def test_raw_text():
    assert run("encode", "--raw", THIRD / "raw.txt").raw == (THIRD / "raw.pb").read_bytes()


def test_a_declared_module_and_its_pickle():
    code = "import pickle, sys, tfwire; m = pickle.load(open('declared_order.pickle', 'rb')); "
    code += "sys.stdout.buffer.write(tfwire.encode(m))"
    written = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=THIRD)
    assert written == (THIRD / "order.pb").read_bytes()
