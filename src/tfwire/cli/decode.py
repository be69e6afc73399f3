"""`tfwire decode`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from .._core.decode import plan_for
from .arguments import add_file, add_flag, add_reading
from .inputs import opened, say_how_it_was_read
from .output import UsageError, flush_if_live, note, write

SUMMARY = "print each message in text format or JSON"
EXAMPLES = [
    "tfwire decode saved_model.pb",
    "tfwire decode capture.txt --type /tensorflow.WorkerService/RecvTensor --json",
    "tfwire decode frozen.pb --only node.name,node.op",
]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON")
    text = "read only these comma-separated paths, such as node.name"
    parser.add_argument("--only", metavar="PATHS", action="append", help=text)
    add_flag(parser, "--salvage", "print all that is readable before any damage")
    add_flag(parser, "--drop-unknown", "leave out unknown fields, which other parsers refuse")
    add_flag(parser, "--force", "use --type even if another type fits better")


def run(args: Namespace) -> int:
    from ..capture.transcriber import Transcriber

    status = 0
    with opened(args) as capture:
        only = args.only and [path for paths in args.only for path in paths.split(",")]
        if only:
            cls = capture.message_type
            try:
                plan_for(cls, only)
            except ValueError as error:
                raise UsageError(f"--only: {error}") from None
        out = Transcriber(
            write,
            capture.recognition.types,
            capture.registry,
            as_json=args.json,
            drop_unknown=args.drop_unknown,
            **({"indent": 2} if args.json and sys.stdout.isatty() else {}),
        )
        for payload in capture.parts():
            if payload.trailer:
                out.trailer(payload.data)
                continue
            cls = capture.type_of(payload)
            if args.salvage:
                m, damage = capture.salvaged(cls, payload, only)
            else:
                m, damage = capture.decode(cls, payload, only), None
            if payload.number == 1:
                say_how_it_was_read(capture, cls)
            out.message(m)
            flush_if_live(capture)
            if damage:
                note(str(damage))
                status = 1
    return status
