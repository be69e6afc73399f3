"""`tfwire cluster`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..errors import DecodeError
from .arguments import add_file, add_flag, add_reading
from .inputs import opened
from .output import flush_if_live, note, write, write_json

SUMMARY = "show and check the cluster in a message or a TF_CONFIG"
EXAMPLES = ['echo "$TF_CONFIG" | tfwire cluster --check']


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON")
    add_flag(parser, "--check", "exit with status 1 if the cluster has a problem")


def run(args: Namespace) -> int:
    from ..cluster import find_in

    shown = problems = 0
    with opened(args) as capture:
        for shown, each in enumerate(find_in(capture), 1):
            if args.json:
                write_json(each.to_tf_config())
            else:
                write("\n" * (shown > 1) + each.table())
            flush_if_live(capture)
            for problem in each.problems():
                note(problem)
                problems += 1
        if not shown:
            raise DecodeError("there is no cluster in it")
    return int(args.check and problems > 0)
