"""`tfwire cluster`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from ..errors import DecodeError
from .arguments import add_file, add_flag, add_reading
from .inputs import opened
from .output import UsageError, note, write, write_json

SUMMARY = "show and check the cluster in a message or a TF_CONFIG"
EXAMPLES = ['echo "$TF_CONFIG" | tfwire cluster --check', "tfwire cluster worker*.json --check"]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    text = "the other tasks' files, for --check to compare"
    parser.add_argument("more", metavar="FILE", nargs="*", help=text)
    add_reading(parser)
    add_flag(parser, "--json", "print JSON")
    add_flag(parser, "--check", "exit with status 1 if TensorFlow would refuse the cluster")


def run(args: Namespace) -> int:
    from ..cluster import disagreements, find_in
    from ..errors import printable

    files = [args.file, *args.more]
    if files.count("-") > 1:
        raise UsageError("only one FILE can be standard input")
    shown, problems, by_file = 0, 0, []
    for file in files:
        name, own = f"{file}: " * bool(args.more), []
        with opened(args, [file]) as capture:
            before = shown
            for shown, each in enumerate(find_in(capture), before + 1):
                if args.json:
                    write_json(each.to_tf_config())
                else:
                    write("\n" * (shown > 1) + f"# {printable(file)}\n" * bool(name) + each.table())
                for finding in each.findings():
                    if finding.is_problem or args.check:
                        note(f"{name}{finding}")
                    problems += finding.is_problem
                own += [each] if name and each not in own else []
            if shown == before:
                raise DecodeError("there is no cluster in it")
        by_file += [(file, each) for each in own]
    for problem in disagreements(by_file) if args.check else ():
        note(problem)
        problems += 1
    return int(args.check and problems > 0)
