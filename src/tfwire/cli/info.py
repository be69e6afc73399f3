"""`tfwire info`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..capture.source import is_checkpoint
from .arguments import add_file, add_flag, add_reading
from .inputs import opened
from .output import note, write, write_json

SUMMARY = "say what a file is, and summarise it"
EXAMPLES = ["tfwire info my_model/"]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON")


def run(args: Namespace) -> int:
    from ..info import format_summary, summarize

    if is_checkpoint(args.file):
        from ..checkpoint import load
        from ..info.variables import summarize_checkpoint

        facts = summarize_checkpoint(load(args.file))
    else:
        with opened(args, is_quiet=True) as capture:
            facts = summarize(capture)
    if args.json:
        write_json(facts)
    else:
        write(format_summary(facts))
    if damage := facts.get("damage"):
        note(damage)
    return int(bool(damage))
