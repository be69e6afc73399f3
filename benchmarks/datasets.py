"""Records and tensors, against the packages that people use for them."""

import io
import multiprocessing
import random
import tempfile
from collections import deque
from pathlib import Path

import tfwire
from tfwire import example, tensor, tf
from tfwire.capture import read_frames, write_frames

from .report import Row, progress, skipping
from .worker import calls_in, timed


def _example(rng):
    features = {f"int_{i}": rng.getrandbits(rng.randrange(1, 24)) for i in range(13)}
    features |= {f"float_{i}": rng.random() for i in range(13)}
    features |= {f"text_{i}": rng.randbytes(4).hex() for i in range(13)}
    return tfwire.encode(example.from_dict(features))


def _record_file(path, records):
    stream = io.BytesIO()
    write_frames(stream, records, "tfrecord")
    path.write_bytes(stream.getvalue())
    return str(path)


def _our_records(path):
    with open(path, "rb") as file:
        yield from (frame.data for frame in read_frames(file, "tfrecord"))


def _examples(folder):
    from tfrecord.reader import tfrecord_loader

    rng = random.Random(1)
    path = _record_file(folder / "examples", [_example(rng) for _ in range(2000)])
    ours, theirs = next(example.read(_our_records(path))), next(tfrecord_loader(path, None))
    _same(ours, {k: [v] if isinstance(v, bytes) else v.tolist() for k, v in theirs.items()})
    yield (
        "2,000 Examples",
        "to dicts",
        path,
        {
            "tfwire": lambda path: deque(example.read(_our_records(path)), 0),
            "tfrecord": lambda path: deque(tfrecord_loader(path, None), 0),
        },
    )


def _large_records(folder):
    from tensorboard.compat.tensorflow_stub import errors, pywrap_tensorflow

    def theirs(path):
        reader, found = pywrap_tensorflow.PyRecordReader_New(path), []
        try:
            while True:
                reader.GetNext()
                found.append(reader.record())
        except errors.OutOfRangeError:
            return found

    rng = random.Random(1)
    path = _record_file(folder / "large", [rng.randbytes(100_000) for _ in range(10)])
    _same(list(_our_records(path)), theirs(path))
    calls = {"tfwire": lambda path: list(_our_records(path)), "tensorboard": theirs}
    yield "records of 100 KB", "read", path, calls


def _tensors(folder):
    import numpy as np
    import tensorflow
    from tensorflow_serving.apis.predict_pb2 import PredictRequest, PredictResponse

    def their_request(array):
        m = PredictRequest()
        m.inputs["x"].CopyFrom(tensorflow.make_tensor_proto(array))
        return m.SerializeToString()

    sending = {
        "tfwire": lambda array: tfwire.encode(tf.PredictRequest(inputs={"x": tensor.make(array)})),
        "tensorflow": their_request,
    }
    receiving = {
        "tfwire": lambda b: tensor.to_numpy(tfwire.decode(b, tf.PredictResponse).outputs["x"]),
        "tensorflow": lambda b: tensorflow.make_ndarray(PredictResponse.FromString(b).outputs["x"]),
    }
    rng = np.random.default_rng(1)
    for name, shape in {"224x224x3": (224, 224, 3), "100,000 floats": (100_000,)}.items():
        array = rng.random(shape, np.float32)
        _same(*(tfwire.decode(call(array), tf.PredictRequest) for call in sending.values()))
        yield name, "to request", array, sending
        t = tensor.make(array)
        if len(shape) == 1:
            name, t.tensor_content, t.float_val = "float_val of 100,000", b"", array.tolist()
        data = tfwire.encode(tf.PredictResponse(outputs={"x": t}))
        _same(*(call(data).tolist() for call in receiving.values()))
        yield name, "to array", data, receiving


def _same(ours, theirs):
    if ours != theirs:
        raise RuntimeError("the outputs differ")


def compare(settings):
    for cases in (_examples, _large_records, _tensors):
        # A process each, because `tfrecord` and TensorFlow both define tensorflow.Example.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            try:
                yield from pool.apply(_measure, (cases, settings.seconds, settings.rounds))
            except ImportError as error:
                skipping(f"{error.name}: not installed (pip install '.[tensorflow-peers]')")


def _measure(cases, seconds, rounds):
    found = []
    with tempfile.TemporaryDirectory() as folder:
        for workload, operation, argument, calls in cases(Path(folder)):
            progress(f"data: {workload}")
            rows = {name: Row("data", workload, operation, name, []) for name in calls}
            times = {name: calls_in(seconds, call, argument) for name, call in calls.items()}
            for _ in range(rounds):
                for name, call in calls.items():
                    rows[name].seconds.append(timed(call, argument, times[name]))
            found += rows.values()
    return found
