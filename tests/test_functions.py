"""The whole result of the public functions that the other tests reach only through a command."""

import json
from enum import IntEnum

import tfwire
from tests.support import DATA, ROOT, framed
from tfwire import checkpoint, cluster, example, info, tf, trace
from tfwire.capture import Capture, Frame
from tfwire.capture.dump import dump_capture

EXAMPLES = ROOT / "docs/examples"
CONFIG = {"cluster": {"worker": ["a:1", "b:1"]}, "task": {"type": "worker", "index": 0}}


def test_dump_capture():
    (each,) = dump_capture(Capture("0a0161", "JobDef"))
    assert str(each) == "message 1: 3 bytes (hex), tensorflow.JobDef"
    assert each.to_json() == {"message": 1, "size": 3, "type": "tensorflow.JobDef", "damage": None}
    place = {"offset": 0, "size": 3, "hex": "0a0161", "depth": 0, "number": 1, "damage": None}
    assert [line.to_json() for line in each.lines] == [
        place | {"name": "name", "value": "a", "text": '"a"'}
    ]


def test_frames_and_calls():
    assert list(Capture("name: 'a'", "JobDef").frames()) == [Frame(b"\n\1a", 0)]
    with Capture(EXAMPLES / "loopback.pcap", call=1, side="response") as capture:
        (payload,) = capture.payloads()
    call = payload.origin.call.to_json()
    assert call.pop("time") <= payload.origin.time
    assert call == {
        **{"number": 1, "path": "/tensorflow.MasterService/CreateSession", "status": 0},
        **{"status_message": "", "client": "127.0.0.1:40376", "server": "127.0.0.1:2222"},
        **{"messages": 2, "size": 52727, "requests": 1, "request_size": 52709},
        **{"responses": 1, "response_size": 18, "damage": None, "json_messages": 0},
        **{"protocol": "grpc", "duration": 0.131263, "details": [], "inferred_from": None},
        **{"detected": False, "candidates": [], "endpoints": ["127.0.0.1:40376", "127.0.0.1:2222"]},
    }


def test_clusters():
    (found,) = cluster.find_in(Capture(json.dumps(CONFIG)))
    jobs = cluster.from_spec(CONFIG["cluster"])
    assert found.to_server_def() == tf.ServerDef(cluster=jobs, job_name="worker", protocol="grpc")
    assert cluster.disagreements([("x", found), ("y", found)]) == [
        "worker task 0 is claimed twice: by x and y",
        "nobody claims worker task 1",
    ]
    assert cluster.from_tf_config('{"cluster": {"ps": ["a:1"]}}').findings() == [
        cluster.Finding(
            "note",
            'there is no "task", which the multi-worker strategy needs',
            "you must also specify `task_type` and `task_id`",
        )
    ]


def test_variables():
    found = checkpoint.load(DATA / "checkpoints/sharded/w").variables()
    assert found == [
        (name, f"{name}/.ATTRIBUTES/VARIABLE_VALUE", tf.DataType.DT_FLOAT, shape)
        for name, shape in (("a", (40, 30)), ("b", (9,)))
    ]


def test_combine():
    def summary(values):
        data = framed([tfwire.encode(example.from_dict({"n": values}))], "tfrecord")
        return info.summarize(Capture(data, "Example"))

    assert info.combine([("a", summary([1])), ("b", summary([0.5, 1.5]))]) == {
        **{"type": "tensorflow.Example", "form": "binary", "framing": "tfrecord"},
        **{"size": 67, "messages": 2, "files": 2},
        "features": {"n": {"kind": "float or int64", "lengths": [1, 2], "records": 2}},
    }


def test_a_claimed_file_in_a_listing_and_as_json(tmp_path):
    builder, path = trace.DebugInfoBuilder(), "/env/site-packages/mine/m.py"
    builder.add("n", [(path, 1, "f")])
    tracer = trace.Tracer(builder.build())
    assert list(trace.format_locations(tracer.trace_all())) == [f"{path}:1  n  [framework]\n"]
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/m.py").write_text("make()\n")
    tracer.claim(sources := trace.Sources(tmp_path, tracer.files))
    assert list(trace.format_locations(tracer.trace_all(), sources=sources)) == [
        f"{path}:1  n  # make()\n"
    ]
    place = {"file": path, "line": 1}
    assert tracer.trace("n")[0].to_json() == {
        **{"node": "n", "function": "", "name": "n", "op": None, "relation": "named"},
        **{"location": place, "innermost": place, "frames": [place | {"func": "f"}]},
        **{"candidate": 1, "layer": None, "tie": None},
    }


def test_enumeration():
    @tfwire.enumeration("functions.Mode", closed=True, names={"none": "None"})
    class Mode(IntEnum):
        none = 1

    @tfwire.message("functions.Switch", proto2=True)
    class Switch(tfwire.Message):
        mode: Mode | None = tfwire.field(1, Mode)

    assert tfwire.text.encode(tfwire.decode(b"\x08\1\x08\2", Switch)) == "mode: None\n1: 2\n"
