"""The command line on a long stream of small messages, as whole processes.

It is timed beside the two scripts that one would write instead: a loop over tfwire's library, and
the same loop on upb. Both read the file whole, and neither verifies a TFRecord's checksums.
"""

import random
import tempfile
from pathlib import Path

import tfwire
from tfwire.capture import write_frames

from . import processes, schemas
from .everyday import SCHEMAS
from .report import Row, progress

FRAMINGS = ["grpc", "delimited", "length-be", "tfrecord"]
PROTO, TYPE = SCHEMAS / "services.proto", "everyday.BookingReply"

# Each script takes the file, the schema, the framing and the job.
_SETUP = {
    "library": f"""
import sys, tfwire
from tfwire import decode, encode, json, text
cls = tfwire.schema.load(sys.argv[2]).message_type("{TYPE}")
to_text = lambda data: text.encode(decode(data, cls))
to_json = lambda data: json.encode(decode(data, cls))
from_text = lambda source: encode(text.decode(source, cls))
from_json = lambda source: encode(json.decode(source, cls))
""",
    "upb": f"""
import sys
from google.protobuf import descriptor_pb2, json_format, message_factory, text_format
files = descriptor_pb2.FileDescriptorSet.FromString(open(sys.argv[2], "rb").read()).file
cls = message_factory.GetMessages(files)["{TYPE}"]
to_text = lambda data: text_format.MessageToString(cls.FromString(data))
to_json = lambda data: json_format.MessageToJson(cls.FromString(data), indent=None)
from_text = lambda source: text_format.Parse(source, cls()).SerializeToString()
from_json = lambda source: json_format.Parse(source, cls()).SerializeToString()
""",
}
_LOOP = r"""
def main(path, _, framing, job):
    data, write = open(path, "rb").read(), sys.stdout.write
    if job.startswith("decode"):
        start, stop, order, after = {
            "grpc": (1, 5, "big", 0), "delimited": (0, 1, "big", 0),
            "length-be": (0, 4, "big", 0), "tfrecord": (0, 8, "little", 4),
        }[framing]
        at, number, is_json = 0, 0, job.endswith("JSON")
        while at < len(data):
            size = int.from_bytes(data[at + start : at + stop], order)
            at += stop + after + size + after
            message = data[at - after - size : at - after]
            if is_json:
                write(to_json(message) + "\n")
            else:
                number += 1
                write(f"# ---- message {number} ----\n{to_text(message)}")
        return
    if job.endswith("JSON"):
        messages = map(from_json, data.decode().splitlines())
    else:
        import re
        messages = map(from_text, re.split(r"# ---- message \d+ ----\n", data.decode()))
    if framing == "tfrecord":  # protobuf has no CRC-32C, so both scripts use tfwire's.
        from tfwire.capture import write_frames
        return write_frames(sys.stdout.buffer, messages, framing)
    width, write = {"grpc": 5, "delimited": 1, "length-be": 4}[framing], sys.stdout.buffer.write
    for message in messages:
        write(len(message).to_bytes(width, "big") + message)
main(*sys.argv[1:])
"""


def messages(count):
    """Replies of 20 to 50 bytes, no two alike."""
    cls, rng = tfwire.schema.load(PROTO).message_type(TYPE), random.Random(1)
    for _ in range(count):
        seat = cls.Seat(coach=rng.randint(1, 20), label=f"{rng.randint(1, 90)}C")
        yield tfwire.encode(
            cls(
                booking_id=rng.getrandbits(34) | 1 << 28,
                reference=f"QX{rng.getrandbits(rng.randint(32, 64)):010x}",
                outcome=rng.randint(1, 2),
                seat=rng.choice([seat, None]),
                refundable=rng.random() < 0.5,
                fare=rng.choice([0.0, round(rng.uniform(5, 300), 2)]),
            )
        )


def _jobs(folder, framing, stream):
    """By job: its input, and the command's arguments."""
    typed = ["--schema", PROTO, "--type", TYPE]
    for name, flags in (("text", []), ("JSON", ["--json"])):
        decode = ["decode", stream, *typed, *flags]
        yield f"decode to {name}", stream, decode
        if not (printed := folder / f"{stream.stem}.{name}").exists():
            printed.write_bytes(processes.run(["-m", "tfwire", *decode], folder)[0])
        yield f"encode from {name}", printed, ["encode", printed, *typed, "--framing", framing]
    yield "decode --raw", None, ["decode", stream, "--raw"]
    yield "dump", None, ["dump", stream, *typed]


def _check(job, outputs, stream, count):
    """An encoder must give the stream back, and a printer must reach the last message."""
    for name, output in outputs.items():
        if job.startswith("encode"):
            is_right = output == stream.read_bytes()
        elif job.endswith("JSON"):
            is_right = output.count(b"\n") == count
        else:
            is_right = b"message %d" % count in output
        if not is_right:
            raise RuntimeError(f"the output of {name} is wrong for {job}")


def _rows(folder, peers, framing, data):
    with open(stream := folder / f"{len(data)}.{framing}", "wb") as file:
        write_frames(file, data, framing)
    for job, source, arguments in _jobs(folder, framing, stream):
        progress(f"streams: {job}, {framing}")
        commands = {"tfwire": ["-m", "tfwire", *arguments]}
        for peer, schema in peers.items() if source else ():
            commands[peer] = ["-c", _SETUP[peer] + _LOOP, source, schema, framing, job]
        runs = {name: processes.run(each, folder) for name, each in commands.items()}
        _check(job, {name: run[0] for name, run in runs.items()}, stream, len(data))
        for name, (_, seconds, peak) in runs.items():
            yield Row("streams", framing, job, name, [seconds], peak)


def compare(settings):
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), list(messages(settings.stream_length))
        peers = {"library": PROTO}
        schemas.compile_to(compiled := folder / "schema.desc", [PROTO], [])
        if compiled.exists():
            peers["upb"] = compiled
        list(_rows(folder, peers, "tfrecord", data[:99]))  # This compiles the bytecode.
        for framing in FRAMINGS:
            yield from _rows(folder, peers, framing, data)
