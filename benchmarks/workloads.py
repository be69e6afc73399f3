"""The inputs. The core eight are TensorFlow's own output, or are cut from it."""

import gzip
import io
import random
from pathlib import Path

import tfwire
from tfwire import tf, wire

DATA = Path(__file__).parent.parent / "tests" / "data"
MODEL = DATA / "mobilenetv2"
LARGE_MODEL = "SavedModel"

Names = tf.NodeDef.ExperimentalDebugInfo


def _read(name):
    data = (DATA / name).read_bytes()
    return gzip.decompress(data) if name.endswith(".gz") else data


def core():
    """By name: `(class, bytes)`."""
    graph = tfwire.decode(_read("graphs/mobilenetv2_grappler.pb.gz"), tf.GraphDef)
    origins = [node.experimental_debug_info for node in graph.node if node.experimental_debug_info]
    names = [name for origin in origins for name in origin.original_node_names]
    legacy = _read("legacy/mobilenetv2_converted.debug_info.pb.gz")
    traces = tfwire.decode(legacy, tf.GraphDebugInfo).traces.values()
    distinct = {repr(frame): frame for trace in traces for frame in trace.file_line_cols}
    stack = tf.GraphDebugInfo.StackTrace(file_line_cols=list(distinct.values())[:30])
    three = Names(original_node_names=names[:3], original_func_names=origins[0].original_func_names)
    return {
        "small cluster": (tf.ClusterDef, _read("cluster/small.cluster_def.pb")),
        "2,000 tasks": (tf.ClusterDef, _read("cluster/large.cluster_def.pb")),
        "3 names": _encoded(three),
        "500 names": _encoded(Names(original_node_names=names[:500])),
        "30 frames": _encoded(stack),
        "debug info, old": (tf.GraphDebugInfo, legacy),
        "debug info, ids": (
            tf.GraphDebugInfo,
            _read("mobilenetv2/debug/saved_model_debug_info.pb"),
        ),
        LARGE_MODEL: (tf.SavedModel, _read("mobilenetv2/saved_model.pb")),
    }


def models():
    """SavedModels small and large, from two versions of TensorFlow."""
    return {
        "28 KB model": (tf.SavedModel, _read("tiny/saved_model.pb")),
        "28 KB model of TF 2.4": (tf.SavedModel, _read("legacy/tf2.4.4/saved_model.pb")),
        "31 KB Keras model": (tf.SavedModel, _read("faults/trace/keras_layer/saved_model.pb")),
        "MobileNetV2": (tf.SavedModel, _read("mobilenetv2/saved_model.pb")),
    }


def formats():
    """What text and JSON are timed on."""
    floats = random.Random(1)
    values = [floats.gauss(0, 1) for _ in range(20_000)]
    names = ("MobileNetV2", "28 KB model", "debug info, old", "debug info, ids")
    real = models() | core()
    return {name: real[name] for name in names} | {
        "a long float_val": _encoded(tf.TensorProto(float_val=values))
    }


def weights(size):
    stream = io.BytesIO()
    write_frozen_graph(stream, size)
    return {f"{size >> 20} MB of weights": (tf.GraphDef, stream.getvalue())}


def _encoded(m):
    return type(m), tfwire.encode(m)


def wide(scale=1):
    """Other shapes, most of which have no direct path or defeat the memo."""
    rng, n = random.Random(1), 10_000 * scale

    def deep(levels, number):
        inner = deep(levels - 1, number) if levels else tf.AttrValue(i=number)
        return tf.AttrValue(func=tf.NameAttrList(name=f"f{number}", attr={"a": inner}))

    def unique(i):
        shape = tf.TensorShapeProto(dim=[tf.TensorShapeProto.Dim(size=i + 1)])
        attr = {"N": tf.AttrValue(i=i), "shape": tf.AttrValue(shape=shape)}
        return tf.NodeDef(name=f"n{i}", op="Add", input=[f"n{i - 1}"], attr=attr)

    unknown = b"".join(wire.encode_tag(20 + i % 50, 0) + wire.encode_varint(i) for i in range(n))
    return {
        "small model": (tf.SavedModel, _read("tiny/saved_model.pb")),
        "unique nodes": _encoded(tf.GraphDef(node=[unique(i) for i in range(n // 10)])),
        "packed floats": _encoded(tf.TensorProto(float_val=[rng.random() for _ in range(n)])),
        "packed varints": _encoded(
            tf.TensorProto(int64_val=[rng.getrandbits(i % 40) for i in range(n)])
        ),
        "non-ASCII names": _encoded(Names(original_node_names=[f"层_{i}/权重" for i in range(n)])),
        "long strings": _encoded(
            Names(original_node_names=[f"{i}/" * 200 for i in range(n // 10)])
        ),
        "deep attrs": _encoded(tf.NodeDef(attr={f"a{i}": deep(25, i) for i in range(n // 100)})),
        "unknown fields": (tf.NodeDef, unknown),
        "recurring message": (tf.NodeDef, b"\x32\x05\x0a\x01a\x48\x01" * n),
    }


def integers():
    """Packed lists of 1,000 varints."""
    rng = random.Random(1)
    lists = {
        "2 to 6 bytes": lambda: rng.randrange(128, 1 << 7 * rng.randint(2, 6)),
        "token ids": lambda: rng.randrange(50_000),
        "half negative": lambda: rng.randrange(-1_000_000, 1_000_000),
    }
    return {
        name: _encoded(tf.Int64List(value=[make() for _ in range(1000)]))
        for name, make in lists.items()
    }


def write_frozen_graph(file, size):
    """MobileNetV2's optimised nodes, filled up to `size` bytes with constants of 4 KB to 8 MB."""
    rng = random.Random(1)
    nodes = tfwire.decode(_read("graphs/mobilenetv2_grappler.pb.gz"), tf.GraphDef).node
    noise = rng.randbytes(8 << 20)
    for index, node in enumerate(nodes, 1):
        file.write(tfwire.encode(tf.GraphDef(node=[node])))
        while file.tell() < size * index // len(nodes):
            content = noise[: min(4096 << rng.randrange(12), size - file.tell())]
            value = tf.AttrValue(tensor=tf.TensorProto(dtype=1, tensor_content=content))
            const = tf.NodeDef(name=f"weights_{file.tell()}", op="Const", attr={"value": value})
            file.write(tfwire.encode(tf.GraphDef(node=[const])))
