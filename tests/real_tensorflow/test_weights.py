"""Weights and curves, against Keras 2 and 3, TensorFlow and TensorBoard."""

import numpy as np
import pytest
import tensorflow as tf
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from tests.real_tensorflow import models
from tests.support import run
from tfwire import checkpoint, table, tensor

SAVERS = [getattr(models, name) for name in dir(models) if name.startswith(("keras2_", "keras3_"))]


@pytest.mark.parametrize("save", SAVERS)
def test_parameters_and_weights_are_kerass(save, tmp_path):
    path, model = save(str(tmp_path))
    facts = run("info", path, "--json").documents[0]
    trainable = sum(np.prod(each.shape) for each in model.trainable_weights)
    is_recorded = not save.__name__.endswith(("checkpoint", "weights", "keras3_saved"))
    assert facts["parameters"] == model.count_params()
    assert facts["trainable"] == (trainable if is_recorded else None)
    ours = checkpoint.load(path).arrays().values()
    assert sorted(map(bytes_of, ours)) == sorted(map(bytes_of, model.get_weights()))


def bytes_of(array):
    return np.asarray(array, "f8").tobytes()


def test_a_one_file_checkpoint_has_tensorflows_values(tmp_path):
    v1, rng = tf.compat.v1, np.random.default_rng(0)
    with tf.Graph().as_default(), v1.Session() as session:
        for n, dtype in enumerate(["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "c8", "?"] * 3):
            v1.Variable(
                (99 * rng.random((n * 50, 3, 2)[: n % 4])).astype(dtype)
                if n % 4
                else np.ones((), dtype),
                name=f"v{n}",
            )
        v1.Variable(["", "é"], name="text")
        v1.get_variable("cut", [7, 5], partitioner=v1.fixed_size_partitioner(3, 1))
        session.run(v1.global_variables_initializer())
        expected = {e.op.name: session.run(e) for e in v1.global_variables() if "/" not in e.name}
        path = v1.train.Saver(write_version=1).save(session, str(tmp_path / "model.ckpt"))
        parts = [session.run(each) for each in v1.global_variables() if "/" in each.name]
    ours, expected["cut"] = checkpoint.load(path), np.concatenate(parts, 1)
    assert {key: tensor.to_list(ours[key]) for key in ours} == {
        key: np.asarray(value, object).tolist() for key, value in expected.items()
    }


def test_restarts_drop_what_tensorboard_drops(tmp_path):
    v1 = tf.compat.v1
    for number, steps in enumerate([range(9), range(6, 12), range(4, 7)]):
        with (
            tf.Graph().as_default(),
            v1.summary.FileWriter(tmp_path, filename_suffix=f".{number}") as log,
        ):
            log.add_session_log(v1.SessionLog(status=v1.SessionLog.START), steps[0])
            for step in steps:
                value = {"tag": "loss", "simple_value": 100 * number + step}
                log.add_summary(v1.Summary(value=[value]), step)
    theirs = EventAccumulator(str(tmp_path)).Reload().Scalars("loss")
    ours = [(row["step"], row["value"]) for row in table.rows(tmp_path, on_note=str)]
    assert ours == [(each.step, each.value) for each in theirs] and len(ours) == 7
