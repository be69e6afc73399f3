"""Sample files, Google's runtime as the oracle, and a way to run the command line in process."""

import csv
import gzip
import io
import json
import sys
import types
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

import tfwire
from tfwire import cli, wire
from tfwire._core.decoding import validating
from tfwire._core.decoding.api import decode_part
from tfwire._core.decoding.checker import Checker
from tfwire._core.decoding.plan import CHECKED, PARTIAL, full_plan
from tfwire.capture import write_frames

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"


def read(name):
    data = (DATA / name).read_bytes()
    return gzip.decompress(data) if str(name).endswith(".gz") else data


def read_json(name):
    return json.loads(read(name))


def table(name):
    return list(
        csv.DictReader(read(name).decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    )


def samples(*endings):
    """`(path, full name)` of each sample message whose path has one of `endings`."""
    rows = [row for row in table("MANIFEST.tsv") if row["type"].startswith("tensorflow.")]
    return [(row["path"], row["type"]) for row in rows if row["path"].endswith(endings)]


BINARY = samples(".pb", ".pb.gz", ".meta", ".debug")
VECTORS = [json.loads(line) for line in read("wire-vectors.jsonl").splitlines()]

POOL = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString(read("tensorflow-2.21.desc")).file:
    POOL.Add(_file)


@cache
def google(cls):
    """Google's class for one of tfwire's, or for a full name."""
    name = cls if isinstance(cls, str) else tfwire.describe(cls).full_name
    return message_factory.GetMessageClass(POOL.FindMessageTypeByName(name))


def closure(*roots):
    """The classes `roots`, and all that they can hold."""
    found = dict.fromkeys(roots)
    queue = list(found)
    for cls in queue:
        for field in tfwire.describe(cls).fields:
            if field.message and field.message not in found:
                found[field.message] = None
                queue.append(field.message)
    return queue


def assert_same_values(ours, theirs):
    """Field by field, so that a fault which encoding would undo still shows."""
    for field in tfwire.describe(ours).fields:
        mine, other = getattr(ours, field.attribute), getattr(theirs, field.name)
        if field.has_presence:
            assert (mine is not None) == theirs.HasField(field.name), field
        if field.key:
            assert set(mine) == set(other), field
            pairs = [(mine[key], other[key]) for key in mine]
        elif field.repeated:
            pairs = zip(mine, other, strict=True)
        else:
            pairs = [] if mine is None else [(mine, other)]
        for a, b in pairs:
            if field.message:
                assert_same_values(a, b)
            else:
                assert a == b or (a != a and b != b), field
                assert isinstance(a, type(b)), field


def at_once(data, cls, depth=100):
    """By the validating decoder alone: no fast loop and no fast path, and nothing is lazy."""
    m, plan = cls(), full_plan(tfwire.describe(cls), PARTIAL)
    validating.read(vars(m), plan, data, 0, len(data), depth, tries_loop=False)
    return m


def on_demand(data, cls, depth=100):
    """As the inside of a graph is read, however small this input is."""
    is_checked = Checker(data).passes(tfwire.describe(cls), 0, len(data), depth)
    return decode_part(data, cls, depth, CHECKED if is_checked else PARTIAL)


def outcome(call):
    """Bytes, so that -0.0 and a NaN's bits count, and the repr, so that types do."""
    try:
        m = call()
    except tfwire.DecodeError as error:
        return str(error), error.path, error.offset
    return tfwire.encode(m, deterministic=True), repr(m)


def delimited(number, payload):
    return wire.encode_tag(number, wire.LEN) + wire.encode_varint(len(payload)) + payload


def framed(messages, framing="grpc", **options):
    stream = io.BytesIO()
    write_frames(stream, messages, framing, **options)
    return stream.getvalue()


def nested(levels):
    """A FullTypeDef with `levels` more below it."""
    data = b""
    for _ in range(levels):
        data = delimited(2, data)
    return data


@dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def documents(self):
        return [json.loads(line) for line in self.out.splitlines()]


class _Stream(io.TextIOWrapper):
    is_terminal = False

    def isatty(self):
        return self.is_terminal


def run(*arguments, stdin=b"", terminal=False):
    out, err = _Stream(io.BytesIO()), io.StringIO()
    out.is_terminal = terminal
    stdin = _Stream(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    with redirect_stdout(out), redirect_stderr(err), mock.patch.object(sys, "stdin", stdin):
        try:
            status = cli.main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
    out.flush()
    return Result(status, out.buffer.getvalue(), err.getvalue())


def imported(source):
    """The module that some Python source makes."""
    name = f"declared_{len(sys.modules)}"
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec", dont_inherit=True), vars(module))
    return module
