"""`tfwire dump`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .arguments import add_file, add_flag, add_reading
from .inputs import opened
from .output import flush_if_live, highlight, write

SUMMARY = "show the bytes, field by field; needs no schema"
EXAMPLES = ["tfwire dump broken.pb", "tfwire dump capture.bin --raw --json"]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser)
    add_flag(parser, "--raw", "use no schema, even if one fits")
    add_flag(parser, "--json", "print a JSON document for each message")


def run(args: Namespace) -> int:
    from json import dumps

    from ..capture.dump import DAMAGE, dump_capture

    damage = None
    with opened(args) as capture:
        for each in dump_capture(capture, raw=args.raw):
            # The list of fields is written as it is made, so the document is left open around it.
            write(dumps(each.to_json())[:-1] + ', "fields": [' if args.json else f"# {each}\n")
            for index, line in enumerate(each.lines):
                if args.json:
                    write(", " * (index > 0) + dumps(line.to_json()))
                else:
                    write(highlight(f"{line}\n", DAMAGE) if line.damage else f"{line}\n")
                damage = damage or line.damage
            write("]}\n" * args.json)
            flush_if_live(capture)
            damage = each.damage or damage
        if damage:
            raise damage
    return 0
