"""Parsing the arguments, and the options that several commands share."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from types import ModuleType

from .. import __version__
from ..capture.calls.call import SIDES
from ..capture.forms.table import FORMS, LINES
from ..capture.framing.table import FRAMINGS
from ..wire import MAX_SIZE

# Each is a module here, with a SUMMARY, EXAMPLES, `add_arguments(parser)` and `run(args)`.
COMMANDS = (
    "decode",
    "encode",
    "dump",
    "info",
    "tensors",
    "table",
    "trace",
    "scrub",
    "cluster",
    "declare",
    "infer",
)

# With a width of its own, argparse does not import `shutil` to ask for one.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=100)


def _size(text: str) -> int:
    unit = 1024 ** ("KMG".find(text[-1:].upper()) + 1) if text else 1
    digits = text[:-1] if unit > 1 else text
    if not (digits.isascii() and digits.isdigit()):
        raise argparse.ArgumentTypeError("expected a number of bytes, such as 4096 or 64M")
    return int(digits) * unit


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text[:6]) < 1 << 16):
        raise argparse.ArgumentTypeError("expected a port, from 0 to 65535")
    return int(text)


def add_flag(parser: argparse.ArgumentParser, option: str, text: str) -> None:
    parser.add_argument(option, action="store_true", help=text)


def add_file(parser: argparse.ArgumentParser, shown: str = "FILE") -> None:
    text = "a file or a SavedModel's folder; standard input if - or left out"
    parser.add_argument("file", metavar=shown, nargs="?", default="-", help=text)


def add_files(parser: argparse.ArgumentParser) -> None:
    text = "files, a SavedModel's folder or folders of records; standard input if - or left out"
    parser.add_argument("more", metavar="FILE", nargs="*", help=text)


def add_choice(
    parser: argparse.ArgumentParser, option: str, dest: str, names: Sequence[str]
) -> None:
    text = f"{', '.join(names)}; recognised if left out"
    parser.add_argument(
        option, dest=dest, metavar=dest.upper(), choices=names, type=str.lower, help=text
    )


def add_include(parser: argparse.ArgumentParser) -> None:
    text = "a folder to look for the schema's imports in; may be repeated"
    parser.add_argument("-I", dest="include", metavar="DIR", action="append", default=[], help=text)


def add_reading(parser: argparse.ArgumentParser, *, framing: bool = True) -> None:
    """The options that say what the input is."""
    text = "a message's name or a gRPC path; detected if left out"
    parser.add_argument("--type", "-t", metavar="T", help=text)
    text = "a .proto file, a folder of them or a descriptor set; may be repeated"
    parser.add_argument("--schema", metavar="PATH", action="append", default=[], help=text)
    add_include(parser)
    add_flag(parser, "--partial", "let required fields be missing")
    add_form(parser, framing=framing)


def add_form(parser: argparse.ArgumentParser, *, framing: bool = True) -> None:
    """The options that say where in the input the messages are."""
    add_choice(parser, "--from", "form", FORMS)
    if framing:
        add_choice(parser, "--framing", "framing", FRAMINGS)
    text = "whether pasted lines are one message or one each, where both ways read well"
    parser.add_argument("--lines", choices=LINES, type=str.lower, help=text)
    text = "which of a gRPC method's two types to read, or which direction of a capture"
    parser.add_argument("--side", choices=SIDES, type=str.lower, help=text)
    text = "in traffic, only the call of this number, or those of this method; may be repeated"
    parser.add_argument("--call", metavar="PATH|NUMBER", action="append", help=text)
    add_flag(parser, "--failed", "in traffic, only the calls that failed")
    text = "in a packet capture, only this port; what is not HTTP there is read as bare protobuf"
    parser.add_argument("--port", metavar="N", type=_port, help=text)
    text = "decrypt a packet capture with this TLS key log, as SSLKEYLOGFILE names"
    parser.add_argument("--keylog", metavar="FILE", help=text)
    text = "step over a header of this many bytes"
    parser.add_argument("--skip", metavar="N", type=_size, default=0, help=text)


def _examples(lines: Sequence[str]) -> str:
    return "examples:\n" + "".join(f"  {line}\n" for line in lines)


def parse(argv: Sequence[str] | None) -> tuple[ModuleType, argparse.Namespace]:
    """The command's module and its arguments. Bad ones print the usage and exit with status 2."""
    argv = sys.argv[1:] if argv is None else argv
    names = argv[:1] if argv and argv[0] in COMMANDS else COMMANDS  # Each takes time to import.
    modules = {name: import_module(f".{name}", __package__) for name in names}
    parser = argparse.ArgumentParser(
        prog="tfwire",
        description="Read, write and explain protobuf messages: TensorFlow's, and any others.",
        epilog=_examples([module.EXAMPLES[0] for module in modules.values()]),
        formatter_class=_FORMATTER,
    )
    parser.add_argument("--version", action="version", version=f"tfwire {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module in modules.items():
        command = commands.add_parser(
            name,
            help=module.SUMMARY,
            description=module.SUMMARY[0].upper() + module.SUMMARY[1:] + ".",
            epilog=_examples(module.EXAMPLES),
            formatter_class=_FORMATTER,
        )
        module.add_arguments(command)
        if name != "declare":
            text = "refuse a larger message, such as 64M (default: 2G)"
            command.add_argument(
                "--max-size", metavar="BYTES", type=_size, default=MAX_SIZE, help=text
            )
    args, extra = parser.parse_known_args(argv)
    # argparse gives up on positional arguments once an option has come between them.
    if extra and ("more" not in args or any(each[:1] == "-" != each for each in extra)):
        parser.error(f"unrecognized arguments: {' '.join(map(ascii, extra))}")
    if extra:
        args.more = [*args.more, *extra]
    return modules[args.command], args
