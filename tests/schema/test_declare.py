"""Schemas as Python modules."""

import ast
import pickle
import random
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

import tfwire
from tests import generate, oracle
from tests.support import DATA, ROOT, imported, run
from tests.test_embedding import CORE, SOURCE, output
from tfwire import decode, describe, encode
from tfwire.schema import declare, load
from tfwire.well_known import pack

SHOP, HOSTILE = ROOT / "docs/examples/shop.proto", DATA / "faults/schemas/hostile.proto"
GOOGLE = Path(site.getsitepackages()[0])
SCHEMAS = {
    "language": ([DATA / "schemas"], []),
    "hostile": ([HOSTILE], []),
    "rare": ([DATA / "faults/schemas/rare.proto"], []),
    "groups": ([DATA / "faults/schemas/groups.proto"], []),
    "options": ([DATA / "faults/schemas/uses_descriptor.proto"], []),
    "googleapis": (sorted(GOOGLE.glob("google/**/*.proto")), [GOOGLE]),
    "tf": ([DATA / "tensorflow-2.21.desc"], []),
}
P3 = 'syntax = "proto3";\n'


def classes_in(scope, module):
    for each in vars(scope).values():
        if isinstance(each, type) and each.__module__ == module and each is not scope:
            yield from [each] * issubclass(each, tfwire.Message)
            yield from classes_in(each, module)


def facts(cls):
    def of(field):
        names = """number name attribute json_name repeated packed oneof has_presence required
            group extension key _is_closed""".split()  # noqa: SIM905
        kind = field.kind
        held = field.message and describe(field.message).full_name
        values = (
            (kind.full_name, kind.by_name, list(field.enum.__members__)) if field.enum else kind
        )
        return [getattr(field, n) for n in names], held, values, repr(field.declared_default)

    descriptor = describe(cls)
    return list(map(of, descriptor.fields)), descriptor.reserved_names, descriptor.is_message_set


@pytest.mark.parametrize("name", SCHEMAS)
def test_both_front_ends_give_the_same_messages(name):
    paths, include = SCHEMAS[name]
    source, schema = declare(*paths, include=include), load(*paths, include=include)
    assert source == declare(*paths, include=include)
    module, rng = imported(source), random.Random(0)
    declared = {describe(cls).full_name: cls for cls in classes_in(module, module.__name__)}
    own = {n for n in schema.names() if "tfwire.tf" not in schema.message_type("." + n).__module__}
    assert declared.keys() == own
    for full_name, cls in declared.items():
        loaded = schema.message_type("." + full_name)
        assert facts(cls) == facts(loaded)
        if name != "tf":
            data = encode(m := generate.message(rng, loaded, depth=2, unknown=False))
            assert tfwire.text.encode(decode(data, cls)) == tfwire.text.encode(m)
            assert encode(pickle.loads(pickle.dumps(decode(data, cls)))) == data


@pytest.mark.parametrize(
    "command",
    [
        "ruff check --isolated --select E,F,W,I,UP,B,RUF .",
        "mypy --strict .",
        f"pyright --pythonpath {sys.executable} .",
    ],
    ids=lambda command: command.split()[0],
)
@pytest.mark.whole
def test_the_checkers_pass_it(command, tmp_path):
    pytest.importorskip(command.split()[0])
    for name, (paths, include) in SCHEMAS.items():
        (tmp_path / f"{name}_messages.py").write_text(declare(*paths, include=include), "utf-8")
    arguments = [sys.executable, "-m", *command.split(maxsplit=5)]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_nothing_in_a_schema_becomes_code():
    tree = ast.parse(source := declare(HOSTILE))
    assert not [n for n in ast.walk(tree) if getattr(n, "id", "") == "SystemExit"]
    module = imported(source)
    assert module.Message.__doc__.split()[:3] == ['""";', "raise", 'SystemExit("comment")']
    fields = describe(module.Message).by_name
    assert fields["field"].declared_default == "\"); raise SystemExit('default') #\n\\"
    assert fields["repeated"].json_name == "\"\n); raise SystemExit('json') #"


def test_a_files_name_stays_text(tmp_path):
    (path := tmp_path / '"""\n1 + \\.proto').write_text("message A {}")
    assert imported(declare(path)).__doc__.split()[3:5] == ['"""', "1"]


