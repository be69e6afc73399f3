import traceback

import pytest

from tests.support import DATA, read, read_json, run
from tfwire import decode, encode, text
from tfwire.tf import GraphDebugInfo, GraphDef
from tfwire.trace import DebugInfoBuilder, Sources, TraceError, Tracer, format_traces, load
from tfwire.trace.blame import is_framework

MODELS = ["tiny", "legacy/tf2.4.4", "legacy/tf2.13.1", "legacy/tf2.14.1"]
ERRORS = [
    (model, *error)
    for model in MODELS
    for error in read_json(f"{model}/expected.json")["errors"].items()
]
TINY = load(DATA / "tiny")


def keys(traces):
    return [f"{trace.node}@{trace.function}" for trace in traces]


def lines(traces):
    return [trace.location.line for trace in traces]


def tracer(graph, *names):
    """A model whose `names` were made on lines 1, 2, 3..."""
    builder = DebugInfoBuilder()
    for line, name in enumerate(names, 1):
        builder.add(name, [("m.py", line, "f")])
    return Tracer(text.decode(graph, GraphDef), builder.build())


@pytest.mark.parametrize(("model", "error", "expected"), ERRORS, ids=lambda value: str(value)[:26])
def test_error_leads_to_the_line_at_fault(model, error, expected):
    (found,) = run("trace", DATA / model, "--error", DATA / model / error, "--json").documents
    fault = {key: expected["at_fault"][key] for key in ("file", "line")}
    fused = [e for e in found if e["relation"] == "fused" and e["name"] == found[0]["name"]]
    assert fault in [each["location"] for each in [found[0], *fused[:1]]]
    alone = load(DATA / model / "debug/saved_model_debug_info.pb")
    assert fault["line"] in lines(alone.trace_error(read(f"{model}/{error}").decode())[:3])


@pytest.mark.parametrize("model", [*MODELS, "mobilenetv2"])
def test_stacks_are_tensorflows(model):
    expected, loaded = read_json(f"{model}/expected.json"), load(DATA / model)
    listed = set(keys(loaded.trace_all()))
    for key, node in expected["nodes"].items():
        trace = loaded.trace(key)[0]
        stack = node["stack"][:: -1 if expected["stored_order"] == "innermost first" else 1]
        assert [[frame.file, frame.line, frame.func] for frame in trace.frames] == stack
        assert trace.op == node["op"] and key in listed


@pytest.mark.parametrize(
    ("graph", "expected"), read_json("graphs/expected.json").items(), ids=lambda v: str(v)[:26]
)
def test_optimised_nodes_lead_to_every_origin(graph, expected):
    (path,) = DATA.glob(f"graphs/{graph.replace('.pb', '.pb.gz') if 'mobile' in graph else graph}")
    loaded = load(path, DATA / expected["debug_info"])
    listed = {(trace.name, keys([trace])[0]) for trace in loaded.trace_all()}
    for name, node in expected["nodes"].items():
        traces = [trace for trace in loaded.trace(name) if trace.relation != "fused"]
        last = [[t.frames[-1].file, t.frames[-1].line, t.frames[-1].func] for t in traces]
        if node["innermost_frame_by_key"]:
            assert dict(zip(keys(traces), last, strict=True)) == node["innermost_frame_by_key"]
            assert {(name, key) for key in keys(traces)} <= listed


@pytest.mark.parametrize(
    ("model", "debug_info", "name", "expected"),
    [
        ("graphs/tiny_embedded.pb", None, "Gather", [14]),
        (
            "graphs/tiny_runtime.pb",
            "graphs/tiny_runtime.debug_info.pb",
            "StatefulPartitionedCall/Relu",
            [9, 7, 8],
        ),
        ("graphs/tiny_grappler.pb", "tiny", "StatefulPartitionedCall/" * 3 + "Relu", [9, 7, 8]),
        (
            "graphs/tiny_frozen.pb",
            "graphs/tiny_frozen.debug_info.pb",
            "StatefulPartitionedCall/MatMul",
            [7],
        ),
        ("graphs/tiny_frozen.pb", "graphs/tiny_frozen.debug_info.pb", "add_1", [25]),
        ("graphs/tiny_one_function.debug_info.pb", None, "add_1", [25]),
    ],
)
def test_other_kinds_of_model(model, debug_info, name, expected):
    loaded = load(DATA / model, debug_info and DATA / debug_info)
    assert lines(loaded.trace(name))[: len(expected)] == expected


