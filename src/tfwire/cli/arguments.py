"""The commands' arguments and help."""

from __future__ import annotations

import argparse
import sys
from functools import partial

from .. import __version__
from ..capture import FORMS, FRAMINGS
from ..wire import MAX_SIZE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# With a width of its own, argparse does not import `shutil` to ask for one.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=100)

_COMMANDS = {
    "decode": (
        "print each message in text format or JSON",
        "tfwire decode saved_model.pb",
        "tfwire decode capture.txt --type /tensorflow.WorkerService/RecvTensor --json",
        "tfwire decode frozen.pb --only node.name,node.op",
    ),
    "encode": (
        "turn text format, JSON or a TF_CONFIG into bytes",
        "echo 'gpu_options { allow_growth: true }' | tfwire encode --type ConfigProto --to hex",
        "tfwire encode tf_config.json --type ClusterDef -o cluster.pb",
    ),
    "dump": ("show the bytes, field by field; needs no schema", "tfwire dump broken.pb"),
    "info": ("say what a file is, and summarise it", "tfwire info my_model/"),
    "trace": (
        "find the source line that made a node, or caused an error",
        "tfwire trace my_model/ --error error.txt --source src/",
        "tfwire trace graph.pb dense/MatMul --debug-info debug.pb",
    ),
    "cluster": (
        "show and check the cluster in a message or a TF_CONFIG",
        'echo "$TF_CONFIG" | tfwire cluster --check',
    ),
}


def _size(text: str) -> int:
    unit = 1024 ** ("KMG".find(text[-1:].upper()) + 1) if text else 1
    digits = text[:-1] if unit > 1 else text
    if not (digits.isascii() and digits.isdigit()):
        raise argparse.ArgumentTypeError("expected a number of bytes, such as 4096 or 64M")
    return int(digits) * unit


def _add_command(commands: Any, name: str) -> None:
    summary, *examples = _COMMANDS[name]
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary[0].upper() + summary[1:] + ".",
        epilog="examples:\n" + "".join(f"  {example}\n" for example in examples),
        formatter_class=_FORMATTER,
    )

    def add(*names: str, on: str = name, **options: Any) -> None:
        if name in on.split():
            parser.add_argument(*names, **options)

    def flag(option: str, text: str, on: str) -> None:
        add(option, action="store_true", help=text, on=on)

    readers = "decode dump info cluster"
    add("file", metavar="MODEL" if name == "trace" else "FILE", nargs="?", default="-",
        help="a file or a SavedModel's folder; standard input if - or left out")  # fmt: skip
    add("nodes", metavar="NODE", nargs="*", on="trace",
        help="node, node@function or a tensor's name; all nodes if left out")  # fmt: skip
    add("--type", "-t", metavar="T", on=readers + " encode",
        help="a message's name or a gRPC path; detected if left out")  # fmt: skip
    flag("--json", "print JSON", "decode info trace cluster")
    add("--only", metavar="PATHS", action="append", on="decode",
        help="read only these comma-separated paths, such as node.name")  # fmt: skip
    flag("--salvage", "print all that is readable before any damage", "decode")
    flag("--drop-unknown", "leave out unknown fields, which other parsers refuse", "decode")
    flag("--force", "use --type even if another type fits better", "decode encode")
    flag("--raw", "use no schema, even if one fits", "dump")
    flag("--check", "exit with status 1 if the cluster has a problem", "cluster")
    add("--from", dest="form", metavar="FORM", choices=FORMS, type=str.lower,
        on=readers + " encode", help=f"{', '.join(FORMS)}; recognised if left out")  # fmt: skip
    add("--framing", metavar="F", choices=FRAMINGS, type=str.lower, on=readers,
        help=f"{', '.join(FRAMINGS)}; recognised if left out")  # fmt: skip
    add("--framing", metavar="F", choices=FRAMINGS, type=str.lower, default="none", on="encode",
        help=f"how to frame the output: {', '.join(FRAMINGS)}")  # fmt: skip
    add("--to", choices=("binary", "hex", "base64"), default="binary", on="encode",
        help="the output's form (default: binary)")  # fmt: skip
    add("-o", "--output", metavar="OUT", on="encode", help="write here, whole or not at all")
    add("--error", metavar="FILE", on="trace", help="an error or log to trace, or - to paste one")
    add("--debug-info", metavar="FILE", on="trace", help="debug info that is not with the model")
    add("--source", metavar="DIR", on="trace", help="show source text from under this folder")
    flag("--all-frames", "show the frames of TensorFlow and other packages too", "trace")
    add("--max-size", metavar="BYTES", type=_size, default=MAX_SIZE,
        help="refuse a larger message, such as 64M (default: 2G)")  # fmt: skip


def parse(argv: Sequence[str] | None) -> argparse.Namespace:
    """The arguments. Bad ones print the usage and exit with status 2."""
    parser = argparse.ArgumentParser(
        prog="tfwire",
        description="Read, write and explain TensorFlow's protobuf messages.",
        epilog="examples:\n" + "".join(f"  {each[1]}\n" for each in _COMMANDS.values()),
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action="version", version=f"tfwire {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    argv = sys.argv[1:] if argv is None else argv
    for name in (
        argv[:1] if argv and argv[0] in _COMMANDS else _COMMANDS
    ):  # Each takes time to build.
        _add_command(commands, name)
    args, extra = parser.parse_known_args(argv)
    # argparse gives up on positional arguments once an option has come between them.
    if extra and (args.command != "trace" or any(each.startswith("--") for each in extra)):
        parser.error(f"unrecognized arguments: {' '.join(map(ascii, extra))}")
    if extra:
        args.nodes = [*args.nodes, *extra]
    return args
