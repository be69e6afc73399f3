"""The manual's `python` and `console` blocks, run. In the output, `...` stands for anything."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT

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
def test_python_examples(page):
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))], cwd=ROOT, capture_output=True
    )
    assert (done.returncode, done.stderr.decode()) == (0, "")


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pages_with("console")
def test_console_examples(page, tmp_path):
    for name in ("docs", "src"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in blocks(page, "console"):
        if "$ tshark" in block and not shutil.which("tshark"):
            pytest.skip("the rest of the page needs tshark")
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