def test_a_meta_graph_finds_the_debug_file_beside_it():
    assert (
        load(DATA / "legacy/tf1.15.5/model.meta").trace("x:0")[0].location.file
        == "/srv/scripts/make_old.py"
    )


def test_another_models_debug_info_is_noticed():
    def warned(debug_info):
        return "another model" in run("trace", DATA / "tiny", "--debug-info", DATA / debug_info).err

    assert warned("mobilenetv2") and not warned("legacy/tf2.13.1")


def test_a_distributed_error():
    assert lines(
        load(DATA / "graphs/tiny_embedded.pb").trace_error(read("grpc/remote_error.txt").decode())
    ) == [14, 8]


@pytest.mark.parametrize(
    "name",
    [
        "MatMul",
        "MatMul:0",
        "^MatMul",
        "MatMul:product:0",
        "MatMul:0@__inference_dense_37",
        "MatMul@__inference_dense_999",
        "MatMul@__inference_dense",
        "import/MatMul",
        "PartitionedCall_3/StatefulPartitionedCall/StatefulPartitionedCall/StatefulPartitionedCall/MatMul",
    ],
)
def test_ways_to_name_a_node(name):
    assert keys(TINY.trace(name)) == ["MatMul@__inference_dense_37"]


@pytest.mark.parametrize(
    "error",
    [
        "{{colocation_node MatMul}}",
        "\t [[MatMul]]",
        "[[MatMul/_12]]",
        "[[node MatMul (defined at x.py:1) ]]",
        "[[Node: MatMul = MatMul[T=DT_FLOAT]]]",
        "Detected at node 'MatMul' defined",
        "x\r\nNode: 'MatMul'\r\n",
        "Caused by op u'MatMul', defined",
        "{{function_node gone_1}}{{node MatMul}}",
        "[[64]] {{node gone}} {{node MatMul}}",
    ],
)
def test_tag_forms(error):
    assert keys(TINY.trace_error(error)) == ["MatMul@__inference_dense_37"]


def test_a_call_path_picks_among_nodes_of_one_name():
    assert len(TINY.trace("Identity")) > 3
    for path, key in [
        ("StatefulPartitionedCall_1/Identity", "Identity@__inference_lookup_48"),
        ("cond/else/_24/cond/Const", "cond/Const@cond_false_103"),
        ("cond/then/_23/cond/Const", "cond/Const@cond_true_102"),
    ]:
        assert keys(TINY.trace_error(f"[[{{{{node {path}}}}}]] [Op:__inference___call___5]")) == [
            key
        ]
    assert keys(TINY.trace_error("{{function_node __inference_lookup_7}}{{node Identity}}")) == [
        "Identity@__inference_lookup_48"
    ]
    assert (
        TINY.trace_error("{{node Identity}} [Op:__inference_dense_1]")[0].function
        == "__inference_dense_37"
    )


def test_an_error_that_names_only_a_function_gives_its_call():
    assert lines(TINY.trace_error("[Op:__inference_lookup_9]")) == [23]


def test_a_branch_of_a_case():
    branches = "attr { key: 'branches' value { list { func [{name: 'a_1'}, {name: 'b_2'}] } } }"
    function = "function {{ signature {{ name: '{}' }} node_def {{ name: 'n' }} }}".format
    graph = f"node {{ name: 'c' {branches} }} library {{ {function('a_1')} {function('b_2')} }}"
    assert keys(tracer(graph, "n@a_1", "n@b_2").trace("c/branch1/_7/n")) == ["n@b_2"]


def test_unicode_names():
    model = tracer("", "层/Relu@__inference_函数 <lambda>_3", "层/Relu@other_4")
    assert lines(
        model.trace_error("{{function_node __inference_函数 <lambda>_9}}{{node 层/Relu}}")
    ) == [1]


