"""`tfwire decode`."""

from __future__ import annotations

import re
import sys
from argparse import ArgumentParser, Namespace

from ..errors import DecodeError, Notice
from .arguments import add_files, add_flag, add_reading
from .inputs import opened
from .output import UsageError, Whole, note

SUMMARY = "print each message in text format or JSON"
EXAMPLES = [
    "tfwire decode saved_model.pb",
    "tfwire decode traffic.pcap --schema shop.proto --call Place",
    "tfwire decode capture.txt --type /tensorflow.WorkerService/RecvTensor --json",
    "tfwire decode frozen.pb --only node.name,node.op",
    "tfwire decode my_model/ --at 'meta_graphs[0].graph_def' | tfwire encode -o graph.pb",
]

_ONE_PATH = re.compile(r"""(?:'[^']*'|"[^"]*"|[^,])+""")  # A key in quotes may hold a comma.


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON")
    add_flag(parser, "--raw", "use no schema: print field numbers, for `encode --raw` to read back")
    add_flag(parser, "--proto-names", "in JSON, key each field by its name in the .proto file")
    add_flag(parser, "--enum-numbers", "in JSON, give enums as numbers")
    add_flag(parser, "--defaults", "in JSON, also print zeros and empty lists")
    text = "read only these comma-separated paths, such as node.name or node[3].op"
    parser.add_argument("--only", metavar="PATHS", action="append", help=text)
    text = "print only the message or the bytes at this path, such as node[0].attr['value']"
    parser.add_argument("--at", metavar="PATH", help=text)
    add_flag(parser, "--sort", "print maps by key, so that two outputs can be compared")
    add_flag(parser, "--salvage", "print all that is readable before any damage")
    add_flag(parser, "--drop-unknown", "leave out unknown fields, which other parsers refuse")
    add_flag(parser, "--force", "use --type even if another type fits better")


def run(args: Namespace) -> int:
    from ..capture.transcripts.printing import Style
    from ..capture.transcripts.transcribing import PathError, Selection, transcribe

    json_options = args.proto_names, args.enum_numbers, args.defaults
    if any(json_options) and not args.json:
        raise UsageError("--proto-names, --enum-numbers and --defaults go with --json")
    if args.raw and (args.only or args.at or args.salvage or args.drop_unknown):
        raise UsageError("--raw prints whole messages; `tfwire dump` shows damaged ones")
    if args.at and "[" in "".join(args.only or ()):
        raise UsageError("with --at, --only takes no subscript, since that would move elements")
    only = args.only and [path for paths in args.only for path in _ONE_PATH.findall(paths) or [""]]
    style = Style(args.json, sys.stdout.isatty(), args.drop_unknown, args.sort, *json_options)
    selection, status = Selection(only, args.at, args.salvage, args.raw), 0

    def on_note(found: DecodeError | Notice) -> None:
        nonlocal status
        status |= isinstance(found, DecodeError)
        note(str(found))

    with opened(args, args.more or ["-"]) as capture:
        try:
            transcribe(capture, Whole(sys.stdout.buffer), style, selection, on_note)
        except PathError as error:
            raise UsageError(f"--{error.option}: {error}") from None
    return status
