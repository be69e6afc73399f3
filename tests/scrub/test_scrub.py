import base64
import json
import marshal
import pickle
import shutil

import pytest

import tfwire
from tests.support import DATA, delimited, run
from tfwire import scrub, tensor, trace
from tfwire.tf import (
    AttrValue,
    DataType,
    FunctionDef,
    FunctionDefLibrary,
    GraphDef,
    NodeDef,
    OpDef,
    TensorProto,
    TensorShapeProto,
    keras,
)

SECRET = "/home/me/private/vocab.txt"


def files_of(path):
    return {str(f.relative_to(path)): f.read_bytes() for f in path.rglob("*") if f.is_file()}


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(DATA / "vocabulary", tmp_path / "model")


def const(name, value):
    return NodeDef(name=name, op="Const", attr={"value": AttrValue(tensor=tensor.make(value))})


def table(name, shared_name):
    return NodeDef(
        name=name, op="HashTableV2", attr={"shared_name": AttrValue(s=shared_name.encode())}
    )


def scrubbed(tmp_path, graph, **options):
    (tmp_path / "in.pb").write_bytes(tfwire.encode(graph))
    scrub.copy(tmp_path / "in.pb", tmp_path / "out.pb", **options)
    return tfwire.decode((tmp_path / "out.pb").read_bytes(), GraphDef)


def found_by_info(path, *flags):
    return run("info", path, "--json", *flags).documents[0]["paths"]


def test_a_model_loses_its_folders_and_nothing_else(model, tmp_path):
    before, result = files_of(model), run("scrub", model, "-o", tmp_path / "out")
    after, lines = files_of(tmp_path / "out"), result.out.splitlines()
    assert (result.status, len(lines), files_of(model)) == (0, 23, before)
    assert [lines[0], lines[2], lines[-1]] == [
        "saved_model.pb: hash_table, attr shared_name: "
        "/srv/app/private/vocab.txt_-2_-1_1 -> vocab.txt_-2_-1_1",
        "debug/saved_model_debug_info.pb: debug info: /srv/app/make.py -> make.py",
        "fingerprint.pb: left out, since it is of the original",
    ]
    assert not any(name in b"".join(after.values()) for name in (b"srv", b"private", b"venv"))
    assert all(after[name] == before[name] for name in before if name[0] in "av")
    printed = run("decode", model).out.replace("/srv/app/private/", "")
    assert run("decode", tmp_path / "out").out == printed
    assert found_by_info(tmp_path / "out") == []


@pytest.mark.parametrize("name", ["tiny", "mobilenetv2", "legacy/tf2.13.1", "legacy/tf2.4.4"])
def test_traces_are_the_same_but_for_their_folders(tmp_path, name):
    shutil.copytree(DATA / name / "debug", tmp_path / "in/debug")
    shutil.copy(DATA / name / "saved_model.pb", tmp_path / "in")
    scrub.copy(tmp_path / "in", tmp_path / "out")

    def traces(path):
        return [
            (
                t.node,
                t.layer,
                t.location and t.location.line,
                [(f.file.rpartition("/")[2], f.line, f.framework) for f in t.frames],
            )
            for t in trace.load(path).trace_all()
        ]

    assert traces(tmp_path / "out") == traces(tmp_path / "in") != []


