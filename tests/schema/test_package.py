"""Schemas as packages, with or without a copy of the codec."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2
from google.protobuf.compiler import plugin_pb2

import tfwire
from tests.schema.test_declare import SCHEMAS, SHOP
from tests.support import DATA, imported, run
from tests.test_embedding import SOURCE, output
from tfwire.schema import declare, declare_package, load, write_package

P2, P3 = 'syntax = "proto2";', 'syntax = "proto3";'
REPOSITORY = {
    "acme/common.proto": P3
    + "package acme; message Address { string city = 1; } enum Tier { FREE = 0; }",
    "acme/orders/order.proto": P3 + "package acme.orders; import 'acme/common.proto';"
    "message Order { Address ship_to = 1; } service Orders { rpc Get(Address) returns (Order); }",
    "acme/billing/invoice.proto": P3 + "package acme.billing; import 'acme/common.proto';"
    "message Address { string iban = 1; }"
    "message Invoice { acme.Address bill_to = 1; Address bank = 2; }",
}
CYCLE = {
    "base.proto": P2 + "message Event { extensions 10 to 20; }",
    "ext.proto": P2
    + "import 'base.proto'; message Gps { optional Event last = 1; enum Fix { A = 1; B = 2; } }"
    "extend Event { optional Gps gps = 10; optional Gps.Fix fix = 11 [default = B]; }",
}


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return [folder / name for name in files]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in folder.rglob("*")
    }


@pytest.fixture
def protos(tmp_path):
    written(tmp_path / "protos", REPOSITORY)
    return tmp_path / "protos"


def test_each_type_exists_once_and_a_module_loads_only_what_it_uses(protos, tmp_path):
    assert run("declare", protos, "-o", f"{tmp_path}/app/pb/", "--embed").status == 0
    code = """
from app.pb.acme.orders.order import Order
assert not [name for name in sys.modules if "billing" in name]
from app.pb.acme import common
from app.pb.acme.billing.invoice import Address, Invoice
from app.pb.tfwire import encode
order = Order(ship_to=common.Address(city="a"))
print(encode(Invoice(bill_to=order.ship_to, bank=Address())).hex())
"""
    archive = shutil.make_archive(tmp_path / "app", "zip", tmp_path, "app")
    assert output(code, tmp_path) == output(code, archive) == "0a030a01611200\n"


def test_the_order_and_the_spelling_of_the_arguments_change_nothing(protos, monkeypatch):
    files, expected = sorted(protos.rglob("*.proto")), declare_package(protos)
    assert {each.replace(".proto", ".py") for each in REPOSITORY} < expected.keys()
    assert declare_package(*files) == declare_package(*files[::-1], include=[protos]) == expected
    assert declare(*files) == declare(*files[::-1])
    shutil.move(protos / "acme", protos / "elsewhere")
    monkeypatch.chdir(protos)
    assert declare_package("elsewhere", include=["acme=elsewhere"]) == expected


@pytest.mark.parametrize("first", ["base", "ext"])
def test_an_extension_of_an_imported_message(tmp_path, first):
    _, ext = written(tmp_path, CYCLE)
    write_package(tmp_path / "pb", declare_package(ext, embed=True, parts=["text"]))
    code = f"""
import pb.{first}
from pb import base, ext, tfwire
m = tfwire.decode(b"R\\2\\n\\0X\\2", base.Event)
assert m == base.Event(gps=ext.Gps(last=base.Event()), fix=ext.Gps.Fix.B)
print(*tfwire.text.encode(m).split())
"""
    assert output(code, tmp_path) == "[gps] { last { } } [fix]: B\n"
    one = imported(declare(ext))
    assert tfwire.decode(b"X\1", one.Event).fix is one.Gps.Fix.A


def test_an_any_is_read_with_its_own_packages_type(tmp_path):
    files = {
        "a.proto": P3
        + "import 'google/protobuf/any.proto'; message A { google.protobuf.Any a = 1; }"
    }
    for name in "xy":
        written(tmp_path / "protos", files | {"b.proto": P3 + f"message B {{ int32 {name} = 1; }}"})
        write_package(tmp_path / name, declare_package(tmp_path / "protos"))
    code = f"""
