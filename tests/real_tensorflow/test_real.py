"""Against TensorFlow itself, so not among the default tests. See docs/architecture.md."""

import json
import multiprocessing
import re
import socket

import numpy as np
import pytest
import tensorflow as tf
from tensorflow.core.framework.tensor_pb2 import TensorProto

from tests.clusters import CLUSTER_CASES
from tests.support import framed, run
from tfwire import encode, example, tensor

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
SERVERS = multiprocessing.get_context("forkserver")
SERVERS.set_forkserver_preload([__name__])


def _start(configs):
    for config in configs:
        jobs = {
            name: {int(k): v for k, v in tasks.items()} if isinstance(tasks, dict) else tasks
            for name, tasks in config["cluster"].items()
        }
        cluster = tf.train.ClusterSpec(jobs).as_cluster_def()
        own = {"job_name": config["task"]["type"], "task_index": config["task"]["index"]}
        tf.distribute.Server(tf.train.ServerDef(cluster=cluster, protocol="grpc", **own))


def starts(*configs):
    """In a process of its own, since TensorFlow aborts on some."""
    process = SERVERS.Process(target=_start, args=[configs])
    process.start()
    process.join()
    return process.exitcode == 0


def free_port(_=None):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


@pytest.mark.parametrize(("jobs", "task"), [case[:2] for case in CLUSTER_CASES], ids=str)
def test_the_verdict_is_a_real_servers(jobs, task):
    text = json.dumps({"cluster": jobs, "task": {"type": task, "index": 0}})
    text = re.sub(r"PORT\d", free_port, text)
    assert (run("cluster", "--check", stdin=text).status == 0) == starts(json.loads(text))


def test_two_tasks_cannot_share_an_address():
    cluster = {"worker": [f"localhost:{free_port()}"] * 2}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": i}} for i in (0, 1)]
    assert not starts(*configs) and run("cluster", "--check", stdin=json.dumps(configs[0])).status


@pytest.mark.parametrize("compression", ["", "gzip", "zlib"])
def test_tensorflow_reads_our_records(tmp_path, compression):
    records = [encode(example.from_dict({"n": n, "s": b"x" * 9**n})) for n in range(7)]
    flags = [
        "-t",
        "Example",
        "--framing",
        "tfrecord",
        *(["--compress", compression] * bool(compression)),
    ]
    (tmp_path / "r").write_bytes(run("encode", *flags, stdin=framed(records, "tfrecord")).raw)
    read = tf.data.TFRecordDataset(str(tmp_path / "r"), compression.upper())
    features = {"n": tf.io.FixedLenFeature([], tf.int64)}
    assert [int(tf.io.parse_single_example(each, features)["n"]) for each in read] == [*range(7)]


@pytest.mark.parametrize(
    "dtype",
    ["bool", "half", "bfloat16", "float32", "float64", "complex64", "complex128", *INTEGERS],
)
def test_tensorflow_reads_our_tensors(dtype):
    dtype = tf.as_dtype(dtype)
    values = [[0, 1], [1, 1]] if dtype.is_bool else [[0, 1], [96, 5]]
    for given in (values, np.array(values, dtype.as_numpy_dtype)):
        data = encode(tensor.make(given, dtype.as_datatype_enum))
        assert tf.io.parse_tensor(data, dtype).numpy().tolist() == values
        assert tf.make_ndarray(TensorProto.FromString(data)).tolist() == values


def test_the_dtypes_of_ops_are_the_registrys():
    from tensorflow.python.framework import op_def_registry

    from tfwire.info.ops import RULES
    from tfwire.tf import DataType

    for name, rule in RULES.items():
        op = op_def_registry.get(name)
        output = op.output_arg[0] if name != "_Retval" else op.input_arg[0]
        attr = output.type_attr or output.type_list_attr
        dtype = next(
            (each.default_value.type for each in op.attr if each.name == attr), output.type
        )
        assert rule == (attr, DataType(dtype).name[3:] if dtype else ""), name