def test_source_files_of_one_name_stay_apart(tmp_path):
    builder = trace.DebugInfoBuilder()
    paths = ["/a/x/m.py", "C:\\b\\m.py", "rel/n.py", "/usr/lib/python3.9/os.py", "<stdin>"]
    builder.add("n", [(path, 1, "f") for path in paths])
    graph = GraphDef(node=[const("n", 1)], debug_info=builder.build())
    files = scrubbed(tmp_path, graph).debug_info.files
    assert files == ["1/m.py", "2/m.py", "n.py", "lib/python3.9/os.py", "<stdin>"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("hash_table_/home/o'brien/a, b/v.txt_-2", "hash_table_v.txt_-2"),
        (
            "hash_table_tf.Tensor(b'gs://own/v.txt', shape=())",
            "hash_table_tf.Tensor(b'v.txt', shape=())",
        ),
        ("hash_table_C:\\Users\\Zoë\\v.txt", "hash_table_v.txt"),
        ("C:/Users/me/v.txt", "v.txt"),
        ("\\\\server\\share\\v.txt", "v.txt"),
        ("file:///tmp/own/log.txt", "file://log.txt"),
        ("/home/j.doe", "removed"),
        ("/srv/private/", "removed"),
        ("/data/users/alice.smith", "removed"),
        ("/srv/private/logs {} {}", "removed {} {}"),
        ("sqlite:////gpfs/me/runs.db", "sqlite:///runs.db"),
        ("<p>/u/me/a.csv</p>", "<p>a.csv</p>"),
        ("/My Drive/me/a.csv", "a.csv"),
        ("run_/data/me/a.csv", "run_a.csv"),
        ("hash_table_../../own/v.txt_-2_-1", "hash_table_v.txt_-2_-1"),
        ("hash_table_own/v.txt_-2_-1", "hash_table_v.txt_-2_-1"),
        ("a=/one/x.py:/two/y.py\nb=/three/z.py", "a=x.py:y.py\nb=z.py"),
        ("x" * 70_000 + " " + SECRET, "x" * 70_000 + " vocab.txt"),
    ],
    ids=lambda text: text[:30],
)
def test_forms_of_a_path(tmp_path, old, new):
    assert scrubbed(tmp_path, GraphDef(node=[table("t", old)])).node == [table("t", new)]
    assert found_by_info(tmp_path / "in.pb", "-t", "GraphDef") != []
    assert found_by_info(tmp_path / "out.pb", "-t", "GraphDef") in ([], [new])


@pytest.mark.parametrize(
    "text",
    [
        "/job:a/task:0",
        "a/b/c",
        "https://a.org/b/c",
        "/m/01g317",
        "/dev/null",
        r"(?i:\s+)",
        "d:\\",
        "hash_table_1/Const/x",
        "f/<lambda>/a/b",
        "http://home/x/y",
    ],
)
def test_what_only_looks_like_a_path_stays(tmp_path, text):
    graph = GraphDef(node=[table("t", text), const("c", text)])
    assert scrubbed(tmp_path, graph) == graph


def test_two_tables_do_not_become_one(tmp_path):
    names = ["/a/b/v.txt", "/a/c/v.txt", "/a/b/v.txt", "/a/b/2_v.txt"]
    graph = scrubbed(tmp_path, GraphDef(node=[table("t", name) for name in names]))
    assert [n.attr["shared_name"].s for n in graph.node] == [
        b"v.txt",
        b"2_v.txt",
        b"v.txt",
        b"2_2_v.txt",
    ]


def test_strings_in_tensor_content_keep_their_lengths(tmp_path):
    shape = TensorShapeProto(dim=[TensorShapeProto.Dim(size=2)])
    content = bytes([1, len(SECRET)]) + b"a" + SECRET.encode()
    t = TensorProto(dtype=DataType.DT_STRING, tensor_shape=shape, tensor_content=content)
    graph = GraphDef(node=[NodeDef(name="c", op="Const", attr={"value": AttrValue(tensor=t)})])
    assert tensor.to_list(scrubbed(tmp_path, graph).node[0].attr["value"].tensor) == [
        b"a",
        b"vocab.txt",
    ]
    assert found_by_info(tmp_path / "in.pb", "-t", "GraphDef") == [SECRET]


def reading(op):
    return [const("c", SECRET), NodeDef(name="r", op=op, input=["c:output:0"])]


def test_a_constant_that_only_a_message_shows_is_shortened(tmp_path):
    assert scrubbed(tmp_path, GraphDef(node=reading("Assert"))).node[0] == const("c", "vocab.txt")


RETURNS = FunctionDef(
    signature=OpDef(name="f"), node_def=[const("c", SECRET)], ret={"y": "c:output:0"}
)


