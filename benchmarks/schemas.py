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
        os.environ[_VARIABLE] = compiled(path, folder)
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def compiled(path, folder):
    if path.is_file() and path.suffix != ".proto":
        return str(path)
    path, made = path.resolve(), os.path.join(folder, "schema.desc")
    files = list(path.rglob("*.proto")) if path.is_dir() else [path]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "--include_imports", f"-o{made}"]
    errors = []
    # As tfwire does, this looks for imports from the folders above a file too.
    for root in [path] if path.is_dir() else path.parents:
        names = [each.relative_to(root) for each in files]
        done = subprocess.run([*protoc, "-I.", *names], cwd=root, capture_output=True, text=True)
        if not done.returncode:
            return made
        errors.append(done.stderr.strip().partition("\n")[0])
    skipping(f"the peers on {path.name}: {errors[0]} (protoc is in '.[peers]')")
    return made
