"""`tfwire trace`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from typing import Any

from ..capture.locating.location import MODEL, locate
from .arguments import add_file, add_flag
from .inputs import read_whole, source_named
from .output import UsageError, highlight, note, write, write_json

SUMMARY = "find the source line that made a node, or caused an error"
EXAMPLES = [
    "tfwire trace my_model/ --error error.txt --source src/",
    "tfwire trace graph.pb dense/MatMul --debug-info debug.pb",
]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser, "MODEL")
    add = parser.add_argument
    text = "node, node@function or a tensor's name; all nodes if left out"
    add("more", metavar="NODE", nargs="*", help=text)
    add("--error", metavar="FILE", help="an error or log to trace, or - to paste one")
    add("--debug-info", metavar="FILE", help="debug info that is not with the model")
    add(
        "--source", metavar="DIR", help="your source folder, to show its text and count it as yours"
    )
    add_flag(parser, "--all-frames", "show the frames of TensorFlow and other packages too")
    add_flag(parser, "--json", "print JSON")


def run(args: Namespace) -> int:
    from .._formats.reading import as_text
    from ..trace import Sources, TraceError, format_locations, format_traces, load
    from ..trace.report import MARK

    if [args.file, args.error, args.debug_info].count("-") > 1:
        raise UsageError("only one of MODEL, --error and --debug-info can be standard input")
    model: Any = locate(source_named(args.file), [MODEL])
    tracer = load(model, args.debug_info and source_named(args.debug_info), max_size=args.max_size)
    for notice in model.notices:
        note(str(notice))
    if args.debug_info and not tracer.matches_debug_info():
        note("few of the debug info's nodes are in the model; it may be another model's")
    sources = Sources(args.source, tracer.files) if args.source else None
    if sources:
        tracer.claim(sources)
        if not any(path in sources for path in tracer.files):
            note(f"none of the model's source files is under {args.source}")
    listing = not (args.more or args.error)
    traces = list(tracer.trace_all()) if listing else []
    if listing and not traces:
        raise TraceError("no node of the model is in the debug info; do the two belong together?")
    if args.error:
        traces += tracer.trace_error(as_text(read_whole(args.error, args.max_size), args.max_size))
    failures = []
    for name in args.more:
        try:
            traces += tracer.trace(name)
        except TraceError as error:
            is_file = os.path.isfile(name)
            failures.append(f"{error}" + " To read that file, put --error before it." * is_file)
    if traces and args.json:
        write_json([each.to_json() for each in traces])
    elif listing:
        write("".join(format_locations(traces, sources=sources)))
    else:
        write(highlight(format_traces(traces, all_frames=args.all_frames, sources=sources), MARK))
    for failure in failures:
        note(failure)
    return int(bool(failures))