@pytest.mark.parametrize(
    ("graph", "place", "why"),
    [
        (GraphDef(node=reading("ReadFile")), "c, attr value", "the model computes with it"),
        (GraphDef(node=reading("Identity")), "c, attr value", "the model computes with it"),
        (
            GraphDef(node=[const("a", 1)], library=FunctionDefLibrary(function=[RETURNS])),
            "c@f, attr value",
            "the model computes with it",
        ),
        (
            GraphDef(node=[const("c", delimited(2, SECRET.encode()))]),
            "c, attr value",
            "it is inside encoded data",
        ),
        (GraphDef(node=[const(SECRET, 1)]), SECRET, "other things may refer to it"),
        (
            GraphDef(node=[const("c", 1)], unknown_fields=delimited(99, SECRET.encode())),
            "?",
            "the field is not known",
        ),
    ],
)
def test_what_cannot_be_changed_is_named(tmp_path, graph, place, why):
    with pytest.raises(scrub.ScrubError) as caught:
        scrubbed(tmp_path, graph)
    assert caught.value.obstacles == [("in.pb", place, SECRET, why)]
    assert [each.name for each in tmp_path.iterdir()] == ["in.pb"]
    assert found_by_info(tmp_path / "in.pb", "-t", "GraphDef") == [SECRET]
    assert scrubbed(tmp_path, graph, keep=["/home/me"]) == graph


def test_constants_can_be_shortened_on_request(tmp_path):
    (tmp_path / "g.pbtxt").write_text(
        f"# {SECRET}\n" + tfwire.text.encode(GraphDef(node=reading("ReadFile")))
    )
    assert "--constants" in run("scrub", tmp_path / "g.pbtxt", "-o", tmp_path / "o").err
    result = run("scrub", tmp_path / "g.pbtxt", "-o", tmp_path / "o", "--constants")
    assert result.out == f"g.pbtxt: c, attr value: {SECRET} -> vocab.txt\n"
    assert (tmp_path / "o").read_text() == tfwire.text.encode(
        GraphDef(node=reading("ReadFile"))
    ).replace(SECRET, "vocab.txt")


def write_metadata(model, config):
    m = keras.SavedMetadata(nodes=[keras.SavedObject(metadata=json.dumps(config))])
    (model / "keras_metadata.pb").write_bytes(tfwire.encode(m))


def test_keras_metadata_stays_json(model, tmp_path):
    write_metadata(model, {"a": SECRET, "b": "C:\\é\\v.txt", "c": json.dumps([SECRET])})
    assert SECRET in found_by_info(model)
    scrub.copy(model, tmp_path / "out")
    m = tfwire.decode((tmp_path / "out/keras_metadata.pb").read_bytes(), keras.SavedMetadata)
    assert json.loads(m.nodes[0].metadata) == {"a": "vocab.txt", "b": "v.txt", "c": '["vocab.txt"]'}


def test_a_lambda_layers_bytecode_is_seen_into(model, tmp_path):
    code = compile("lambda x: x", "/home/me/layers.py", "eval").co_consts[0]
    function = [base64.encodebytes(marshal.dumps(code)).decode(), None, None]
    write_metadata(model, {"function": function, "function_type": "lambda"})
    assert "/home/me/layers.py" in found_by_info(model)
    assert (
        "/home/me/layers.py: it is in the bytecode"
        in run("scrub", model, "-o", tmp_path / "out").err
    )


@pytest.mark.parametrize("before", [b"a\n", b"\0\xff", b"x\n" * (2**19 - 4)], ids=len)
def test_a_path_in_an_asset_is_found_and_refused(model, tmp_path, before):
    (model / "assets/notes").write_bytes(before + SECRET.encode() + b"\n")
    assert f"path         {SECRET}  (in assets/notes)\n" in run("info", model).out
    result = run("scrub", model, "-o", tmp_path / "out")
    assert (result.status, result.out, (tmp_path / "out").exists()) == (1, "", False)
    assert result.err == (
        f"tfwire: assets/notes: {SECRET}: its format is not known\n"
        "tfwire: 1 path cannot safely be removed, so nothing was written; --keep lets one stay\n"
    )
    assert run("scrub", model, "-o", tmp_path / "out", "--keep", "assets/notes").status == 0


def test_a_folder_that_was_removed_is_looked_for_everywhere(model, tmp_path):
    (model / "assets/odd").write_bytes(b"prefix/srv/app/x")
    assert "assets/odd: /srv/app: " in run("scrub", model, "-o", tmp_path / "out").err


def test_what_could_hide_a_path_is_not_copied(model, tmp_path):
    (model / ".git").mkdir()
    (model / ".git/config").write_text(SECRET)
    assert ".git: left out" in run("scrub", model, "-o", tmp_path / "one").out
    assert not (tmp_path / "one/.git").exists()
    (model / "assets/a.zip").write_bytes(b"PK\3\4")
    assert "cannot be searched" in run("scrub", model, "-o", tmp_path / "two").err
    (model / "assets/link").symlink_to(tmp_path / "one/assets/vocab.txt")
    assert "leads out of the model" in run("scrub", model, "-o", tmp_path / "two").err


