"""The descriptor set that the peers make their classes from."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from tfwire import wire

from .report import skipping
from .workloads import DATA

TENSORFLOW = DATA / "tensorflow-2.21.desc"
_VARIABLE = "TFWIRE_BENCHMARK_SCHEMA"  # The workers inherit it.


def current():
    """The descriptor set's bytes: TensorFlow's, unless the worker was started under `using`."""
    return Path(os.environ.get(_VARIABLE, TENSORFLOW)).read_bytes()


def in_order(files):
    """Each of some FileDescriptorProtos once, after its imports. A set may lack Google's own."""
    by_name, done = {file.name: file for file in files}, {}

    def visit(name):
        if name not in by_name:
            module = import_module(name.removesuffix(".proto").replace("/", ".") + "_pb2")
            by_name[name] = type(files[0]).FromString(module.DESCRIPTOR.serialized_pb)
        if name not in done:
            for each in by_name[name].dependency:
                if each in by_name or each.startswith("google/protobuf/"):
                    visit(each)
            done[name] = by_name[name]

    for name in list(by_name):
        visit(name)
    return done.values()


@contextmanager
def using(paths, include=()):
    """Give the workers that start meanwhile some .proto files, folders and descriptor sets."""
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder, "schema.desc")
        sets = [each for each in paths if each.is_file() and each.suffix.lower() != ".proto"]
        if sources := [each.resolve() for each in paths if each not in sets]:
            compile_to(made, sources, include)
        with open(made, "ab") as file:
            file.writelines(map(_as_set, sets))
        os.environ[_VARIABLE] = str(made)
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def _as_set(path):
    """A lone FileDescriptorProto opens with its name, and a set with a file."""
    data = path.read_bytes()
    first = next(wire.scan(data))
    is_one = data[first.start] != 0x0A
    return wire.encode_field(1, wire.LEN, data) if is_one else data


def compile_to(made, paths, include):
    files = [
        file for each in paths for file in (each.rglob("*.proto") if each.is_dir() else [each])
    ]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "--include_imports", f"-o{made}"]
    given = [*include, *(each for each in paths if each.is_dir())]
    beside = [each.parent for each in paths if each.is_file()]
    errors = []
    # As tfwire does, this looks for imports from the folders above a file too.
    for above in [[], *([each] for each in paths[0].parents)]:
        roots = [f"-I{each}" for each in (*given, *above, *beside)]
        done = subprocess.run([*protoc, *roots, *files], capture_output=True, text=True)
        if not done.returncode:
            return
        errors.append(done.stderr.strip().partition("\n")[0])
    skipping(f"the peers on {paths[0].name}: {errors[0]} (protoc is in '.[peers]')")
