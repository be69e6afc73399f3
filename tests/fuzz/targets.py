"""A fuzz target for each parser, and seeds for it. A target raises only if tfwire is at fault."""

import random
from contextlib import suppress

from google.protobuf.message import DecodeError as GoogleError

import tfwire
from tests import generate
from tests.support import BINARY, DATA, VECTORS, at_once, google, on_demand, outcome, read, samples
from tfwire import DecodeError, decode, encode, info, tf, trace
from tfwire._core.descriptors.required import has_required
from tfwire.capture import Capture, read_frames, salvage_frames
from tfwire.capture.dump import dump
from tfwire.cluster import from_spec, from_tf_config, to_spec
from tfwire.schema import SchemaError
from tfwire.schema.descriptor_set import read_set
from tfwire.schema.loaded import schema_of
from tfwire.schema.parser import parse
from tfwire.wire import scan

TYPES = [tf.GraphDef, tf.NodeDef, tf.AttrValue, tf.TensorProto, tf.GraphDebugInfo, tf.ClusterDef]
TYPES += [tf.GraphDebugInfo.StackTrace, tf.NodeDef.ExperimentalDebugInfo, tf.ServerDef, tf.JobDef]
TYPES += [tf.MetaGraphDef, tf.Any, tf.FunctionDef, tf.StructuredValue, tf.ConfigProto]
TRACERS = [trace.load(DATA / "tiny"), trace.load(DATA / "graphs/tiny_cse.pb", DATA / "tiny")]
LIMIT = 1 << 20
ORDERS = tfwire.schema.load(DATA / "faults/traffic/orders.binpb")
KEYS = DATA / "packets/tls_sessions.keys"


def _typed(data):
    """The first byte picks the type."""
    return TYPES[data[0] % len(TYPES) if data else 0], data[1:]


def agree_with_upb(data, cls):
    """The message, or None if both refuse it."""
    try:
        theirs = google(cls).FromString(data)
    except GoogleError:
        theirs = None
    try:
        m = decode(data, cls)
    except DecodeError:
        m = None
    assert (m is None) == (theirs is None), (cls, data.hex())
    assert outcome(lambda: on_demand(data, cls)) == outcome(lambda: at_once(data, cls))
    return m


def wire(data):
    cls, data = _typed(data)
    m = agree_with_upb(data, cls)
    salvaged, error = tfwire.salvage(data, cls)
    assert (m is None) == (error is not None) == any(line.damage for line in list(dump(data, cls)))
    assert all(str(line).isprintable() for line in dump(data))
    again = encode(salvaged, deterministic=True)
    assert decode(again, cls) == salvaged
    for spelling in (tfwire.text, tfwire.json):
        assert encode(spelling.decode(spelling.encode(salvaged), cls), deterministic=True) == again


def checker(data):
    """Whatever waits is what the general loop builds, and any error is the same error."""
    cls, data = _typed(data)
    assert outcome(lambda: on_demand(data * 2, cls)) == outcome(lambda: at_once(data * 2, cls))


def _cells(spelling, data):
    cls, data = _typed(data)
    try:
        m = spelling.decode(data, cls)
    except DecodeError as error:
        assert str(error).isprintable()
    else:
        assert spelling.decode(spelling.encode(m), cls) == m == decode(encode(m), cls)


def text(data):
    _cells(tfwire.text, data)


def json(data):
    _cells(tfwire.json, data)
    with suppress(DecodeError):
        cluster = from_tf_config(data[1:])
        assert "".join([cluster.table(), *cluster.problems()]).replace("\n", "").isprintable()
        assert to_spec(from_spec(cluster.to_tf_config()["cluster"])) == to_spec(cluster.cluster_def)


def pasted(data):
    cls, rest = _typed(data)
    with suppress(DecodeError):
        list(Capture(rest, cls, max_size=LIMIT).salvage())
    with suppress(DecodeError):
        info.format_summary(info.summarize(Capture(rest, max_size=LIMIT)))


def framing(data):
    for name in ("grpc", "grpc-web", "delimited"):
        frames = list(salvage_frames(data, name, max_size=LIMIT))
        assert all(len(frame.data) <= LIMIT for frame in frames)
        try:
            assert list(read_frames(data, name, max_size=LIMIT)) == frames
        except DecodeError:
            assert frames[-1].damage