def test_a_model_with_no_path_is_copied_as_it_is(tmp_path):
    assert scrub.copy(DATA / "checkpoints/dense_saved", tmp_path) == []
    assert files_of(tmp_path) == files_of(DATA / "checkpoints/dense_saved")


@pytest.mark.parametrize("out", ["model", "model/assets/copy", "link", "taken", "no/such"])
def test_nothing_is_overwritten(model, tmp_path, out):
    (tmp_path / "link").symlink_to(model)
    (tmp_path / "taken").write_text("mine")
    before = files_of(tmp_path)
    assert run("scrub", model, "-o", tmp_path / out).status == 1
    assert files_of(tmp_path) == before


def test_a_damaged_model_is_refused(model, tmp_path):
    (model / "saved_model.pb").write_bytes((model / "saved_model.pb").read_bytes()[:-9])
    result = run("scrub", model, "-o", tmp_path / "out")
    assert result.status == 1 and "cut off" in result.err
    assert list(tmp_path.iterdir()) == [model]


@pytest.mark.parametrize(
    "content",
    [
        pickle.dumps("/gpfs01/me/own/train.csv"),
        b"\x1b[1m/u/me/own/train.csv\x1b[0m",
        rb'"\/u\/me\/own\/train.csv"',
        "\ufeffC:\\me\\own\\train.csv".encode("utf-16-le"),
    ],
)
def test_a_path_in_disguise_is_found(model, content):
    (model / "assets/notes").write_bytes(content)
    assert any(path.endswith("train.csv") for path in found_by_info(model))


def test_one_file_of_a_model_is_no_all_clear(model, tmp_path):
    result = run("scrub", model / "saved_model.pb", "-o", tmp_path / "out.pb")
    assert result.status == 0 and "other files may hold paths too" in result.err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("./data/v1/words.txt", None),
        ("../data/v1/words.txt", None),
        ("../../data/v1/words.txt", None),
        ("logs//data/v1/words.txt", None),
        ("c++/src/util/words.txt", None),
        ("café/data/v1/words.txt", None),
        ("数据/训练/一/words.txt", None),
        ("%DATA%/v1/en/words.txt", None),
        ("about ~5/10 of it", None),
        ("../../home/ann/project/emb.npy", "emb.npy"),
        ("./../../mnt/nfs/ann/emb.npy", "emb.npy"),
        ("..\\..\\Users\\ann\\emb.npy", "emb.npy"),
        ("데이터/data/v1/words.txt", None),
        (".//data/v1/words.txt", None),
        ("run#/data/v1/words.txt", None),
        ("src/../../home/ann/emb.npy", "emb.npy"),
        ("../../content/drive/ann/emb.npy", "emb.npy"),
        ("../mnt/ann/emb.npy", "emb.npy"),
        ("Loading.../home/ann/emb.npy", "Loading...emb.npy"),
        ("路径/nfs/ann/emb.npy", "emb.npy"),
        ("~ann/my project/emb.npy", "emb.npy"),
        ("~/My Documents/ann/emb.npy", "emb.npy"),
        ("~ann/project", "removed"),
        ("~ann/project/emb.npy", "emb.npy"),
        ("~/project/emb.npy", "emb.npy"),
        ("from '~ann/emb.npy' today", "from 'emb.npy' today"),
        ("文件/home/ann/emb.npy", "文件emb.npy"),
        ("failed./srv/app/emb.npy", "failed.emb.npy"),
    ],
)
def test_relative_paths_are_changed_whole_or_not_at_all(tmp_path, text, expected):
    (tmp_path / "in.pb").write_bytes(tfwire.encode(GraphDef(node=[const("c", text)])))
    changes = scrub.copy(tmp_path / "in.pb", tmp_path / "out.pb")
    (node,) = tfwire.decode((tmp_path / "out.pb").read_bytes(), GraphDef).node
    written = tensor.to_list(node.attr["value"].tensor).decode()
    assert written == (expected or text)
    assert [text.replace(each.old, each.new) for each in changes] == [written] * bool(expected)
    assert len(found_by_info(tmp_path / "in.pb", "-t", "GraphDef")) == len(changes)


