"""One test for each row of `user-faults.tsv`: faults that users of other tools reported."""

import base64

import pytest

import tfwire
from tests.support import run, table
from tfwire import DecodeError, decode, encode

ROWS = table("user-faults.tsv")
JOB = {"job": [{"name": "ps", "tasks": {"0": "h:1"}}]}

# By the start of the situation: the command, its status, and what it prints on either stream.
EXPECTED = {
    "wrong type": ("decode", 1, "fits tensorflow.SavedModel"),
    "text format in": ("decode --json", 0, '{"node":[{"name":"a","op":"NoOp"}]}'),
    "Git LFS": ("decode", 1, "Git LFS pointer"),
    "model file reported": ("decode", 1, "node[0] at offset 0 declares 9 bytes and 7 remain"),
    "wish: offset": (
        "decode --salvage",
        1,
        "original_node_names[1] at offset 3 declares 5 bytes and 3 remain (2 short)",
    ),
    "tag wider": ("decode", 1, "offset 0"),
    "capture still has": ("decode --json", 0, '{"job":[{"name":"ps","tasks":{"0":"h:1"}}]}'),
    "gRPC-Web": ("decode", 0, "trailer: grpc-status:0"),
    "packed numbers": ("dump --raw", 0, "[1, 2] if packed fixed64"),
    "groups refused": ("decode", 0, 'original_node_names: "a"\n3 <\n  1: 1\n>'),
    "field order": ("encode --to hex", 0, "0a016e120166"),
    "guessing decoder": ("decode", 1, "depth limit"),
    "negative int32": ("decode", 0, "line: -1"),
    "oneof member": ("decode --json", 0, '{"i":"0"}'),
    "present but empty": ("encode --to hex", 0, "3a00"),
    "gaps in field": ("decode", 0, "}\n999: 1\n"),
    "a string field": ("decode", 1, "original_node_names[0] at offset 0 is not valid UTF-8"),
    "wish: JSON": ("decode --json", 0, '{"frameId":["18446744073709551615"]}'),
    "wish: stable": ("cluster --json", 0, '{"w": ["a:1", "b:1"]}'),
    "C API": ("decode", 0, "per_process_gpu_memory_fraction: 0.25"),
    "sparse TF_CONFIG": ("cluster --json", 0, '{"worker": {"3": "w:1"}}'),
    "task index absent": ("cluster --check", 1, "worker has no task 2"),
    "stack traces from": ("trace", 0, "m.py:7  n@f"),
}


def row(start):
    (found,) = (each for each in ROWS if each["situation"].startswith(start))
    return bytes.fromhex(found["input_hex"]), tfwire.message_type(found["type"])


@pytest.mark.parametrize("each", ROWS, ids=lambda each: each["situation"][:30])
def test_command(each):
    ((command, status, said),) = (v for k, v in EXPECTED.items() if each["situation"].startswith(k))
    typed = [] if command == "trace" else ["--type", each["type"]]
    data = bytes.fromhex(each["input_hex"])
    for spelt in (data, data.hex(), base64.b64encode(data)):
        if spelt is data or not each["situation"].startswith(("text format", "Git LFS")):
            result = run(*command.split(), *typed, stdin=spelt)
            assert result.status == status and said in result.out + result.err


@pytest.mark.parametrize(
    "start", ["text format in", "Git LFS", "tag wider", "capture still", "gRPC-Web"]
)
def test_refused_as_a_bare_message(start):
    with pytest.raises(DecodeError):
        decode(*row(start))


def test_values():
    assert tfwire.salvage(*row("wish: offset"))[0].original_node_names == ["a"]
    assert decode(*row("packed numbers")).frame_id == [1, 2, 3]
    assert encode(decode(*row("negative int32"))) == row("negative int32")[0]
    assert encode(decode(*row("wish: stable")), deterministic=True).endswith(b"b:1")
    assert run("decode", "--json", stdin=row("gRPC-Web")[0]).documents == [JOB]
    assert run("info", "--json", stdin=row("wrong type")[0]).documents[0]["nodes"] == 1
    for source in (
        "intra_op_parallelism_threads: 2 "
        "gpu_options { per_process_gpu_memory_fraction: .25 allow_growth: true }",
        '{"intraOpParallelismThreads": 2, '
        '"gpu_options": {"perProcessGpuMemoryFraction": 0.25, "allowGrowth": true}}',
    ):
        assert run("encode", "--type", "ConfigProto", stdin=source).raw == row("C API")[0]
