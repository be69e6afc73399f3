"""The commands. Each imports what it needs, opens its input, calls the library, and prints."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from io import BytesIO

from .._decode import plan_for
from ..capture import Capture, TfConfigError, write_frames
from ..capture.detect import name_of, named_types
from ..capture.source import FilePath, Source
from ..errors import DecodeError
from .output import UsageError, highlight, note, replacing, write, write_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator
    from typing import Any

    from ..cluster import Cluster

_PLAIN_FORMS = ("binary", "text", "json")


def _standard_input() -> Any:
    if sys.stdin is None:
        raise UsageError("name a file: standard input is closed")
    if sys.stdin.isatty():
        note("reading standard input; paste, then press Ctrl-D")
    return sys.stdin.buffer


@contextmanager
def _opened(args: Namespace, *, framing: str | None) -> Iterator[Capture]:
    try:
        named_types(args.type)
    except ValueError as error:
        raise UsageError(f"--type: {error}") from None
    source = _standard_input() if args.file == "-" else FilePath(args.file)
    force = getattr(args, "force", False)
    with Capture(
        source, args.type, form=args.form, framing=framing, force=force, max_size=args.max_size
    ) as capture:
        yield capture
        if capture.doubt:
            note(f"{capture.doubt}; is that the right --type?")
        for trailer in capture.trailers:
            note(f"gRPC-Web trailer: {' '.join(trailer.decode('latin-1').split())}")


def _print_json(document: Any) -> None:
    import json

    write(json.dumps(document, indent=2 if sys.stdout.isatty() else None) + "\n")


def decode(args: Namespace) -> int:
    from .. import json, text

    status = 0
    with _opened(args, framing=args.framing) as capture:
        only = args.only and [path for paths in args.only for path in paths.split(",")]
        if only:
            cls = capture.message_type
            try:
                plan_for(cls, only)
            except ValueError as error:
                raise UsageError(f"--only: {error}") from None
        results = (
            capture.salvage(only) if args.salvage else ((m, None) for m in capture.messages(only))
        )
        indent = 2 if sys.stdout.isatty() else None
        for number, (m, damage) in enumerate(results, 1):
            was_recognised = capture.framing != "none" or capture.form not in _PLAIN_FORMS
            if number == 1 and (was_recognised or not args.type or "/" in args.type):
                note(f"read as {name_of(type(m))} ({capture.wrapping})")
            if args.json:
                write(json.encode(m, indent=indent, drop_unknown=args.drop_unknown) + "\n")
            else:
                write(text.separator(number) + text.encode(m, drop_unknown=args.drop_unknown))
            if capture.is_live:
                sys.stdout.flush()
            if damage:
                note(str(damage))
                status = 1
    return status


def encode(args: Namespace) -> int:
    from base64 import b64encode

    from .. import encode as encode_message

    to_standard_output = args.output in (None, "-")
    if args.to == "binary" and to_standard_output and sys.stdout.isatty():
        raise UsageError("binary would garble the terminal; use -o FILE, --to hex or --to base64")
    try:
        with _opened(args, framing=None) as capture:
            messages = [encode_message(m) for m in capture.messages()]
    except TfConfigError as found:
        messages = [encode_message(_from_tf_config(found, args.type))]
    if args.framing != "none":
        stream = BytesIO()
        write_frames(stream, messages, args.framing)
        messages = [stream.getvalue()]
    elif len(messages) != 1:
        raise DecodeError(f"there are {len(messages)} messages, which need --framing to stay apart")
    data = messages[0]
    if args.to != "binary":
        data = (data.hex().encode() if args.to == "hex" else b64encode(data)) + b"\n"
    if to_standard_output:
        write_bytes(sys.stdout.buffer, data)
    else:
        with replacing(args.output) as file:
            file.write(data)
    return 0


def _read_tf_config(found: TfConfigError) -> Cluster:
    from ..cluster import from_tf_config

    return from_tf_config(found.text)


def _from_tf_config(found: TfConfigError, type_name: str | None) -> Any:
    from ..tf import ClusterDef, ServerDef

    config = _read_tf_config(found)
    wanted = named_types(type_name or ClusterDef)[0]
    if wanted is ServerDef:
        return ServerDef(
            cluster=config.cluster_def,
            job_name=config.job_name or "",
            task_index=config.task_index,
            protocol=config.other_keys.get("rpc_layer") or "grpc",
        )
    if wanted is not ClusterDef:
        raise DecodeError("this is a TF_CONFIG, which makes a ClusterDef or a ServerDef")
    return config.cluster_def


def dump(args: Namespace) -> int:
    from ..capture.dump import DAMAGE, dump_capture

    damage = None
    with _opened(args, framing=args.framing) as capture:
        for heading, lines, cut in dump_capture(capture, raw=args.raw):
            write(f"# {heading}\n")
            for line in lines:
                write(highlight(f"{line}\n", DAMAGE) if line.damage else f"{line}\n")
                damage = damage or line.damage
            damage = cut or damage
    if damage:
        raise damage
    return 0


def info(args: Namespace) -> int:
    from ..info import format_summary, summarize
    from ..info.facts import summarize_tf_config

    try:
        with _opened(args, framing=args.framing) as capture:
            facts = summarize(capture)
    except TfConfigError as found:
        facts = summarize_tf_config(found.text)
    if args.json:
        _print_json(facts)
    else:
        write(format_summary(facts))
    return 0


def cluster(args: Namespace) -> int:
    from ..cluster import find_in

    def clusters() -> Iterator[Cluster]:
        try:
            with _opened(args, framing=args.framing) as capture:
                yield from find_in(capture)
        except TfConfigError as found:
            yield _read_tf_config(found)

    shown = problems = 0
    for shown, each in enumerate(clusters(), 1):
        if args.json:
            _print_json(each.to_tf_config())
        else:
            write("\n" * (shown > 1) + each.table())
        for problem in each.problems():
            note(problem)
            problems += 1
    if not shown:
        raise DecodeError("there is no cluster in it")
    return int(args.check and problems > 0)


def trace(args: Namespace) -> int:
    from ..trace import Sources, TraceError, format_locations, format_traces, load
    from ..trace.report import MARK

    if [args.file, args.error, args.debug_info].count("-") > 1:
        raise UsageError("only one of MODEL, --error and --debug-info can be standard input")
    model, debug_info = (_standard_input() if x == "-" else x for x in (args.file, args.debug_info))
    tracer = load(model, debug_info, max_size=args.max_size)
    if args.debug_info and not tracer.belong_together():
        note("few of the debug info's nodes are in the model; it may be another model's")
    sources = Sources(args.source, tracer.files) if args.source else None
    listing = not (args.nodes or args.error)
    traces = list(tracer.trace_all()) if listing else []
    if listing and not traces:
        raise TraceError("no node of the model is in the debug info; do the two belong together?")
    if args.error:
        traces += tracer.trace_error(_read_text(args.error, args.max_size))
    failures = []
    for name in args.nodes:
        try:
            traces += tracer.trace(name)
        except TraceError as error:
            failures.append(str(error))
    if traces and args.json:
        _print_json([each.to_json() for each in traces])
    elif listing:
        write("".join(format_locations(traces, sources=sources)))
    else:
        write(highlight(format_traces(traces, all_frames=args.all_frames, sources=sources), MARK))
    for failure in failures:
        note(failure)
    return int(bool(failures))


def _read_text(path: str, max_size: int) -> str:
    from .._formats.reading import as_text

    if path == "-":
        return as_text(Source(_standard_input()).whole(max_size), max_size)
    with open(path, "rb") as file:
        return as_text(Source(file).whole(max_size), max_size)
