"""`tfwire info`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .arguments import add_file, add_flag, add_reading
from .inputs import opened
from .output import note, report, write, write_json

SUMMARY = "say what a file is, and summarise it"
EXAMPLES = ["tfwire info my_model/", "tfwire info train-*.tfrecord"]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("more", metavar="FILE", nargs="*", help="more shards of the same records")
    add_reading(parser)
    add_flag(parser, "--headers", "show each call's headers and trailers, with credentials masked")
    add_flag(parser, "--all-steps", "count the steps of a log that a restart superseded")
    add_flag(parser, "--json", "print JSON")


def run(args: Namespace) -> int:
    from ..info import format_summary, summarize

    with opened(args, [args.file, *args.more], is_quiet=True, weights=True) as capture:
        facts = summarize(capture, headers=args.headers, all_steps=args.all_steps)
    if args.json:
        write_json(facts)
    else:
        write(format_summary(facts))
    if "superseded" in facts or "repeated_steps" in facts:
        from ..table.restarts import notices

        for each in notices(facts.get("superseded", 0), facts.get("repeated_steps", 0), "value"):
            report(each)
    if damage := facts.get("damage"):
        note(damage)
    return int(bool(damage))
