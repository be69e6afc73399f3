"""`tfwire infer`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from .arguments import add_file, add_form
from .inputs import opened
from .output import write

SUMMARY = "print a .proto file that reads some samples of one message"
EXAMPLES = ["tfwire infer reply1.bin reply2.bin > reply.proto"]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("more", metavar="FILE", nargs="*", help="more samples")
    add_form(parser)
    parser.set_defaults(type=None, schema=[], include=[], partial=False)


def run(args: Namespace) -> int:
    from ..capture.schemaless.inference import infer
    from ..capture.schemaless.samples import samples_in

    with opened(args, [args.file, *args.more], is_quiet=True) as capture:
        write(infer(samples_in(capture)))
    return 0