def linked(model, cache):
    """The model with each of its own files as a link, as a download cache keeps it."""
    cache.mkdir()
    files = [f for f in model.rglob("*") if f.is_file() and "assets" not in f.parts]
    for number, file in enumerate(files):
        file.rename(cache / str(number))
        file.symlink_to(cache / str(number))
    return sorted(str(file.relative_to(model)) for file in files)


def test_a_download_cache_is_followed_and_listed(model, tmp_path):
    scrub.copy(model, tmp_path / "plain")
    names = linked(model, tmp_path / "blobs")
    changes = scrub.copy(model, tmp_path / "out")
    assert sorted(each.file for each in changes if "through a link" in each.place) == names
    assert files_of(tmp_path / "out") == files_of(tmp_path / "plain")


@pytest.mark.parametrize("secret", [b"hunter2\n", b"\x7a\x07hunter2", b"\x0a\x03abc" * 40 + b"\7"])
@pytest.mark.parametrize(
    "name",
    [
        "variables/variables.data-x",
        "variables/variables.data-00000-of-00001",
        "variables/variables.data-00001-of-00002",
        "variables/variables.index",
        "assets/saved_model.pb",
        "saved_model_x.pb",
        "keras_metadata.pb",
        "fingerprint.pb",
        "debug/saved_model_debug_info.pb",
    ],
)
@pytest.mark.parametrize("home", [".", "model/.git"])
def test_a_link_brings_in_no_other_file(model, tmp_path, name, secret, home):
    (tmp_path / home).mkdir(exist_ok=True)
    (tmp_path / home / "secret").write_bytes(secret)
    (model / name).unlink(missing_ok=True)
    (model / name).symlink_to(tmp_path / home / "secret")
    result = run("scrub", model, "-o", tmp_path / "out")
    assert result.status == 1 and not (tmp_path / "out").exists()


def test_another_checkpoint_is_not_brought_in(model, tmp_path):
    (model / "notes").mkdir()
    for file in (DATA / "checkpoints/sharded").glob("w.*"):
        (model / "notes" / file.name).symlink_to(file)
    assert "leads out of the model" in run("scrub", model, "-o", tmp_path / "out").err


def test_a_linked_shard_holds_nothing_but_its_tensors(model, tmp_path):
    linked(model, tmp_path / "blobs")
    with open(model / "variables/variables.data-00000-of-00001", "ab") as file:
        file.write(b"hunter2")
    assert "leads out of the model" in run("scrub", model, "-o", tmp_path / "out").err


def test_a_checkpoints_folder_still_names_the_same_weights(tmp_path):
    run1 = shutil.copytree(DATA / "faults/inputs/state_subfolder", tmp_path / "run")
    (run1 / "checkpoint").write_text('model_checkpoint_path: "/home/me/run/best/ckpt"')
    meta = tfwire.tf.MetaGraphDef(graph_def=GraphDef(node=[const("c", SECRET)]))
    (run1 / "best/ckpt.meta").write_bytes(tfwire.encode(meta))
    assert found_by_info(run1) == [SECRET, "/home/me/run/best/ckpt"]
    changes = scrub.copy(run1, tmp_path / "out")
    assert [each.new for each in changes] == ["best/ckpt", "vocab.txt"]
    assert b"/home" not in b"".join(files_of(tmp_path / "out").values())
    assert run("tensors", tmp_path / "out", "--json").documents[0][0]["values"] == 2.0


def test_a_lambda_layer_is_named(model, tmp_path):
    code = compile("lambda x: x * 2 + 12345678", "/home/me/private/train.py", "eval")
    function = {"items": [base64.encodebytes(marshal.dumps(code.co_consts[0])).decode()]}
    layer = {"class_name": "Lambda", "config": {"name": "double", "function": function}}
    metadata = keras.SavedMetadata(nodes=[keras.SavedObject(metadata=json.dumps(layer))])
    (model / "keras_metadata.pb").write_bytes(tfwire.encode(metadata))
    said = run("scrub", model, "-o", tmp_path / "out").err
    assert "train.py: it is in the bytecode of the Lambda layer 'double'" in said
    assert "model.export()" in said