def traffic(data):
    """The first byte picks the options."""
    first = data[0] if data else 0
    options = {"port": 8127} if first & 1 else {"failed": bool(first & 2)}
    options |= {"schema": ORDERS if first & 4 else None, "keylog": KEYS, "max_size": LIMIT}
    try:
        with suppress(DecodeError):
            if "pcap" not in Capture(data[1:], max_size=LIMIT).form:
                options |= {"port": None, "keylog": None}
            list(Capture(data[1:], **options).salvage())
        with suppress(DecodeError):
            summary = info.summarize(Capture(data[1:], **options), headers=True)
            assert info.format_summary(summary).replace("\n", "").isprintable()
    except ValueError as error:  # Damage has made it something other than traffic.
        assert "needs a packet capture" in str(error)


def tags(data):
    for tracer in TRACERS:
        for find in (tracer.trace, tracer.trace_error):
            with suppress(trace.TraceError):
                shown = trace.format_traces(find(data.decode("utf-8", "surrogateescape")))
                assert shown.replace("\n", "").isprintable()


def _loaded(read_files):
    """A schema is refused, or else every type of it works in every format."""
    try:
        schema = schema_of(read_files())
    except SchemaError as error:
        assert str(error).isprintable()
        return
    for name in list(schema.names())[:6]:
        cls = schema.message_type(name)
        if not has_required(tfwire.describe(cls)):
            m = generate.message(random.Random(0), cls, depth=1, unknown=False)
            assert decode(encode(m), cls) == m == tfwire.text.decode(tfwire.text.encode(m), cls)
            with suppress(tfwire.EncodeError):  # A random Value may have no JSON.
                tfwire.json.decode(tfwire.json.encode(m), cls)


def proto(data):
    _loaded(lambda: [parse(data.decode("utf-8", "surrogateescape"), "a", "a")])


def descriptors(data):
    _loaded(lambda: read_set(data, "a"))


def real_messages():
    """`(class, bytes)` of every distinct message under 8 KB in the samples, at any depth."""
    found = {}

    def visit(m):
        data = encode(m)
        if len(data) < 8192 and (type(m), data) in found:
            return
        if 0 < len(data) < 8192:
            found[type(m), data] = None
        for field in tfwire.describe(m).fields:
            value = getattr(m, field.attribute)
            if field.message and value:
                for _, each in field._items_in(value):
                    visit(each)

    for path, name in BINARY:
        if "mobilenet" not in path:
            visit(decode(read(path), tfwire.message_type(name)))
    for path, name in samples(".grpc"):
        for m in Capture(read(path), name).messages():
            visit(m)
    return list(found)


def seeds(target):
    if target == "framing":
        return [read(path)[:4096] for path, _ in samples(".grpc")]
    if target == "traffic":
        paths = [*sorted(DATA.glob("faults/traffic/*")), DATA / "packets/tls_sessions.pcap"]
        paths = [each for each in paths if each.suffix not in (".proto", ".binpb")]
        return [bytes([first]) + each.read_bytes() for each in paths for first in (0, 1, 6)]
    if target == "proto":
        blocks = [
            each
            for path in DATA.glob("schemas/*.proto")
            for each in path.read_bytes().split(b"\n\n")
        ]
        whole = (DATA / "schemas/old.proto").read_bytes()
        return [*blocks, *(b"edition = '2023';" + each for each in blocks), whole, whole]
    if target == "descriptors":
        from tests.oracle import compiled

        folder = DATA / "schemas"
        sets = [read("tensorflow-2.21.desc"), compiled([folder / "old.proto"], [folder])]
        return [
            each[f.offset : f.end] for each in sets for f in scan(each) if f.end - f.offset < 4000
        ]
    if target == "tags":
        return [path.read_bytes()[-400:] for path in sorted(DATA.glob("**/errors/*.txt"))]
    pairs = [
        (tfwire.message_type(v["type"]), bytes.fromhex(v["hex"]))
        for v in VECTORS
        if v["expect"] == "ok"
    ]
    pairs = [(cls, data) for cls, data in pairs + real_messages()[::12] if cls in TYPES]
    if target in ("text", "json"):
        pairs = [
            (cls, getattr(tfwire, target).encode(decode(data, cls)).encode()) for cls, data in pairs
        ]
        pairs.append((tf.ClusterDef, read("cluster/sparse.tf_config.json")))
    if target == "pasted":
        pairs = pairs[::8] + [
            (tf.ServerDef, read(path)) for path, _ in samples(".txt", "small.cluster_def.pbtxt")
        ]
    return [bytes((TYPES.index(cls),)) + data for cls, data in pairs]


TARGETS = {
    each.__name__: each
    for each in (wire, checker, text, json, pasted, framing, traffic, tags, proto, descriptors)
}
