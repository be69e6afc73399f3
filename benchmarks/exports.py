"""`table` and `tensors -o` beside the scripts that people write: `python -m benchmarks.exports`.

Each is a whole process. It needs the extra `tensorflow-peers`.
"""

import csv
import io
import json
import random
import sys
import tempfile
from pathlib import Path
from statistics import median

import tfwire
from tfwire import example, tensor, tf
from tfwire.capture import write_frames

from .processes import run

ROUNDS = 3

TBPARSE = """
import sys, tbparse
reader = tbparse.SummaryReader(sys.argv[1], extra_columns={"dir_name", "wall_time"})
getattr(reader, sys.argv[2]).to_csv(sys.stdout, index=False)
"""
TFRECORD = """
import json, sys
from tfrecord.reader import tfrecord_loader
def plain(v):
    return v.decode() if isinstance(v, bytes) else v.item() if len(v) == 1 else v.tolist()
for row in tfrecord_loader(sys.argv[1], None):
    sys.stdout.write(json.dumps({name: plain(value) for name, value in row.items()}) + "\\n")
"""
WRITE_CHECKPOINT = """
import sys, tensorflow as tf
layers = [tf.Variable(tf.random.uniform([2500, 2500])) for _ in range(20)]
tf.train.Checkpoint(layers=layers).write(sys.argv[1])
"""
TENSORFLOW = """
import sys, numpy, tensorflow as tf
reader = tf.train.load_checkpoint(sys.argv[1])
keys = [key for key in reader.get_variable_to_shape_map() if key[0] != "_"]
numpy.savez(sys.argv[2], **{key: reader.get_tensor(key) for key in keys})
"""


def write_log(folder, steps, style):
    rng, plugin = random.Random(1), tf.SummaryMetadata.PluginData(plugin_name="scalars")

    def event(step, tag):
        value = tf.Summary.Value(tag=tag, simple_value=rng.random())
        if style == "tensors":
            value.simple_value, value.tensor = None, tensor.make(rng.random(), tf.DataType.DT_FLOAT)
            value.metadata = tf.SummaryMetadata(plugin_data=plugin)
        summary = tf.Summary(value=[value])
        return tfwire.encode(tf.Event(wall_time=1.7e9 + step / 7, step=step, summary=summary))

    for name in ("train", "validation"):
        (folder / name).mkdir(parents=True)
        with open(folder / name / "events.out.tfevents.1", "wb") as file:
            tags = ("loss", "accuracy", "learning_rate", "gradients/norm", "throughput")
            write_frames(file, (event(i, tag) for i in range(steps) for tag in tags), "tfrecord")


def _clicks(rng):
    features = {f"int_{i}": rng.getrandbits(rng.randrange(1, 24)) for i in range(13)}
    features |= {f"float_{i}": rng.random() for i in range(13)}
    return features | {f"text_{i}": rng.randbytes(4).hex() for i in range(13)}


def _reviews(rng):
    text = " ".join(rng.randbytes(3).hex() for _ in range(rng.randrange(5, 60)))
    return {
        "id": rng.getrandbits(40),
        "label": rng.randrange(5),
        "score": rng.random(),
        "text": text,
    }


def _tokens(rng):
    ids = [rng.randrange(30_000) for _ in range(rng.randrange(20, 128))]
    return {"ids": ids, "mask": [1] * len(ids), "label": rng.randrange(2)}


def _long_tokens(rng):
    return {"ids": [rng.randrange(50_000) for _ in range(512)], "label": rng.randrange(2)}


DATASETS = {
    "39 small features": (_clicks, 20_000),
    "reviews": (_reviews, 100_000),
    "tokens": (_tokens, 50_000),
    "512 tokens": (_long_tokens, 10_000),
}


def write_dataset(path, make, size):
    rng = random.Random(1)
    with open(path, "wb") as file:
        rows = (tfwire.encode(example.from_dict(make(rng))) for _ in range(size))
        write_frames(file, rows, "tfrecord")


def _scalars(printed):
    rows = csv.DictReader(io.StringIO(printed.decode()))
    return sorted((row["tag"], int(row["step"]), tensor_bits(row["value"])) for row in rows)


def tensor_bits(number):
    return tfwire.FLOAT.encode(float(number))


def _examples(printed):
    return [json.loads(line, parse_float=tensor_bits) for line in printed.splitlines()]


def cases(folder):
    """`(job, peer, tfwire's arguments, the peer's, what must be equal in their outputs)`."""
    for style in ("scalars", "tensors"):
        write_log(log := folder / style, 20_000, style)
        job = f"200,000 scalars to CSV, {'old' if style == 'scalars' else 'new'} style"
        yield job, "`tbparse`", ["table", log], [TBPARSE, log, style], _scalars
    for name, (make, size) in DATASETS.items():
        write_dataset(path := folder / "data.tfrecord", make, size)
        job = f"{size:,} Examples to JSON Lines: {name}"
        yield job, "`tfrecord`", ["table", path, "--json"], [TFRECORD, path], _examples
    prefix, out = folder / "weights", folder / "weights.npz"
    run(["-c", WRITE_CHECKPOINT, prefix], folder / "cache")
    job = "A checkpoint of 500 MB to .npz"
    yield job, "TensorFlow", ["tensors", prefix, "-o", out], [TENSORFLOW, prefix, out], len


def main():
    with tempfile.TemporaryDirectory() as name:
        cache = Path(name, "cache")
        for job, peer, ours, theirs, content in cases(Path(name)):
            both = ["-m", "tfwire", *ours], ["-c", *theirs]
            # The first run also compiles the bytecode.
            if content(run(both[0], cache)[0]) != content(run(both[1], cache)[0]):
                sys.exit(f"{job}: the outputs differ")
            rounds = [[run(each, cache)[1:] for each in both] for _ in range(ROUNDS)]
            seconds = median(mine[0] for mine, _ in rounds)
            ratio = median(other[0] / mine[0] for mine, other in rounds)
            peaks = " | ".join(f"{peak / 1e6:,.0f} MB" for _, peak in rounds[0])
            print(f"| {job} | {peer} | {seconds:.2f} s | {ratio:.1f}x | {peaks} |", flush=True)


if __name__ == "__main__":
    main()
