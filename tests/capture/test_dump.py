import struct

import pytest

from tests.support import delimited, nested, read, run
from tfwire import encode
from tfwire.capture.dump import dump
from tfwire.tf import GraphDef, NodeDef


def values(data, cls=None):
    return [line.value for line in dump(data, cls)]


@pytest.mark.parametrize("word", ["Placeholder", "hi", "ps", "Pack", "(a)", "Mean", "x" * 40, "层"])
def test_words_are_not_taken_for_messages(word):
    assert values(delimited(1, word.encode())) == [f'"{word}"']


@pytest.mark.parametrize(
    ("payload", "shown"),
    [
        (struct.pack("<2Q", 1, 2), "[1, 2] if packed fixed64"),
        (struct.pack("<3i", 224, 224, 3), "[224, 224, 3] if packed fixed32"),
        (struct.pack("<2f", 0.1, 2), "[0.1, 2.0] if packed float"),
        (struct.pack("<2d", 0.25, -3), "[0.25, -3.0] if packed double"),
        (bytes([1, 2, 2, 1]), "[1, 2, 2, 1] if packed varints"),
        (b"\xff\xfe", '"\\377\\376"'),
        (b"", '""'),
        (delimited(1, b"n" * 40), "message, 42 bytes"),
    ],
)
def test_guesses(payload, shown):
    assert values(delimited(1, payload))[0] == shown


def test_without_a_schema_every_name_of_a_real_graph_is_a_string():
    data = read("graphs/tiny_frozen.pb")
    guessed = {line.offset: line.value for line in dump(data)}
    named = [line for line in dump(data, GraphDef) if line.name in ("name", "op", "input", "key")]
    assert len(named) > 500 and all(guessed[line.offset] == line.value for line in named)


@pytest.mark.parametrize("cls", [None, GraphDef])
def test_every_byte_is_on_exactly_one_line(cls):
    data = read("legacy/tf1.15.5/runtime_graph.pb") + bytes.fromhex("4b08014c")
    for cut in range(0, len(data) + 1, 7):
        at = 0
        for line in dump(data[:cut], cls):
            assert line.offset == at
            at += line.size
        assert at == cut


def test_golden():
    result = run(
        "dump",
        "--type",
        "NodeDef.ExperimentalDebugInfo",
        stdin="1201660a04636166e91b08011c0a0564656e",
    )
    assert result.status == 1 and "offset 3" in result.err
    assert result.out.splitlines()[1:] == [
        '     0  12 01 66                          2 original_func_names: "f"',
        '     3  0a 04 63 61 66 e9                 1 original_node_names: "caf\\351"'
        "  <-- DAMAGE: is not valid UTF-8 (byte 3 of it is 0xe9)",
        "     9  1b                                3 (unknown): group",
        "    10  08 01                               1: 1",
        "    12  1c                                3: end of group",
        "    13  0a 05                             1 original_node_names: ?"
        "  <-- DAMAGE: declares 5 bytes and 3 remain (2 short)",
        '    15  64 65 6e                            "den"',
    ]


def test_depth_is_bounded():
    assert max(line.depth for line in dump(nested(3000))) == 100
    assert max(line.depth for line in dump(b"\x4b" * 3000)) <= 101


def test_raw_drops_the_names():
    data = encode(GraphDef(node=[NodeDef(name="a", op="NoOp")]))
    assert "2 op:" in run("dump", stdin=data).out
    assert '2: "NoOp"' in run("dump", "--raw", stdin=data).out


def test_a_long_list_of_broken_floats_is_counted_whole():
    lines = run("dump", "--type", "TensorProto", stdin=delimited(5, b"\1" * 70001)).out
    assert "packs 70001 bytes, not a multiple of 4" in lines
