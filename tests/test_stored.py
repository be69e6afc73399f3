"""What each release wrote as text, JSON and pickles still reads back to the bytes beside it."""

import pickle

import pytest

import tfwire
from tests.support import DATA, run

STORED = sorted(path for path in (DATA / "stored").glob("*/*") if path.suffix != ".pb")


@pytest.mark.parametrize("path", STORED, ids=lambda p: f"{p.parent.name}/{p.name}")
def test_through_the_library(path):
    cls = tfwire.message_type(path.suffixes[0][1:])
    if path.suffix == ".pickle":
        m = pickle.loads(path.read_bytes())
    else:
        m = {".txt": tfwire.text, ".json": tfwire.json}[path.suffix].decode(path.read_bytes(), cls)
    expected = path.with_suffix(".pb").read_bytes()
    assert tfwire.encode(m) == expected and m == tfwire.decode(expected, cls)


@pytest.mark.parametrize("path", [p for p in STORED if p.suffix != ".pickle"], ids=lambda p: p.name)
def test_through_the_command_line(path):
    result = run("encode", path, "--type", path.suffixes[0][1:])
    assert (result.status, result.raw) == (0, path.with_suffix(".pb").read_bytes())
