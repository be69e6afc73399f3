"""The package where it is meant to go: vendored, zipped, cut down, or short of modules."""

import ast
import gzip
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import DATA, ROOT, delimited

SOURCE = ROOT / "src" / "tfwire"
CLUSTER = DATA / "cluster/small.cluster_def.pb"
CORE = ["__init__.py", "errors.py", "wire.py", "_core"]
LAYERS = [
    "errors",
    "wire",
    "_core",
    "_formats text json",
    "tf",
    "tensor schema well_known _output",
    "capture",
    "example",
    "trace cluster checkpoint table",
    "_paths",
    "info scrub",
    "__init__ cli __main__",
]


def python(code, path, *arguments, **options):
    """Run `code` with no site-packages and only `path` added."""
    start = f"import sys; sys.path.insert(0, {str(path)!r})\n"
    command = [sys.executable, "-I", "-S", "-B", "-c", start + code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, **options)


def output(code, path, *arguments):
    done = python(code, path, *arguments)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def copy_source(to):
    shutil.copytree(SOURCE, to, ignore=shutil.ignore_patterns("__pycache__"))


def test_imports_point_only_downward_and_stay_in_the_standard_library():
    rank = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
    for path in SOURCE.rglob("*.py"):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [each.name for each in node.names]:
                    target = rank.get(name.partition(".")[0], rank["__init__"])
                    assert target <= rank[parts[0]] or parts == ("__init__",), (path, name)
            elif isinstance(node, (ast.Import, ast.ImportFrom)) and not getattr(node, "level", 0):
                names = (
                    [node.module]
                    if isinstance(node, ast.ImportFrom)
                    else [n.name for n in node.names]
                )
                # `typing_extensions` is for type checkers, and NumPy for callers who ask for it.
                allowed = {"typing_extensions", "numpy" * (parts[0] == "tensor")}
                allowed |= (
                    {"dpkt", "hpack", "hyperframe", "h11", "cryptography"}
                    if "packets" in parts
                    else set()
                )
                for name in names:
                    assert name.partition(".")[0] in {*sys.stdlib_module_names, *allowed}
            elif isinstance(node, ast.Name):
                assert node.id not in ("exec", "eval", "__file__"), path


def trees():
    """`(package, path, tree)` of each source file."""
    for path in SOURCE.rglob("*.py"):
        yield path.relative_to(SOURCE).parts[0], path, ast.parse(path.read_text(encoding="utf-8"))


def test_no_package_touches_anothers_private_members():
    defined, used = {}, []
    for package, path, tree in trees():
        own = defined.setdefault(package, {"_replace", "_exit", "_value2member_map_"})  # Python's.
        for node in ast.walk(tree):
            if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
                own.add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                own.add(node.id)
            elif isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
                    own.add(node.attr)
                used.append((package, path.name, node.attr))
            elif isinstance(node, ast.ImportFrom) and node.module:
                assert not [each for each in node.names if re.match("_[^_]", each.name)], path
    private = [each for each in used if re.match("_[^_]", each[2])]
    assert len(private) > 100
    assert [each for each in private if each[2] not in defined[each[0]]] == []


def test_no_logic_stands_in_an_init_file():
    loaders = {"__getattr__", "__dir__", "declare"}  # They import a module on first use.
    for _, path, tree in trees():
        names = {n.name for n in ast.walk(tree) if isinstance(n, (ast.FunctionDef, ast.ClassDef))}
        assert path.name != "__init__.py" or names <= loaders, path


def test_import_loads_only_the_codec():
    loaded = output("import tfwire; print(*sys.modules)", SOURCE.parent).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("tfwire.")}
    assert ours == set(" ".join(LAYERS[:3]).split())
    code = "from tfwire.tf import ClusterDef; print(*(m for m in sys.modules if '.tf.' in m))"
    assert output(code, SOURCE.parent).split() == ["tfwire.tf.jobs"]