def test_comments_from_source_and_from_a_descriptor_set(tmp_path):
    (path := tmp_path / "a.proto").write_text(
        P3 + "// Apart.\n\n// An A.\nmessage A {\n// Above.\nint32 a = 1; // Beside.\n}\n"
    )
    flags = [f"-I{tmp_path}", "--include_source_info", f"-o{tmp_path}/set", str(path)]
    assert oracle.protoc.main(["protoc", *flags]) == 0
    source = declare(path)
    assert source == declare(tmp_path / "set") and "Apart" not in source
    assert '"""An A."""' in source and '"""Above.\n\n    Beside.\n    """' in source


def test_one_name_in_two_packages(tmp_path):
    (tmp_path / "a.proto").write_text(P3 + "package v1; message M { int32 a = 1; }")
    (tmp_path / "b.proto").write_text(
        P3 + "package v2; import 'a.proto'; message M { v1.M old = 1; }"
    )
    module = imported(declare(tmp_path))
    old, new = sorted(classes_in(module, module.__name__), key=lambda c: describe(c).full_name)
    assert encode(new(old=old(a=1))) == b"\n\2\x08\1"


def test_type_keeps_only_what_is_held():
    module = imported(declare(DATA / "tensorflow-2.21.desc", types=["ClusterDef"]))
    assert set(classes_in(module, module.__name__)) == {module.ClusterDef, module.JobDef}
    assert len(pickle.dumps(module.ClusterDef(job=[module.JobDef(name="ps")]))) < 200
    assert "class Shop" in declare(SHOP, types=["/shop.Shop/Place"])
    with pytest.raises(ValueError, match="Order"):
        declare(SHOP, types=["Ordr"])


def test_a_service_is_a_table_of_methods():
    module, schema = imported(declare(HOSTILE)), load(HOSTILE)
    ours, theirs = module.Method.import_, schema.methods["/hostile.Method/import"]
    assert (ours.request, ours.response) == ours == (module.Message, module.list)
    assert theirs == ("hostile.Message", "hostile.list")
    for each in (ours, pickle.loads(pickle.dumps(theirs))):
        assert each.path == "/hostile.Method/import" and "True, False" in repr(each)
        assert (each.request_streams, each.response_streams) == (True, False)
    assert module.Method.Message.response_streams


def test_it_needs_only_the_core_under_any_name(tmp_path):
    (vendored := tmp_path / "app/vendored").mkdir(parents=True)
    for name in CORE:
        (shutil.copytree if name == "_core" else shutil.copy)(SOURCE / name, vendored / name)
    flags = "--type", "Receipt", "--package", "app.vendored", "-o", tmp_path / "shop.py"
    assert run("declare", SHOP, *flags).status == 0
    code = "import shop, app.vendored as v; print(v.encode(shop.Receipt(order_id=7)).hex())"
    assert output(code, tmp_path) == "0807\n"


def test_the_command_refuses_bad_usage(tmp_path):
    copy = shutil.copy(SHOP, tmp_path)
    for flags in (["-t", "Nothing"], ["--package", "a; b"], ["-o", copy]):
        done = run("declare", copy, *flags)
        assert (done.status, done.out) == (2, "")
    assert run("declare", copy).out == declare(SHOP)


def module_of(folder, text):
    (folder / "a.proto").write_text(P3 + "import 'google/protobuf/any.proto';" + text)
    return imported(declare(folder / "a.proto"))


@pytest.mark.parametrize("package", ["p", "tensorflow"])
def test_an_any_is_read_with_its_holders_own_module(tmp_path, package):
    text = "package %s; message Event { int32 %s = 1; } message O { google.protobuf.Any a = 1; }"
    first, second = (module_of(tmp_path, text % (package, name)) for name in ("x", "y"))
    for module, name in ((first, "x"), (second, "y")):
        m = module.O(a=pack(module.Event(**{name: 3})))
        assert tfwire.json.to_dict(m)["a"][name] == 3
        assert tfwire.text.decode(tfwire.text.encode(m), module.O) == m


def test_a_class_of_the_same_name_from_another_module_is_explained(tmp_path):
    text = "enum K { Y = 0; Z = 1; } message A { A a = 1; K k = 2; }"
    first, second = module_of(tmp_path, text), module_of(tmp_path, text)
    for m in (first.A(a=second.A()), first.A(k=second.K.Z)):
        with pytest.raises(tfwire.EncodeError, match=f"from {second.__name__} .* together"):
            encode(m)


def test_two_names_that_python_would_merge(tmp_path):
    with pytest.raises(ValueError, match="both __x and _A__x"):
        module_of(tmp_path, "message A { int32 __x = 1; int32 _A__x = 2; }")