sys.path.append({str(SOURCE.parent)!r})
import tfwire, x.a, x.b, y.b
print(tfwire.json.encode(x.a.A(a=tfwire.well_known.pack(x.b.B(x=1)))))
"""
    assert '"x":1' in output(code, tmp_path)


def test_a_mangled_extension_and_the_plugins_file(tmp_path):
    (path,) = written(
        tmp_path, {"a.proto": "message A { extensions 1; } extend A { optional int32 __y = 1; }"}
    )
    assert getattr(tfwire.decode(b"\x08\1", imported(declare(path)).A), "__y") == 1
    schema = tfwire.schema.loads("import 'google/protobuf/compiler/plugin.proto';")
    for name, theirs in plugin_pb2.DESCRIPTOR.message_types_by_name.items():
        for each in (theirs, *theirs.nested_types):
            ours = tfwire.describe(schema.message_type(each.full_name)).fields
            expected = {(f.number, f.name, f.is_repeated) for f in each.fields}
            assert {(f.number, f.name, f.repeated) for f in ours} == expected, name


def test_type_takes_a_service_or_an_enum(protos):
    assert [e for e in declare_package(protos, types=["Tier"]) if "__" not in e] == [
        "acme/common.py"
    ]
    module = imported(declare(protos, types=["Orders"]))
    assert module.Orders.Get == (module.Address, module.Order) and not hasattr(module, "Invoice")


def test_a_relative_package(protos):
    assert "from ..vendor.pb import" in declare(SHOP, package="..vendor.pb")
    assert "from ..vendor.pb.tf.well_known import" in declare(SHOP, package="..vendor.pb")
    assert "from ....pb import" in declare_package(protos, package="..pb")["acme/orders/order.py"]


def test_check(protos, tmp_path):
    for out in (f"{tmp_path}/pb/", f"{tmp_path}/pb.py"):
        command = "declare", protos, "-o", out
        assert run(*command, "--check").status == 1 and not os.path.exists(out)
        assert run(*command).status == run(*command, "--check").status == 0
        file = Path(out, "acme/common.py") if out.endswith("/") else Path(out)
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        assert run(*command, "--check").status == 0
        file.write_text(file.read_text() + "#")
        result = run(*command, "--check")
        assert result.status == 1 and file.name in result.err


def test_only_its_own_files_are_replaced_or_removed(protos, tmp_path):
    command = "declare", protos, "-o", f"{(out := tmp_path / 'pb')}/"
    written(out, {"__init__.py": "mine", "notes.py": "mine"})
    run(*command, "--embed")
    shutil.copy(out / "acme/common.py", out / "acme/orders/copy.py")
    shutil.rmtree(protos / "acme/billing")
    shutil.rmtree(protos / "acme/orders")
    assert run(*command, "--check").status == 1 and run(*command).status == 0
    kept = "__init__.py notes.py acme acme/__init__.py acme/common.py acme/orders"
    assert set(contents(out)) == {*kept.split(), "acme/orders/__init__.py", "acme/orders/copy.py"}
    assert (out / "__init__.py").read_text() == "mine"
    written(protos, {"notes.proto": "", "a.proto": ""})
    before, result = contents(out), run(*command)
    assert result.status == 1 and "notes.py: tfwire did not write" in result.err
    assert contents(out) == before


@pytest.mark.parametrize("step", ["write_bytes", "replace"])
@pytest.mark.parametrize("after", [0, 2])
def test_a_failure_leaves_the_folder_as_it_was(protos, tmp_path, monkeypatch, step, after):
    write_package(out := tmp_path / "pb", declare_package(protos, types=["Invoice"]))
    before, real, calls = contents(out), getattr(Path, step), []

    def failing(*arguments):
        calls.append(step)
        if len(calls) == after + 1:
            raise OSError("no space")
        return real(*arguments)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(OSError, match="no space"):
        write_package(out, declare_package(protos, types=["Orders", "Tier"]))
    assert contents(out) == before


def test_no_name_leads_outside_the_folder(tmp_path):
    names = ["../up.proto", "/root.proto", "a\\..\\b.proto", "a-b.proto", "a_b.proto", "A_B.proto"]
    names += [
        "import/1.proto",
        "__init__.proto",
        "tfwire.proto",
        "x.proto",
        "x/y.proto",
        "n\n.proto",
    ]
    files = [{"name": name, "message_type": [{"name": f"M{n}"}]} for n, name in enumerate(names)]
    (path := tmp_path / "set").write_bytes(
        descriptor_pb2.FileDescriptorSet(file=files).SerializeToString()
    )
    assert run("declare", path, "-o", f"{tmp_path}/in/pb/", "--embed").status == 0
    assert sorted(os.listdir(tmp_path)) == ["in", "set"] and os.listdir(tmp_path / "in") == ["pb"]
    code = """
