"""`tfwire scrub`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace

from ..capture.locating.location import FilePath, locate
from ..errors import count, printable
from .arguments import add_flag
from .output import note, write

SUMMARY = "copy a model without the paths of the machine that made it"
EXAMPLES = ["tfwire scrub my_model/ -o public_model/", "tfwire scrub frozen.pb -o public.pb"]

_MOST_LISTED = 50


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a SavedModel's or a checkpoint's folder, or a graph's file"
    )
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="a new folder or file")
    text = (
        "let paths that start so stay, or copy this file of the model unsearched; may be repeated"
    )
    parser.add_argument("--keep", metavar="START", action="append", default=[], help=text)
    add_flag(parser, "--constants", "also shorten paths that the model computes with")


def run(args: Namespace) -> int:
    from ..scrub import ScrubError, copy

    try:
        changes = copy(
            args.model,
            args.output,
            keep=args.keep,
            constants=args.constants,
            max_size=args.max_size,
        )
    except ScrubError as error:
        for each in error.obstacles[:_MOST_LISTED]:
            note(": ".join(filter(None, each)))
        if more := len(error.obstacles[_MOST_LISTED:]):
            note(f"... and {more} more")
        advice = "--keep lets one stay"
        if error.has_constants:
            advice += ", and --constants shortens those that the model computes with"
        note(f"{error}; {advice}")
        return 1
    for file, place, old, new in changes:
        write(printable(f"{file}: {place}" + f": {old} -> {new}" * bool(old)) + "\n")
    if os.path.isfile(args.model) and locate(FilePath(args.model)).inputs()[1:]:
        note("only this file was scrubbed; the model's other files may hold paths too")
    note(f"wrote {args.output}, with {count(len(changes), 'change')}")
    return 0
