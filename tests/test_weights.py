"""Weights as their author knows them. `real_tensorflow` checks these against Keras itself."""

import json
import pickle
import shutil
import tracemalloc

import numpy as np
import pytest

from tests.support import DATA, run
from tfwire import DecodeError, checkpoint, tensor

MODELS = DATA / "faults/models"
TRAINED = MODELS / "with_optimizer"
WEIGHTS = "hidden/bias hidden/kernel bn/beta bn/gamma bn/moving_mean bn/moving_variance"
WEIGHTS += " out/bias out/kernel"


def names(*arguments):
    return [line.split()[0] for line in run("tensors", *arguments).out.splitlines()]


def facts(path):
    return run("info", path, "--json").documents[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("with_optimizer", (90, 74, {"metrics": 4, "optimizer": 150})),
        ("with_optimizer/variables", (90, 74, {"metrics": 4, "optimizer": 150})),
        ("two_tower", (30, 30, {})),
        ("keras2_checkpoint", (116, None, {"optimizer": 130, "other": 1})),
        ("keras3_exported", (116, 64, {"seeds": 2})),
        ("keras3_saved", (116, None, {"optimizer": 130})),
        ("nan_ckpt/ck", (None, None, {})),
        ("tensorflow1", (None, None, {})),
    ],
)
def test_parameters(name, expected):
    found = facts(MODELS / name)
    assert (found["parameters"], found["trainable"], found["state"]) == expected
    assert ("\ntotal " in run("info", MODELS / name).out) == (expected[0] is None)


def test_a_plain_module_goes_by_its_flags():
    found = facts(MODELS / "module")
    assert (found["parameters"], found["trainable"]) == (9, 6)


def test_only_the_weights_are_listed_and_saved(tmp_path):
    assert names(TRAINED) == WEIGHTS.split() and len(names(TRAINED, "--all")) == 58
    for flags, number in (([], 8), (["--all"], 58)):
        result = run("tensors", TRAINED, "-o", tmp_path / "w.npz", *flags)
        assert len(np.load(tmp_path / "w.npz")) == number
        assert ("50 other tensors" in result.err) == (not flags)


def test_a_model_with_no_variables_keeps_its_weights_in_constants():
    assert [
        each["values"] for each in run("tensors", MODELS / "constant", "--json").documents[0]
    ] == [[2, 3]]
    assert len(names(MODELS / "constant", "--all")) > 5


def test_patterns():
    assert names(TRAINED, "*/kernel", "--stats") == ["hidden/kernel", "out/kernel"]
    assert len(names(TRAINED, "*/kernel", "--stats", "--all")) == 6
    assert len(names(TRAINED, "Adam/m/*", "iteration", "--stats")) == 7
    assert "no tensor is called 'h?dden/*'" in run("tensors", TRAINED, "h?dden/*").err


def test_stats():
    assert "1 NaN  [1.0, nan]" in run("tensors", MODELS / "nan_ckpt/ck", "--stats").out
    found = json.loads(run("tensors", MODELS / "nan_ckpt/ck", "--stats", "--json").out)
    assert [(e["name"], e["min"], e["max"], e["nans"]) for e in found] == [
        ("ok", 1, 2, 0),
        ("w", 1, 1, 1),
    ]


@pytest.mark.parametrize("flags", [["--stats"], ["--stats", "--json"], ["-o", "w.npz"]])
def test_one_tensor_is_in_memory_at_a_time(flags, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoint.Checkpoint, "__getitem__", read_large)
    run("tensors", MODELS / "nan_ckpt/ck", *flags)
    tracemalloc.start()
    assert run("tensors", MODELS / "nan_ckpt/ck", *flags).status == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 << 20


def read_large(self, key, real=checkpoint.Checkpoint.__getitem__):
    if key.startswith("_"):
        return real(self, key)
    t = tensor.make(np.zeros(1, "i8"))
    t.tensor_shape.dim[0].size, t.tensor_content = 1 << 19, bytes(4 << 20)
    return t


def test_the_library_takes_the_names_that_are_printed():
    loaded = checkpoint.load(TRAINED)
    assert loaded["out/bias"] == loaded["layer_with_weights-2/bias/.ATTRIBUTES/VARIABLE_VALUE"]
    assert list(loaded.arrays()) == WEIGHTS.split() and loaded.arrays()["out/kernel"].shape == (
        8,
        2,
    )
    assert f"{loaded.weights()[0].dtype} {loaded['out/bias'].dtype}" == "DT_FLOAT DT_FLOAT"
    assert "out/bias" in loaded and "out" not in loaded and loaded.get("out") is None
    with pytest.raises(KeyError, match="did you mean 'out/bias'") as caught:
        loaded["out/bais"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_two_layers_of_one_name(tmp_path):
    towers = [f"functional/{t}/proj/{n}" for t in ("user", "item") for n in ("kernel", "bias")]
    assert names(MODELS / "two_tower") == towers
    assert names(MODELS / "two_tower", "variables/2", "--stats") == towers[2:3]
    shutil.copytree(MODELS / "two_tower/variables", tmp_path / "alone")
    assert names(tmp_path / "alone")[1:3] == ["variables/1/proj/bias", "variables/2/proj/kernel"]


def test_a_string_that_numpy_would_change_is_skipped(tmp_path):
    result = run("tensors", MODELS / "npz_string/ck", "-o", tmp_path / "w.npz")
    assert "left out 's'" in result.err and len(np.load(tmp_path / "w.npz")) == 11
    assert run("tensors", MODELS / "npz_string/ck", "s", "-o", tmp_path / "s.npz").status == 1


@pytest.mark.parametrize("name", ["", "model.ckpt", "checkpoint"])
def test_a_one_file_checkpoint(name):
    assert run("tensors", MODELS / "v1_checkpoint" / name, "w").out.endswith("[[1.5, -2.0]]\n")


def test_a_one_file_checkpoint_with_slices_and_with_damage(tmp_path):
    expected = json.loads((MODELS / "tensorflow1.json").read_text())
    loaded = checkpoint.load(MODELS / "tensorflow1/model.ckpt.meta")
    assert {key: tensor.to_list(loaded[key]) for key in loaded} == expected
    data = (MODELS / "v1_checkpoint/model.ckpt").read_bytes()
    for at in range(0, 80, 7):
        (tmp_path / "a.ckpt").write_bytes(data[:at] + b"\xee" + data[at + 1 :])
        with pytest.raises(DecodeError, match="checksum"):
            checkpoint.load(tmp_path)["w"]
    (tmp_path / "a.ckpt").write_bytes(data)
    result = run("tensors", tmp_path, "-o", tmp_path / "a.ckpt")
    assert result.status == 2 and "also an input" in result.err


def test_a_module_with_a_learning_rate_is_no_optimizer():
    assert len(names(MODELS / "like_an_optimizer")) == 3


@pytest.mark.parametrize("name", ["keras2_stateful", "keras3_stateful"])
def test_an_rnns_state_is_no_weight(name):
    assert facts(MODELS / name)["parameters"] == 36


def test_a_v1_checkpoint_of_one_shard(tmp_path):
    shutil.copy(MODELS / "v1_checkpoint/model.ckpt", tmp_path / "m-00000-of-00001")
    (tmp_path / "checkpoint").write_text('model_checkpoint_path: "m-?????-of-00001"')
    assert names(tmp_path) == ["w"]