import pkgutil, pb
found = [e.name for e in pkgutil.walk_packages(pb.__path__, "pb.") if ".tfwire." not in e.name]
print(sum(n[0] == "M" and n[1:].isdigit() for e in found for n in dir(__import__(e, fromlist="*"))))
"""
    assert output(code, tmp_path / "in") == f"{len(names)}\n"
    shutil.rmtree(tmp_path / "in/pb/x")
    (tmp_path / "in/pb/x").symlink_to(tmp_path)
    assert "is a link" in run("declare", path, "-o", tmp_path / "in/pb").err


def test_a_small_schema_embeds_in_under_230_kb():
    sources = declare_package(SHOP, embed=True)
    assert sum(len(each.encode()) for each in sources.values()) < 230_000
    assert f"tfwire {tfwire.__version__}" in sources["tfwire/wire.py"]
    assert {each.split("/")[1] for each in sources if each.count("/") > 1} == {"_core", "tf"}


def test_tensorflows_messages_need_no_schema(tmp_path):
    flags = "--embed", "-t", "ClusterDef", "-t", "StackTrace", "--with", "json"
    assert run("declare", *flags, "-o", f"{tmp_path}/pb/").status == 0
    code = """
from pb import ClusterDef, StackTrace, tfwire
assert tfwire.encode(StackTrace(frame_id=[1])) and not hasattr(tfwire, "text")
print(tfwire.json.encode(tfwire.decode(b"\\n\\3\\n\\1a", ClusterDef)), tfwire.__version__)
"""
    assert output(code, tmp_path) == f'{{"job":[{{"name":"a"}}]}} {tfwire.__version__}\n'
    assert not (tmp_path / "pb/tfwire/tf/graph.py").exists()


def test_bad_usage(tmp_path):
    out = f"{tmp_path}/pb/"
    for flags in ([], [SHOP, "--embed"], [SHOP, "--check"], ["--embed", "--with", "x", "-o", out]):
        assert run("declare", *flags).status == 2
    assert run("declare", SHOP, "-t", "ClusterDef", "-o", out).status == 2 and not os.listdir(
        tmp_path
    )


@pytest.mark.parametrize(
    "command",
    [
        "ruff check --isolated --select E,F,W,I,UP,B,RUF .",
        "ruff format --isolated --check .",
        "mypy --strict .",
        f"pyright --pythonpath {sys.executable} .",
    ],
    ids=lambda command: "-".join(command.split()[:2]),
)
@pytest.mark.whole
def test_the_checkers_pass_it(command, tmp_path):
    pytest.importorskip(command.split()[0])
    for name, (paths, include) in SCHEMAS.items():
        write_package(tmp_path / f"{name}_", declare_package(*paths, include=include))
    cycle = written(tmp_path / "protos", CYCLE | REPOSITORY)
    parts = "text", "json", "well_known"
    write_package(tmp_path / "whole", declare_package(SHOP, *cycle, embed=True, parts=parts))
    write_package(tmp_path / "built_in", declare_package(types=["StackTrace"], embed=True))
    arguments = [sys.executable, "-m", *command.split(maxsplit=5)]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_module_of_the_test_schemas_imports(tmp_path):
    paths, expected = [DATA / "schemas"], set(load(DATA / "schemas").names())
    write_package(tmp_path / "pb", declare_package(*paths, embed=True))
    code = """
import pkgutil, pb, pb.tfwire._core as core
for each in pkgutil.walk_packages(pb.__path__, "pb."):
    __import__(each.name)
print(*core.DECLARED.classes)
"""
    assert expected <= set(output(code, tmp_path).split())


@pytest.mark.parametrize(
    ("name", "used"),
    [
        ("FileDescriptorSet", "FileDescriptorSet"),
        ("DataType", "DataType"),
        ("PredictionService", "PredictRequest"),
    ],
)
def test_any_built_in_name_embeds(tmp_path, name, used):
    write_package(tmp_path / "pb", declare_package(types=[name], embed=True))
    assert output(f"import pb; print(pb.{used}.__name__)", tmp_path) == used + "\n"


@pytest.mark.parametrize("theirs", ["acme.py", "acme/common/__init__.py"])
def test_it_neither_hides_a_users_module_nor_is_hidden(protos, tmp_path, theirs):
    written(tmp_path / "pb", {theirs: ""})
    with pytest.raises(FileExistsError, match="clashes"):
        write_package(tmp_path / "pb", declare_package(protos))


def test_two_files_of_one_name_and_a_path_that_is_no_module(tmp_path):
    written(tmp_path, {"a/api.proto": "message A {}", "b/api.proto": "message B {}"})
    with pytest.raises(ValueError, match="are both 'api"):
        declare_package(tmp_path / "a", tmp_path / "b")
    assert "b/api.py" in declare_package(tmp_path / "a", tmp_path / "b", include=[tmp_path])
    with pytest.raises(ValueError, match="not the path"):
        write_package(tmp_path / "a", {"../up.py": ""})
