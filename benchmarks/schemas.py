"""The descriptor set that the peers make their classes from."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from .report import skipping
from .workloads import DATA

TENSORFLOW = DATA / "tensorflow-2.21.desc"
_VARIABLE = "TFWIRE_BENCHMARK_SCHEMA"  # The workers inherit it.


def current():
    """The descriptor set's bytes: TensorFlow's, unless the worker was started under `using`."""
    return Path(os.environ.get(_VARIABLE, TENSORFLOW)).read_bytes()


@contextmanager
def using(path):
    """Give the workers that start meanwhile a .proto file, a folder of them or a descriptor set."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ[_VARIABLE] = _compiled(path, folder)
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def _compiled(path, folder):
    if path.is_file() and path.suffix != ".proto":
        return str(path)
    root, made = path if path.is_dir() else path.parent, os.path.join(folder, "schema.desc")
    files = [each.relative_to(root) for each in (path.rglob("*.proto") if root is path else [path])]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", "--include_imports", f"-o{made}"]
    if subprocess.run([*protoc, *files], cwd=root, stderr=subprocess.DEVNULL).returncode:
        skipping(f"the peers on {path.name}: protoc failed (pip install '.[peers]')")
    return made