def test_origins_are_followed_through_hops_and_cycles():
    def node(name, *originals, funcs=""):
        origins = f"original_node_names: {list(originals)} {funcs}"
        return f"node {{ name: '{name}' experimental_debug_info {{ {origins} }} }}"

    graph = (
        node("a", "b")
        + node("b", "a", "c")
        + node("c", "x", "y", funcs="original_func_names: ['f', 'g', 'h']")
    )
    assert keys(tracer(graph, "x@h", "y@f", "y@other").trace("a")) == ["x@h", "y@f"]


def test_fused_ops_are_marked_and_need_a_matmul():
    assert [(t.node, t.relation) for t in TINY.trace("Relu")] == [
        ("Relu", "named"),
        ("MatMul", "fused"),
        ("BiasAdd", "fused"),
    ]
    assert len(TINY.trace("add_1")) == 1
    assert "MatMul@__inference_dense_37 (MatMul), likely fused into Relu" in format_traces(
        TINY.trace("Relu")
    )


def test_precedence_and_dangling_references():
    info = """files: 'm.py'
        traces { key: 'a' value { file_line_cols { line: 1 }
            file_line_cols { file_index: 9 line: 2 } frame_id: 1 } }
        frames_by_id { key: 1 value { line: 3 } }
        traces_by_id { key: 1 value { frame_id: [7, 1] } }
        name_to_trace_id: [{ key: 'a' value: 1 }, { key: 'b@' value: 1 },
            { key: 'c' value: 7 }]"""
    model = Tracer(text.decode(info, GraphDebugInfo))
    assert [(f.file, f.line) for f in model.trace("a")[0].frames] == [
        ("<unknown file>", 2),
        ("m.py", 1),
    ]
    assert [(t.node, t.location.line) for t in model.trace_all()] == [("a", 1), ("b", 3)]


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: TINY.trace("MatMull"), "did you mean MatMul"),
        (lambda: TINY.trace("layer/MatMul"), "did you mean MatMul"),
        (lambda: TINY.trace("MatMul@other"), "did you mean MatMul@__inference_dense_37"),
        (lambda: TINY.trace("serving_default_x"), "has no stack"),
        (lambda: TINY.trace_error("it broke [Op:MatMul]"), "names only 'MatMul' and no node"),
        (lambda: load(read("tiny/saved_model.pb")), "save_debug_info=True"),
        (lambda: load(DATA / "cluster/server_def.pb"), "holds no graph"),
    ],
)
def test_says_why_there_is_no_stack(call, reason):
    with pytest.raises(TraceError, match=reason):
        call()


def test_framework_frames():
    for path in (
        "/v/lib/python3.11/site-packages/a.py",
        r"C:\Python311\Lib\runpy.py",
        "/usr/lib/python3.8/runpy.py",
        "/tmp/__autograph_generated_filex1.py",
        "/tmp/tmpab_cd123.py",
        "<frozen runpy>",
        "tensorflow/python/ops/a.py",
    ):
        assert is_framework(path), path
    for path in (
        "export.py",
        "/home/a/tensorflow/train.py",
        "/home/a/keras/model.py",
        "/tmp/ipykernel_1/2.py",
        "<stdin>",
    ):
        assert not is_framework(path), path
    arguments = "trace", DATA / "legacy/tf2.4.4", "BiasAdd@__inference_dense_39"
    assert run(*arguments).out.splitlines()[2:5] == [
        "  [7 framework frames]",
        '  File "/srv/app/layers.py", line 8  <-- here',
        "  [2 framework frames]",
    ]
    assert "nn_ops.py" in run(*arguments, "--all-frames").out


