"""`wire` and `errors` on MicroPython, if it is on the PATH."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.test_docs import blocks

pytestmark = pytest.mark.skipif(not shutil.which("micropython"), reason="needs micropython")

# It prints what each call gives or raises, on good input and on every cut and damaged form of it.
EXERCISE = r"""
from tfwire import wire
from tfwire.errors import DecodeError, EncodeError

def show(call, *arguments):
    try:
        print(call(*arguments))
    except (DecodeError, EncodeError) as error:
        print(type(error).__name__, str(error), getattr(error, "offset", None))

def fields(data):
    return [tuple(each) for each in wire.scan(data)]

values = [0, -1, 300, 2**31, -2**63, 2**64 - 1, 2**64, 2**200, b"abcd", b"", "text", 1.5, None, []]
for wire_type in range(7):
    for value in values:
        show(wire.encode_field, 2**29 - 1, wire_type, value)
for value in values[:7]:
    show(lambda: wire.decode_zigzag(wire.encode_zigzag(value)))
    show(lambda: wire.decode_varints(wire.encode_varints([value, 5])))
parts = [(0, -1), (1, 7), (2, b"x" * 130), (3, b"\x0b\x08\x01\x0c"), (5, -2)]
good = b"".join([wire.encode_field(20 + kind, kind, value) for kind, value in parts])
for at in range(len(good) + 1):
    show(fields, good[:at])
    show(fields, memoryview(good[:at] + b"\xff" + good[at + 1:]))
show(fields, b"\x0b" * 200)
"""


def run(program, code, folder):
    (folder / "tfwire").mkdir(exist_ok=True)
    for name in ("wire.py", "errors.py"):
        shutil.copy(ROOT / "src/tfwire" / name, folder / "tfwire")
    environment = os.environ | {"MICROPYPATH": str(folder), "PYTHONPATH": str(folder)}
    done = subprocess.run([*program, "-c", code], cwd=ROOT, env=environment, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()[-2000:]
    return done.stdout.decode().splitlines()


def test_the_manuals_example(tmp_path):
    (example,) = blocks(ROOT / "docs/embedding.md", "python")
    assert run(["micropython"], example + "print(len(cluster))", tmp_path) == ["25"]


def test_it_does_as_cpython_does(tmp_path):
    expected = run([sys.executable, "-S"], EXERCISE, tmp_path)
    assert run(["micropython"], EXERCISE, tmp_path) == expected and len(expected) > 400
