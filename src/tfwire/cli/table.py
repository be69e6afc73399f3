"""`tfwire table`."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from typing import Any, BinaryIO

from .._output import replacing
from ..capture.locating.location import RECORDS, locate_all
from ..capture.transcripts.marks import FAILED
from ..errors import DecodeError, Notice, count, printable
from .arguments import add_flag
from .inputs import source_named
from .output import UsageError, note, report, write_bytes

SUMMARY = "print an event log's scalars or a dataset's records as CSV or JSON Lines"
EXAMPLES = [
    "tfwire table logs/ > scalars.csv",
    "tfwire table train-*.tfrecord --json --columns id,label --limit 10",
    "tfwire table damaged.tfrecord --salvage",
]

_NOT_WRITTEN = (".gz", ".bz2", ".xz", ".zst", ".zip", ".tsv", ".xlsx", ".parquet", ".npz")


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit()):
        raise ArgumentTypeError("expected a number of rows")
    return min(int(text), sys.maxsize)


def add_arguments(parser: ArgumentParser) -> None:
    text = "files or folders of records; standard input if - or left out"
    parser.add_argument("more", metavar="FILE", nargs="*", help=text)
    add_flag(parser, "--json", "print JSON Lines")
    text = "print only these comma-separated columns, in this order"
    parser.add_argument("--columns", metavar="A,B", action="append", help=text)
    parser.add_argument("--limit", metavar="N", type=_count, help="stop after this many rows")
    add_flag(parser, "--lists", "give every feature as a list, even one of a single value")
    add_flag(parser, "--all-steps", "keep the steps of a log that a restart superseded")
    add_flag(parser, "--salvage", "step over damage, and go on at the next intact record")
    parser.add_argument("-o", "--output", metavar="OUT", help="write here, whole or not at all")


class _Output:
    def __init__(self, stream: BinaryIO, is_terminal: bool) -> None:
        self.stream, self.is_terminal, self.has_begun = stream, is_terminal, False

    def write(self, lines: str) -> None:
        self.has_begun = True
        text = "\n".join(map(printable, lines.split("\n"))) if self.is_terminal else lines
        write_bytes(self.stream, text.encode())


def _is_json(path: str, is_asked: bool) -> bool:
    """Whether to write JSON Lines: if that was asked for, or if the output's name says so."""
    ending = os.path.splitext(path.lower())[1]
    if (ending == ".csv" and is_asked) or ending in _NOT_WRITTEN:
        advice = "leave out --json" if ending == ".csv" else "table writes CSV or JSON Lines"
        raise UsageError(f"the name {path!r} says {ending[1:]}; {advice}, or choose another name")
    return is_asked or ending in (".json", ".jsonl", ".ndjson")


def run(args: Namespace) -> int:
    from ..table import rows, write_csv, write_json_lines

    status, path = 0, args.output or "-"
    write_rows: Any = write_json_lines if _is_json(path, args.json) else write_csv

    def on_note(found: DecodeError | Notice) -> None:
        nonlocal status
        status |= isinstance(found, DecodeError)
        if isinstance(found, DecodeError):
            note(f"stepped over damage in {found}")
        else:
            report(found)

    locations: Any = locate_all(map(source_named, args.more or "-"), [RECORDS])
    columns = args.columns and [n.strip() for names in args.columns for n in names.split(",")]
    with replacing(path, [file for each in locations for file in each.inputs()]) as to:
        out: Any = _Output(to, path == "-" and sys.stdout.isatty())
        try:
            options = {"salvage": args.salvage, "on_note": on_note, "max_size": args.max_size}
            options |= {"lists": args.lists, "all_steps": args.all_steps, "limit": args.limit}
            marked = write_rows(out, rows(locations, columns=columns, **options))
        except BaseException as error:
            if out.has_begun and not out.is_terminal:
                with suppress(OSError):
                    out.write(FAILED + "\n")
            if isinstance(error, DecodeError) and error.code == "checksum":
                error.hint = "; ".join(filter(None, (error.hint, "--salvage steps over it")))
            raise
    if marked:
        cells = count(marked, "cell")
        note(f"put ' before {cells}, which a spreadsheet could take for a formula; --json is exact")
    return status