def test_source_comes_only_from_the_folder_given(tmp_path):
    folder = tmp_path / "src"
    for name in ("src/pkg/a/util.py", "src/pkg/b/util.py", "src/model.py", "secret.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf\x0c\r\n  " + name.encode() + b"\r\n")
    (folder / "link.py").symlink_to(tmp_path / "secret.py")
    expected = {
        "/app/a/util.py": "src/pkg/a/util.py",
        r"C:\app\b\util.py": "src/pkg/b/util.py",
        "/app/c/util.py": None,
        "/app/model.py": "src/model.py",
        "/v/site-packages/keras/src/model.py": None,
        str(tmp_path / "secret.py"): None,
        "../secret.py": None,
        "link.py": None,
    }
    sources = Sources(folder, expected)
    assert {path: sources.line(path, 2) for path in expected} == expected
    assert sources.line("/app/model.py", 0) is sources.line("/app/model.py", 9) is None


def test_a_models_own_paths_are_not_read():
    builder = DebugInfoBuilder()
    builder.add("n", traceback.extract_stack())
    assert "builder.add" not in run("trace", "-", "n", stdin=encode(builder.build())).out


def test_builder_shares_files_frames_and_stacks():
    builder, stack = DebugInfoBuilder(), traceback.extract_stack()
    builder.add("a", stack, "f")
    builder.add("b", stack)
    builder.add("c", [*stack, ("new.py", 3, "g")])
    info = decode(encode(builder.build()), GraphDebugInfo)
    assert (
        len(info.traces_by_id) == 2
        and len(info.files) == len({frame.filename for frame in stack}) + 1
    )
    frames = Tracer(info).trace("a@f")[0].frames
    assert [(f.file, f.line, f.func) for f in frames] == [tuple(frame)[:3] for frame in stack]


INSTALLED = "/venv/lib/python3.11/site-packages/"
EMBEDDING = INSTALLED + "keras/src/layers/core/embedding.py"


@pytest.mark.parametrize(
    ("stack", "marked"),
    [
        ([("run.py", "main"), (INSTALLED + "trainer/model.py", "step")], None),
        ([("run.py", "<module>"), (INSTALLED + "trainer/model.py", "other")], None),
        ([("m.py", "step"), (INSTALLED + "tfp/normal.py", "sample")], "m.py"),
        ([("m.py", "step"), ("m.py", "helper"), (EMBEDDING, "call")], "m.py"),
        ([("m.py", "save"), (INSTALLED + "keras/src/export/a.py", "x"), (EMBEDDING, "call")], None),
        ([("run.py", "main"), ("/srv/python/lib/model.py", "step")], "/srv/python/lib/model.py"),
    ],
)
def test_a_launcher_is_never_marked(stack, marked):
    builder = DebugInfoBuilder()
    builder.add("n", [(file, 1, func) for file, func in stack], function="__inference_step_7")
    (found,) = Tracer(builder.build()).trace("n")
    assert (found.location and found.location.file) == marked
    assert stack[-1][0] in format_traces([found])


@pytest.mark.parametrize("folder", ["trainer", "site-packages/trainer", "src/trainer"])
def test_a_file_under_source_is_the_users(tmp_path, folder):
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "model.py").write_text("\n" * 5 + "gather()\n")
    model = DATA / "faults/trace/installed_package"
    shown = run("trace", model, "Gather", "--source", tmp_path).out
    assert "line 6, in __call__  <-- here\n    gather()" in shown
    (tmp_path / "pyvenv.cfg").touch()
    assert "<-- here" not in run("trace", model, "Gather", "--source", tmp_path).out


def test_mlir_locations_are_innermost_first():
    error = (
        'error: loc(callsite(callsite(fused["MatMul:", "MatMul@__inference_dense_99"] at '
        'fused["StatefulPartitionedCall:", "StatefulPartitionedCall@__inference___call___9"]) at '
        """fused["PartitionedCall:", "PartitionedCall"])): 'tf.MatMul' op is neither"""
    )
    assert keys(TINY.trace_error(error))[0] == "MatMul@__inference_dense_37"
    assert TINY.trace_error("TF Select ops: Svd, CheckNumerics")[0].op == "CheckNumerics"
    with pytest.raises(TraceError, match="only the op 'Svd'"):
        TINY.trace_error("error: 'tf.Svd' op is neither a custom op nor a flex op")
