"""The manual's `python` and `console` blocks, run. In the output, `...` stands for anything."""

import doctest
import os
import re
import subprocess
import sys
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from inspect import signature
from pathlib import Path

import grpc
import pytest

import tfwire
from tests.support import ROOT, framed, google

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
JAVA = """getJob getJobCount getJobList getJobOrBuilder getJobOrBuilderList addFileLineCols
    addAllFileLineCols addFileLineColsBuilder setFileLineCols removeFileLineCols clearFileLineCols
    getFileLineCols getFileLineColsCount getFileLineColsList getFileLineColsBuilder
    getFileLineColsBuilderList getFileLineColsOrBuilder getFileLineColsOrBuilderList
    addRepeatedField setField clearField clearOneof getDescriptor getDescriptorForType
    isInitialized mergeFrom mergeUnknownFields build clear clone"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [p for p in PAGES if blocks(p, language)], ids=lambda p: p.name
    )


@pages_with("python")
def test_python_examples(page, tmp_path):
    if page.name != "serving.md":
        for name in ("docs", "tests"):  # Some examples write files.
            (tmp_path / name).symlink_to(ROOT / name)
        python("\n".join(blocks(page, "python")), tmp_path)
        return
    with predict_server() as address:
        printed = python(blocks(page, "python")[0].replace("localhost:8500", address))
    assert printed.strip() == "{'y': [[0.5, 1.0, 2.5]]}"


def python(code, folder=ROOT):
    environment = os.environ | {"no_grpc_proxy": "127.0.0.1", "GRPC_VERBOSITY": "ERROR"}
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout.decode()


@contextmanager
def predict_server():
    """Halves its input, on Google's classes."""
    request, response = (google(f"tensorflow.serving.Predict{x}") for x in ("Request", "Response"))

    def predict(asked, context):
        x, answer = asked.inputs["x"], response()
        assert asked.model_spec.name == "half" and x.dtype == 1
        answer.outputs["y"].dtype = x.dtype
        answer.outputs["y"].tensor_shape.CopyFrom(x.tensor_shape)
        answer.outputs["y"].float_val.extend(n / 2 for n in array("f", x.tensor_content))
        return answer

    method = grpc.unary_unary_rpc_method_handler(
        predict, request.FromString, response.SerializeToString
    )
    service = grpc.method_handlers_generic_handler(
        "tensorflow.serving.PredictionService", {"Predict": method}
    )
    server = grpc.server(ThreadPoolExecutor(1), [service])
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    try:
        yield address
    finally:
        server.stop(None)


def test_the_grpc_example(tmp_path):
    (tmp_path / "shop.py").write_text(tfwire.schema.declare(ROOT / "docs/examples/shop.proto"))
    (example,) = blocks(ROOT / "docs/schemas.md", "py")
    assert python(example + "print('served')", tmp_path) == "served\n"


def test_the_beam_example(tmp_path):
    pytest.importorskip("apache_beam")
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    for shard in (0, 1):
        (tmp_path / f"orders-{shard}.tfrecord").write_bytes(
            framed([bytes([8, shard + 1])], "tfrecord")
        )
    (code,) = blocks(ROOT / "docs/embedding.md", "py")
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    lines = "".join(each.read_text() for each in tmp_path.glob("orders.json*")).split()
    assert sorted(lines) == ['{"id":"1"}', '{"id":"2"}']


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_quoted_signatures_exist(page):
    homes = [tfwire, tfwire.capture, tfwire.tensor, tfwire.trace, tfwire.text, tfwire.schema]
    quoted = re.findall(r"`(\w+)\(([^`()]*)\)`", page.read_text(encoding="utf-8"))
    for name, arguments in quoted:
        if found := [getattr(home, name) for home in homes if name in home.__all__]:
            keywords = set(re.findall(r"(\w+)=", arguments))
            keywords |= set(re.findall(r"(?:^|, )(\w+)", arguments.partition("*,")[2].strip()))
            assert any(keywords <= set(signature(each).parameters) for each in found), name


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pages_with("console")
def test_console_examples(page, tmp_path):
    for name in ("docs", "src", "tests"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, _, expected = step.partition("\n")
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            printed = subprocess.run(
                command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, **options
            ).stdout
            printed = printed if printed.endswith("\n") or not printed else printed + "\n"
            assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), (
                printed
            )


def test_every_java_method_has_a_line():
    names = JAVA.split()
    names += [
        f"getOriginal{of}Names{end}"
        for of in ("Node", "Func")
        for end in ("", "Bytes", "Count", "List")
    ]
    comments = " ".join(
        re.findall(r"  # (.*)", "".join(blocks(ROOT / "docs/migrating.md", "python")))
    )
    assert set(names) <= set(re.findall(r"\w+", comments))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists(), target
