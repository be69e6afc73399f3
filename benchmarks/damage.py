"""What a damaged or awkward input costs beside an easy one: `python -m benchmarks.damage`."""

import tempfile
from pathlib import Path

import tfwire
from tfwire import tf
from tfwire.wire import LEN, VARINT, encode_field

from .processes import run

SCHEMA = """syntax = "proto2";
message Model { optional int32 version = 1; optional Graph graph = 7; }
message Graph { repeated Node node = 1; }
message Node { repeated string input = 1; repeated string output = 2; optional string op = 4; }
message Points { repeated Point point = 1; }
message Point { %s int32 x = 1; optional int32 y = 2; }
"""
# Each script takes the file, the schema and the type.
LIBRARY = """
import sys, tfwire
cls = tfwire.schema.load(sys.argv[2]).message_type(sys.argv[3])
try:
    tfwire.%s(open(sys.argv[1], "rb").read(), cls)
except tfwire.DecodeError:
    pass
"""
COMMAND = """
import os, sys, tfwire.cli
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
typed = ["--schema", sys.argv[2], "--type", sys.argv[3]] if sys.argv[2:] else []
tfwire.cli.main([*%s, sys.argv[1], *typed])
"""
JOBS = {
    "decode()": LIBRARY % "decode",
    "salvage()": LIBRARY % "salvage",
    "info": COMMAND % ["info"],
    "decode": COMMAND % ["decode"],
}


def delimited(number, *parts):
    return encode_field(number, LEN, b"".join(parts))


def model():
    def node(i):
        names = delimited(1, b"layer_%d/in" % i), delimited(2, b"layer_%d/out" % i)
        return delimited(1, *names, delimited(4, b"Relu"))

    return b"\x08\x08" + delimited(7, *map(node, range(450_000)))


def points():
    pairs = (encode_field(1, VARINT, i) + encode_field(2, VARINT, i % 99) for i in range(5000))
    return b"".join(delimited(1, each) for each in pairs) * 500


def graph(tensors):
    value = tf.TensorProto(dtype=1, tensor_content=bytes(range(256)) * (400_000 // tensors))
    node = tf.NodeDef(name="w", op="Const", attr={"value": tf.AttrValue(tensor=value)})
    return tfwire.encode(tf.GraphDef(node=[node] * tensors))


def nested():
    data = delimited(2, b"some words") * 2 + delimited(3, bytes(range(256)) * 40_000)
    for _ in range(95):
        data = b"\x08\1" + delimited(2, data)
    return data


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path, schema = folder / "input.pb", folder / "schema.proto"

        def row(title, data, script, type_name=None, label="optional"):
            path.write_bytes(data)
            schema.write_text(SCHEMA % label)
            typed = [schema, type_name] if type_name else []
            _, seconds, peak = run(["-c", script, path, *typed], folder)
            print(f"| {title} | {len(data) >> 20} MB | {peak >> 20} MB | {seconds:.2f} s |")

        run(["-c", "import tfwire.cli, tfwire.schema, tfwire.info, tfwire.text"], folder)
        for type_name, data in (("Model", model()), ("Points", points())):
            middle = len(data) * 9 // 10
            forms = {
                "whole": data,
                "cut off": data[:-3],
                "corrupt": data[:middle] + b"\xff" * 12 + data[middle:][12:],
            }
            for job, script in JOBS.items():
                for form, each in forms.items():
                    row(f"{job}, {type_name}, {form}", each, script, type_name)
        for job, script in JOBS.items():
            row(f"{job}, Points, required", data, script, "Points", "required")
        for tensors in (25, 1):
            row(f"decode, {tensors} tensors", graph(tensors), JOBS["decode"])
        row("decode --raw, nested", nested(), COMMAND % ["decode", "--raw"])
        row("infer, nested", nested(), COMMAND % ["infer"])


if __name__ == "__main__":
    main()
