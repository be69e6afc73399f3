"""`tfwire encode`."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress

from .._core import encode
from .._output import refuse_overwrite, replacing
from ..capture import Capture, Payload
from ..capture.framing.table import FRAMINGS
from ..capture.input import Input
from ..capture.payload import Part
from ..capture.writing import Output, checked_start, keeps_everything, write_parts
from ..errors import DecodeError
from .arguments import add_file, add_flag, add_reading
from .inputs import inputs_of, opened, read_whole
from .naming import output_for
from .output import UsageError, Whole, note, report

SUMMARY = "turn text format, JSON, a paste or a TF_CONFIG into bytes"
EXAMPLES = [
    "echo 'gpu_options { allow_growth: true }' | tfwire encode --type ConfigProto --to hex",
    "tfwire encode tf_config.json --type ClusterDef -o cluster.pb",
]


def add_arguments(parser: ArgumentParser) -> None:
    add_file(parser)
    add_reading(parser, framing=False)
    add = parser.add_argument
    text = f"how to frame the output: {', '.join(FRAMINGS)}"
    add("--framing", dest="into", metavar="F", choices=FRAMINGS, type=str.lower, help=text)
    text = "compress each gRPC frame, or the whole of a TFRecord file"
    add("--compress", choices=("gzip", "zlib"), type=str.lower, help=text)
    text = "the output's form (default: binary)"
    add("--to", choices=("binary", "hex", "base64"), help=text)
    add(
        "-o",
        "--output",
        metavar="OUT",
        help="write here, whole or not at all, and as the name says",
    )
    add_flag(parser, "--raw", "read text by field numbers, as `decode --raw` prints it")
    add_flag(parser, "--force", "use --type even if another type fits better")


def run(args: Namespace) -> int:
    path = args.output or "-"
    wanted = output_for(args.output or "", args.to, args.into, args.compress)
    if wanted.form == "binary" and path == "-" and sys.stdout.isatty():
        raise UsageError("binary would garble the terminal; use -o FILE, --to hex or --to base64")
    if args.raw:
        parts = checked_start(_raw_parts(args), wanted)
        with replacing(path, ()) as to:  # Raw text holds nothing but its bytes, so it may go.
            write_parts(Whole(to), parts, wanted)
        return 0
    with opened(args, [args.file], is_quiet=path != "-") as capture:
        refuse_overwrite(path, _protected(capture, wanted, args))
        parts = checked_start(_parts(capture), wanted)
        with replacing(path, ()) as to:
            write_parts(Whole(to), parts, wanted)
            # Only the end of the input shows whether it has a trailer that would be lost.
            refuse_overwrite(path, _protected(capture, wanted, args))
    return 0


def _protected(capture: Capture, wanted: Output, args: Namespace) -> list[object]:
    """The inputs that the output must not be. A file may be rewritten with all of its own data."""
    is_rewrite = args.output not in (None, "-") and keeps_everything(capture, wanted)
    own = capture.current.path or capture.current.location.content
    return [each for each in inputs_of(capture, args) if not (is_rewrite and each is own)]


def _raw_parts(args: Namespace) -> Iterator[Part]:
    from ..capture.transcripts.raw import raw_payloads

    if any(
        (
            args.type,
            args.schema,
            args.form,
            args.lines,
            args.skip,
            args.side,
            args.call,
            args.failed,
            args.port,
            args.keylog,
        )
    ):
        raise UsageError(
            "--raw reads plain text, so it takes no --type, --schema, --from or the like"
        )
    return raw_payloads(read_whole(args.file, args.max_size), args.max_size)


def _parts(capture: Capture) -> Iterator[Part]:
    each = capture.current
    if each.tf_config is not None:
        from ..cluster import from_tf_config

        m = from_tf_config(each.tf_config).to_message(each.judge.given)
        if not each.judge.given:
            note("read as a TF_CONFIG, and written as tensorflow.ClusterDef")
        yield Payload(encode(m), 1)
        return
    is_said = bool(each.traffic)
    for part in _encoded(capture):
        if not (is_said or getattr(part, "trailer", False)):
            with suppress(
                DecodeError
            ):  # Bytes that fit both sides of a method are kept as they are.
                for notice in capture.current.how_it_was_read([capture.message_type]):
                    report(notice)
            is_said = True
        yield part


def _encoded(capture: Capture) -> Iterator[Part]:
    try:
        yield from capture.each(Input.encoded)
    except DecodeError as error:
        if error.code == "framing" and capture.current.traffic:  # Here that flag is the output's.
            error.code, error.hint = "", "pipe `tfwire decode --framing F` into this"
        raise