@pytest.mark.parametrize("zipped", [False, True])
def test_vendored_under_another_name(tmp_path, zipped):
    copy_source(tmp_path / "lib" / "app" / "pb")
    (tmp_path / "lib" / "app" / "__init__.py").touch()
    path = (
        shutil.make_archive(tmp_path / "app", "zip", tmp_path / "lib")
        if zipped
        else tmp_path / "lib"
    )
    code = """
import pickle
from app import pb
from app.pb.cli import main
m = pb.decode(open(sys.argv[1], "rb").read(), pb.message_type("ClusterDef"))
assert pickle.loads(pickle.dumps(m)) == m == pb.json.decode(pb.json.encode(m), pb.tf.ClusterDef)
for command in ("decode", "dump", "info", "cluster"):
    assert main([command, sys.argv[1]]) == 0
assert pb.tensor.to_list(pb.tensor.make([1.5])) == [1.5]
assert pb.example.to_dict(pb.example.from_dict({"a": 1})) == {"a": [1]}
order = pb.schema.load(sys.argv[3]).message_type("Order")()
assert pickle.loads(pickle.dumps(order)) == order
assert main(["tensors", sys.argv[2]]) == main(["info", sys.argv[4]]) == 0
assert main(["trace", sys.argv[2], "Gather"]) == 0 and "tfwire" not in sys.modules
"""
    others = ROOT / "docs/examples/shop.proto", DATA / "records/examples.tfrecord.gz"
    assert "line 14" in output(code, path, CLUSTER, DATA / "tiny", *others)


@pytest.mark.parametrize("messages", ["jobs.py", None])
def test_the_core_works_with_the_rest_deleted(tmp_path, messages):
    package = tmp_path / "tfwire"
    copy_source(package)
    kept = [package / name for name in CORE]
    kept += [package / "tf" / name for name in ("", "__init__.py", messages)] if messages else []
    for path in [*(package / "tf").iterdir(), *package.iterdir()]:
        if path not in kept:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    code = """
import tfwire
@tfwire.message("my.Note")
class Note(tfwire.Message):
    text: str = tfwire.field(1, tfwire.STRING)
assert not hasattr(tfwire, "json") and tfwire.message_type("Note") is Note
cls = tfwire.message_type(sys.argv[1])
print(tfwire.encode(tfwire.decode(b"\\n\\0\\n\\2\\n\\0", cls)).hex())
"""
    assert output(code, tmp_path, "ClusterDef" if messages else "Note").strip() == (
        "0a000a00" if messages else "0a020a00"
    )


def test_single_file_build(tmp_path):
    target = tmp_path / "tfwire.pyz"
    subprocess.run(
        [sys.executable, "-m", "zipapp", SOURCE.parent, "-c", "-m", "tfwire.cli:run", "-o", target],
        check=True,
    )
    done = subprocess.run(
        [sys.executable, "-I", "-S", target, "cluster", CLUSTER], capture_output=True
    )
    assert b"ps0.example.com" in done.stdout and zipfile.is_zipfile(target)


def test_without_zlib_and_mmap(tmp_path):
    (tmp_path / "large").write_bytes(delimited(1, b"\n\1a\x12\4NoOp\x22\x40" + b"d" * 64) * 20000)
    (tmp_path / "zipped").write_bytes(gzip.compress(CLUSTER.read_bytes()))
    code = "sys.modules.update(zlib=None, mmap=None); from tfwire.cli import run; run()"
    assert "20,000 at the top level" in output(code, SOURCE.parent, "info", tmp_path / "large")
    done = python(code, SOURCE.parent, "info", tmp_path / "zipped")
    assert done.returncode == 1 and b"no zlib" in done.stderr


def test_first_use_from_many_threads():
    code = """
import gc, threading, tfwire
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-6)
data, gate = open(sys.argv[1], "rb").read(), threading.Barrier(16)
def work(number):
    gate.wait()
    cls = tfwire.message_type(["SavedModel", "tensorflow.SavedModel"][number % 2])
    m = tfwire.decode(data, cls)
    spelling = getattr(tfwire, ["text", "json"][number % 2])
    return tfwire.encode(spelling.decode(spelling.encode(m), cls)) == data
print(all(ThreadPoolExecutor(16).map(work, range(16))), gc.isenabled())
"""
    assert output(code, SOURCE.parent, DATA / "tiny/saved_model.pb").split() == ["True", "True"]


def test_the_core_has_one_door():
    for path in SOURCE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and "_core" not in path.parts:
                assert not (node.module or "").startswith("_core."), path
