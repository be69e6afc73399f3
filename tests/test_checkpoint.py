"""Checkpoints that TensorFlow wrote, beside the values that it read from them."""

import json
import random
import shutil

import numpy
import pytest

from tests.support import DATA, run
from tfwire import DecodeError, checkpoint, tensor
from tfwire.checkpoint import table

FOLDER = DATA / "checkpoints"
GRAPH = "_CHECKPOINTABLE_OBJECT_GRAPH"


def flat(values):
    if isinstance(values, list):
        return [each for part in values for each in flat(part)]
    if isinstance(values, complex):
        return [[values.real, values.imag]]
    return [values.hex() if isinstance(values, bytes) else values]


@pytest.mark.parametrize("name", ["dtypes", "partitioned", "sharded", "dense_saved"])
def test_it_reads_what_tensorflow_does(name):
    found = {
        key: {
            "dtype": t.dtype,
            "shape": [d.size for d in t.tensor_shape.dim],
            "values": flat(tensor.to_list(t)),
        }
        for key, t in checkpoint.load(FOLDER / name).items()
        if key != GRAPH
    }
    assert found == json.loads((FOLDER / f"{name}.json").read_text())


@pytest.mark.parametrize(
    ("path", "prefix"),
    [
        ("dtypes", "dtypes/ckpt-2"),
        ("dtypes/checkpoint", "dtypes/ckpt-2"),
        ("dtypes/ckpt-1", "dtypes/ckpt-1"),
        ("dtypes/ckpt-1.index", "dtypes/ckpt-1"),
        ("sharded/w.data-00001-of-00003", "sharded/w"),
        ("dense_saved/saved_model.pb", "dense_saved/variables/variables"),
    ],
)
def test_what_names_a_checkpoint(path, prefix):
    assert checkpoint.load(FOLDER / path).prefix == str(FOLDER / prefix)


def test_a_checkpoint_file_leads_only_into_its_folder(tmp_path):
    (tmp_path / "checkpoint").write_text(f'model_checkpoint_path: "{FOLDER}/sharded/w"')
    with pytest.raises(DecodeError, match="/w', which is not in the folder"):
        checkpoint.load(tmp_path)
    shutil.copytree(FOLDER / "sharded", tmp_path, dirs_exist_ok=True)
    assert checkpoint.load(tmp_path).prefix == str(tmp_path / "w")


@pytest.mark.parametrize(
    ("change", "said"),
    [(None, "is missing"), (lambda d: d[:-1], "is cut off"), (lambda d: b"x" + d[1:], "checksum")],
)
def test_a_bad_shard_is_found_when_it_is_read(tmp_path, change, said):
    shutil.copytree(FOLDER / "sharded", tmp_path, dirs_exist_ok=True)
    shard = tmp_path / "w.data-00001-of-00003"
    shard.write_bytes(change(shard.read_bytes())) if change else shard.unlink()
    weights = checkpoint.load(tmp_path)
    assert GRAPH in weights and len(weights) > 1
    with pytest.raises(DecodeError, match=said):
        dict(weights)


@pytest.mark.parametrize("name", ["dtypes/ckpt-2", "sharded/w"])
@pytest.mark.parametrize("is_verified", [True, False])
def test_a_damaged_index_is_a_decode_error(tmp_path, monkeypatch, name, is_verified):
    class Anything:
        def __ne__(self, other):
            return False

    if not is_verified:  # As if the damage came with a checksum that suits it.
        monkeypatch.setattr(table, "masked_crc", lambda data: Anything())
    shutil.copytree((FOLDER / name).parent, (tmp_path / name).parent)
    index, rng, refused = tmp_path / f"{name}.index", random.Random(0), 0
    whole, truth = index.read_bytes(), dict(checkpoint.load(index))
    for _ in range(400):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice([0, 1, 127, 255, rng.randrange(256)])
        index.write_bytes(data)
        try:
            found = dict(checkpoint.load(index))
        except DecodeError:
            refused += 1
        else:
            assert found == truth or not is_verified
    assert refused > 100


def test_a_models_weights_are_saved_under_their_names(tmp_path):
    assert run("tensors", FOLDER / "dense_saved", "-o", tmp_path / "w.npz").status == 0
    kernel = numpy.load(tmp_path / "w.npz")["sequential_1/dense_1/kernel"]
    truth = next(iter(json.loads((FOLDER / "dense_saved.json").read_text()).values()))
    assert (list(kernel.shape), kernel.ravel().tolist()) == (truth["shape"], truth["values"])


def test_listing_and_choosing():
    listed = "dense/bias  DT_FLOAT [5]\nembedding  DT_FLOAT [7, 5]\n"
    for path in ("partitioned", "partitioned/model.ckpt-100", "partitioned/model.ckpt-100.index"):
        assert run("tensors", FOLDER / path).out == listed
    for name in ("step", "step/.ATTRIBUTES/VARIABLE_VALUE"):
        assert run("tensors", FOLDER / "dtypes", name).out.split()[-1] == "42"
    assert "did you mean 'step'" in run("tensors", FOLDER / "dtypes", "stop").err


def test_nothing_is_half_written_or_overwritten(tmp_path):
    shutil.copytree(FOLDER / "sharded", tmp_path / "in")
    assert run("tensors", tmp_path / "in", "-o", tmp_path / "in/w.index").status == 2
    (tmp_path / "in/w.data-00001-of-00003").unlink()
    done = run("tensors", tmp_path / "in", "-o", tmp_path / "w.npz")
    assert done.status == 1 and "is missing" in done.err
    assert [each.name for each in tmp_path.iterdir()] == ["in"]


def test_info_counts_each_variable_once():
    printed = run("info", FOLDER / "dense_saved").out
    assert "parameters   8, " in printed
    assert "variable     sequential_1/dense_1/bias: DT_FLOAT [2]" in printed
    facts = json.loads(run("info", FOLDER / "partitioned", "--json").out)
    assert facts["weights"] == {"variables": 2, "variable_values": 40}


def test_a_model_whose_weights_are_not_all_there(tmp_path):
    model = shutil.copytree(FOLDER / "dense_saved", tmp_path / "model")
    (model / "variables/variables.data-00000-of-00001").unlink()
    assert "_layers/1/bias  DT_FLOAT [2]" in run("tensors", model).out
    (model / "variables/variables.index").write_text("a pointer")
    done = run("info", model)
    assert done.status == 0 and "the index cannot be read" in done.out


def test_weights_are_never_left_out_in_silence(tmp_path):
    model = shutil.copytree(FOLDER / "dense_saved", tmp_path / "serving/3")
    assert checkpoint.load(tmp_path / "serving").prefix == str(model / "variables/variables")
    (model / "variables/variables.data-00000-of-00001").unlink()
    assert "is missing" in run("tensors", model, "sequential_1/dense_1/bias").err
    (model / "variables/variables.index").write_text("a pointer")
    assert run("tensors", model, "Const").status == 0
    shutil.rmtree(model / "variables")
    done = run("tensors", model, "-o", tmp_path / "w.npz")
    assert done.status == 1 and "not beside it" in done.err and not (tmp_path / "w.npz").exists()


def test_the_other_files_of_a_checkpoint(tmp_path):
    folder = shutil.copytree(FOLDER / "partitioned", tmp_path / "in")
    for name in ("checkpoint", "model.ckpt-100.meta"):
        assert run("tensors", folder / name).out.startswith("dense/bias  DT_FLOAT [5]\n")
        assert run("tensors", folder, "-o", folder / name).status == 2


def test_a_listing_says_that_the_variables_are_not_there():
    assert "so these are only its constants" in run("tensors", DATA / "tiny").err
