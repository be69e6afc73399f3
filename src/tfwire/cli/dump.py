"""`tfwire dump`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .arguments import add_files, add_flag, add_reading
from .inputs import opened
from .output import highlight, write

SUMMARY = "show the bytes, field by field; needs no schema"
EXAMPLES = ["tfwire dump broken.pb", "tfwire dump capture.bin --raw --json"]


def add_arguments(parser: ArgumentParser) -> None:
    add_files(parser)
    add_reading(parser)
    add_flag(parser, "--raw", "use no schema, even if one fits")
    add_flag(parser, "--json", "print a JSON document for each message")


def run(args: Namespace) -> int:
    from ..capture.dump import DAMAGE, write_dump

    with opened(args, args.more or ["-"]) as capture:
        show = write if args.json else lambda text: write(highlight(text, DAMAGE))
        write_dump(capture, show, raw=args.raw, as_json=args.json)
    return 0
